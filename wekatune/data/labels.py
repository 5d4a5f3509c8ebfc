"""Columns of labels."""

import math
import re
from typing import Literal

import numpy as np
import pandas as pd

from wekatune.core.dataset import Floats
from wekatune.data.gaps import Gaps
from wekatune.data.numbers import to_number
from wekatune.data.table import Column, tidy

BLANK = "(blank)"
"""The label of a tick box that is not ticked."""


def present(column: Column, gaps: Gaps) -> list[str]:
    """The different texts that occur and are no gaps."""
    codes, texts = column.distinct
    found = list(dict.fromkeys(texts[code] for code in np.unique(codes) if code >= 0))
    if column.kind == "nominal":
        return [text for text in found if text not in (gaps.given or ())]
    unmarked = [text for text in found if not gaps.among_codes(text)]
    numbered = unmarked and not any(math.isnan(to_number(text.replace(",", "."))) for text in unmarked)
    return unmarked if numbered else [text for text in found if not gaps.among_words(text)]


def labels_of(column: Column, gaps: Gaps, decimal: str) -> tuple[str, ...]:
    """Declared labels stay as written. Others are sorted, so that the order of rows does not matter."""
    if column.kind == "nominal":
        return tuple(label for label in column.distinct[1] if label not in (gaps.given or ()))
    numbers = {text: to_number(text, decimal) for text in present(column, gaps)}
    if any(map(math.isnan, numbers.values())):
        return tuple(sorted(numbers))
    codes = {_as_code(text, decimal): number for text, number in numbers.items()}
    return tuple(sorted(codes, key=lambda label: (codes[label], label)))


def _as_code(text: str, decimal: str) -> str:
    """1 and 1.0 are one label, but codes such as 007 and 1.10 keep their zeros."""
    return text.replace(decimal, ".").removesuffix(".0")


def python_type(column: Column, labels: tuple[str, ...], *, typed: bool) -> Literal["str", "int", "float", "bool"]:
    """What the labels were in a frame, or what pandas would make of them in a file."""
    if column.declared:
        return "str"
    if typed:
        kind = pd.api.types.infer_dtype(column.cells.dropna().unique().tolist())
        return "int" if kind == "integer" else "bool" if kind == "boolean" else "float" if "float" in kind else "str"
    if {label.lower() for label in labels} == {"true", "false"}:
        return "bool"
    return "int" if all(re.fullmatch(r"0|-?[1-9]\d*", label) for label in labels) else "str"


def read(column: Column, labels: tuple[str, ...], decimal: str) -> Floats:
    """Each row's position among the labels. Exact text first; then what other programs make of a label."""
    codes, texts = column.distinct
    exact = {label: position for position, label in enumerate(labels)}
    loose = {_loosely(label, "."): position for label, position in exact.items()}
    blank = exact.get(BLANK, math.nan)

    def position(text: str) -> float:
        for spelling in (text, _as_code(text, decimal)):
            if spelling in exact:
                return exact[spelling]
        return loose.get(_loosely(text, decimal), math.nan) if text else blank

    return np.array([*map(position, texts), blank])[codes]


def _loosely(text: str, decimal: str) -> str | float:
    """1.0 for 1, and TRUE or 1 for true."""
    number = {"true": 1.0, "false": 0.0}.get(text.lower(), to_number(text, decimal))
    return tidy(text) if math.isnan(number) else number
