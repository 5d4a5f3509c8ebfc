"""`auto` on large tables: beside CatBoost, as a whole command, and within a time limit."""

from collections.abc import Iterator

from benchmarks.commands import compile_kernel, time_tune
from benchmarks.common import Figures
from benchmarks.datasets import invented_file, load_rows
from benchmarks.own_time import time_in_new_process
from wekatune.resampling import HeldOutThird
from wekatune.search.kinds import OutsideMethod
from wekatune.search.method_file import load_method

LIMIT_SECONDS = 60


def own_times(rows: int) -> Iterator[Figures]:
    """The same third is held out as by `tune`."""
    folds = HeldOutThird().cut(load_rows(invented_file(rows)))
    for method in (load_method("auto"), OutsideMethod(name="CatBoost")):
        timed = time_in_new_process(method, folds)
        [error] = timed.errors(folds)
        yield {"run": method.name, "rows": rows, "error": error, **timed.times, "MB": timed.peak_mb}


def whole_command(rows: int, *flags: str) -> Figures:
    arguments = ["--method", "auto", *flags]
    command = time_tune(invented_file(rows), *arguments)
    error = command.table.tuned_error.item()
    return {"run": f"tune {' '.join(arguments)}", "rows": rows, "error": error, **command.usage}


def run(rows: int = 10_000) -> Iterator[Figures]:
    compile_kernel()
    yield from own_times(rows)
    yield from own_times(10 * rows)
    yield whole_command(10 * rows)
    yield whole_command(10 * rows, "--time-limit", str(LIMIT_SECONDS))
