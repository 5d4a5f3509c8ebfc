"""The one parser of CSV, beside Python's own."""

import csv
import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wekatune.core.errors import InputError
from wekatune.data.records import RecordReader

CELLS = st.text('ab ,;§"\n\ré', max_size=4).map(lambda text: f"x{text}x") | st.just("")


def parsed(text, separator=",", lines_a_read=100, width=2):
    reader = RecordReader(Path("a.csv"), separator, '"', iter(io.StringIO(text, newline="")))
    rows = []
    while (chunk := reader.read(lines_a_read, width)) is not None:
        for cells, lines in chunk:
            rows += zip(lines.tolist(), (list(row.values()) for row in cells.to_pylist()), strict=True)
    return sorted(rows)


@settings(max_examples=300)
@given(
    st.lists(st.lists(CELLS, max_size=4), max_size=12),
    st.sampled_from(",;§\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 5),
    st.integers(1, 4),
)
def test_records_and_their_lines_are_pythons(rows, separator, line_end, lines_a_read, width):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator=line_end, quoting=csv.QUOTE_ALL).writerows(rows)
    reader = csv.reader(io.StringIO(buffer.getvalue(), newline=""), delimiter=separator)
    expected = []
    line = 1
    for row in reader:
        if row:
            expected.append((line, row))
        line = reader.line_num + 1
    assert parsed(buffer.getvalue(), separator, lines_a_read, width) == expected


@pytest.mark.parametrize(
    ("text", "separator", "cells"),
    [
        ('a,  "b, ""c"", d"', ",", ["a", 'b, "c", d']),
        ('5" nail, "x"', ",", ['5" nail', "x"]),
        ('  a   "b  c"  d \n', " ", ["a", "b  c", "d"]),
        ("a,b\n  \n", ",", ["a", "b"]),
    ],
)
def test_padding(text, separator, cells):
    assert parsed(text, separator) == [(1, cells)]


@pytest.mark.parametrize("lines_a_read", [1, 2, 100])
@pytest.mark.parametrize("rest", ["4,d\n", '4,"d\n5,e\n', ""])
def test_a_quote_that_stays_open_is_named_by_its_line(rest, lines_a_read):
    with pytest.raises(InputError, match="line 4: a quote is opened"):
        parsed(f'1,a\n2,"b\nb"\n3,"c\n{rest}', lines_a_read=lines_a_read)
