"""`auto` on large tables, beside `auto-1` and CatBoost, and within a time limit."""

from collections.abc import Iterator

from benchmarks.contest import enter
from benchmarks.measure import Measured, compile_kernel, new_folder, tune
from benchmarks.tables import invented
from wekatune.core.dataset import Rows
from wekatune.core.metrics import Predictions, error
from wekatune.data.splits import Source, load
from wekatune.resampling import HeldOutThird

LIMIT_SECONDS = 60


def whole_command(rows: int, method: str, *flags: object) -> dict[str, object]:
    found: Measured = tune(invented(rows), "--method", method, *flags, out=(out := new_folder()))
    return {
        "run": " ".join(map(str, (method, *flags))),
        "rows": rows,
        "error": found.table.tuned_error.item(),
        "seconds": found.seconds,
        "CPU seconds": found.cpu_seconds,
        "MB": found.peak_mb,
        "model, MB": (out / "models/table.model").stat().st_size >> 20,
    }


def catboost(rows: int) -> dict[str, object]:
    """One fit, on the rows that `tune` does not hold out."""
    [(train, test)] = HeldOutThird().cut(Rows.of(load(Source("", invented(rows))).train))
    found = enter("CatBoost", [(train, test)])
    wrong = error(Predictions.pooled([found.fits[0].probabilities], [test]))
    return {"run": "CatBoost", "rows": rows, "error": wrong, "seconds": found.seconds, "CPU seconds": found.cpu_seconds}


def run(rows: int = 10_000) -> Iterator[dict[str, object]]:
    compile_kernel()
    for size in (rows, 10 * rows):
        yield whole_command(size, "auto")
        yield catboost(size)
    yield whole_command(10 * rows, "auto", "--time-limit", LIMIT_SECONDS)
    yield whole_command(rows, "auto-1")
