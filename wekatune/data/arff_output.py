"""Writes ARFF. Weka's writer rounds to six decimals and liac-arff's drops row weights, so neither will do."""

import re
from collections.abc import Iterator
from pathlib import Path

from wekatune.core.dataset import Attribute, Dataset
from wekatune.core.files import replacing
from wekatune.data.table import number_text

_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def write_arff(path: Path, dataset: Dataset, relation: str) -> None:
    with replacing(path) as file:
        file.writelines(line.encode() for line in arff_lines(dataset, relation))


def arff_lines(dataset: Dataset, relation: str) -> Iterator[str]:
    labels = [each.labels and [_quoted(label) for label in each.labels] for each in dataset.attributes]
    yield "\n".join([f"@relation {_quoted(relation)}", "", *map(_declaration, dataset.attributes), "", "@data", ""])
    for row, (positions, values) in enumerate(dataset.cells_by_row()):
        cells = {
            at: "?" if value != value else names[int(value)] if (names := labels[at]) else _number(value)
            for at, value in zip(positions.tolist(), values.tolist(), strict=True)
        }
        if dataset.texts is not None:
            texts = zip(dataset.text_columns, dataset.texts[row], strict=True)
            cells |= {at: _quoted(text) for at, text in texts if cells.get(at) != "?"}
        line = ",".join(cells.values())
        if dataset.sparse:
            line = "{" + ",".join(f"{at} {cell}" for at, cell in sorted(cells.items())) + "}"
        yield line + ("\n" if dataset.weights[row] == 1 else f",{{{number_text(dataset.weights[row])}}}\n")


def _declaration(attribute: Attribute) -> str:
    kind = "string" if attribute.is_text else "numeric"
    if attribute.labels is not None:
        kind = "{" + ",".join(map(_quoted, attribute.labels)) + "}"
    weighing = "" if attribute.weight == 1 else f" {{{number_text(attribute.weight)}}}"
    return f"@attribute {_quoted(attribute.name)} {kind}{weighing}"


def _number(value: float) -> str:
    return number_text(value).replace("inf", "Infinity")


def _quoted(text: str) -> str:
    return text if re.fullmatch(r"[\w.+-]+", text, re.ASCII) else f"'{text.translate(_ESCAPES)}'"
