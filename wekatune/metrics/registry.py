"""Every metric. To add one, write its function and list it in METRICS."""

import math
from functools import partial

import numpy as np

from wekatune.core.dataset import Flags
from wekatune.core.errors import InputError, near_match
from wekatune.metrics import by_class
from wekatune.metrics.by_class import mean
from wekatune.metrics.measure import PERCENT, SECONDS, Measure, Metric, OverClasses
from wekatune.metrics.predictions import Predictions
from wekatune.options.costs import Costs


def error(predictions: Predictions) -> float:
    return predictions.wrong / predictions.total


def accuracy(predictions: Predictions) -> float:
    """With the error and the share of unclassified rows, it adds up to 1."""
    return float(predictions.confusion.trace()) / predictions.total


def balanced_error(predictions: Predictions) -> float:
    """One minus the mean recall of the classes that occur."""
    sizes = predictions.confusion.sum(axis=1)
    recalls = predictions.confusion.diagonal()[sizes > 0] / sizes[sizes > 0]
    return 1 - mean(recalls)


def kappa(predictions: Predictions) -> float:
    if not predictions.confusion.any():  # Weka says 1, which would make a model that never answers the best
        return math.nan
    shares = predictions.confusion / predictions.confusion.sum()
    by_chance = shares.sum(axis=0) @ shares.sum(axis=1)
    if by_chance >= 1:
        return 1.0
    return float((shares.trace() - by_chance) / (1 - by_chance))


def f1(predictions: Predictions) -> float:
    """The F1 score of the positive class, or the mean over the classes that occur or are predicted."""
    confusion = predictions.confusion
    predicted = confusion.sum(axis=0)
    actual = np.bincount(predictions.actual, predictions.weights, len(confusion))
    sizes = predicted + actual
    scored = (sizes > 0) & _classes_of_interest(predictions)
    return mean(2 * confusion.diagonal()[scored] / sizes[scored])


def _of_class_or_weighted(score: by_class.ByClass, predictions: Predictions) -> float:
    """The positive class's score, or else the classes' weighted average. A class that is never predicted scores 0."""
    occurs = predictions.confusion.any(axis=1)
    scores = score(predictions)
    scores[np.isnan(scores) & occurs & (occurs.sum() > 1)] = 0
    if predictions.positive is None:
        return by_class.weighted_average(scores, predictions)
    return float(scores[predictions.positive])


def auc(predictions: Predictions) -> float:
    return by_class.weighted_average(by_class.roc_area(predictions), predictions)


def average_precision(predictions: Predictions) -> float:
    """That of the positive class, or the mean over the classes that occur."""
    labels = np.flatnonzero(_classes_of_interest(predictions)).tolist()
    areas = np.array([by_class.average_precision(predictions, label) for label in labels])
    return mean(areas[~np.isnan(areas)])


def log_loss(predictions: Predictions) -> float:
    """Bits a classified row, which Weka prints as `Class complexity | scheme`. A probability of 0 costs 1074."""
    of_true_class = predictions.padded[np.arange(len(predictions.actual)), predictions.actual]
    bits = -np.log2(np.maximum(of_true_class, np.finfo(float).smallest_subnormal))
    return mean(bits, predictions.weights * predictions.classified)


def brier(predictions: Predictions) -> float:
    """The squared error of the probabilities, summed over classes. As in scikit-learn, it is halved for two."""
    score = mean(predictions.squared_errors, predictions.weights)
    return score / 2 if predictions.padded.shape[1] == 2 else score


def mean_cost(predictions: Predictions, costs: Costs) -> float:
    """An unclassified row costs the most that its class can. A class unseen in training costs the most of all."""
    given = np.array(costs, dtype=np.float64)
    unseen = len(predictions.confusion) - len(given)
    matrix = np.pad(given, (0, unseen), constant_values=given.max())
    worst_by_class = np.pad(given.max(axis=1), (0, unseen), constant_values=given.max())
    of_classified = (predictions.confusion * matrix).sum()
    of_unclassified = worst_by_class[predictions.actual] @ (predictions.weights * ~predictions.classified)
    return float((of_classified + of_unclassified) / predictions.total)


def _classes_of_interest(predictions: Predictions) -> Flags:
    classes = np.arange(predictions.padded.shape[1])
    if predictions.positive is None:
        return np.ones(len(classes), dtype=bool)
    return np.asarray(classes == predictions.positive)


