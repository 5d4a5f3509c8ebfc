"""Which columns a model relies on, and how its answer moves with them. It tells of the model, not of causes."""

import time
from dataclasses import replace

import msgspec
import numpy as np

from wekatune.core.dataset import Dataset, Floats, Rows
from wekatune.core.metrics import METRICS, Metric
from wekatune.core.notices import log
from wekatune.model.saved import Model

REPEATS = 5
_MOST_ROWS, _FEWEST_ROWS, _EFFECT_ROWS = 3000, 60, 200
_EFFECTS, _EFFECT_VALUES, _EFFECT_CLASSES = 4, 8, 4
_GIVEAWAY = 0.08


class Importance(msgspec.Struct, frozen=True):
    column: str
    mean: float
    """By how much the metric gets worse when the column's cells are shuffled among the rows."""
    sd: float


class Effect(msgspec.Struct, frozen=True):
    """The mean probabilities when every row is given one value of a column."""

    column: str
    values: list[str]
    is_ordered: bool
    probabilities: dict[str, list[float]]
    """By class: the one of interest, or those that move most."""


class Explanation(msgspec.Struct, frozen=True):
    metric: str
    rows: int
    repeats: int
    importances: list[Importance]
    """The most important first."""
    effects: list[Effect]


def explain(
    model: Model, dataset: Dataset, metric: Metric, *, repeats: int = REPEATS, seed: int = 1, seconds: float = np.inf
) -> Explanation | None:
    """On labelled rows. To keep to `seconds` it takes fewer of them, and gives None if too few would be left."""
    random = np.random.default_rng(seed)
    rows = random.permutation(Rows.of(dataset).labelled().index)[:_MOST_ROWS]
    if seconds < np.inf:
        predictions_a_row = len(dataset.features) * repeats + _EFFECTS * _EFFECT_VALUES
        affordable = int(seconds / _seconds_a_row(model, dataset.take(rows[:_FEWEST_ROWS])) / predictions_a_row)
        if affordable < min(_FEWEST_ROWS, len(rows)):
            return None
        rows = rows[:affordable]
    sample = dataset.take(rows)
    undisturbed = model.predictions(model.probabilities(sample), sample.classes, sample.weights)
    if metric.of_labels and len(set(undisturbed.predicted)) == 1:  # one label for all rows, so shuffling changes none
        metric = METRICS["auc"]
    if not np.isfinite(before := metric.loss(metric.score(undisturbed))):
        return None
    repeated = sample.take(np.tile(np.arange(len(sample)), repeats))

    def importance(at: int) -> Importance:
        donors = np.concatenate([random.permutation(len(sample)) for _ in range(repeats)])
        shuffled = np.split(model.probabilities(with_column_of(repeated, at, sample.take(donors))), repeats)
        after = [
            metric.loss(metric.score(model.predictions(each, sample.classes, sample.weights))) for each in shuffled
        ]
        return Importance(
            sample.attributes[at].name, float(np.mean(after) - before), float(np.std(after, ddof=repeats > 1))
        )

    found = dict(sorted(((at, importance(at)) for at in sample.features), key=lambda item: -item[1].mean))
    top = [at for at, each in found.items() if each.mean > 0 and not sample.attributes[at].is_text][:_EFFECTS]
    few = sample.take(np.arange(min(len(sample), _EFFECT_ROWS)))
    effects = [_effect(model, few, at, sample.column(at), undisturbed.positive) for at in top]
    return Explanation(metric.name, len(sample), repeats, list(found.values()), effects)


def _seconds_a_row(model: Model, few: Dataset) -> float:
    model.probabilities(few)  # Java is slow the first time
    repeated, started = few.take(np.tile(np.arange(len(few)), 3)), time.thread_time()
    model.probabilities(repeated)
    return max(time.thread_time() - started, 1e-4) / len(repeated)


def with_column_of(dataset: Dataset, at: int, donor: Dataset) -> Dataset:
    changed = with_column(dataset, at, donor.column(at))
    if changed.texts is None or donor.texts is None or at not in dataset.text_columns:
        return changed
    return replace(changed, texts=np.where(np.equal(dataset.text_columns, at), donor.texts, changed.texts))


def with_column(dataset: Dataset, at: int, values: Floats | float) -> Dataset:
    cells = dataset.dense.copy()
    cells[:, at] = values
    return dataset.with_values(cells)


def _effect(model: Model, rows: Dataset, at: int, column: Floats, positive: int | None) -> Effect:
    field, known = model.schema.fields[at], column[~np.isnan(column)]
    if field.kind == "nominal":
        codes, counts = np.unique(known, return_counts=True)
        values = np.sort(codes[np.argsort(-counts, kind="stable")[:_EFFECT_VALUES]])
    else:
        values = np.unique(np.quantile(known, np.linspace(0.03, 0.97, _EFFECT_VALUES), method="nearest"))
    if len(known) < len(column):
        values = np.append(values, np.nan)
    means = np.array([model.probabilities(with_column(rows, at, value)).mean(axis=0) for value in values])
    classes = np.argsort(-np.ptp(means, axis=0), kind="stable")[:_EFFECT_CLASSES] if positive is None else [positive]
    by_class = {rows.labels[label]: means[:, label].tolist() for label in classes}
    return Effect(field.name, [field.shown(value) for value in values], field.kind != "nominal", by_class)


def giveaways(dataset: Dataset) -> list[str]:
    """The columns that alone all but settle the class: sorted by one, neighbouring rows nearly always share theirs."""
    rows = np.random.default_rng(1).permutation(Rows.of(dataset).labelled().index)[:_MOST_ROWS]
    if dataset.sparse or len(rows) < _FEWEST_ROWS / 2:
        return []
    sample = dataset.take(rows)
    shares = np.bincount(sample.classes.astype(int)) / len(sample)
    by_chance, unavoidable = (1 - shares @ shares) * len(sample), np.count_nonzero(shares) - 1

    def changes(at: int) -> int:
        return int(np.count_nonzero(np.diff(sample.classes[np.argsort(sample.column(at), kind="stable")])))

    enough = by_chance >= 20  # a class of a few rows can stand apart by luck
    return [
        sample.attributes[at].name
        for at in sample.features
        if enough and changes(at) - unavoidable <= _GIVEAWAY * by_chance
    ]


def warn_of_giveaways(source: object, dataset: Dataset) -> None:
    for column in giveaways(dataset)[:3]:
        log.warning(
            "%s: %s alone all but gives the class away. If it is known only afterwards, leave it out with --ignore.",
            *(source, column),
        )
