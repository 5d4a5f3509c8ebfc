"""Where a file's header and rows are, whatever stands above, beside and between them."""

import logging
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlwt

from tests.support import FAULTS
from wekatune.core.errors import InputError
from wekatune.data.splits import Source, find_sources, load
from wekatune.options.groups import Dialect

FILES = FAULTS / "reading"
ROWS = "".join(f"{60 + row % 13},{20 + row % 17},{'ab'[row % 2]}\n" for row in range(30))


def read(data, **dialect):
    split = load(Source("", data, dialect=Dialect(**dialect)))
    return [field.name for field in split.schema.fields], len(split.train), split.train.labels


def warnings(caplog):
    return " ".join(record.message for record in caplog.records if record.levelno == logging.WARNING)


@pytest.mark.parametrize(
    ("name", "names", "rows", "labels"),
    [
        ("header-silent.csv", ["Plan\ntype", "region", "y"], 30, ("no", "yes")),
        ("header-mid.csv", ["amount", "Kind\nof plan", "y"], 12, ("n", "p")),
        ("side-note.csv", ["colour", "size", "sold"], 40, ("no", "yes")),
        ("same-name.csv", ["remote", "Why?", "overtime", "Why? (2)", "stays"], 12, ("no", "yes")),
        ("second-title.csv", ["day", "heat", "dry"], 30, ("no", "yes")),
        ("late-quote.csv", ["title", "x", "y"], 251, ("a", "b")),
        ("self.arff", ["b", "y"], 20, ("n", "p")),
    ],
)
def test_the_table_is_found(name, names, rows, labels):
    assert read(FILES / name) == (names, rows, labels)


def test_repeated_names_are_numbered_with_a_notice(caplog):
    names, rows, _ = read(FILES / "survey-repeated-subheads.csv")
    assert (names[-3:], rows) == (["Coffee (2)", "Cocoa (2)", "Member"], 40)
    assert "numbered: Coffee (2), Cocoa (2)" in caplog.text
    frame = pd.DataFrame([[1.5, 2.5, 3.5, "a"], [2.5, 1.5, 0.5, "b"]], columns=["x", "x", "x (2)", "y"])
    assert read(frame)[0] == ["x", "x (3)", "x (2)", "y"]


def test_a_name_with_a_line_break_can_be_typed_with_a_space(cli):
    assert "basic" in cli("data", "show", FILES / "header-silent.csv", "--class", "Plan type").out


def test_a_cell_in_double_quotes_shows_that_single_ones_are_text():
    assert {"'C'", "Smith, J"} < set(load(Source("", FILES / "late-quote.csv")).schema.fields[0].labels)


def test_a_separator_that_is_not_found_is_asked_for():
    with pytest.raises(InputError, match="separator="):
        read(FILES / "section.csv")
    assert read(FILES / "section.csv", separator="§") == (["size", "kind", "cls"], 40, ("no", "yes"))


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"weight,age,y\nkg,years,c\n{ROWS}", 1),
        (f"weight,age,y\n{ROWS}Total,300,c\n", 1),
        (f"weight,age,y\n{ROWS}Total (all),300,c\nCount,30,c\n", 2),
        (f"weight,age,y\n{ROWS}SUBTOTAL,300,c\n{ROWS}", 1),
        (f"weight,age,y\n{ROWS}Weight,AGE,Y\n{ROWS}", 1),
        (f"weight,age,y\n2022,2023,y\n{ROWS}", 1),
        (f"weight,age,y\n{ROWS}South,,\nweight,age,y\n{ROWS}", 2),
        (f"weight,age,y\nkg,years,c\n{ROWS}weight,age,y\nkg,years,c\n{ROWS}", 3),
    ],
)
def test_dropping_rows_is_a_warning_whose_flag_keeps_them(cli, caplog, text, lines):
    Path("a.csv").write_text(text)
    _, rows, labels = read(Path("a.csv"))
    assert labels == ("a", "b")
    assert "keep_rows=" in warnings(caplog)
    done = cli("data", "show", "a.csv", "--keep-rows", "--numeric", "weight,age", "--format", "csv")
    assert f"a,{rows + lines}," in done.out


def test_rows_without_a_class_are_a_warning(tmp_path, caplog):
    (tmp_path / "a.csv").write_text(f"weight,age,y\n61,22,\n{ROWS}")
    read(tmp_path / "a.csv")
    assert "1 row without a class" in warnings(caplog)


def test_ditto_marks_that_join_rows_are_a_warning(tmp_path, caplog):
    (tmp_path / "a.csv").write_text('town,x,y\nLeeds,1,a\n",2,b\n",3,a\nYork,4,b\n')
    read(tmp_path / "a.csv")
    assert "line 3: quotes join 2 lines" in warnings(caplog)


def test_a_far_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="spans over 50,000,000 cells"):
        read(tmp_path / "a.xlsx")


def test_an_old_workbook(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, line in enumerate(f"weight,age,y\n{ROWS}".splitlines()):
        for column, cell in enumerate(line.split(",")):
            sheet.write(row, column, int(cell) if cell.isdecimal() else cell)
    book.save(tmp_path / "a.xls")
    [source] = find_sources([tmp_path])
    assert read(source.train) == (["weight", "age", "y"], 30, ("a", "b"))


def test_a_date_that_calamine_cannot_hold_gets_one_message(capfd):
    with pytest.raises(InputError, match="a date far in the future"):
        read(FILES / "impossible-date.xlsx")
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("name", "encoding", "word"), [("korean.csv", "cp949", "합격"), ("degrees.csv", "cp1252", "Temp °C")]
)
def test_short_files_keep_their_own_letters(caplog, name, encoding, word):
    names, _, labels = read(FILES / name)
    assert word in (*names, *labels)
    assert f"read as {encoding}. If its letters look wrong, pass encoding=" in caplog.text


def test_a_table_that_starts_like_a_picture_is_text(tmp_path):
    (tmp_path / "a.csv").write_text(f"BMI,age,y\n{ROWS}")
    assert read(tmp_path / "a.csv")[0] == ["BMI", "age", "y"]
