"""`auto` on the small tables that it was designed on: beside Weka's members alone, AutoGluon and CatBoost."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.stats import wilcoxon

from benchmarks.commands import compile_kernel
from benchmarks.common import DEVELOPMENT, MORE_DATA, Figures
from benchmarks.own_time import time_in_new_process
from benchmarks.rival_runs import fit_each_on_one_core
from benchmarks.scores import errors_and_briers, mean_scores
from wekatune.core.dataset import Fold, Rows
from wekatune.data.splits import find_sources, load
from wekatune.resampling import HeldOutThird
from wekatune.search.method_file import load_method

SEEDS = (1, 2, 3)
"""The design was judged on the first two. The slow rivals get only the last."""
MOST_ROWS = 1500
CAP_CPU_SECONDS = 120
METHODS = ("auto", Path(__file__).with_name("weka-only.toml"), "portable")
RIVALS = ("AutoGluon", "CatBoost")


def sampled_folds(only: Sequence[str], seeds: Sequence[int]) -> list[Fold]:
    """By seed, then by dataset: a sample of the rows, with a third of it held out."""
    datasets = [Rows.of(load(source).joined()).labelled() for source in find_sources([DEVELOPMENT, MORE_DATA], only)]
    folds = []
    for seed in seeds:
        for rows in datasets:
            order = np.random.default_rng(seed).permutation(len(rows))
            folds += HeldOutThird(seed).cut(rows.take(order[:MOST_ROWS]))
    return folds


def beside_rival(name: str, folds: Sequence[Fold], our_scores: np.ndarray) -> Iterator[Figures]:
    """Both on the folds that the rival finishes."""
    fits = fit_each_on_one_core(name, folds, CAP_CPU_SECONDS)
    finished = {position: fit for position, fit in enumerate(fits) if fit}
    theirs = errors_and_briers([fit.probabilities for fit in finished.values()], [folds[each] for each in finished])
    ours = our_scores[list(finished)]
    cpu_seconds = sum(fit.cpu_seconds for fit in finished.values())
    yield {"contender": name, "tables": len(finished), **mean_scores(theirs), "CPU seconds": cpu_seconds}
    p_of_error, p_of_brier = wilcoxon(ours, theirs).pvalue
    yield {"contender": "auto, on the same", **mean_scores(ours), "p of error": p_of_error, "p of Brier": p_of_brier}


def run(only: Sequence[str] = (), seeds: Sequence[int] = SEEDS, rivals: Sequence[str] = RIVALS) -> Iterator[Figures]:
    compile_kernel()
    folds = sampled_folds(only, seeds)
    scores = {}
    for method in map(load_method, METHODS):
        timed = time_in_new_process(method, folds)
        scores[method.name] = errors_and_briers([fit.fitted.probabilities for fit in timed.fits], folds)
        yield {"contender": method.name, "fits": len(folds), **mean_scores(scores[method.name]), **timed.times}
    of_last_seed = slice(-len(folds) // len(seeds), None)
    for name, of_method in scores.items():
        yield {"contender": f"{name}, last seed", **mean_scores(of_method[of_last_seed])}
    for name in rivals:
        yield from beside_rival(name, folds[of_last_seed], scores["auto"][of_last_seed])
