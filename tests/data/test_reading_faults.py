"""Tables as people really save them, each with its right outcome."""

import gzip
import re
from datetime import timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import arff as scipy_arff

import wekatune
from tests.support import FAULTS, records
from wekatune.data.inference import Roles
from wekatune.data.splits import Source, load
from wekatune.data.table import Dialect

FILES = FAULTS / "reading"
QUICK = ["--learner", "J48", "--folds", "3"]


def read(name, **options):
    return load(Source("", FILES / name, **options))


def kinds(split):
    return {field.name: field.kind for field in split.schema.fields}


def error(cli, name, *flags):
    return float(records(cli("tune", FILES / name, *QUICK, *flags, "--format", "csv").out)[0]["tuned_error"])


def labelled(cli, training, new, *flags):
    cli("tune", FILES / training, *QUICK, *flags)
    done = cli("predict", f"reports/latest/models/{Path(training).stem}.model", FILES / new)
    return [row["predicted"] for row in records(done.out)]


def tuned(frame, **options):
    return wekatune.tune(frame, learner="J48", folds=3, **options)


@pytest.mark.parametrize("name", ["sorted-id.csv", "id-one-repeat.csv"])
def test_identifiers_are_left_out_of_a_file_and_of_its_frame(name, caplog):
    from_frame = load(Source("", pd.read_csv(FILES / name)))
    assert "row identifier" in caplog.text
    assert len(from_frame.schema.fields) == 2
    assert from_frame.train.digest == read(name).train.digest


def test_a_frames_class_keeps_its_type_and_other_columns_pass_untouched():
    frame = pd.DataFrame({"key": 10**18 + np.arange(40), "x": np.arange(40) % 2 + 0.5, "y": np.arange(40) % 2})
    frame["note"] = [f" remark {at} " for at in range(40)]
    results = tuned(frame, class_name="y")
    found = results.predict(frame)
    assert (found.predicted == frame.y).all()
    pd.testing.assert_frame_equal(found[["key", "note"]], frame[["key", "note"]])
    assert set(results.predictions().actual) == {0, 1}


def test_frames_with_decimal_commas_bytes_and_booleans():
    commas = pd.DataFrame({"x": ["1,125", "7,500"] * 10, "y": ["a", "b"] * 10})
    assert set(load(Source("", commas, dialect=Dialect(decimal=","))).train.values[:, 0]) == {1.125, 7.5}
    from_scipy = pd.DataFrame(scipy_arff.loadarff(FAULTS / "results/knn_train.arff")[0])
    assert load(Source("", from_scipy)).train.labels == ("p", "q", "r")
    ticks = pd.DataFrame({"x": [True, False] * 10, "y": ["a", "b"] * 10})
    assert tuned(ticks).predict(pd.DataFrame({"x": [0, 1]})).predicted.tolist() == ["b", "a"]


def test_spellings_of_a_gap_are_counted_and_can_be_set(cli, caplog):
    assert "NA" not in read("region.csv", roles=Roles(nominal=["region"])).schema.fields[0].labels
    assert "12 cells taken as missing: NA in region (12). missing=" in caplog.text
    assert "Na" in read("element.csv").train.labels
    assert "NA" in load(Source("", pd.read_csv(FILES / "region.csv", keep_default_na=False))).schema.fields[0].labels
    assert error(cli, "region.csv", "--missing", "") == 0
    coded = pd.DataFrame({"x": [1.5, -999, 2.5], "y": list("aba")})
    assert np.isnan(load(Source("", coded, dialect=Dialect(missing=("-999",)))).train.values[1, 0])


def test_a_column_is_read_by_its_own_cells_and_by_what_it_was_at_training(cli):
    assert labelled(cli, "survey.csv", "survey-new.csv", "--ignore", "answers") == ["small"]
    assert labelled(cli, "comma.csv", "comma-new.csv") == ["small", "small"]
    assert "--decimal" in cli("tune", FILES / "thousands.csv", code=2).err
    assert read("thousands.csv", dialect=Dialect(decimal=",")).train.values[2, 0] == 1200
    assert error(cli, "codes.csv", "--nominal", "x") == 0


def test_what_the_user_said_of_the_file_is_stored_with_the_model(cli):
    Path("a.csv").write_text("x,y\n" + '"1,100",large\n5,small\n' * 10)
    assert tuned("a.csv", decimal=".").predict("a.csv").predicted.tolist()[:2] == ["large", "small"]
    flags = "--header-line", "0", "--class", "column 1"
    assert labelled(cli, "class-first.data", "class-first-new.data", *flags) == ["1", "2", "1", "2"]


