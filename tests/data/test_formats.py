"""A table gives the same dataset in every format, and however it is cut into chunks."""

import csv
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekatune.data import arff, delimited
from wekatune.data.arff_output import write_arff
from wekatune.data.reading import read_table
from wekatune.data.splits import Source, load
from wekatune.options.groups import Dialect

TOO_SHORT_TO_GUESS = {"europe.csv": "cp1252", "unmarked.tsv": "utf-16-le"}
NUMBERS = st.integers(-(10**8), 10**8).map(lambda cents: cents / 100) | st.just(0.125)
NAMES = st.sampled_from(["größe", "Why?", "Plan\ntype", "price, net", 'the "best"\none'])
LABELS = st.sampled_from(
    ["red", "São Paulo", "a,b", "x;y", 'say "hi"', "it's", "50%", "{z}", "back\\slash", "Pro", "pro"]
)


@st.composite
def tables(draw):
    """Draw a header and its rows. The first row has no missing values, so that no column is empty."""
    kinds = draw(st.lists(st.sampled_from([NUMBERS, LABELS]), min_size=1, max_size=4))
    cells_or_missing = [st.none() | kind for kind in kinds]
    first = [0.25 if kind is NUMBERS else "red" for kind in kinds]
    others = draw(st.lists(st.tuples(*cells_or_missing), min_size=3, max_size=8))
    header = [*draw(st.lists(NAMES, min_size=len(kinds), max_size=len(kinds))), "class"]
    rows = [[*cells, ("yes", "no")[row % 2]] for row, cells in enumerate([first, *others])]
    return [header, *rows]


def as_csv(table, separator=",", decimal=".", missing="", line_end="\n", padding=""):
    def spell(value):
        if value is None:
            return missing
        if isinstance(value, str):
            return padding + value
        return padding + repr(value).replace(".", decimal)

    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=separator, lineterminator=line_end)
    writer.writerows(map(spell, row) for row in table)
    return buffer.getvalue()


def with_side_note(table):
    noted = [[*row, None, None] for row in table]
    noted[2][-2:] = ["checked", "by phone"]
    return noted


def write_text_files(folder, table):
    contents = {
        "plain.csv": as_csv(table).encode(),
        "europe.csv": as_csv(table, ";", decimal=",", missing="N/A", line_end="\r\n").encode("cp1252"),
        "quoted-commas.csv": as_csv(table, decimal=",", missing="null").encode(),
        "wide.tsv": as_csv(table, "\t", missing="?").encode("utf-16"),
        "unmarked.tsv": as_csv(table, "\t").encode("utf-16-le"),
        "old-mac.csv": as_csv(table, "|", line_end="\r\n", padding="  ").replace("\r\n", "\r").encode("utf-8-sig"),
        "titled.csv": ("Quarterly figures\n\n" + as_csv(table, line_end="\n\n")).encode(),
        "noted.csv": as_csv(with_side_note(table)).encode(),
        "packed.csv.gz": gzip.compress(as_csv(table).encode()),
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return list(contents)


def write_workbook(path, table):
    book = openpyxl.Workbook()
    for row in table:
        book.active.append(row)
    book.save(path)


def write_row_groups(path, frame):
    pq.write_table(pa.Table.from_pandas(frame), path, row_group_size=2)


@given(tables())
def test_every_format_gives_the_same_dataset(tmp_path, table):
    header, *rows = table
    frame = pd.DataFrame(rows, columns=header)
    expected = load(Source("", frame)).train

    text_files = write_text_files(tmp_path, table)
    write_workbook(tmp_path / "book.xlsx", table)
    write_workbook(tmp_path / "noted.xlsx", with_side_note(table))
    distinct = frame.set_axis([attribute.name for attribute in expected.attributes], axis=1)
    distinct.to_parquet(tmp_path / "columns.parquet")
    write_row_groups(tmp_path / "groups.parquet", distinct)
    write_arff(tmp_path / "weka.arff", expected, "table")
    (tmp_path / "weka.arff.gz").write_bytes(gzip.compress((tmp_path / "weka.arff").read_bytes()))

    file_names = [
        *text_files,
        "book.xlsx",
        "noted.xlsx",
        "columns.parquet",
        "groups.parquet",
        "weka.arff",
        "weka.arff.gz",
    ]
    formats = {name: tmp_path / name for name in file_names}
    formats["polars"] = pl.DataFrame(rows, list(distinct), orient="row")
    for name, data in formats.items():
        dataset = load(Source("", data, dialect=Dialect(encoding=TOO_SHORT_TO_GUESS.get(name)))).train
        assert dataset.attributes == expected.attributes, name
        np.testing.assert_array_equal(dataset.values, expected.values, name)


@pytest.mark.parametrize(
    ("name", "header", "footer"),
    [
        ("a.arff", "@relation a\n@attribute id string\n@attribute x numeric\n@data\n", ""),
        ("a.csv", "id,x\n", "total,9\n" + ",\n" * 350),
    ],
    ids=["arff", "csv"],
)
def test_chunks_join_up(tmp_path, monkeypatch, name, header, footer):
    monkeypatch.setattr(arff, "_CHARACTERS_PER_CHUNK", 300)
    monkeypatch.setattr(delimited, "_CELLS_PER_CHUNK", 1)
    rows = "".join(f"row{row},{row}\n" for row in range(250))
    (tmp_path / name).write_text(header + rows + footer)
    identifiers, numbers = read_table(tmp_path / name).columns
    assert identifiers.texts.to_pylist() == [f"row{row}" for row in range(250)]
    assert numbers.texts.to_pylist() == [str(row) for row in range(250)]


def test_a_cell_may_span_lines_across_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_CELLS_PER_CHUNK", 1)
    notes = ["plain"] * 300
    notes[99] = "one\ntwo"  # The smallest chunk has 100 lines, so it ends inside this cell.
    pd.DataFrame({"x": range(300), "note": notes}).to_csv(tmp_path / "a.csv", index=False)
    table = read_table(tmp_path / "a.csv")
    assert table.find("note").texts.to_pylist() == notes
    assert table.place(299).endswith("line 302")
