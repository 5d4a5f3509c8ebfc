"""Reads nominal columns, whose values are labels. A "code" is a label that is a number, such as 3 or 007."""

import math
import re
from typing import Literal

import numpy as np
import pandas as pd

from wekatune.core.dataset import Floats
from wekatune.data.missing import MissingValues
from wekatune.data.numbers import to_number
from wekatune.data.table import Column, tidy

BLANK = "(blank)"
"""The label of a tick box that is not ticked."""

PythonType = Literal["str", "int", "float", "bool"]

_INTEGER = re.compile(r"0|-?[1-9]\d*")
_BOOLEANS = {"true": 1.0, "false": 0.0}


def present_texts(column: Column, missing: MissingValues) -> list[str]:
    """List the different texts that occur in the column and are not missing values."""
    codes, texts = column.distinct
    occurring = list(dict.fromkeys(texts[code] for code in np.unique(codes) if code >= 0))
    if column.kind == "nominal":
        return _drop_given_spellings(occurring, missing)

    # More spellings count as missing among codes than among words, so see first whether these are codes.
    as_codes = [text for text in occurring if not missing.among_codes(text)]
    if as_codes and all(map(_is_code, as_codes)):
        return as_codes
    return [text for text in occurring if not missing.among_words(text)]


def _drop_given_spellings(labels: list[str], missing: MissingValues) -> list[str]:
    """A declared label is a missing value only if --missing says so."""
    given = missing.given or ()
    return [label for label in labels if label not in given]


def _is_code(text: str) -> bool:
    return not math.isnan(to_number(text.replace(",", ".")))


def find_labels(column: Column, missing: MissingValues, decimal: str) -> tuple[str, ...]:
    """List the labels of a training column.

    Declared labels keep their order. Others are sorted, codes by their value, so that the rows' order does not matter.
    """
    if column.kind == "nominal":
        return tuple(_drop_given_spellings(column.distinct.texts, missing))
    number_by_text = {text: to_number(text, decimal) for text in present_texts(column, missing)}
    if any(map(math.isnan, number_by_text.values())):
        return tuple(sorted(number_by_text))
    number_by_label = {_normalise_code(text, decimal): number for text, number in number_by_text.items()}
    return tuple(sorted(number_by_label, key=lambda label: (number_by_label[label], label)))


def _normalise_code(text: str, decimal: str) -> str:
    """Make one label of 1 and 1.0. Codes such as 007 and 1.10 keep their zeros."""
    return text.replace(decimal, ".").removesuffix(".0")


def python_type(column: Column, labels: tuple[str, ...], *, typed: bool) -> PythonType:
    """Name the type that the labels had in a frame, or that pandas would give them on reading the file."""
    if column.declared:
        return "str"
    if typed:
        return _type_of_cells(column)
    if {label.lower() for label in labels} == {"true", "false"}:
        return "bool"
    if all(map(_INTEGER.fullmatch, labels)):
        return "int"
    return "str"


def _type_of_cells(column: Column) -> PythonType:
    inferred = pd.api.types.infer_dtype(column.cells.dropna().unique().tolist())
    if inferred == "integer":
        return "int"
    if inferred == "boolean":
        return "bool"
    if "float" in inferred:
        return "float"
    return "str"


def read(column: Column, labels: tuple[str, ...], decimal: str) -> Floats:
    """Read each cell as the position of its label, or as NaN if it has none.

    The exact text is tried first, and then the spellings that a label may get by passing through another program.
    """
    position_by_label = {label: position for position, label in enumerate(labels)}
    position_by_key = {_loose_key(label, "."): position for label, position in position_by_label.items()}
    position_of_blank = position_by_label.get(BLANK, math.nan)

    def find_position(text: str) -> float:
        for spelling in (text, _normalise_code(text, decimal)):
            if spelling in position_by_label:
                return position_by_label[spelling]
        if not text:
            return position_of_blank
        return position_by_key.get(_loose_key(text, decimal), math.nan)

    codes, texts = column.distinct
    positions = [find_position(text) for text in texts]
    return np.array([*positions, position_of_blank])[codes]


def _loose_key(text: str, decimal: str) -> str | float:
    """Return a key that different spellings of a label share, such as 1, 1.0, true and TRUE, or 'a' and a."""
    if text.lower() in _BOOLEANS:
        return _BOOLEANS[text.lower()]
    number = to_number(text, decimal)
    return tidy(text).strip("'") if math.isnan(number) else number
