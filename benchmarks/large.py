"""`auto` beside CatBoost, on large public tables and on invented ones."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.commands import compile_kernel
from benchmarks.common import MORE_DATA, Figures
from benchmarks.datasets import invented_file, load_rows
from benchmarks.own_time import time_in_new_process
from benchmarks.rival_runs import fit_on_all_cores
from benchmarks.scores import errors_and_briers, mean_scores
from wekatune.core.dataset import Fold, Rows
from wekatune.data.splits import find_sources, load
from wekatune.resampling import HeldOutThird
from wekatune.search.method_file import load_method


def by_auto(folds: Sequence[Fold]) -> Figures:
    timed = time_in_new_process(load_method("auto"), folds)
    scores = errors_and_briers([fit.fitted.probabilities for fit in timed.fits], folds)
    return {"run": "auto", **mean_scores(scores), **timed.times, "MB": timed.peak_mb}


def by_catboost(fold: Fold) -> Figures:
    fit = fit_on_all_cores("CatBoost", fold)
    scores = mean_scores(errors_and_briers([fit.probabilities], [fold]))
    return {"run": "CatBoost", **scores, "seconds": fit.seconds, "CPU seconds": fit.cpu_seconds, "MB": fit.peak_mb}


def public_tables(only: Sequence[str] = ()) -> Iterator[Figures]:
    """Each in a new process, so that every one pays for loading libraries and for Java's warming up."""
    rows = []
    for source in find_sources([MORE_DATA / "large"], only):
        [fold] = HeldOutThird(2).cut(Rows.of(load(source).joined()).labelled())  # the design was judged on other cuts
        for figures in (by_auto([fold]), by_catboost(fold)):
            rows.append(figures)
            yield {"table": source.name, "training rows": len(fold[0]), **figures}
    for name in ("auto", "CatBoost"):
        error, brier, seconds, cpu = np.array(
            [[row[key] for key in ("error", "Brier", "seconds", "CPU seconds")] for row in rows if row["run"] == name]
        ).T
        totals = {"seconds": seconds.sum(), "CPU seconds": cpu.sum()}
        yield {"table": "all", "run": name, "error": error.mean(), "Brier": brier.mean(), **totals}


def invented_tables(rows: int = 100_000) -> Iterator[Figures]:
    """The same third is held out as by `tune`."""
    [fold] = HeldOutThird().cut(load_rows(invented_file(rows)))
    yield {"rows": rows, **by_auto([fold])}
    yield {"rows": rows, **by_catboost(fold)}
    yield {"rows": 10 * rows, **by_auto(HeldOutThird().cut(load_rows(invented_file(10 * rows))))}


def run() -> Iterator[Figures]:
    compile_kernel()
    yield from public_tables()
    yield from invented_tables()
