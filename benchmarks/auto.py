"""`auto` beside `auto-1`, CatBoost and AutoGluon, on the data that it was designed on."""

import time
from collections.abc import Sequence
from itertools import islice
from statistics import fmean

import numpy as np

from benchmarks.contest import enter
from benchmarks.measure import DEVELOPMENT, MORE_DATA, Figures, compile_kernel
from benchmarks.rivals import RIVALS
from wekatune.api import Comparison
from wekatune.core.dataset import Rows
from wekatune.data.splits import Split, find_sources, load
from wekatune.execution.provenance import provenance
from wekatune.experiment.run import VERSION, Entry, Plan, Run
from wekatune.experiment.scoring import Cut, result_of, scored_entry
from wekatune.resampling import HeldOutThird
from wekatune.search.choice import Rules
from wekatune.search.method import Method, load_method

CONTENDERS = ("auto", "auto-1", "CatBoost", "AutoGluon")
SEEDS = (1, 2, 3)
MOST_ROWS = 1500


def cut(split: Split, seeds: Sequence[int]) -> Cut:
    """For each seed, a sample of the rows with a third of it held out."""
    rows = Rows.of(split.joined()).labelled()
    samples = {seed: rows.take(np.random.default_rng(seed).permutation(len(rows))[:MOST_ROWS]) for seed in seeds}
    return Cut(split, "cross-validation", [HeldOutThird(seed).cut(sample) for seed, sample in samples.items()])


def run(only: Sequence[str] = (), seeds: Sequence[int] = SEEDS) -> Figures:
    compile_kernel()
    cuts = [cut(load(source), seeds) for source in find_sources([DEVELOPMENT, MORE_DATA], only)]
    plan = Plan([Method(1, name) if name in RIVALS else load_method(name) for name in CONTENDERS], Rules())
    entries: dict[str, list[Entry]] = {}
    for method in (load_method("nb"), *plan.contenders):
        name, showing = method.name, enter(method, [fold for each in cuts for fold in each.folds])
        fits = iter(showing.fits)
        entries[name] = [scored_entry(each, list(islice(fits, len(seeds))), plan) for each in cuts]
        yield {
            "contender": name,
            "mean ratio": fmean(own.wrong / nb.wrong for own, nb in zip(entries[name], entries["nb"], strict=True)),
            **{metric: _mean(entries[name], metric) for metric in ("brier", "auc")},
            **showing.times,
        }
    results = [result_of(each, [entries[name][at] for name in (*CONTENDERS, "nb")]) for at, each in enumerate(cuts)]
    print(Comparison(Run(VERSION, "compare", "auto", "Auto", time.time(), plan, provenance(), results, [])))


def _mean(entries: list[Entry], metric: str) -> float:
    return fmean(score for entry in entries for score in entry.by_fold[metric] if score is not None)
