"""Reads ARFF in chunks through Weka's reader, and explains that reader's errors."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wekatune.backends.weka import arff
from wekatune.core.dataset import Declaration, Floats, Kind, column_of, stacked
from wekatune.core.errors import InputError, RefusedError, counted
from wekatune.data.sparse import SparseTable
from wekatune.data.table import MAX_COLUMNS, Table, check_names
from wekatune.options.groups import Dialect

_CHARACTERS_PER_CHUNK = 1_000_000
_QUOTED = re.compile(r"""'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)\"""")
_TOKEN = re.compile(rf"{_QUOTED.pattern}|([^\s,{{}}]+)")
_WEKA_MESSAGE = re.compile(r"(.*?), read Token\[(.*)\], line (\d+)")


class _ParseFault(NamedTuple):
    """The parts of an error message from Weka's reader."""

    cause: str
    token: str = ""
    line: int = 0
    """The line in the text that Weka was given, or 0 if the message names none."""


def read_chunks(path: Path, lines: Iterator[str], dialect: Dialect) -> Iterator[Table]:
    """Yield the file's rows in chunks. Weka parses each chunk as a small file of its own, under the same header."""
    lines = (line.rstrip("\r\n") + "\n" for line in lines)
    header = _take_header(path, lines)
    rows_before = 0
    while rows := _take_rows(lines):
        try:
            declarations, values, weights = arff.parse("".join(header + rows), sparse=any(map(_is_sparse, rows)))
        except RefusedError as error:
            attributes = _parse_header(path, header)  # unless the fault is there
            fault = _parse_fault(error)
            row_number = min(max(fault.line - len(header), 1), len(rows))
            line = len(header) + rows_before + row_number
            raise InputError(f"{path}, line {line}: {_explain(fault, rows[row_number - 1], attributes)}") from error
        _refuse_a_value_too_many(path, rows, len(declarations), first_line=len(header) + rows_before + 1)
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError(f"{path}: a row's weight is negative or no number. Use weights of 0 or more.")
        rows_before += len(rows)
        yield _make_table(str(path), declarations, values, weights, dialect)
    if not rows_before:
        _parse_header(path, header)  # a fault there says more than that there are no rows


def join_chunks(chunks: Sequence[Table]) -> Table:
    """Join the chunks of one file. The result is sparse if any chunk is, as a file may mix sparse and dense rows."""
    weights = np.concatenate([chunk.weights for chunk in chunks if chunk.weights is not None])
    sparse_chunks = [chunk for chunk in chunks if isinstance(chunk, SparseTable)]
    if not sparse_chunks:
        frame = pd.concat([chunk.frame for chunk in chunks])
        return replace(chunks[0], frame=frame, weights=weights)

    text_names = list(sparse_chunks[0].frame.columns)
    texts = pd.concat([chunk.frame[text_names] for chunk in chunks])
    matrix = stacked([_matrix_of(chunk, text_names) for chunk in chunks])
    return replace(sparse_chunks[0], frame=texts, weights=weights, matrix=matrix)


def _matrix_of(chunk: Table, text_names: list[str]) -> Any:
    """Return a chunk's numbers. The texts of a dense chunk become zeros, because a matrix cannot hold them."""
    if isinstance(chunk, SparseTable):
        return chunk.matrix
    frame = chunk.frame.copy()
    frame[text_names] = 0
    return frame.to_numpy()


def _take_header(path: Path, lines: Iterator[str]) -> list[str]:
    """Consume the lines up to and including @data, and check the number and the names of the attributes."""
    header = []
    names = []
    in_relational = False  # The attributes inside a relational one are not columns of the table.
    for line in lines:
        header.append(line)
        tokens = list(islice(_tokenise(line), 3))  # At most the keyword, a name and a type are needed.
        if not tokens:
            continue
        keyword = tokens[0].lower()
        if keyword == "@attribute" and len(tokens) > 1 and not in_relational:
            names.append(tokens[1])
            in_relational = tokens[-1].lower() == "relational"
        elif keyword == "@end":
            in_relational = False
        if re.match(r"@data\b", keyword) or len(names) > MAX_COLUMNS:
            check_names(names, str(path))
            return header
    raise InputError(f"{path}: there is no @data line. The file is cut off, or it is not ARFF.")


def _parse_header(path: Path, header: list[str]) -> list[Declaration]:
    try:
        attributes, _, _ = arff.parse("".join(header))
    except RefusedError as error:
        fault = _parse_fault(error)
        place = f"{path}, line {fault.line}" if fault.line else str(path)
        raise InputError(f"{place}: {fault.cause}. Correct the header.") from error
    return attributes


