"""Bad files and arguments end in one message that names the cause."""

import gzip

import pytest

from tests.support import customers
from wekatune.core import text
from wekatune.core.errors import InputError
from wekatune.data import table
from wekatune.data.splits import Source, load

ARFF = "@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.csv", "", "no rows"),
        ("header.csv", "x,c\n", "no rows"),
        ("short.csv", "x,y,c\n1,2,a\n3,4,b\n5,6", "line 4 has 2 cells"),
        ("quote.csv", 'x,c\n1,a\n2,"b\n3,a\n', "line 3: a quote is opened"),
        ("quotes.csv", 'x,c\n1,"a\n2,b\n3,"a\n4,b\n', "line 2: a quote is opened"),
        ("paper.csv", "%PDF-1.7\n", "a PDF document"),
        ("headless.csv", "k,1.5,a\nl,2.5,b\nm,3.5,a\nn,4.5,a\n", "--header-line 0"),
        ("one-class.csv", "x,c\n1,a\n2,a\n", "only one value"),
        ("few.csv", "x,c\n5,a\n2,b\n7,a\n4,b\n3,a\n1,b\n", "--folds 4"),
        ("page.csv", "<!DOCTYPE html><html>", "web page"),
        ("binary.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        ("cut.csv.gz", gzip.compress(b"x,c\n" + b"1,a\n2,b\n" * 500, mtime=0)[:-20], "cut off"),
        ("cut.xlsx", b"PK\x03\x04 and no more", "xlsx"),
        ("cut-header.arff", ARFF[:30], "no @data"),
        ("cut-row.arff", ARFF + "1,a\n2", "line 6: 1 value"),
        ("word.arff", ARFF + "1,a\nfive,b\n", "line 6: five is not a number"),
        ("twice.arff", ARFF.replace("c {", "x {"), "2 columns are named x"),
        ("type.arff", ARFF.replace("numeric", "decimal"), "line 2"),
        ("weight.arff", ARFF + "1,a,{-1}\n", "weight"),
    ],
)
def test_one_message_names_the_file_and_the_cause(cli, tmp_path, name, content, cause):
    if isinstance(content, str):
        content = content.encode()
    (tmp_path / name).write_bytes(content)
    done = cli("tune", name, code=2)
    assert done.out == ""
    assert done.err.startswith(f"error: {name}")
    assert done.err.count("\n") == 1
    assert cause in done.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--class", "churn"], "Did you mean churned"),
        (["--ignore", "churned", "--class", "churned"], "is the class"),
        (["--out", "a.csv/below"], "cannot write here"),
        (["--method", "l6"], "l5"),
        (["--grid", "p=10,20"], "Did you mean -P"),
        (["--grid", "P=100:10:10"], "FIRST:LAST:STEP"),
        (["--grid", "P=1:100:1", "--grid", "I=1:1000:1"], "--budget"),
        (["--grid", "I=1:1e999999999:1"], "too large"),
        (["--grid", "I=1:2:1e-999999999"], "too small"),
        (["--metric", "kapa"], "Did you mean kappa"),
        (["--cost-matrix", "0 1 1; 1 0 1; 1 1 0"], "2 classes"),
        (["--learner", "LinearRegression"], "cannot take this data"),
        (["--learner", "J48 -M many"], "Weka refuses"),
        (["--engine", "stock", "--grid", "base.M=1,2"], "cannot reach"),
        (["--memory", "lots"], "such as 4g"),
        (["--time-limit", "soon"], "such as 90"),
        (["--folds", "1"], "2 or more"),
    ],
)
def test_bad_arguments(cli, tmp_path, arguments, cause):
    data = customers(tmp_path / "a.csv")
    assert cause in cli("tune", data, *arguments, code=2).err


def test_a_folder_without_data(cli):
    assert "no ARFF, CSV" in cli("tune", ".", code=2).err


def test_the_size_limit_holds_for_packed_and_plain_files(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_BYTES", 1000)
    (tmp_path / "bomb.csv.gz").write_bytes(gzip.compress(b"1,a\n" * 1000))
    assert "unpacked size is over" in cli("tune", "bomb.csv.gz", code=2).err
    assert "its size is over" in cli("tune", customers(tmp_path / "big.csv", 200), code=2).err


def test_the_limit_on_columns(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MAX_COLUMNS", 3)
    message = cli("tune", customers(tmp_path / "wide.csv", 20), code=2).err
    assert "4 columns" in message
    assert "limit is 3" in message


ARFF_HEADER = "@relation r\n@attribute x numeric\n@attribute n numeric\n@attribute y {0,1,'a, b'}\n@data\n1,2,0\n"


@pytest.mark.parametrize("row", ["1,5,1,0", "1 5 1 0", "1,5,'a, b','a, b'", "1,5,1,0 % a note"])
def test_an_arff_row_with_one_value_too_many(tmp_path, row):
    (tmp_path / "a.arff").write_text(f"{ARFF_HEADER}{row}\n")
    with pytest.raises(InputError, match="line 7: 4 values, and the header declares 3"):
        load(Source("a", tmp_path / "a.arff"))


@pytest.mark.parametrize("row", ["1,5,1,", "1,5,1,{2}", "1,5,'a, b'", "1,5,1 % a, b, c", "{0 1,1 5,2 1},{2}"])
def test_an_arff_row_that_only_seems_to_have_one(tmp_path, row):
    (tmp_path / "a.arff").write_text(f"{ARFF_HEADER}% one, two, three, four\n{row}\n")
    assert load(Source("a", tmp_path / "a.arff")).train.dense[1, :2].tolist() == [1, 5]