_BY_SIZE = "averaged over the classes by their sizes"
METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            name="error",
            title="error",
            meaning="the share of rows that are labelled wrongly",
            score=error,
            format=PERCENT,
            experimenter_column="Percent_incorrect",
            best_answer="likeliest class",
        ),
        Metric(
            name="accuracy",
            title="accuracy",
            meaning="the share of rows that are labelled rightly",
            score=accuracy,
            higher_is_better=True,
            format=PERCENT,
            experimenter_column="Percent_correct",
            best_answer="likeliest class",
        ),
        Metric(
            name="balanced-error",
            title="balanced error",
            meaning="the share of a class's rows that are missed, averaged over classes",
            score=balanced_error,
            format=PERCENT,
        ),
        Metric(
            name="kappa",
            title="kappa",
            meaning="agreement with the truth beyond chance, from 0 to 1",
            score=kappa,
            higher_is_better=True,
            experimenter_column="Kappa_statistic",
        ),
        Metric(
            name="f1",
            title="F1 score",
            meaning="a blend of how many rows of a class are found and how few falsely",
            score=f1,
            higher_is_better=True,
            experimenter_column="F_measure",
            over_classes=OverClasses("averaged over the classes", "Unweighted_macro_avg_F_measure"),
        ),
        Metric(
            name="mcc",
            title="MCC",
            meaning="the correlation between the answers and the truth, from -1 to 1",
            score=partial(_of_class_or_weighted, by_class.mcc),
            higher_is_better=True,
            experimenter_column="Matthews_correlation",
            over_classes=OverClasses(_BY_SIZE, "Weighted_avg_matthews_correlation"),
        ),
        Metric(
            name="precision",
            title="precision",
            meaning="how often an answer of a class is right",
            score=partial(_of_class_or_weighted, by_class.precision),
            higher_is_better=True,
            experimenter_column="IR_precision",
            over_classes=OverClasses(_BY_SIZE, "Weighted_avg_IR_precision"),
            best_answer="an extreme",
        ),
        Metric(
            name="recall",
            title="recall",
            meaning="the share of a class's rows that are found",
            score=partial(_of_class_or_weighted, by_class.recall),
            higher_is_better=True,
            experimenter_column="IR_recall",
            over_classes=OverClasses(_BY_SIZE, "Weighted_avg_IR_recall"),
            best_answer="an extreme",
        ),
        Metric(
            name="specificity",
            title="specificity",
            meaning="the share of the rows outside a class that are not taken for it",
            score=partial(_of_class_or_weighted, by_class.specificity),
            higher_is_better=True,
            experimenter_column="True_negative_rate",
            over_classes=OverClasses(_BY_SIZE, "Weighted_avg_true_negative_rate"),
            best_answer="an extreme",
        ),
        Metric(
            name="auc",
            title="AUC",
            meaning="the chance that a row of a class is rated above another row",
            score=auc,
            higher_is_better=True,
            of_labels=False,
            experimenter_column="Weighted_avg_area_under_ROC",
        ),
        Metric(
            name="average-precision",
            title="average precision",
            meaning="how pure the rows rated highest are",
            score=average_precision,
            higher_is_better=True,
            of_labels=False,
            experimenter_column="Area_under_PRC",
            over_classes=OverClasses("averaged over the classes"),
        ),
        Metric(
            name="log-loss",
            title="log loss",
            meaning="the surprise at the true class, in bits a row",
            score=log_loss,
            of_labels=False,
            experimenter_column="SF_mean_scheme_entropy",
        ),
        Metric(
            name="brier",
            title="Brier score",
            meaning="the mean squared gap between probabilities and truth",
            score=brier,
            of_labels=False,
        ),
    )
}
COST = Measure(
    name="cost",
    title="mean cost",
    meaning="what a row costs on average, by your cost matrix",
    experimenter_column="Average_cost",
)
TRAINING_TIME = Measure(
    name="training-time",
    title="training time",
    meaning="the CPU time of fitting, any search included",
    format=SECONDS,
    experimenter_column="UserCPU_Time_training",
)


def find_metric(name: str, costs: Costs | None = None) -> Metric:
    """The metric that a user named. A cost matrix overrules the name."""
    if costs is not None:
        return Metric(**vars(COST), score=partial(mean_cost, costs=costs))
    if _plain(name) not in METRICS:
        raise InputError(f"There is no metric {name}. {near_match(name, METRICS)}")
    return METRICS[_plain(name)]


def find_measure(name: str) -> Measure:
    """The metric that a user named for a comparison, which may also be the training time."""
    known = {**METRICS, TRAINING_TIME.name: TRAINING_TIME}
    measure = TRAINING_TIME if _plain(name) == "time" else known.get(_plain(name))
    if measure is None:
        raise InputError(f"There is no metric {name}. {near_match(name, known)}")
    return measure


def measures() -> dict[str, Measure]:
    """Everything that a record may hold scores of, by name."""
    return {**METRICS, COST.name: COST, TRAINING_TIME.name: TRAINING_TIME}


def recorded_measure(name: str) -> Measure:
    """The measure that a record names."""
    if name not in measures():
        raise InputError(f"A stored run goes by the metric {name}, which this wekatune lacks. Upgrade to open it.")
    return measures()[name]


def _plain(name: str) -> str:
    return name.lower().replace("_", "-").replace(" ", "-")
