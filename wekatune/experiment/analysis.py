"""Looks closer at the model, where a run has just one dataset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wekatune.core.dataset import Dataset, Rows
from wekatune.core.notices import log
from wekatune.experiment.plan import Plan
from wekatune.experiment.record import ModelAnalysis, ThresholdGain
from wekatune.experiment.scoring import ScoringFolds, metrics_of
from wekatune.metrics.curves import ThresholdCurve, calibration_curve, threshold_curve
from wekatune.metrics.measure import Metric, defined
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import METRICS, brier
from wekatune.model.build import Trained
from wekatune.model.decision import Decision, fit_decision
from wekatune.model.explanation import Explanation
from wekatune.model.rules import Rules, find_rules
from wekatune.model.subgroups import WeakSubgroup, weakest_subgroup
from wekatune.search.blend.method import Blend
from wekatune.search.context import SearchContext
from wekatune.search.tuning import out_of_fold

_RARE = 0.3
"""A class is rare with under this part of an equal share: 15 % of the rows, where there are two classes."""
_FEWEST_ROWS = 3
_LABELS_SHOWN = 5
_SECONDS_FOR_RULES = 3


async def analyse_model(
    context: SearchContext,
    plan: Plan,
    folds: ScoringFolds,
    by_fold: Sequence[Trained],
    decision: Decision,
    explanation: Explanation | None,
) -> ModelAnalysis:
    """`by_fold` is what was scored, and `decision` is the saved model's."""
    split = folds.split
    predictions = folds.pooled_predictions(by_fold)
    metrics = metrics_of(plan)
    metric = metrics[plan.measure_name]
    class_weights = split.train.class_weights
    constant = predictions.constant(class_weights)
    commonest = int(class_weights.argmax())
    # With costs, the safest constant answer need not be the commonest class.
    answers = range(len(class_weights)) if plan.search.cost_matrix else [commonest]
    score_if_always = {label: metric.score(predictions.always(label)) for label in answers}

    _warn_of_one_answer(split.name, split.train, predictions)
    _warn_of_scarce_classes(split.name, split.train)
    safest = min(score_if_always, key=lambda label: metric.loss(score_if_always[label]))
    is_worse = metric.loss(metric.score(predictions)) > metric.loss(score_if_always[safest])
    if is_worse and metric.of_labels and metric.best_answer != "an extreme":
        _warn_of_losing_to(split.name, split.train.labels[safest], plan, brier(predictions) < brier(constant))

    return ModelAnalysis(
        positive=predictions.positive,
        decision=decision,
        commonest=commonest,
        scores={name: each.defined_score(predictions) for name, each in metrics.items()},
        constant={name: each.defined_score(constant) for name, each in metrics.items()},
        constant_costs=list(score_if_always.values()) if plan.search.cost_matrix else [],
        threshold_curve=_threshold_curve(predictions),
        calibration_curve=calibration_curve(predictions),
        gain=await _threshold_gain(context, plan, folds, by_fold, metric),
        explanation=explanation,
        used={field.name: field.kind for field in split.schema.fields if field is not split.schema.target},
        left_out=split.schema.left_out,
        target=split.schema.target.name,
        mean_chance=_mean_chance(predictions),
        rules=await _rules(context, folds, by_fold, explanation),
        weak_subgroup=_weak_subgroup(folds, by_fold),
    )


def _mean_chance(predictions: Predictions) -> float | None:
    if predictions.positive is None:
        return None
    return defined(float(np.average(predictions.probabilities[:, predictions.positive], weights=predictions.weights)))


async def _rules(
    context: SearchContext, folds: ScoringFolds, by_fold: Sequence[Trained], explanation: Explanation | None
) -> Rules | None:
    """Of the fold with the most training rows. The other folds' test rows are among those, and cannot judge them."""
    position = max(range(len(folds.folds)), key=lambda position: len(folds.folds[position][0]))
    train, _ = fold = folds.folds[position]
    one_fold = replace(folds, repeats=[[fold]])
    test = replace(one_fold.scored_rows([by_fold[position]]), further_variance=1)
    if train.dataset.sparse or not test.predictions.total or context.runner.seconds_left < _SECONDS_FOR_RULES:
        return None
    importance = {each.column: each.mean for each in explanation.importances} if explanation else {}
    names = [attribute.name for attribute in train.dataset.attributes]
    columns = sorted(train.dataset.features, key=lambda column: -importance.get(names[column], 0))
    return await find_rules(context.runner.uncounted(), train, test, by_fold[position].decision, columns)


