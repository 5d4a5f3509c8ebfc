"""Turns the contenders' fits on a dataset's folds into its result."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekatune.core.dataset import Floats, Fold, Ints
from wekatune.core.metrics import METRICS, Predictions, find_metric
from wekatune.data.splits import Split
from wekatune.experiment import diagnostics
from wekatune.experiment.fitting import Fit
from wekatune.experiment.run import TIME, Entry, Estimate, FoldSizes, Plan, Result, Search


@dataclass(frozen=True)
class Cut:
    """The folds that a dataset's contenders are scored on."""

    split: Split
    estimate: Estimate
    repeats: Sequence[Sequence[Fold]]

    @cached_property
    def folds(self) -> list[Fold]:
        return [fold for repeat in self.repeats for fold in repeat]

    @cached_property
    def repeat_numbers(self) -> list[int]:
        return [number for number, repeat in enumerate(self.repeats, start=1) for _ in repeat]

    @cached_property
    def actual(self) -> list[Floats]:
        """Each fold's true classes. Only a test part can have one that training never saw."""
        return [self.split.actual] if self.estimate == "test part" else [test.classes for _, test in self.folds]

    @property
    def rows(self) -> Ints:
        """Where each test row stands in its file."""
        return np.concatenate([test.index for _, test in self.folds])

    def predictions(self, fits: Sequence[Fit]) -> list[Predictions]:
        by_fold = zip(fits, self.actual, self.folds, strict=True)
        return [
            fit.decision.labelled(Predictions.of(fit.probabilities, actual, test.weights, test.dataset.positive))
            for fit, actual, (_, test) in by_fold
        ]


def scored_entry(cut: Cut, fits: Sequence[Fit], plan: Plan) -> Entry:
    by_fold = cut.predictions(fits)
    pooled = Predictions.joined(by_fold)
    choices = [fit.choice for fit in fits if fit.choice]
    partial = any(choice.partial for choice in choices)
    if not pooled.total:
        return Entry(partial=partial)
    several = cut.estimate.endswith("cross-validation")
    return Entry(
        wrong=pooled.wrong,
        score=None if plan.measure == TIME else defined(find_metric(plan.measure, plan.rules.costs).score(pooled)),
        confusion=pooled.confusion.tolist(),
        by_fold=_measures(by_fold, fits, plan) if several else {},
        settings=[choice.summary for choice in choices if choice.trials and several],
        partial=partial,
    )


def _measures(by_fold: Sequence[Predictions], fits: Sequence[Fit], plan: Plan) -> dict[str, list[float | None]]:
    metrics = [*METRICS.values(), *([find_metric("cost", plan.rules.costs)] if plan.rules.costs else [])]
    return {
        **{metric.name: [defined(metric.score(p)) if p.total else None for p in by_fold] for metric in metrics},
        "unclassified": [p.unclassified / p.total if p.total else None for p in by_fold],
        TIME: [defined(fit.training_seconds) for fit in fits],
        "testing-time": [defined(fit.outcome.predict_seconds) for fit in fits],
    }


def defined(score: float) -> float | None:
    return None if math.isnan(score) else score


def result_of(cut: Cut, entries: list[Entry], search: Search | None = None, lead: Sequence[Fit] = ()) -> Result:
    """`lead` has the first contender's fits, where its error is to get an interval."""
    split, folds, labelled = cut.split, cut.folds, [~np.isnan(actual) for actual in cut.actual]
    weights = [float(test.weights[known].sum()) for (_, test), known in zip(folds, labelled, strict=True)]
    supplied, groups = cut.estimate == "test part", folds[0][1].dataset.groups
    independent_rows = None
    if lead and groups is not None and sum(weights):
        mistakes = Predictions.joined(cut.predictions(lead))
        independent_rows = diagnostics.independent_rows(mistakes, groups[cut.rows[np.concatenate(labelled)]])
    return Result(
        dataset=split.name,
        checksums=[part.digest for part in (split.train, split.test) if part],
        train_rows=len(folds[0][0]),
        test_rows=sum(len(test) for _, test in cut.repeats[0]),
        features=len(split.train.features),
        labels=list(split.labels if supplied else split.train.labels),
        estimate=cut.estimate,
        folds=FoldSizes(cut.repeat_numbers, [len(train) for train, _ in folds], weights),
        rows_digest=hashlib.sha256("".join(rows.digest for fold in folds for rows in fold).encode()).hexdigest(),
        labelled_rows=int(sum(known.sum() for known in labelled)),
        independent_rows=independent_rows,
        scored=sum(weights),
        entries=entries,
        search=search,
        classes_differ=supplied
        and bool(sum(weights))
        and diagnostics.classes_differ(split.train.classes, split.actual),
        twin_share=diagnostics.twin_share(*folds[0]) if groups is None else 0,
    )