def _take_rows(lines: Iterator[str]) -> list[str]:
    """Consume the lines of the next chunk. There are none at the end of the file."""
    rows = []
    size = 0
    for row in lines:
        rows.append(row)
        size += len(row)
        if size >= _CHARACTERS_PER_CHUNK:
            break
    return rows


def _refuse_a_value_too_many(path: Path, rows: list[str], declared: int, first_line: int) -> None:
    """Weka looks for a weight after a row's values, and silently drops one that is none. The cells may have slipped."""
    for line, row in enumerate(rows, start=first_line):
        if (row.count(",") or len(row.split()) - 1) < declared:
            continue
        before_weight_or_comment = re.split(r"[{%]", _QUOTED.sub(" text ", row))[0]
        values = len(re.findall(r"[^\0- ,]+", before_weight_or_comment))
        if values > declared:
            raise InputError(f"{path}, line {line}: {_wrong_count(values, declared)}")


def _wrong_count(values: int, declared: int) -> str:
    return f"{counted(values, 'value')}, and the header declares {declared}. Mend or remove the row."


def _make_table(source: str, declarations: list[Declaration], values: Any, weights: Floats, dialect: Dialect) -> Table:
    by_name = {declaration.name: declaration for declaration in declarations}
    texts = {}
    for position, declaration in enumerate(declarations):
        if declaration.kind == "string":
            texts[declaration.name] = _look_up_texts(declaration, column_of(values, position))

    if isinstance(values, np.ndarray):
        frame = pd.DataFrame(values, columns=list(by_name))
        for name, cells in texts.items():
            frame[name] = cells
        return Table(source, frame, dialect, declared=by_name, weights=weights)
    frame = pd.DataFrame(texts, index=range(len(weights)))
    return SparseTable(source, frame, dialect, declared=by_name, weights=weights, matrix=values, order=declarations)


def _look_up_texts(declaration: Declaration, values: Floats) -> Any:
    """Weka stores a string as its position in the attribute's list of texts. Return the texts, and None for NaN."""
    positions = np.nan_to_num(values, nan=-1).astype(int)
    return np.array([*declaration.labels, None])[positions]


def _is_sparse(row: str) -> bool:
    return row.lstrip().startswith("{")


def _tokenise(line: str) -> Iterator[str]:
    """Yield a line's tokens without their quotes."""
    for match in _TOKEN.finditer(line):
        yield match[match.lastindex or 0]


def _parse_fault(error: RefusedError) -> _ParseFault:
    match = _WEKA_MESSAGE.fullmatch(str(error))
    if not match:
        return _ParseFault(cause=str(error).rstrip("."))
    cause, token, line = match.groups()
    if token == "EOL":  # Weka counts a line end as part of the next line.
        return _ParseFault(cause, token, int(line) - 1)
    return _ParseFault(cause, token, int(line))


def _explain(fault: _ParseFault, row: str, attributes: list[Declaration]) -> str:
    """Reword Weka's complaint about a row, so that it names the attribute and a remedy."""
    token = fault.token
    if "not declared" in fault.cause:
        name = _name_attribute_holding(token, "nominal", row, attributes)
        return f"{token} is not a label of {name}. Correct it, or add it to the @attribute line."
    if "number expected" in fault.cause:
        name = _name_attribute_holding(token, "numeric", row, attributes)
        return f"{token} is not a number, and {name} is numeric. Correct it, or write ? for a missing value."
    if "end of" in fault.cause and not _is_sparse(row):
        return _wrong_count(len(list(_tokenise(row))), len(attributes))
    if token:
        return f"{fault.cause} ({token}). Mend or remove the row."
    return f"{fault.cause}. Mend or remove the row."


def _name_attribute_holding(token: str, kind: Kind, row: str, attributes: list[Declaration]) -> str:
    """Name the first attribute of this kind whose cell in the row is the token, and which has no such label."""
    for attribute, cell in _pair_with_attributes(row, attributes):
        if attribute.kind == kind and cell == token and cell not in attribute.labels:
            return attribute.name
    return "its attribute"


def _pair_with_attributes(row: str, attributes: list[Declaration]) -> list[tuple[Declaration, str]]:
    """Pair the cells of a faulty row with their attributes, as far as that is possible."""
    tokens = list(_tokenise(row))
    if not _is_sparse(row):
        return list(zip(attributes, tokens, strict=False))
    pairs = []
    for index, cell in zip(tokens[::2], tokens[1::2], strict=False):
        if index.isdecimal() and int(index) < len(attributes):
            pairs.append((attributes[int(index)], cell))
    return pairs
