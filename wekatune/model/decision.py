"""How a learner's probabilities become the model's, and those a label."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Self

import msgspec
import numpy as np

from wekatune.core.dataset import Floats, Ints
from wekatune.core.errors import InputError
from wekatune.metrics.measure import Metric
from wekatune.metrics.predictions import Predictions, likeliest_classes
from wekatune.metrics.uncertainty import standard_score
from wekatune.model.calibration import clearly_helps, fit_calibration
from wekatune.options.costs import Costs
from wekatune.options.groups import DecisionOptions
from wekatune.predictors.calibrated import Calibration

_THRESHOLDS_TO_TRY = 200
_ROUNDING = 1e-12
_OVERRIDING_COST = 1e13
_RARITY_POWERS = np.linspace(0, 1.5, 13)


class DecisionRule(msgspec.Struct, frozen=True, omit_defaults=True):
    """Every kind of rule is held as a cost matrix, since that is what Weka's CostSensitiveClassifier takes."""

    kind: Literal["threshold", "least cost", "class weights"]
    costs: list[list[float]]
    threshold: float | None = None

    @classmethod
    def at_threshold(cls, threshold: float, positive: int, classes: int) -> Self:
        """The positive class where its probability reaches the threshold, and else the likeliest of the others."""
        # Just below the threshold, so that rounding cannot lose a row that lies right on it.
        cut = threshold * (1 - _ROUNDING) if threshold else -_ROUNDING
        costs = 1 - np.eye(classes)
        if classes == 2:
            negative = 1 - positive
            costs[negative, positive] = cut
            costs[positive, negative] = 1 - cut
        else:
            # The expected cost of answering the positive class is then a huge multiple of (cut - its probability),
            # whose sign outweighs any difference between the other classes.
            shortfall = cut - np.eye(classes)[positive]
            costs[:, positive] = _OVERRIDING_COST * shortfall / max(abs(cut), 1e-200) + 1
        return cls("threshold", costs.tolist(), threshold)

    def labels(self, probabilities: Floats) -> Ints:
        expected_costs = np.zeros_like(probabilities)
        for actual, costs in enumerate(self.costs):  # added in Weka's order, so that ties fall alike
            expected_costs += probabilities[:, [actual]] * costs
        return np.asarray(expected_costs.argmin(axis=1))

    def sentence(self, labels: Sequence[str], positive: int | None) -> str:
        if self.threshold is not None and positive is not None:
            return f"It answers {labels[positive]} where the probability of that is at least {self.threshold:.3g}."
        if self.kind == "least cost":
            return "It answers the class of least expected cost."
        return "It answers the class that is likeliest once rare classes count more."


class Decision(msgspec.Struct, frozen=True, omit_defaults=True):
    calibration: Calibration | None = None
    rule: DecisionRule | None = None

    def calibrate(self, probabilities: Floats) -> Floats:
        return self.calibration.apply(probabilities) if self.calibration else probabilities

    def labels(self, calibrated: Floats) -> Ints:
        return self.rule.labels(calibrated) if self.rule else likeliest_classes(calibrated)

    def threshold(self, positive: int, classes: int) -> float | None:
        """The probability from which it answers the positive class. Among several classes there may be none."""
        if self.rule and self.rule.threshold is not None:
            return self.rule.threshold
        if classes != 2:
            return None
        if self.rule is None:
            return 0.5
        costs = self.rule.costs  # both answers then have the same expected cost
        negative = 1 - positive
        of_false_alarm = costs[negative][positive] - costs[negative][negative]
        of_miss = costs[positive][negative] - costs[positive][positive]
        return of_false_alarm / ((of_false_alarm + of_miss) or 1)

    def with_labels(self, calibrated: Predictions) -> Predictions:
        """The predictions, with the labels that the rule gives them."""
        return replace(calibrated, decided=self.labels(calibrated.probabilities)) if self.rule else calibrated


