"""Reads ARFF in chunks through Weka's reader, and writes it without losing a digit."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from wekatune.backends.weka import arff
from wekatune.core.dataset import Dataset
from wekatune.core.errors import InputError, RefusedError, counted
from wekatune.core.files import replacing
from wekatune.data.table import CELLS_A_CHUNK, MAX_COLUMNS, Column, Table, check_names, number_text

_TOKEN = re.compile(r"""'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|([^\s,{}]+)""")
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def read_chunks(path: Path, lines: Iterator[str]) -> Iterator[Table]:
    lines = (line.rstrip("\r\n") + "\n" for line in lines)
    header = _read_header(path, lines)
    try:
        attributes = arff.parse("".join(header))[0]
    except RefusedError as error:
        line, _, cause = _located(error)
        raise InputError(f"{path}{f', line {line}' if line else ''}: {cause}. Correct the header.") from error
    skipped = 0
    while rows := list(islice(lines, max(CELLS_A_CHUNK // len(attributes), 100))):
        text = "".join(header + rows)
        try:
            declared, values, weights = arff.parse(text)
        except RefusedError as error:
            line, token, cause = _located(error)
            row = min(max(line - len(header), 1), len(rows))
            explanation = _explain(cause, token, rows[row - 1], attributes)
            raise InputError(f"{path}, line {len(header) + skipped + row}: {explanation}") from error
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError(f"{path}: a row's weight is negative or no number. Use weights of 0 or more.")
        skipped += len(rows)
        columns = [
            Column(a.name, cells, a.kind, a.labels, weight=a.weight) for a, cells in zip(declared, values, strict=True)
        ]
        yield Table(str(path), columns, weights, sparse=any(row.lstrip()[:1] == "{" for row in rows))


def _read_header(path: Path, lines: Iterator[str]) -> list[str]:
    header, names, nested = [], [], False
    for line in lines:
        header.append(line)
        keyword, *rest = [match[match.lastindex or 0] for match in islice(_TOKEN.finditer(line), 3)] or [""]
        if keyword.lower() == "@attribute" and rest and not nested:
            names.append(rest[0])
            nested = rest[-1].lower() == "relational"
        nested = nested and keyword.lower() != "@end"
        if re.match(r"@data\b", keyword.lower()) or len(names) > MAX_COLUMNS:
            check_names(names, str(path))
            return header
    raise InputError(f"{path}: there is no @data line. The file is cut off, or it is not ARFF.")


def _located(error: RefusedError) -> tuple[int, str, str]:
    """The line, the token and the cause in a message of Weka's reader."""
    match = re.fullmatch(r"(.*?), read Token\[(.*)\], line (\d+)", str(error))
    if not match:
        return 0, "", str(error).rstrip(".")
    cause, token, line = match.groups()
    return int(line) - (token == "EOL"), token, cause  # a line's end is counted to the next line


def _explain(cause: str, token: str, row: str, attributes: list[arff.Declared]) -> str:
    cells = [match[match.lastindex or 0] for match in _TOKEN.finditer(row)]
    if row.lstrip().startswith("{"):
        pairs = zip(cells[::2], cells[1::2], strict=False)
        placed = [(attributes[int(at)], cell) for at, cell in pairs if at.isdecimal() and int(at) < len(attributes)]
    else:
        placed = list(zip(attributes, cells, strict=False))
    suspects = [attribute for attribute, cell in placed if cell == token and cell not in attribute.labels]
    if "not declared" in cause:
        name = next((each.name for each in suspects if each.kind == "nominal"), "its attribute")
        return f"{token} is not a label of {name}. Correct it, or add it to the @attribute line."
    if "number expected" in cause:
        name = next((each.name for each in suspects if each.kind == "numeric"), "its attribute")
        return f"{token} is not a number, and {name} is numeric. Correct it, or write ? for a missing value."
    if "end of" in cause and not row.lstrip().startswith("{"):
        return f"{counted(len(cells), 'value')}, and the header declares {len(attributes)}. Mend or remove the row."
    return f"{cause}{f' ({token})' if token else ''}. Mend or remove the row."


def write(path: Path, dataset: Dataset, relation: str) -> None:
    with replacing(path) as file:
        file.writelines(line.encode() for line in as_lines(dataset, relation))


def as_lines(dataset: Dataset, relation: str) -> Iterator[str]:
    """Weka's writer rounds to six decimals and liac-arff's drops row weights, so neither will do."""
    labels = [each.labels and [_quoted(label) for label in each.labels] for each in dataset.attributes]
    header = [f"@relation {_quoted(relation)}", ""]
    for attribute, names in zip(dataset.attributes, labels, strict=True):
        kind = "numeric" if names is None else "{" + ",".join(names) + "}"
        weighing = "" if attribute.weight == 1 else f" {{{number_text(attribute.weight)}}}"
        header.append(f"@attribute {_quoted(attribute.name)} {kind}{weighing}")
    yield "\n".join([*header, "", "@data", ""])
    for row, weight in zip(dataset.values, dataset.weights, strict=True):
        values = row.tolist()
        cells = [
            "?" if value != value else names[int(value)] if names else number_text(value).replace("inf", "Infinity")
            for value, names in zip(values, labels, strict=True)
        ]
        if dataset.sparse:
            line = "{" + ",".join(f"{at} {cell}" for at, cell in enumerate(cells) if values[at] != 0) + "}"
        else:
            line = ",".join(cells)
        yield line + ("\n" if weight == 1 else f",{{{number_text(weight)}}}\n")


def _quoted(text: str) -> str:
    return text if re.fullmatch(r"[\w.+-]+", text, re.ASCII) else f"'{text.translate(_ESCAPES)}'"
