"""Looks closer at the model, where a run has just one dataset."""

import dataclasses

import numpy as np
from msgspec.structs import replace

from wekatune.core.dataset import Dataset, Rows
from wekatune.core.metrics import METRICS, Metric, Predictions, find_metric
from wekatune.core.notices import log
from wekatune.execution.runner import Runner
from wekatune.experiment.run import METHOD, Gain, Insight
from wekatune.experiment.scoring import defined
from wekatune.experiment.tuning import Tuned
from wekatune.model import quality, saved
from wekatune.model.decision import decide
from wekatune.model.fitting import explaining_seconds
from wekatune.model.importance import Explanation, explain, warn_of_giveaways
from wekatune.model.prediction import POOR_PROBABILITIES
from wekatune.search.refitting import fit_choice
from wekatune.search.tuning import out_of_fold

_RARE = 0.15
"""A class is rare with under this share of two; with more classes, in proportion."""
_FEWEST_ROWS = 3


async def with_insight(runner: Runner, tuned: Tuned) -> Tuned:
    """Its few tasks are no part of the search, so they are not counted with it."""
    split, plan, predictions = tuned.cut.split, tuned.plan, tuned.predictions
    warn_of_giveaways(split.name, split.train)
    if not predictions.total or plan.method.is_outside:
        return tuned
    if tuned.poor_probabilities:
        log.warning(POOR_PROBABILITIES)
    _warn_of_weaknesses(split.name, split.train, predictions)
    runner, metric = runner.uncounted(), find_metric(plan.measure, plan.rules.costs)
    metrics, class_weights = [*METRICS.values(), metric], split.train.class_weights
    constant, commonest = quality.constant(predictions, class_weights), int(class_weights.argmax())
    always = {
        label: metric.score(quality.always(predictions, label))
        for label in (range(len(class_weights)) if plan.rules.costs else [commonest])
    }
    safest = min(always, key=always.__getitem__)
    if metric.of_labels and metric.loss(metric.score(predictions)) > metric.loss(always[safest]):
        advice = "The columns may say too little about the class." if plan.method.blend else "Try --method auto."
        log.warning(
            '%s: the model scores worse than always answering "%s". %s', split.name, split.train.labels[safest], advice
        )
    insight = Insight(
        positive=predictions.positive,
        decision=tuned.final.decision,
        commonest=commonest,
        constant={each.name: defined(each.score(constant)) for each in metrics},
        constant_costs=list(always.values()) if plan.rules.costs else [],
        scores={each.name: defined(each.score(predictions)) for each in metrics},
        tradeoff=_tradeoff(predictions),
        reliability=quality.reliability(predictions),
        gain=await _gain(runner, tuned, metric),
        explanation=await _explanation(runner, tuned, metric),
        used={each.name: each.kind for each in split.schema.fields if each is not split.schema.target},
        left_out=split.schema.left_out,
    )
    return dataclasses.replace(tuned, result=replace(tuned.result, insight=insight))


def _warn_of_weaknesses(name: str, train: Dataset, predictions: Predictions) -> None:
    answers = np.unique(predictions.predicted[predictions.classified])
    if len(answers) == 1 < len(np.unique(predictions.actual)):
        log.warning(
            '%s: the model answers "%s" for every test row, so its labels tell nothing.', name, train.labels[answers[0]]
        )
    sizes = np.bincount(Rows.of(train).labelled().classes.astype(int))
    if scarce := [label for label, size in zip(train.labels, sizes, strict=False) if 0 < size < _FEWEST_ROWS]:
        log.warning(
            "%s: too few rows to learn or to score the class %s. Add rows, or merge it with another.",
            *(name, ", ".join(scarce[:5])),
        )


def _tradeoff(predictions: Predictions) -> quality.Tradeoff | None:
    """For the class of interest, or else the rarest among these rows."""
    sizes = np.bincount(predictions.actual, predictions.weights, predictions.probabilities.shape[1])
    known = sizes[: predictions.probabilities.shape[1]]
    label = int(np.where(known > 0, known, np.inf).argmin()) if predictions.positive is None else predictions.positive
    return quality.tradeoff(predictions, label) if 0 < sizes[label] < sizes.sum() else None


async def _gain(runner: Runner, tuned: Tuned, metric: Metric) -> Gain | None:
    plan, shares = tuned.plan, tuned.cut.split.train.class_weights
    shares = shares[shares > 0] / shares.sum()
    if plan.threshold is not None or not (plan.rules.costs or shares.min() < _RARE * 2 / len(shares)):
        return None
    if metric.name == "error" or not metric.of_labels:  # by plain error, it pays to ignore a rare class
        metric = METRICS["balanced-error"]
    fits = []
    for found, (train, _) in zip(tuned.fits[METHOD], tuned.cut.folds, strict=True):
        assert found.choice is not None
        predictions = await out_of_fold(runner, found.choice, train, plan.rules)
        fits.append(
            dataclasses.replace(found, decision=decide(predictions, plan.calibrate, "auto", metric, plan.rules.costs))
        )
    scores = metric.score(tuned.predictions), metric.score(Predictions.joined(tuned.cut.predictions(fits)))
    return None if np.isnan(scores).any() else Gain(metric.name, *scores)


async def _explanation(runner: Runner, tuned: Tuned, metric: Metric) -> Explanation | None:
    """Of the model that was scored on the first fold, on rows that it did not see."""
    scored, (train, test) = tuned.fits[METHOD][0], tuned.cut.folds[0]
    assert scored.choice is not None
    if train.dataset.sparse or not len(test.labelled()):
        return None
    nothing = Rows(train.dataset, np.arange(0))
    fitted = scored.outcome.model or (await fit_choice(runner, scored.choice, train.labelled(), nothing, "model")).model
    model = saved.Model(saved.model_file(fitted or b"", replace(tuned.note, decision=scored.decision)), trusted=True)
    return explain(model, test.copy_out(), metric, seconds=explaining_seconds(scored.training_seconds))
