"""The compiled engine beside the staged one on all 44 splits: the same error at every setting, in less time."""

from collections.abc import Iterator

from benchmarks.commands import compile_kernel
from benchmarks.common import DEVELOPMENT, EVALUATION, Figures
from benchmarks.datasets import load_suite
from benchmarks.own_time import assert_same_fits, time_in_this_process
from wekatune.core.dataset import Fold
from wekatune.options.groups import SearchOptions
from wekatune.search.method_file import load_method

COMPILED = SearchOptions(engine="compiled")
STAGED = SearchOptions(engine="staged")


def time_both_engines(method_name: str, fold: Fold) -> Figures:
    method = load_method(method_name)
    compiled = time_in_this_process(method, [fold], COMPILED)
    staged = time_in_this_process(method, [fold], STAGED)
    assert_same_fits(compiled.fits, staged.fits)
    assert compiled.fits[0].choice.trials == staged.fits[0].choice.trials
    return {
        "compiled": compiled.seconds,
        "staged": staged.seconds,
        "staged / compiled": staged.seconds / compiled.seconds,
    }


def run(most_datasets: int | None = None) -> Iterator[Figures]:
    compile_kernel()
    folds = load_suite(DEVELOPMENT) | load_suite(EVALUATION)
    time_both_engines("l5", folds["vehicle"])  # so that the first dataset does not pay for warming up
    for dataset in list(folds)[:most_datasets]:
        for method_name in ("l5", "l5-printed"):
            yield {"dataset": dataset, "method": method_name, **time_both_engines(method_name, folds[dataset])}
