"""Runs a coroutine from ordinary code."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Value = TypeVar("Value")


def complete(work: Coroutine[Any, Any, Value]) -> Value:
    """Like `asyncio.run`, but also where a loop is running already, as in a notebook."""
    if _loop_is_running():
        return _complete_on_thread(work)
    # Windows' default loop would take over the wake-up socket, on which `cli/process.py` listens for Ctrl-C.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        return runner.run(work)


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _complete_on_thread(work: Coroutine[Any, Any, Value]) -> Value:
    loop = asyncio.SelectorEventLoop()
    pending = loop.create_task(work)

    def drive() -> Value:
        with asyncio.Runner(loop_factory=lambda: loop):  # it cleans the loop up afterwards
            return loop.run_until_complete(pending)

    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(drive).result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(pending.cancel)
            raise
