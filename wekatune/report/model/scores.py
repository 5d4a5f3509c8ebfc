"""What `score` prints."""

import numpy as np

from wekatune.metrics.measure import Metric, defined
from wekatune.metrics.registry import METRICS
from wekatune.metrics.statistics import wilson_interval
from wekatune.model.drift import Drift
from wekatune.model.model import Model
from wekatune.model.prediction import LabelledRows, about_training_rows
from wekatune.report.model.confusion import matrix_table
from wekatune.report.render.blocks import Block, Cell, ReportTable, number, score_cell
from wekatune.report.render.formats import Row

_LEADING_METRICS = ("error", "auc", "brier", "log-loss")
_MOST_CLASSES_IN_A_MATRIX = 10


def _scores(model: Model, labelled: LabelledRows) -> dict[Metric, float | None]:
    """Every metric, the leading ones first, and the model's own if it is not among them."""
    metrics = {name: METRICS[name] for name in _LEADING_METRICS}
    metrics.update(METRICS)
    metrics[model.metric.name] = model.metric
    return {metric: metric.defined_score(labelled.predictions) for metric in metrics.values()}


def score_row(model: Model, labelled: LabelledRows, drifted: list[Drift] | None) -> Row:
    wrong = labelled.predictions.wrong
    scores = {metric.name.replace("-", "_"): score for metric, score in _scores(model, labelled).items()}
    return {
        "rows": len(labelled.predictions.actual),
        "wrong": int(wrong) if wrong.is_integer() else wrong,
        **scores,
        "drifted": "; ".join(drift.column for drift in drifted or ()),
    }


def score_blocks(model: Model, labelled: LabelledRows, drifted: list[Drift] | None) -> list[Block]:
    blocks: list[Block] = []
    if labelled.training_share:
        blocks.append(about_training_rows(model, labelled.training_share))
    if model.metric.name != "error":
        blocks.append(_about_its_own_metric(model.metric, labelled))
    blocks.append(_about_the_error(labelled))

    rows: list[list[Cell]] = [
        [metric.title, score_cell(metric, score)] for metric, score in _scores(model, labelled).items()
    ]
    blocks.append(ReportTable("scores", "Scores", ["score", "value"], rows))
    matrix = labelled.predictions.confusion
    if len(matrix) <= _MOST_CLASSES_IN_A_MATRIX:
        blocks.append(matrix_table("confusion", "Confusion matrix", labelled.labels, matrix))
    blocks.append(_about_drift(drifted))
    return blocks


def _about_its_own_metric(metric: Metric, labelled: LabelledRows) -> str:
    predictions = labelled.predictions
    own_score = score_cell(metric, metric.defined_score(predictions))
    text = f"The model was tuned for its {metric.title}, which here is {own_score}; {metric.direction}."
    if not metric.of_labels:
        return text

    classes = range(predictions.probabilities.shape[1])
    constant_scores = [metric.score(predictions.always(label)) for label in classes]
    best = min(classes, key=lambda label: metric.loss(constant_scores[label]))
    best_score = score_cell(metric, defined(constant_scores[best]))
    return f'{text} Always answering "{labelled.labels[best]}" would score {best_score}.'


def _about_the_error(labelled: LabelledRows) -> str:
    predictions = labelled.predictions
    rows = len(predictions.actual)
    error = predictions.wrong / predictions.total
    low, high = wilson_interval(error, labelled.independent_rows)
    interval = "" if labelled.training_share else f" (95% interval {low:.1%} to {high:.1%})"
    class_sizes = np.bincount(predictions.actual, predictions.weights)
    commonest = labelled.labels[class_sizes.argmax()]
    constant_error = 1 - class_sizes.max() / class_sizes.sum()
    return (
        f"The model gets {error:.1%} of these {rows:,} rows wrong{interval}. "
        f'Always answering "{commonest}" would get {constant_error:.1%} wrong.'
    )


def _about_drift(drifted: list[Drift] | None) -> Block:
    if drifted is None:
        return "The model holds no summary of its training rows, so drift cannot be told."
    if not drifted:
        return "No column has drifted since training."
    rows: list[list[Cell]] = [[drift.column, number(drift.shift, ".0%")] for drift in drifted]
    note = "The shift is the share of rows whose value would have to change for the column to look as it did."
    return ReportTable("drift", "Columns that have drifted since training", ["column", "shift"], rows, notes=[note])