def test_an_empty_row_among_the_others_gets_its_prediction(cli):
    assert labelled(cli, "blank.csv", "blank-new.csv")[::2] == ["p", "q"]
    Path("new.csv").write_text("a,b\n1,x\n\n,\n2,y\n,\n,\n")
    assert len(records(cli("predict", "reports/latest/models/blank.model", "new.csv").out)) == 3


@pytest.mark.parametrize(
    ("encoding", "header", "words"),
    [
        ("cp1251", "цвет,возраст,решение", ["красный", "зелёный", "да", "нет"]),
        ("cp932", "名前,年齢,結果", ["さくら", "ひまわり", "はい", "いいえ"]),
        ("cp1252", "ville,âge,décision", ["Besançon", "Orléans", "accepté", "refusé"]),
    ],
)
def test_code_pages(tmp_path, caplog, encoding, header, words):
    rows = "".join(f"{words[at % 2]},{20 + at % 7},{words[2 + at % 3 % 2]}\n" for at in range(40))
    (tmp_path / "a.csv").write_text(f"{header}\n{rows}", encoding=encoding)
    assert load(Source("", tmp_path / "a.csv")).train.labels == tuple(sorted(words[2:]))
    assert f"read as {encoding}" in caplog.text


def test_chinese(caplog):
    assert list(kinds(read("gbk.csv"))) == ["颜色", "重量", "合格"]
    assert "gb18030" in caplog.text


@pytest.mark.parametrize(
    ("name", "line", "rows", "last"),
    [
        ("survey-second-header.csv", 2, 40, "Favourite season"),
        ("repeated-header.csv", 26, 48, "y"),
        ("two-header-rows.xlsx", 2, 40, "late"),
        ("survey-multi-select.csv", 2, 40, "Favourite season"),
    ],
)
def test_further_header_rows_are_left_out(name, line, rows, last, caplog):
    split = read(name)
    assert (len(split.train), split.schema.target.name) == (rows, last)
    assert f"line {line} " in caplog.text


@pytest.mark.parametrize(("before", "after"), [("kg,years,\n", ""), ("", "Total,300,\n"), ("", "\nSource: survey,,\n")])
def test_units_totals_and_notes_are_left_out(tmp_path, caplog, before, after):
    rows = "".join(f"{60 + at % 13},{20 + at % 17},{'ab'[at % 2]}\n" for at in range(30))
    (tmp_path / "a.csv").write_text(f"weight,age,class\n{before}{rows}{after}")
    assert load(Source("", tmp_path / "a.csv")).train.values.shape == (30, 3)
    assert re.search(r"line \d+ is (left out|no data)", caplog.text)


def test_dates_and_amounts(cli, caplog):
    assert kinds(read("born.csv"))["born"] == "date"
    assert "1969 to 2068" in caplog.text
    assert kinds(read("month-year.csv"))["joined"] == kinds(read("fardate.csv"))["end"] == "date"
    assert read("money-and-percent.csv").train.values[0].tolist() == [32934, 0.287, 0, 0]
    assert labelled(cli, "iso.csv", "iso-new.csv") == ["late", "late"]
    assert "2024-01-13 to 2024-" in cli("data", "show", FILES / "iso.csv").out


def test_a_tick_box(cli):
    assert error(cli, "blank-or-x.csv") == 0
    assert "blank as its second label" in cli("data", "show", FILES / "blank-or-x.csv").err


def test_workbooks(caplog):
    assert len(read("wrong_dimension.xlsx").train) == 40
    assert read("stray.xlsx").train.values.shape == (2000, 2)
    assert len(caplog.text) < 500
    merged = read("merged_formula.xlsx")
    assert merged.train.missing_cells == 0
    assert len(merged.schema.fields[0].labels) == 4
    assert "recalculate" in caplog.text


def test_column_numbers_that_shifted_get_a_warning(cli):
    learner = 'FilteredClassifier -F "weka.filters.unsupervised.attribute.Remove -R 2" -W J48'
    assert "left out (id), so 2 means signal" in cli("tune", FILES / "remove-index.csv", "--learner", learner).err


def test_a_test_part_without_one_known_class_is_refused(cli):
    log = cli("tune", FILES / "dot-train.csv", "--test", FILES / "dot-test.csv", code=2).err
    assert "(no., yes.) is one of training's (no, yes)" in log


