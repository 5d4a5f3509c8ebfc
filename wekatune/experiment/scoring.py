"""Turns the contenders' fits on a dataset's folds into its result."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from wekatune.core.dataset import Floats, Fold, Ints, Rows
from wekatune.data.splits import Split
from wekatune.experiment import diagnostics
from wekatune.experiment.outside import FoldNumber
from wekatune.experiment.plan import Plan
from wekatune.experiment.record import Entry, Estimate, FoldSizes, Result
from wekatune.metrics import experimenter
from wekatune.metrics.measure import Metric, defined
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import METRICS, TRAINING_TIME, find_metric
from wekatune.metrics.uncertainty import effective_rows
from wekatune.model.build import Trained
from wekatune.model.subgroups import ScoredRows
from wekatune.resampling import SearchFolds

_PERIODS = 6
"""Where rows follow each other, the error's spread over so many periods shows how much it changes with time."""
_VARIANCE_OF_SHARED_ROWS = 2
"""Each row of a cross-validation is scored and also trains the other folds' models. That can double the variance."""


@dataclass(frozen=True)
class ScoringFolds:
    """The folds that all of a dataset's contenders are scored on."""

    split: Split
    estimate: Estimate
    repeats: Sequence[Sequence[Fold]]

    @cached_property
    def numbered(self) -> dict[FoldNumber, Fold]:
        return {
            FoldNumber(repeat, number): fold
            for repeat, folds in enumerate(self.repeats, start=1)
            for number, fold in enumerate(folds, start=1)
        }

    @cached_property
    def folds(self) -> list[Fold]:
        return list(self.numbered.values())

    @property
    def is_cross_validation(self) -> bool:
        return self.estimate in ("cross-validation", "nested cross-validation")

    @cached_property
    def actual(self) -> list[Floats]:
        """Each fold's true classes. Only a test part can have a class that training never saw."""
        return [self.split.actual] if self.estimate == "test part" else [test.classes for _, test in self.folds]

    @property
    def test_rows(self) -> Ints:
        """Where each test row stands in its file."""
        return np.concatenate([test.index for _, test in self.folds])

    def check_room_to_search(self, search_folds: int, flag: str) -> None:
        """Refuse, before any work, folds whose training rows are too few to be cut again."""
        smallest = min((train for train, _ in self.folds), key=len)
        SearchFolds(search_folds).cut(smallest, flag)

    def predictions(self, by_fold: Sequence[Trained]) -> list[Predictions]:
        found = []
        for trained, actual, (_, test) in zip(by_fold, self.actual, self.folds, strict=True):
            predictions = Predictions.of(trained.probabilities, actual, test.weights, test.dataset.positive)
            found.append(trained.decision.with_labels(predictions))
        return found

    def pooled_predictions(self, by_fold: Sequence[Trained]) -> Predictions:
        return Predictions.joined(self.predictions(by_fold))

    @property
    def labelled_test_rows(self) -> Rows:
        """In the order of the pooled predictions."""
        _, first_test = self.folds[0]
        return Rows(first_test.dataset, self.test_rows[~np.isnan(np.concatenate(self.actual))])

    def scored_rows(self, by_fold: Sequence[Trained]) -> ScoredRows:
        further_variance = _VARIANCE_OF_SHARED_ROWS if self.is_cross_validation else 1
        rows = self.labelled_test_rows.copy_out()
        return ScoredRows(rows, self.pooled_predictions(by_fold), self.split.schema, further_variance)

    @property
    def unused_columns(self) -> Mapping[str, Any]:
        """Their cells, in the file that the test rows come from."""
        return self.split.test_extras if self.estimate == "test part" else self.split.train_extras


def metrics_of(plan: Plan) -> dict[str, Metric]:
    """Every metric that the plan's records get a score of, by name. The cost is one only where costs are given."""
    if plan.search.cost_matrix is None:
        return dict(METRICS)
    cost = find_metric("cost", plan.search.cost_matrix)
    return METRICS | {cost.name: cost}


