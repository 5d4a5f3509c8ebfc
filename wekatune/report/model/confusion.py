"""Tables from a confusion matrix, which has a row for each actual class and a column for each predicted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wekatune.core.dataset import Floats
from wekatune.core.files import plain_name
from wekatune.experiment.plan import METHOD
from wekatune.experiment.record import Result, Run
from wekatune.report.render.blocks import Cell, ReportTable, count, number

_CLASS_COLUMNS = ["class", "rows", "precision", "recall"]
_MOST_CLASSES_IN_BRIEF = 4
_MOST_PAIRS = 10
# Widths, in characters.
_WIDEST_WITH_LABELS = 100
_NARROW_PAGE = 44


@dataclass(frozen=True)
class _ClassScores:
    label: str
    rows: float
    precision: float | None
    recall: float | None

    @property
    def rate_cells(self) -> list[Cell]:
        return [number(self.precision, ".1%"), number(self.recall, ".1%")]

    @property
    def cells(self) -> list[Cell]:
        return [self.label, count(round(self.rows, 4)), *self.rate_cells]


def _class_scores(result: Result) -> list[_ClassScores]:
    matrix = np.array(result.entries[METHOD].confusion)
    actual_totals = matrix.sum(axis=1)
    predicted_totals = matrix.sum(axis=0)
    scores = []
    for position, label in enumerate(result.labels[: len(matrix)]):
        right = matrix[position, position]
        actual = actual_totals[position]
        predicted = predicted_totals[position]
        precision = right / predicted if predicted else None
        recall = right / actual if actual else None
        scores.append(_ClassScores(label, actual, precision, recall))
    return scores


def matrix_table(
    name: str, title: str, labels: Sequence[str], matrix: Sequence[Sequence[float]] | Floats
) -> ReportTable:
    labels = labels[: len(matrix)]
    rows: list[list[Cell]] = []
    for label, counts in zip(labels, matrix, strict=True):
        cells = [count(round(cell, 2)) for cell in counts]
        rows.append([label, *cells])
    return ReportTable(name, title, ["actual \\ predicted", *labels], rows)


def numbered_matrix_table(name: str, labels: Sequence[str], matrix: Sequence[Sequence[float]]) -> ReportTable:
    """The whole matrix. Where the labels would make it too wide, the columns are headed by the classes' numbers."""
    table = matrix_table(name, "Confusion matrix", labels, matrix)
    if sum(len(column) + 4 for column in table.columns) <= _WIDEST_WITH_LABELS:
        return table
    numbers = [str(position) for position in range(1, len(table.rows) + 1)]
    rows = [[f"{position} = {label}", *counts] for position, (label, *counts) in zip(numbers, table.rows, strict=True)]
    return replace(table, columns=[table.columns[0], *numbers], rows=rows)


def confusion_table(run: Run, result: Result) -> ReportTable:
    name = f"confusion-{run.name}-{result.dataset}"
    return matrix_table(name, f"Confusion matrix of {result.dataset}", result.labels, result.entries[METHOD].confusion)


def class_table(run: Run, result: Result) -> ReportTable:
    rows = [scores.cells for scores in _class_scores(result)]
    note = "Precision: how often a prediction of the class is right. Recall: how many of its rows are found."
    return ReportTable(f"classes-{run.name}-{result.dataset}", "By class", _CLASS_COLUMNS, rows, notes=[note])


def brief_table(run: Run, result: Result) -> ReportTable:
    """For the terminal: the matrix with precision and recall beside it, or of many classes only the hardest."""
    by_class = _class_scores(result)
    if len(by_class) > _MOST_CLASSES_IN_BRIEF:
        by_class.sort(key=lambda scores: np.inf if scores.recall is None else scores.recall)
        hardest = [scores.cells for scores in by_class[:_MOST_CLASSES_IN_BRIEF]]
        title = "The classes that are found least often"
        return ReportTable(f"classes-{run.name}-{result.dataset}", title, _CLASS_COLUMNS, hardest)
    matrix = confusion_table(run, result)
    rows = [[*counts, *scores.rate_cells] for counts, scores in zip(matrix.rows, by_class, strict=True)]
    return ReportTable(matrix.name, matrix.title, [*matrix.columns, "precision", "recall"], rows)


def fits_a_narrow_page(labels: Sequence[str]) -> bool:
    longest_words = [max(map(len, label.split()), default=0) for label in labels]
    return max(longest_words) + sum(max(length, 4) + 2 for length in longest_words) <= _NARROW_PAGE


def pair_tables(run: Run, result: Result) -> list[ReportTable]:
    """Every cell of the matrix that counts mistakes, the largest first. Those beyond the first few are folded."""
    matrix = np.array(result.entries[METHOD].confusion)
    mistakes = matrix * (1 - np.eye(len(matrix)))
    pairs = sorted(zip(*np.nonzero(mistakes), strict=True), key=lambda pair: -mistakes[pair])
    rows: list[list[Cell]] = [
        [
            result.labels[actual],
            result.labels[predicted],
            count(round(mistakes[actual, predicted], 2)),
            number(mistakes[actual, predicted] / matrix[actual].sum(), ".0%"),
        ]
        for actual, predicted in pairs
    ]
    name = f"confused-{run.name}-{result.dataset}"
    columns = ["actual class", "taken for", "rows", "of the class"]
    whole = {"the whole matrix": f"{plain_name(confusion_table(run, result).name)}.csv"}
    title = "The pairs most often confused"
    first = ReportTable(name, title, columns, rows[:_MOST_PAIRS], is_linked=True, further_files=whole)
    others = ReportTable(f"{name}-others", "The other pairs", columns, rows[_MOST_PAIRS:], folded=True)
    return [table for table in (first, others) if table.rows]
