"""`auto` on large tables, beside `auto-1` and CatBoost, and within a time limit."""

from benchmarks.contest import enter
from benchmarks.measure import Figures, compile_kernel, tune
from benchmarks.tables import invented
from wekatune.core.dataset import Rows
from wekatune.data.splits import Source, load
from wekatune.resampling import HeldOutThird
from wekatune.search.method import VERSION, Method, load_method

LIMIT_SECONDS = 60


def own_times(rows: int, *methods: Method) -> Figures:
    """On the rows that `tune` does not hold out."""
    folds = HeldOutThird().cut(Rows.of(load(Source("", invented(rows))).train))
    for method in methods:
        found = enter(method, folds)
        [wrong] = found.errors(folds)
        yield {"run": method.name, "rows": rows, "error": wrong, **found.times, "MB": found.peak_mb}


def whole_command(rows: int, *flags: object) -> dict[str, object]:
    found = tune(invented(rows), "--method", "auto", *flags)
    return {
        "run": " ".join(map(str, ("tune --method auto", *flags))),
        "rows": rows,
        "error": found.table.tuned_error.item(),
        "seconds": found.seconds,
        "CPU seconds": found.cpu_seconds,
        "MB": found.peak_mb,
    }


def run(rows: int = 10_000) -> Figures:
    compile_kernel()
    auto, catboost = load_method("auto"), Method(VERSION, "CatBoost")
    yield from own_times(rows, auto, load_method("auto-1"), catboost)
    yield from own_times(10 * rows, auto, catboost)
    yield whole_command(10 * rows)
    yield whole_command(10 * rows, "--time-limit", LIMIT_SECONDS)