def score_entry(folds: ScoringFolds, by_fold: Sequence[Trained], plan: Plan) -> Entry:
    predictions = folds.predictions(by_fold)
    pooled = Predictions.joined(predictions)
    choices = [trained.fit.choice for trained in by_fold]
    partial = any(choice.partial for choice in choices)
    if not pooled.total:
        return Entry(partial=partial)
    metric = metrics_of(plan).get(plan.measure_name)  # the training time is none
    return Entry(
        wrong=pooled.wrong,
        score=metric.defined_score(pooled) if metric else None,
        confusion=pooled.confusion.tolist(),
        by_fold=_scores_by_fold(predictions, by_fold, plan) if folds.is_cross_validation else {},
        settings=[choice.summary for choice in choices if choice.trials and folds.is_cross_validation],
        partial=partial,
    )


def _scores_by_fold(
    predictions: Sequence[Predictions], by_fold: Sequence[Trained], plan: Plan
) -> dict[str, list[float | None]]:
    scores = {
        name: [metric.defined_score(fold) if fold.total else None for fold in predictions]
        for name, metric in metrics_of(plan).items()
    }
    scores["unclassified"] = [fold.unclassified / fold.total if fold.total else None for fold in predictions]
    scores[TRAINING_TIME.name] = [defined(trained.fit.training_seconds) for trained in by_fold]
    scores["testing-time"] = [defined(trained.fit.fitted.predict_seconds) for trained in by_fold]
    return scores


def as_in_the_experimenter(entry: Entry, predictions: Sequence[Predictions]) -> Entry:
    """Each fold's scores become the Experimenter's, which leaves more of them undefined."""
    by_fold = [experimenter.class_columns(fold) for fold in predictions]
    columns = {column: [defined(fold[column]) for fold in by_fold] for column in by_fold[0]}
    has_positive_class = predictions[0].positive is not None
    scores = dict(entry.by_fold)
    for name, metric in METRICS.items():
        column = metric.column_in_experimenter(has_positive_class=has_positive_class)
        if column in columns:
            scores[name] = columns.pop(column)
    return replace(entry, by_fold=scores, experimenter=columns)


def result_of(folds: ScoringFolds, entries: list[Entry]) -> Result:
    split = folds.split
    first_train, first_test = folds.folds[0]
    labelled = [~np.isnan(actual) for actual in folds.actual]
    weights = [float(test.weights[known].sum()) for (_, test), known in zip(folds.folds, labelled, strict=True)]
    has_test_part = folds.estimate == "test part"
    may_share_rows = has_test_part and first_test.dataset.groups is None
    all_digests = "".join(rows.digest for fold in folds.folds for rows in fold)
    return Result(
        dataset=split.name,
        checksums=[part.digest for part in (split.train, split.test) if part],
        train_rows=len(first_train),
        test_rows=sum(len(test) for _, test in folds.repeats[0]),
        features=len(split.train.features),
        labels=list(split.labels if has_test_part else split.train.labels),
        positive=split.train.positive,
        estimate=folds.estimate,
        folds=FoldSizes(
            repeat=[number.repeat for number in folds.numbered],
            train=[len(train) for train, _ in folds.folds],
            test=weights,
        ),
        rows_digest=hashlib.sha256(all_digests.encode()).hexdigest(),
        labelled_rows=int(sum(known.sum() for known in labelled)),
        scored=sum(weights),
        entries=entries,
        classes_differ=has_test_part and any(weights) and diagnostics.classes_differ(split.train.classes, split.actual),
        twin_share=diagnostics.twin_share(first_train, first_test) if may_share_rows else 0,
        structure=split.structure,
    )


def independent_rows(folds: ScoringFolds, pooled: Predictions) -> float | None:
    """See `Result.independent_rows`."""
    if not pooled.total:
        return None
    dataset = folds.labelled_test_rows.dataset
    scored = folds.labelled_test_rows.index
    sizes = [effective_rows(pooled)]
    if dataset.groups is not None:
        sizes.append(effective_rows(pooled, dataset.groups[scored]))
    if dataset.times is not None and pooled.wrong:
        sizes.append(_allowing_for_change(pooled, dataset.times[scored]))
    return min(sizes) / (_VARIANCE_OF_SHARED_ROWS if folds.is_cross_validation else 1)


def _allowing_for_change(pooled: Predictions, times: Floats) -> float:
    """What differs between periods counts twice: in the rows that are scored, and in the saved model's latest rows."""
    periods = np.searchsorted(np.sort(times), times) * _PERIODS // len(times)
    if_steady = effective_rows(pooled)
    added_variance = if_steady / effective_rows(pooled, periods) - 1
    return if_steady / (1 + 2 * added_variance)
