"""Writes ARFF. Weka's writer rounds to six decimals and liac-arff's drops row weights, so neither will do."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from wekatune.core.dataset import Attribute, Dataset, Floats, Ints
from wekatune.core.files import replacing
from wekatune.data.table import spell_number

_MISSING = "?"
_NEEDS_NO_QUOTES = re.compile(r"[\w.+-]+", re.ASCII)
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def write_arff(path: Path, dataset: Dataset, relation: str) -> None:
    write_arff_in_chunks(path, [dataset], relation)


def write_arff_in_chunks(path: Path, chunks: Iterable[Dataset], relation: str) -> None:
    with replacing(path) as file:
        for position, chunk in enumerate(chunks):
            lines = arff_lines(chunk, relation)
            if position:
                next(lines)  # the header
            file.writelines(line.encode() for line in lines)


def arff_lines(dataset: Dataset, relation: str) -> Iterator[str]:
    """Yield the whole header as one text, and then a line for each row."""
    yield _format_header(dataset, relation)
    quoted_labels = [list(map(_quote, attribute.labels or ())) for attribute in dataset.attributes]
    for row, (columns, values) in enumerate(dataset.cells_by_row()):
        cells = _format_cells(columns, values, quoted_labels)
        if dataset.texts is not None:
            for column, text in zip(dataset.text_columns, dataset.texts[row], strict=True):
                if cells.get(column) != _MISSING:
                    cells[column] = _quote(text)
        yield _format_row(cells, dataset.weights[row], sparse=dataset.sparse)


def _format_header(dataset: Dataset, relation: str) -> str:
    declarations = [_format_attribute(attribute) for attribute in dataset.attributes]
    lines = [f"@relation {_quote(relation)}", "", *declarations, "", "@data"]
    return "\n".join(lines) + "\n"


def _format_attribute(attribute: Attribute) -> str:
    if attribute.labels is not None:
        kind = _in_braces(",".join(map(_quote, attribute.labels)))
    elif attribute.is_text:
        kind = "string"
    else:
        kind = "numeric"
    line = f"@attribute {_quote(attribute.name)} {kind}"
    if attribute.weight != 1:
        line += " " + _in_braces(spell_number(attribute.weight))
    return line


def _format_cells(columns: Ints, values: Floats, quoted_labels: list[list[str]]) -> dict[int, str]:
    """Return the texts of a row's stored cells, by column. A column without labels is written as numbers."""
    cells = {}
    for column, value in zip(columns.tolist(), values.tolist(), strict=True):
        labels = quoted_labels[column]
        if math.isnan(value):
            cells[column] = _MISSING
        elif labels:
            cells[column] = labels[int(value)]
        else:
            cells[column] = spell_number(value).replace("inf", "Infinity")
    return cells


def _format_row(cells: dict[int, str], weight: float, *, sparse: bool) -> str:
    if sparse:
        line = _in_braces(",".join(f"{column} {cell}" for column, cell in sorted(cells.items())))
    else:
        line = ",".join(cells.values())
    if weight != 1:
        line += "," + _in_braces(spell_number(weight))
    return line + "\n"


def _in_braces(text: str) -> str:
    return "{" + text + "}"


def _quote(text: str) -> str:
    if _NEEDS_NO_QUOTES.fullmatch(text):
        return text
    return f"'{text.translate(_ESCAPES)}'"
