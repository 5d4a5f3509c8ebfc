"""A progress bar on a terminal, and a plain line now and then elsewhere."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as rich
from rich.console import Console

from wekatune.core.notices import log
from wekatune.execution.progress import Listener, Progress

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def showing_progress() -> Iterator[Listener]:
    started = time.monotonic()
    last_line = started

    def status(progress: Progress) -> str:
        done = f"{progress.share:.0%}, {progress.done:,} tasks done"
        if not progress.share:
            return done
        seconds = (time.monotonic() - started) * (1 / progress.share - 1)
        left = f"{seconds / 60:.0f} min" if seconds > 90 else f"{seconds:.0f} s"
        return f"{done}, about {left} left"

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
