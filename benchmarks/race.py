"""`--race` beside the full search: `l5` on the development suite."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from benchmarks.commands import compile_kernel
from benchmarks.common import DEVELOPMENT, Figures
from benchmarks.datasets import load_suite
from benchmarks.own_time import TimedFits, time_in_new_process
from wekatune.core.dataset import Fold
from wekatune.options.groups import SearchOptions
from wekatune.search.method_file import load_method

SEARCHES = (
    SearchOptions(engine="compiled", seed=1),
    SearchOptions(engine="compiled", seed=2),
    SearchOptions(engine="compiled", seed=3),
    SearchOptions(engine="staged", seed=1),  # one seed is enough, since the engine changes only the time
)


def ratio_and_times(timed: TimedFits, folds: Sequence[Fold], naive_bayes_errors: Sequence[float]) -> Figures:
    pairs = zip(timed.errors(folds), naive_bayes_errors, strict=True)
    return {
        "mean ratio": fmean(error / naive_bayes_error for error, naive_bayes_error in pairs),
        **timed.times,
        "of which searching": timed.training_seconds - timed.refit_seconds,
        "refitting": timed.refit_seconds,
    }


def run(only: Sequence[str] = ()) -> Iterator[Figures]:
    compile_kernel()
    l5 = load_method("l5")
    folds = list(load_suite(DEVELOPMENT, only).values())
    naive_bayes_errors = time_in_new_process(load_method("nb"), folds).errors(folds)
    for search in SEARCHES:
        labels = {"engine": search.engine, "seed": search.seed}
        full = time_in_new_process(l5, folds, search)
        yield {**labels, "search": "full", **ratio_and_times(full, folds, naive_bayes_errors)}

        raced = time_in_new_process(l5, folds, replace(search, race=True))
        speed_up = full.seconds / raced.seconds
        yield {**labels, "search": "raced", **ratio_and_times(raced, folds, naive_bayes_errors), "speed-up": speed_up}
