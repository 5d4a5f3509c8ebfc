import csv
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from wekatune.data import arff
from wekatune.data import delimited as delimited_files
from wekatune.data.arff_output import write_arff
from wekatune.data.reading import read_table
from wekatune.data.splits import Source, load

NUMBERS = st.integers(-(10**8), 10**8).map(lambda cents: cents / 100) | st.just(0.125)
LABELS = st.sampled_from(
    ["red", "São Paulo", "a,b", "x;y", 'say "hi"', "it's", "50%", "{z}", "back\\slash", "Pro", "pro"]
)


@st.composite
def tables(draw):
    """Rows under a header. The first row is whole, so that no column is empty."""
    kinds = draw(st.lists(st.sampled_from([NUMBERS, LABELS]), min_size=1, max_size=4))
    first = [0.25 if kind is NUMBERS else "red" for kind in kinds]
    rest = draw(st.lists(st.tuples(*(st.none() | kind for kind in kinds)), min_size=3, max_size=8))
    rows = [[*row, ("yes", "no")[at % 2]] for at, row in enumerate([first, *rest])]
    return [[*(f"côl {at}" for at in range(len(kinds))), "class"], *rows]


def delimited(table, separator=",", decimal=".", missing="", end="\n", pad=""):
    def cell(value):
        return (
            missing if value is None else pad + (value if isinstance(value, str) else repr(value).replace(".", decimal))
        )

    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator=end).writerows([map(cell, row) for row in table])
    return buffer.getvalue()


@given(tables())
def test_every_form_gives_the_same_dataset(tmp_path, table):
    forms = {
        "plain.csv": delimited(table).encode(),
        "europe.csv": delimited(table, ";", ",", "N/A", "\r\n").encode("cp1252"),
        "quoted-commas.csv": delimited(table, ",", ",", "null").encode(),
        "wide.tsv": delimited(table, "\t", missing="?").encode("utf-16"),
        "unmarked.tsv": delimited(table, "\t").encode("utf-16-le"),
        "old-mac.csv": delimited(table, "|", end="\r", pad="  ").encode("utf-8-sig"),
        "titled.csv": ("Quarterly figures\n\n" + delimited(table, end="\n\n")).encode(),
        "packed.csv.gz": gzip.compress(delimited(table).encode()),
    }
    for name, content in forms.items():
        (tmp_path / name).write_bytes(content)
    book = openpyxl.Workbook()
    for row in table:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")

    frame = pd.DataFrame(table[1:], columns=table[0])
    frame.to_parquet(tmp_path / "columns.parquet")
    expected = load(Source("", frame)).train
    write_arff(tmp_path / "weka.arff", expected, "table")
    (tmp_path / "weka.arff.gz").write_bytes(gzip.compress((tmp_path / "weka.arff").read_bytes()))
    files = [*forms, "book.xlsx", "columns.parquet", "weka.arff", "weka.arff.gz"]
    polars = pl.DataFrame(table[1:], table[0], orient="row")
    for name, data in {"polars": polars, **{name: tmp_path / name for name in files}}.items():
        found = load(Source("", data)).train
        assert found.attributes == expected.attributes, name
        np.testing.assert_array_equal(found.values, expected.values, name)


def test_chunks_join_up(tmp_path, monkeypatch):
    monkeypatch.setattr(arff, "_CHARACTERS_A_CHUNK", 300)
    monkeypatch.setattr(delimited_files, "_CELLS_A_CHUNK", 1)
    rows = "".join(f"row{at},{at}\n" for at in range(250))
    (tmp_path / "a.arff").write_text(f"@relation a\n@attribute id string\n@attribute x numeric\n@data\n{rows}")
    (tmp_path / "a.csv").write_text(f"id,x\n{rows}total,9\n" + ",\n" * 350)
    for name in ("a.arff", "a.csv"):
        identifiers, numbers = read_table(tmp_path / name).columns
        assert identifiers.texts.to_pylist() == [f"row{at}" for at in range(250)]
        assert numbers.texts.to_pylist() == [str(at) for at in range(250)]


def test_a_cell_may_span_lines_across_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited_files, "_CELLS_A_CHUNK", 1)
    notes = ["one\ntwo" if at == 99 else "plain" for at in range(300)]
    pd.DataFrame({"x": range(300), "note": notes}).to_csv(tmp_path / "a.csv", index=False)
    table = read_table(tmp_path / "a.csv")
    assert table.find("note").texts.to_pylist() == notes
    assert table.place(299).endswith("line 302")