def fit_decision(
    out_of_fold: Predictions, options: DecisionOptions, metric: Metric, costs: Costs | None, *, automatic: bool = False
) -> Decision:
    """`automatic` adds a calibration where it helps, and the rule that the metric needs."""
    calibration = fit_calibration(out_of_fold) if options.calibrate or automatic else None
    if calibration and not options.calibrate and not clearly_helps(calibration, out_of_fold):
        calibration = None
    if automatic and options.threshold is None and metric.needs_a_rule:
        options = replace(options, threshold="auto")
    calibrated = replace(out_of_fold, probabilities=Decision(calibration).calibrate(out_of_fold.probabilities))
    return Decision(calibration, _choose_rule(calibrated, replace(options, calibrate=bool(calibration)), metric, costs))


def _choose_rule(
    predictions: Predictions, options: DecisionOptions, metric: Metric, costs: Costs | None
) -> DecisionRule | None:
    classes = predictions.class_count
    if options.threshold is None:
        return None
    if options.threshold != "auto":
        if predictions.positive is None:
            raise InputError(f"With {classes} classes, a --threshold needs its class. Name it with --positive.")
        return DecisionRule.at_threshold(options.threshold, predictions.positive, classes)
    if costs:
        return _cheapest_rule(predictions, metric, costs, is_calibrated=options.calibrate)
    if not metric.of_labels or metric.best_answer == "an extreme":
        return None
    if predictions.positive is None:
        return _best(_class_weight_rules(predictions), predictions, metric)
    return _best(_threshold_rules(predictions, predictions.positive), predictions, metric)


def _cheapest_rule(predictions: Predictions, metric: Metric, costs: Costs, *, is_calibrated: bool) -> DecisionRule:
    by_expectation = DecisionRule("least cost", [list(row) for row in costs])
    if is_calibrated or predictions.class_count != 2 or predictions.positive is None:
        return by_expectation
    # An expected cost takes the probabilities at their word, which a booster's do not deserve.
    by_threshold = _best(_threshold_rules(predictions, predictions.positive), predictions, metric)
    return by_threshold if _is_clearly_cheaper(by_threshold, by_expectation, predictions, costs) else by_expectation


def _best(rules: list[DecisionRule], predictions: Predictions, metric: Metric) -> DecisionRule:
    scores = (metric.score(Decision(rule=rule).with_labels(predictions)) for rule in rules)
    losses = np.array([metric.loss(score) for score in scores])
    best = np.flatnonzero(losses <= losses.min() + _ROUNDING)
    return rules[int(best[len(best) // 2])]  # of equals, the middle one is the safest


def _is_clearly_cheaper(rule: DecisionRule, other: DecisionRule, predictions: Predictions, costs: Costs) -> bool:
    """Whether the first rule saves more than a standard error, on the same rows."""

    def cost_by_row(decider: DecisionRule) -> Floats:
        return np.asarray(np.array(costs)[predictions.actual, decider.labels(predictions.probabilities)])

    savings = (cost_by_row(other) - cost_by_row(rule)) * predictions.weights
    return standard_score(savings) > 1


def _threshold_rules(predictions: Predictions, positive: int) -> list[DecisionRule]:
    """Thresholds halfway between neighbouring probabilities, spread over all rows and over the positive ones."""
    scores = predictions.probabilities[:, positive]
    shares = np.linspace(0, 1, _THRESHOLDS_TO_TRY)
    wanted = np.quantile(scores, shares, method="lower")
    of_positives = scores[predictions.actual == positive]
    if len(of_positives):  # they may be too few to show among all rows
        wanted = np.append(wanted, np.quantile(of_positives, shares, method="lower"))
    levels = np.unique(scores)
    upper = np.unique(np.searchsorted(levels, wanted).clip(min=1))
    upper = upper[upper < len(levels)]
    thresholds = {0.5, *((levels[upper - 1] + levels[upper]) / 2).tolist()}
    return [DecisionRule.at_threshold(cut, positive, predictions.class_count) for cut in sorted(thresholds)]


def _class_weight_rules(predictions: Predictions) -> list[DecisionRule]:
    """Rules that favour the rarer classes more and more, for where no class is the positive one."""
    classes = predictions.class_count
    sizes = np.bincount(predictions.actual, predictions.weights, classes) + 1
    rarity = sizes.max() / sizes
    mistakes = 1 - np.eye(classes)
    return [DecisionRule("class weights", (mistakes * (rarity**power)[:, None]).tolist()) for power in _RARITY_POWERS]