def _weak_subgroup(folds: ScoringFolds, by_fold: Sequence[Trained]) -> WeakSubgroup | None:
    """What the folds share moves all rows' errors alike, so it adds nothing to the variance of a gap between them."""
    positions = folds.labelled_test_rows.index
    unused = {name: cells[positions] for name, cells in folds.unused_columns.items()}
    return weakest_subgroup(replace(folds.scored_rows(by_fold), further_variance=1), unused)


def _warn_of_one_answer(name: str, train: Dataset, predictions: Predictions) -> None:
    answers = np.unique(predictions.predicted[predictions.classified])
    if len(answers) == 1 and len(np.unique(predictions.actual)) > 1:
        label = train.labels[answers[0]]
        log.warning('%s: the model answers "%s" for every test row, so its labels tell nothing.', name, label)


def _warn_of_scarce_classes(name: str, train: Dataset) -> None:
    sizes = np.bincount(Rows.of(train).labelled().classes.astype(int), minlength=len(train.labels))
    scarce = [label for label, size in zip(train.labels, sizes, strict=True) if 0 < size < _FEWEST_ROWS]
    if scarce:
        labels = ", ".join(scarce[:_LABELS_SHOWN])
        log.warning(
            "%s: too few rows to learn or to score the class %s. Add rows, or merge it with another.", name, labels
        )


def _warn_of_losing_to(name: str, label: str, plan: Plan, has_useful_probabilities: bool) -> None:
    if not isinstance(plan.method, Blend):
        advice = "Try --method auto."
    elif has_useful_probabilities:
        advice = "Its probabilities still beat the classes' overall shares, so rank the rows by those."
    else:
        advice = "The columns may say too little about the class."
    log.warning('%s: the model scores worse than always answering "%s". %s', name, label, advice)


def _threshold_curve(predictions: Predictions) -> ThresholdCurve | None:
    """For the positive class, or else the rarest among these rows. None unless some rows are of it and some not."""
    sizes = np.bincount(predictions.actual, predictions.weights, predictions.class_count)
    label = predictions.positive
    if label is None:
        known = sizes[: predictions.class_count]
        label = int(np.where(known > 0, known, np.inf).argmin())
    return threshold_curve(predictions, label) if 0 < sizes[label] < sizes.sum() else None


async def _threshold_gain(
    context: SearchContext, plan: Plan, folds: ScoringFolds, by_fold: Sequence[Trained], metric: Metric
) -> ThresholdGain | None:
    """What `--threshold auto` would gain, where there is no threshold though a class is rare or costs are given."""
    costs = plan.search.cost_matrix
    if (
        by_fold[0].decision.rule
        or plan.decision.threshold is not None
        or not (costs or _has_rare_class(folds.split.train))
    ):
        return None
    if not metric.needs_a_rule:  # by plain error, it pays to ignore a rare class
        metric = METRICS["balanced-error"]
    options = replace(plan.decision, threshold="auto")
    aside = context.on(context.runner.uncounted())  # any tasks here are no part of the search
    with_threshold = []
    for trained, (train, _) in zip(by_fold, folds.folds, strict=True):
        predictions = await out_of_fold(aside, trained.fit.choice, train)
        decision = fit_decision(predictions, options, metric, costs, automatic=plan.method.is_automatic)
        with_threshold.append(Trained(trained.fit, decision))
    without = metric.defined_score(folds.pooled_predictions(by_fold))
    chosen = metric.defined_score(folds.pooled_predictions(with_threshold))
    return None if without is None or chosen is None else ThresholdGain(metric.name, without, chosen)


def _has_rare_class(dataset: Dataset) -> bool:
    weights = dataset.class_weights
    shares = weights[weights > 0] / weights.sum()
    return bool(shares.min() < _RARE / len(shares))
