"""What `score` prints."""

import numpy as np

from wekatune.core.metrics import METRICS
from wekatune.experiment.scoring import defined
from wekatune.experiment.statistics import wilson_interval
from wekatune.model import quality
from wekatune.model.prediction import Labelled
from wekatune.model.reference import Drift
from wekatune.model.saved import Model
from wekatune.report.render.blocks import Block, Cell, Table, number
from wekatune.report.render.formats import Row
from wekatune.report.sections.verdict import direction, metric_name, shown

_FIRST = ("error", "auc", "brier", "log-loss")
_MOST_CLASSES = 10


def _scores(model: Model, found: Labelled) -> dict[str, float | None]:
    metrics = {name: METRICS[name] for name in _FIRST} | METRICS | {model.metric.name: model.metric}
    return {name: defined(metric.score(found.predictions)) for name, metric in metrics.items()}


def score_row(model: Model, found: Labelled, drifted: list[Drift] | None) -> Row:
    wrong = found.predictions.wrong
    return {
        "rows": len(found.predictions.actual),
        "wrong": int(wrong) if wrong.is_integer() else wrong,
        **{name.replace("-", "_"): score for name, score in _scores(model, found).items()},
        "drifted": "; ".join(each.column for each in drifted or ()),
    }


def _by_own_metric(model: Model, found: Labelled) -> str:
    metric, predictions = model.metric, found.predictions
    classes = range(predictions.probabilities.shape[1])
    constants = [metric.score(quality.always(predictions, label)) for label in classes]
    best = min(range(len(constants)), key=lambda label: metric.loss(constants[label]))
    own, constant = (shown(metric.name, defined(each)) for each in (metric.score(predictions), constants[best]))
    rival = f' Always answering "{found.labels[best]}" would score {constant}.' * metric.of_labels
    return f"The model was tuned for its {metric_name(metric.name)}, which here is {own}; {direction(metric)}.{rival}"


def score_blocks(model: Model, found: Labelled, drifted: list[Drift] | None) -> list[Block]:
    predictions, scores = found.predictions, _scores(model, found)
    error, sizes = predictions.wrong / predictions.total, np.bincount(predictions.actual, predictions.weights)
    low, high = wilson_interval(error, len(predictions.actual))
    commonest, others = found.labels[sizes.argmax()], 1 - sizes.max() / sizes.sum()
    blocks: list[Block] = [
        *([] if model.metric.name == "error" else [_by_own_metric(model, found)]),
        f"The model gets {error:.1%} of these {len(predictions.actual):,} rows wrong (95% interval {low:.1%} to "
        f'{high:.1%}). Always answering "{commonest}" would get {others:.1%} wrong.',
        Table("scores", "Scores", ["score", "value"], [[metric_name(n), shown(n, s)] for n, s in scores.items()]),
    ]
    if len(predictions.confusion) <= _MOST_CLASSES:
        labels = found.labels[: len(predictions.confusion)]
        counts: list[list[Cell]] = [
            [label, *(number(cell, ".6g") for cell in row)]
            for label, row in zip(labels, predictions.confusion, strict=True)
        ]
        blocks.append(Table("confusion", "Confusion matrix", ["actual \\ predicted", *labels], counts))
    if drifted is None:
        return [*blocks, "The model holds no summary of its training rows, so drift cannot be told."]
    if not drifted:
        return [*blocks, "No column has drifted since training."]
    note = "The shift is the share of rows whose value would have to change for the column to look as it did."
    shifts: list[list[Cell]] = [[each.column, number(each.shift, ".0%")] for each in drifted]
    return [
        *blocks,
        Table("drift", "Columns that have drifted since training", ["column", "shift"], shifts, notes=[note]),
    ]
