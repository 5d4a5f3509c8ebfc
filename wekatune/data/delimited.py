"""Reads CSV and its relatives."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from wekatune.core.errors import InputError
from wekatune.data.records import SAMPLE_ROWS, Record
from wekatune.data.text import MAX_LINE_BYTES

_SEPARATORS = ",;\t|"
_END = "\uffff"  # no character of any text: the end of the file


def read_records(path: Path, lines: Iterator[str], separator: str | None) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    sample = list(islice(lines, SAMPLE_ROWS))
    separator = {"tab": "\t", "\\t": "\t"}.get(separator or "", separator) or _find_separator(path, sample)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"--separator {separator}: give one character, or the word tab.")
    line = 1
    spanned: list[str] = []

    def remembered() -> Iterator[str]:
        for text in chain(sample, lines, [_END]):
            spanned.append(text)
            yield text

    try:
        for row in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if row == [_END]:
                return
            if len(spanned) > 1:  # a line break in a cell, or rows swallowed between two stray quotes
                next(csv.reader(spanned, delimiter=separator, skipinitialspace=True, strict=True))
            yield line, row
            line += len(spanned)
            spanned.clear()
    except csv.Error:
        pass
    raise InputError(f'{path}, line {line}: a quote is opened and never closed. Close it, or write it as "".')


def _find_separator(path: Path, sample: list[str]) -> str:
    """The one that cuts the most lines into the same number of cells, and then into the most cells."""
    fits = {separator: _fit(sample, separator) for separator in _SEPARATORS}
    best, second, *_ = sorted(fits, key=fits.__getitem__, reverse=True)
    if fits[best] == fits[second] != (0, 0):
        raise InputError(f"{path}: both {best!r} and {second!r} could separate its cells. Pass --separator.")
    return best


def _fit(sample: Iterable[str], separator: str) -> tuple[float, int]:
    rows = csv.reader(sample, delimiter=separator, skipinitialspace=True)
    try:
        widths = Counter(len(row) for row in rows if any(map(str.strip, row)))
    except csv.Error:
        return 0, 0
    return max(
        (
            (count / widths.total(), width)
            for width, count in widths.items()
            if width > 1 and count * 2 >= widths.total()
        ),
        default=(0, 0),
    )
