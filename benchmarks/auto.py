"""`auto` beside CatBoost and AutoGluon, on the data that it was designed on."""

import time
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from benchmarks.commands import compile_kernel
from benchmarks.common import DEVELOPMENT, MORE_DATA, Figures
from benchmarks.own_time import time_in_new_process
from wekatune import Comparison
from wekatune.core.dataset import Rows
from wekatune.data.splits import Split, find_sources, load
from wekatune.execution.machine import provenance
from wekatune.experiment.plan import Plan
from wekatune.experiment.record import VERSION, Entry, Run
from wekatune.experiment.scoring import ScoringFolds, result_of, score_entry
from wekatune.model.build import Trained
from wekatune.options.groups import SearchOptions
from wekatune.resampling import HeldOutThird
from wekatune.search.fit import Fit
from wekatune.search.kinds import OutsideMethod
from wekatune.search.method_file import load_method

SEEDS = (1, 2, 3)
MOST_ROWS = 1500


def sampled_folds(split: Split, seeds: Sequence[int]) -> ScoringFolds:
    """For each seed, take a sample of the rows and hold a third of it out."""
    rows = Rows.of(split.joined()).labelled()
    repeats = []
    for seed in seeds:
        order = np.random.default_rng(seed).permutation(len(rows))
        sample = rows.take(order[:MOST_ROWS])
        repeats.append(HeldOutThird(seed).cut(sample))
    return ScoringFolds(split, "cross-validation", repeats)


def score_datasets(datasets: Sequence[ScoringFolds], fits: Sequence[Fit], plan: Plan) -> list[Entry]:
    """`fits` has a fit for each fold of the first dataset, then for each of the second, and so on."""
    remaining = iter(fits)
    entries = []
    for dataset in datasets:
        by_fold = [Trained(next(remaining)) for _ in dataset.folds]
        entries.append(score_entry(dataset, by_fold, plan))
    return entries


def mean_ratio(entries: Sequence[Entry], naive_bayes: Sequence[Entry]) -> float:
    ratios = []
    for entry, yardstick in zip(entries, naive_bayes, strict=True):
        assert entry.wrong is not None and yardstick.wrong is not None
        ratios.append(entry.wrong / yardstick.wrong)
    return fmean(ratios)


def mean_score(entries: Sequence[Entry], metric: str) -> float:
    scores = [score for entry in entries for score in entry.by_fold[metric]]
    return fmean(score for score in scores if score is not None)


def comparison(datasets: Sequence[ScoringFolds], entries: dict[str, list[Entry]], plan: Plan) -> Comparison:
    """Put the scores together as `compare` does, for its significance tests."""
    results = []
    for position, dataset in enumerate(datasets):
        dataset_entries = [entries[method.name][position] for method in plan.scored_methods]
        results.append(result_of(dataset, dataset_entries))
    record = Run(
        version=VERSION,
        command="compare",
        name="auto",
        title="Auto",
        finished=time.time(),
        plan=plan,
        provenance=provenance(),
        results=results,
        failures=[],
    )
    return Comparison(record)


def run(only: Sequence[str] = (), seeds: Sequence[int] = SEEDS) -> Iterator[Figures]:
    compile_kernel()
    datasets = [sampled_folds(load(source), seeds) for source in find_sources([DEVELOPMENT, MORE_DATA], only)]
    folds = [fold for dataset in datasets for fold in dataset.folds]
    plan = Plan([load_method("auto"), OutsideMethod(name="CatBoost"), OutsideMethod(name="AutoGluon")], SearchOptions())

    entries: dict[str, list[Entry]] = {}
    for method in [load_method("nb"), *plan.contenders]:  # Naive Bayes comes first, since the ratios need it
        timed = time_in_new_process(method, folds)
        scored = score_datasets(datasets, timed.fits, plan)
        entries[method.name] = scored
        yield {
            "contender": method.name,
            "mean ratio": mean_ratio(scored, entries["nb"]),
            "brier": mean_score(scored, "brier"),
            "auc": mean_score(scored, "auc"),
            **timed.times,
        }
    print(comparison(datasets, entries, plan))
