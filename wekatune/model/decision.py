"""How a learner's probabilities become the model's, and those a label."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Self

import msgspec
import numpy as np

from wekatune.core.dataset import Floats, Ints
from wekatune.core.errors import InputError
from wekatune.core.metrics import Costs, Metric, Predictions, predicted_classes
from wekatune.model.calibration import Calibration, calibrate

Threshold = float | Literal["auto"] | None
_CUTS = 200
_DECISIVE = 1e13


class Rule(msgspec.Struct, frozen=True, omit_defaults=True):
    """A decision rule. Every kind is a cost matrix, since that is what Weka's CostSensitiveClassifier can hold."""

    kind: Literal["threshold", "least cost", "class weights"]
    costs: list[list[float]]
    threshold: float | None = None

    @classmethod
    def cutting(cls, threshold: float, positive: int, classes: int) -> Self:
        """The positive class where its probability reaches the threshold, and else the likeliest of the others."""
        cut = threshold * (1 - 1e-12) if threshold else -1e-12  # so that rounding cannot lose a row right on it
        costs = 1 - np.eye(classes)
        if classes == 2:
            costs[1 - positive, positive], costs[positive, 1 - positive] = cut, 1 - cut
        else:  # the margin over the threshold, blown up until it outweighs the choice among the others
            costs[:, positive] = _DECISIVE * (cut - np.eye(classes)[positive]) / max(abs(cut), 1e-200) + 1
        return cls("threshold", costs.tolist(), threshold)

    def labels(self, probabilities: Floats) -> Ints:
        expected = np.zeros_like(probabilities)
        for actual, costs in enumerate(self.costs):  # in Weka's order, so that ties fall alike
            expected += probabilities[:, [actual]] * costs
        return np.asarray(expected.argmin(axis=1))

    def sentence(self, labels: Sequence[str], positive: int | None) -> str:
        if self.threshold is not None and positive is not None:
            return f"It answers {labels[positive]} where the probability of that is at least {self.threshold:.3g}."
        if self.kind == "least cost":
            return "It answers the class of least expected cost."
        return "It answers the class that is likeliest once rare classes count more."


class Decision(msgspec.Struct, frozen=True, omit_defaults=True):
    calibration: Calibration | None = None
    rule: Rule | None = None

    def probabilities(self, raw: Floats) -> Floats:
        return self.calibration.apply(raw) if self.calibration else raw

    def labels(self, probabilities: Floats) -> Ints:
        return self.rule.labels(probabilities) if self.rule else predicted_classes(probabilities)

    def labelled(self, predictions: Predictions) -> Predictions:
        """For predictions whose probabilities are already the model's."""
        return replace(predictions, decided=self.labels(predictions.probabilities)) if self.rule else predictions


def decide(
    out_of_fold: Predictions, calibrated: bool, threshold: Threshold, metric: Metric, costs: Costs | None
) -> Decision:
    calibration = calibrate(out_of_fold) if calibrated else None
    seen = replace(out_of_fold, probabilities=Decision(calibration).probabilities(out_of_fold.probabilities))
    classes = seen.probabilities.shape[1]
    if threshold is None or (threshold == "auto" and not metric.of_labels):
        return Decision(calibration)
    if threshold != "auto":
        if seen.positive is None:
            raise InputError(f"With {classes} classes, a --threshold needs its class. Name it with --positive.")
        return Decision(calibration, Rule.cutting(threshold, seen.positive, classes))
    if not costs:
        rules = _class_weights(seen) if seen.positive is None else _cuts(seen, seen.positive)
        return Decision(calibration, _best(rules, seen, metric))
    rule = Rule("least cost", [list(row) for row in costs])
    if classes == 2 and seen.positive is not None and not calibrated:
        # An expected cost takes the probabilities at their word, which a booster's do not deserve.
        cut = _best(_cuts(seen, seen.positive), seen, metric)
        rule = cut if _is_clearly_cheaper(cut, rule, seen, np.array(costs)) else rule
    return Decision(calibration, rule)


def _best(rules: list[Rule], seen: Predictions, metric: Metric) -> Rule:
    losses = np.array([metric.loss(metric.score(Decision(rule=rule).labelled(seen))) for rule in rules])
    best = np.flatnonzero(losses <= losses.min() + 1e-12)
    return rules[int(best[len(best) // 2])]  # of equals, the middle one is the safest


def _is_clearly_cheaper(rule: Rule, other: Rule, seen: Predictions, costs: Floats) -> bool:
    """By more than a standard error, on the same rows."""
    own, others = (costs[seen.actual, each.labels(seen.probabilities)] for each in (rule, other))
    savings = (others - own) * seen.weights
    return bool(savings.sum() > np.sqrt(savings @ savings))


def _cuts(seen: Predictions, positive: int) -> list[Rule]:
    """Between neighbouring probabilities: all along, and below each of the positive rows, which may be few."""
    scores = seen.probabilities[:, positive]
    levels = np.unique(scores)
    spread = [
        np.quantile(each, np.linspace(0, 1, _CUTS), method="lower")
        for each in (scores, scores[seen.actual == positive])
        if len(each)
    ]
    above = np.unique(np.searchsorted(levels, np.concatenate(spread)).clip(min=1))
    cuts = [(levels[at - 1] + levels[at]) / 2 for at in above if at < len(levels)]
    return [Rule.cutting(float(cut), positive, seen.probabilities.shape[1]) for cut in sorted({*cuts, 0.5})]


def _class_weights(seen: Predictions) -> list[Rule]:
    """Without a class of interest: rules that favour the rarer classes more and more."""
    classes = seen.probabilities.shape[1]
    sizes = np.bincount(seen.actual, seen.weights, classes) + 1
    weightings = ((sizes.max() / sizes) ** power for power in np.linspace(0, 1.5, 13))
    return [Rule("class weights", ((1 - np.eye(classes)) * weights[:, None]).tolist()) for weights in weightings]
