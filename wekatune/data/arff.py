"""Reads ARFF in chunks through Weka's reader."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wekatune.backends.weka import arff
from wekatune.core.dataset import column_of, stacked
from wekatune.core.errors import InputError, RefusedError, counted
from wekatune.data.sparse import SparseTable
from wekatune.data.table import MAX_COLUMNS, Dialect, Table, check_names

_TOKEN = re.compile(r"""'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|([^\s,{}]+)""")
_CHARACTERS_A_CHUNK = 1_000_000


def read_chunks(path: Path, lines: Iterator[str], dialect: Dialect) -> Iterator[Table]:
    lines = (line.rstrip("\r\n") + "\n" for line in lines)
    header = _read_header(path, lines)
    try:
        attributes = arff.parse("".join(header))[0]
    except RefusedError as error:
        line, _, cause = _located(error)
        raise InputError(f"{path}{f', line {line}' if line else ''}: {cause}. Correct the header.") from error
    skipped = 0
    while rows := _next_rows(lines):
        sparse = any(row.lstrip().startswith("{") for row in rows)
        try:
            declared, values, weights = arff.parse("".join(header + rows), sparse=sparse)
        except RefusedError as error:
            line, token, cause = _located(error)
            row = min(max(line - len(header), 1), len(rows))
            explanation = _explain(cause, token, rows[row - 1], attributes)
            raise InputError(f"{path}, line {len(header) + skipped + row}: {explanation}") from error
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError(f"{path}: a row's weight is negative or no number. Use weights of 0 or more.")
        skipped += len(rows)
        yield _table(str(path), declared, values, weights, dialect)


def _next_rows(lines: Iterator[str]) -> list[str]:
    rows, size = [], 0
    while size < _CHARACTERS_A_CHUNK and (row := next(lines, None)):
        rows.append(row)
        size += len(row)
    return rows


def _table(source: str, declared: list[arff.Declared], values: Any, weights: Any, dialect: Dialect) -> Table:
    texts = {
        each.name: np.array([*each.labels, None])[np.nan_to_num(column_of(values, at), nan=-1).astype(int)]
        for at, each in enumerate(declared)
        if each.kind == "string"
    }
    by_name = {each.name: each for each in declared}
    if isinstance(values, np.ndarray):
        return Table(
            source, pd.DataFrame(values, columns=list(by_name)).assign(**texts), dialect, True, by_name, weights
        )
    return SparseTable(
        source, pd.DataFrame(texts, range(len(weights))), dialect, True, by_name, weights, values, declared
    )


def joined(chunks: Sequence[Table]) -> Table:
    weights = np.concatenate([chunk.weights for chunk in chunks if chunk.weights is not None])
    if not (sparse := next((chunk for chunk in chunks if isinstance(chunk, SparseTable)), None)):
        return replace(chunks[0], frame=pd.concat([chunk.frame for chunk in chunks]), weights=weights)
    texts = list(sparse.frame)  # a sparse file may have dense stretches
    parts = [
        c.matrix if isinstance(c, SparseTable) else c.frame.assign(**dict.fromkeys(texts, 0)).to_numpy() for c in chunks
    ]
    return replace(
        sparse, frame=pd.concat([chunk.frame[texts] for chunk in chunks]), weights=weights, matrix=stacked(parts)
    )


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
