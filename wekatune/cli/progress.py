"""A progress bar on a terminal, and a plain line now and then elsewhere."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as rich
from rich.console import Console

from wekatune.core.notices import log
from wekatune.execution.runner import Progress

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def shown_progress() -> Iterator[Callable[[Progress], None]]:
    started = last_line = time.monotonic()

    def status(progress: Progress) -> str:
        left = (time.monotonic() - started) * (1 / progress.share - 1) if progress.share else None
        estimate = (
            "" if left is None else f", about {left / 60:.0f} min left" if left > 90 else f", about {left:.0f} s left"
        )
        return f"{progress.share:.0%}, {progress.done:,} tasks done{estimate}"

    def line(progress: Progress) -> None:
        nonlocal last_line
        if time.monotonic() > last_line + _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            log.info("%s", status(progress))

    if not (sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
        yield line
        return
    columns = rich.BarColumn(), rich.TextColumn("{task.description}")
    console = Console(stderr=True, soft_wrap=True)
    with rich.Progress(*columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=4) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda progress: bar.update(task, total=1, completed=progress.share, description=status(progress))