@pytest.mark.parametrize(
    "text",
    [
        '"x" "town" "class"\n"1" 1.5 "San José" "a"\n"2" 2.5 "Oslo" "b"\n"3" 0.5 "Oslo" "a"\n',
        "'x','town','class'\n1.5,'San José','a'\n2.5,'Oslo','b'\n0.5,'Oslo','a'\n",
        'x, town, class\n1.5, "San José", a\n2.5, Oslo, b,\n0.5, Oslo, a\n',
    ],
)
def test_other_dialects(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    split = load(Source("", tmp_path / "a.txt"))
    assert [field.labels for field in split.schema.fields][-2:] == [("Oslo", "San José"), ("a", "b")]
    assert split.train.values[:, -3].tolist() == [1.5, 2.5, 0.5]


def test_columns_parted_by_spaces():
    assert read("spaces.data", dialect=Dialect(header_line=0)).train.values[0].tolist() == [0.82, 0.21, 0]


def test_the_formula_guard_says_when_it_acted_and_can_be_turned_off(cli):
    cli("tune", FILES / "signs.csv", "--ignore", "phone", *QUICK)
    command = "predict", "reports/latest/models/signs.model", FILES / "signs.csv"
    guarded, plain = cli(*command), cli(*command, "--no-formula-guard")
    assert guarded.out.splitlines()[1] == "'+44 20 7946 0000,'-ve"
    assert "48 cells" in guarded.err
    assert (plain.out.splitlines()[1], plain.err) == ("+44 20 7946 0000,-ve", "")


def test_millions_of_columns_are_refused_before_they_are_parsed(cli):
    Path("wide.csv.gz").write_bytes(gzip.compress(b"1," * 2_000_000 + b"\n"))
    assert "the limit is 50,000" in cli("tune", "wide.csv.gz", code=2).err


def test_names_in_another_letter_case():
    names = [f"x{at}" for at in range(300)]
    frame = pd.DataFrame(np.random.default_rng(0).random((12, 300)), columns=names).assign(y=list("ab") * 6)
    results = tuned(frame)
    pd.testing.assert_frame_equal(results.predict(frame.rename(columns=str.upper)), results.predict(frame))


def test_a_row_of_dashes_and_a_spreadsheets_day_numbers(tmp_path):
    rows = "".join(f"2024-01-{day:02},{'early' if day < 15 else 'late'}\n" for day in range(1, 29))
    (tmp_path / "a.csv").write_text(f"day,when\n-,-\n{rows}")
    assert len(load(Source("", tmp_path / "a.csv")).train) == 28
    assert tuned(tmp_path / "a.csv").predict(pd.DataFrame({"day": [45293, 45318]})).predicted.tolist() == [
        "early",
        "late",
    ]


def test_subtotals_are_left_out_but_not_products_of_that_name(tmp_path, caplog):
    def group(region):
        return "".join(f"{region},{at},{at % 2}\n" for at in (5, 8, 3, 6))

    paste = "Gel,4,0\nGel Total,7,1\nEU,2,1\nGel Total,9,0\nEU,1,1\n"
    (tmp_path / "a.csv").write_text(
        f"kind,x,y\n{group('EU')}EU Total,22,2\n{paste}{group('US')}Subtotal,22,2\nTotal,67,7\n"
    )
    found = load(Source("", tmp_path / "a.csv")).train
    assert (len(found), found.labels) == (13, ("0", "1"))
    assert "left out 2 subtotals, from line 6 on" in caplog.text


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["5%", "95", "0.2"], "so 95 is read as 9500%"),
        (["00501", "94105"], "00501 looks like a code"),
        ([f"${at}.5K" for at in range(12)], "unknown or mixed form"),
    ],
)
def test_doubtful_numbers_are_pointed_out(tmp_path, caplog, cells, said):
    pd.DataFrame({"x": np.resize(cells, 12), "z": list("pqr") * 4, "y": list("ab") * 6}).to_csv(
        tmp_path / "a.csv", index=False
    )
    load(Source("", tmp_path / "a.csv"))
    assert said in caplog.text


def test_durations_are_numbers_and_a_workbooks_errors_are_counted(tmp_path, caplog):
    hours = [timedelta(hours=at * 7) for at in range(12)]
    book = openpyxl.Workbook()
    for row in [("took", "x", "y"), *zip(hours, [1.5, "#DIV/0!", 2.5] * 4, "ab" * 6, strict=True)]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    for data in (tmp_path / "a.xlsx", pd.DataFrame({"took": hours, "y": list("ab") * 6})):
        assert load(Source("", data)).train.values[:, 0].tolist() == [at * 7 * 3_600_000 for at in range(12)]
    assert "4 cells taken as missing for an error, such as #DIV/0! in B3" in caplog.text


def test_a_stray_quotation_mark_is_named(cli):
    rows = [f"{at}.5,{'ab'[at % 2]}" for at in range(40)]
    rows[20], rows[25] = '"20.5,a', '25.5",b'
    Path("a.csv").write_text("\n".join(["x,y", *rows]))
    assert "line 22: a cell of x runs over several lines" in cli("data", "show", "a.csv", code=2).err
