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
from wekatune.data.splits import Source, load
from wekatune.options.groups import Dialect, Roles

FILES = FAULTS / "reading"
QUICK = ["--learner", "J48", "--folds", "3"]


def load_data(data, **options):
    return load(Source("", data, **options))


def load_sample(name, **options):
    return load_data(FILES / name, **options)


def kinds(split):
    return {field.name: field.kind for field in split.schema.fields}


def tuned_error(cli, name, *flags):
    done = cli("tune", FILES / name, *QUICK, *flags, "--format", "csv")
    return float(records(done.out)[0]["tuned_error"])


def tune_and_predict(cli, training, new, *flags):
    cli("tune", FILES / training, *QUICK, *flags)
    done = cli("predict", f"reports/latest/models/{Path(training).stem}.model", FILES / new)
    return [row["predicted"] for row in records(done.out)]


def tune(data, **options):
    return wekatune.tune(data, learner="J48", folds=3, **options)


@pytest.mark.parametrize("name", ["sorted-id.csv", "id-one-repeat.csv"])
def test_identifiers_are_left_out_of_a_file_and_of_its_frame(name, caplog):
    from_frame = load_data(pd.read_csv(FILES / name))
    assert "row identifier" in caplog.text
    assert len(from_frame.schema.fields) == 2
    assert from_frame.train.digest == load_sample(name).train.digest


def test_a_frames_class_keeps_its_type_and_other_columns_pass_untouched():
    frame = pd.DataFrame({"key": 10**18 + np.arange(40), "x": np.arange(40) % 2 + 0.5, "y": np.arange(40) % 2})
    frame["note"] = [f" remark {row} " for row in range(40)]
    results = tune(frame, class_name="y")
    output = results.predict(frame)
    assert (output.predicted == frame.y).all()
    pd.testing.assert_frame_equal(output[["key", "note"]], frame[["key", "note"]])
    assert set(results.predictions().actual) == {0, 1}


def test_a_frame_with_decimal_commas():
    frame = pd.DataFrame({"x": ["1,125", "7,500"] * 10, "y": ["a", "b"] * 10})
    split = load_data(frame, dialect=Dialect(decimal=","))
    assert set(split.train.values[:, 0]) == {1.125, 7.5}


def test_a_frame_from_scipy_whose_labels_are_bytes():
    rows, _ = scipy_arff.loadarff(FAULTS / "results/knn_train.arff")
    assert load_data(pd.DataFrame(rows)).train.labels == ("p", "q", "r")


def test_zero_and_one_in_new_rows_match_booleans():
    results = tune(pd.DataFrame({"x": [True, False] * 10, "y": ["a", "b"] * 10}))
    new_rows = pd.DataFrame({"x": [0, 1]})
    assert results.predict(new_rows).predicted.tolist() == ["b", "a"]


def test_spellings_of_a_missing_value_are_counted(caplog):
    region = load_sample("region.csv", roles=Roles(nominal=["region"])).schema.fields[0]
    assert "NA" not in region.labels
    assert "12 cells taken as missing" in caplog.text
    assert "NA in region (12)" in caplog.text
    assert "missing=" in caplog.text


def test_sodium_in_a_file_and_na_in_a_frame_are_labels():
    assert "Na" in load_sample("element.csv").train.labels
    frame = pd.read_csv(FILES / "region.csv", keep_default_na=False)
    assert "NA" in load_data(frame).schema.fields[0].labels


def test_spellings_of_a_missing_value_can_be_set(cli):
    assert tuned_error(cli, "region.csv", "--missing", "") == 0
    frame = pd.DataFrame({"x": [1.5, -999, 2.5], "y": list("aba")})
    split = load_data(frame, dialect=Dialect(missing=("-999",)))
    assert np.isnan(split.train.values[1, 0])


def test_a_column_is_read_by_its_own_cells_and_by_what_it_was_at_training(cli):
    assert tune_and_predict(cli, "survey.csv", "survey-new.csv", "--ignore", "answers") == ["small"]
    assert tune_and_predict(cli, "comma.csv", "comma-new.csv") == ["small", "small"]
    assert tuned_error(cli, "codes.csv", "--nominal", "x") == 0


def test_a_mark_that_may_separate_thousands_needs_the_decimal_flag(cli):
    assert "--decimal" in cli("tune", FILES / "thousands.csv", code=2).err
    assert load_sample("thousands.csv", dialect=Dialect(decimal=",")).train.values[2, 0] == 1200


def test_the_decimal_mark_is_stored_with_the_model(cli):
    Path("a.csv").write_text("x,y\n" + '"1,100",large\n5,small\n' * 10)
    predicted = tune("a.csv", decimal=".").predict("a.csv").predicted.tolist()
    assert predicted[:2] == ["large", "small"]


def test_the_lack_of_a_header_is_stored_with_the_model(cli):
    flags = ["--header-line", "0", "--class", "column 1"]
    assert tune_and_predict(cli, "class-first.data", "class-first-new.data", *flags) == ["1", "2", "1", "2"]


def test_an_empty_row_among_the_others_gets_its_prediction(cli):
    assert tune_and_predict(cli, "blank.csv", "blank-new.csv")[::2] == ["p", "q"]
    Path("new.csv").write_text("a,b\n1,x\n\n,\n2,y\n,\n,\n")
    assert len(records(cli("predict", "reports/latest/models/blank.model", "new.csv").out)) == 3


@pytest.mark.parametrize(
    ("encoding", "header", "labels", "classes"),
    [
        ("cp1251", "цвет,возраст,решение", ["красный", "зелёный"], ["да", "нет"]),
        ("cp932", "名前,年齢,結果", ["さくら", "ひまわり"], ["はい", "いいえ"]),
        ("cp1252", "ville,âge,décision", ["Besançon", "Orléans"], ["accepté", "refusé"]),
    ],
)
def test_code_pages(tmp_path, caplog, encoding, header, labels, classes):
    rows = "".join(f"{labels[row % 2]},{20 + row % 7},{classes[row % 3 % 2]}\n" for row in range(40))
    (tmp_path / "a.csv").write_text(f"{header}\n{rows}", encoding=encoding)
    assert load_data(tmp_path / "a.csv").train.labels == tuple(sorted(classes))
    assert f"read as {encoding}" in caplog.text


def test_chinese(caplog):
    assert list(kinds(load_sample("gbk.csv"))) == ["颜色", "重量", "合格"]
    assert "gb18030" in caplog.text


@pytest.mark.parametrize(
    ("name", "line", "row_count", "class_name"),
    [
        ("survey-second-header.csv", 2, 40, "Favourite season"),
        ("repeated-header.csv", 26, 48, "y"),
        ("two-header-rows.xlsx", 2, 40, "late"),
        ("survey-multi-select.csv", 2, 40, "Favourite season"),
    ],
)
def test_further_header_rows_are_left_out(name, line, row_count, class_name, caplog):
    split = load_sample(name)
    assert len(split.train) == row_count
    assert split.schema.target.name == class_name
    assert f"line {line} " in caplog.text


@pytest.mark.parametrize(("before", "after"), [("kg,years,\n", ""), ("", "Total,300,\n"), ("", "\nSource: survey,,\n")])
def test_units_totals_and_notes_are_left_out(tmp_path, caplog, before, after):
    rows = "".join(f"{60 + row % 13},{20 + row % 17},{'ab'[row % 2]}\n" for row in range(30))
    (tmp_path / "a.csv").write_text(f"weight,age,class\n{before}{rows}{after}")
    assert load_data(tmp_path / "a.csv").train.values.shape == (30, 3)
    assert re.search(r"line \d+ is (left out|no data)", caplog.text)


def test_two_digit_years_are_read_with_a_notice(caplog):
    assert kinds(load_sample("born.csv"))["born"] == "date"
    assert "1969 to 2068" in caplog.text


def test_months_and_far_years_are_dates():
    assert kinds(load_sample("month-year.csv"))["joined"] == "date"
    assert kinds(load_sample("fardate.csv"))["end"] == "date"


def test_iso_dates_are_predicted_from_and_shown(cli):
    assert tune_and_predict(cli, "iso.csv", "iso-new.csv") == ["late", "late"]
    assert "2024-01-13 to 2024-" in cli("data", "show", FILES / "iso.csv").out


def test_money_and_percentages_are_numbers():
    assert load_sample("money-and-percent.csv").train.values[0].tolist() == [32934, 0.287, 0, 0]


def test_a_tick_box(cli):
    assert tuned_error(cli, "blank-or-x.csv") == 0
    assert "tick box" in cli("data", "show", FILES / "blank-or-x.csv").err


def test_a_sheet_with_a_wrong_size_or_a_stray_cell_is_read_without_a_flood_of_notices(caplog):
    assert len(load_sample("wrong_dimension.xlsx").train) == 40
    assert load_sample("stray.xlsx").train.values.shape == (2000, 2)
    assert len(caplog.text) < 500


def test_merged_cells_are_filled_down_and_uncomputed_formulas_get_a_warning(caplog):
    split = load_sample("merged_formula.xlsx")
    assert split.train.missing_cells == 0
    assert len(split.schema.fields[0].labels) == 4
    assert "recalculate" in caplog.text


def test_column_numbers_that_shifted_get_a_warning(cli):
    learner = 'FilteredClassifier -F "weka.filters.unsupervised.attribute.Remove -R 2" -W J48'
    warning = cli("tune", FILES / "remove-index.csv", "--learner", learner).err
    assert "left out (id)" in warning
    assert "2 means signal" in warning


def test_a_test_part_without_one_known_class_is_refused(cli):
    message = cli("tune", FILES / "dot-train.csv", "--test", FILES / "dot-test.csv", code=2).err
    assert "(no., yes.)" in message
    assert "training's (no, yes)" in message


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
    split = load_data(tmp_path / "a.txt")
    assert [field.labels for field in split.schema.fields][-2:] == [("Oslo", "San José"), ("a", "b")]
    assert split.train.values[:, -3].tolist() == [1.5, 2.5, 0.5]


def test_columns_separated_by_spaces():
    assert load_sample("spaces.data", dialect=Dialect(header_line=0)).train.values[0].tolist() == [0.82, 0.21, 0]


def test_the_formula_guard_says_when_it_acted_and_can_be_turned_off(cli):
    cli("tune", FILES / "signs.csv", "--ignore", "phone", *QUICK)
    command = ["predict", "reports/latest/models/signs.model", FILES / "signs.csv"]

    guarded = cli(*command)
    assert guarded.out.splitlines()[1] == "'+44 20 7946 0000,'-ve"
    assert "48 cells" in guarded.err

    plain = cli(*command, "--no-formula-guard")
    assert plain.out.splitlines()[1] == "+44 20 7946 0000,-ve"
    assert plain.err == ""


def test_millions_of_columns_are_refused_before_they_are_parsed(cli):
    Path("wide.csv.gz").write_bytes(gzip.compress(b"1," * 2_000_000 + b"\n"))
    assert "the limit is 50,000" in cli("tune", "wide.csv.gz", code=2).err


def test_names_in_another_letter_case():
    names = [f"x{column}" for column in range(300)]
    frame = pd.DataFrame(np.random.default_rng(0).random((12, 300)), columns=names).assign(y=list("ab") * 6)
    results = tune(frame)
    in_upper_case = frame.rename(columns=str.upper)
    pd.testing.assert_frame_equal(results.predict(in_upper_case), results.predict(frame))


def test_a_row_of_dashes_and_a_spreadsheets_day_numbers(tmp_path):
    rows = "".join(f"2024-01-{day:02},{'early' if day < 15 else 'late'}\n" for day in range(1, 29))
    (tmp_path / "a.csv").write_text(f"day,when\n-,-\n{rows}")
    assert len(load_data(tmp_path / "a.csv").train) == 28

    new_rows = pd.DataFrame({"day": [45293, 45318]})  # These are 2 and 27 January 2024 in a spreadsheet.
    assert tune(tmp_path / "a.csv").predict(new_rows).predicted.tolist() == ["early", "late"]


def test_subtotals_are_left_out_but_not_products_of_that_name(tmp_path, caplog):
    def group(region):
        return "".join(f"{region},{amount},{amount % 2}\n" for amount in (5, 8, 3, 6))

    products = "Gel,4,0\nGel Total,7,1\nEU,2,1\nGel Total,9,0\nEU,1,1\n"
    (tmp_path / "a.csv").write_text(
        f"kind,x,y\n{group('EU')}EU Total,22,2\n{products}{group('US')}Subtotal,22,2\nTotal,67,7\n"
    )
    dataset = load_data(tmp_path / "a.csv").train
    assert len(dataset) == 13
    assert dataset.labels == ("0", "1")
    assert "2 subtotals, from line 6 " in caplog.text


@pytest.mark.parametrize(
    ("cells", "notice"),
    [
        (["5%", "95", "0.2"], "95 is read as 9500%"),
        (["00501", "94105"], "00501 looks like a code"),
        ([f"{row}.5 kg" for row in range(12)], "unknown or mixed form"),
    ],
)
def test_doubtful_numbers_are_pointed_out(tmp_path, caplog, cells, notice):
    frame = pd.DataFrame({"x": np.resize(cells, 12), "z": list("pqr") * 4, "y": list("ab") * 6})
    frame.to_csv(tmp_path / "a.csv", index=False)
    load_data(tmp_path / "a.csv")
    assert notice in caplog.text


def test_durations_are_numbers_and_a_workbooks_errors_are_counted(tmp_path, caplog):
    durations = [timedelta(hours=row * 7) for row in range(12)]
    milliseconds = [row * 7 * 3_600_000 for row in range(12)]
    book = openpyxl.Workbook()
    book.active.append(["took", "x", "y"])
    for row in zip(durations, [1.5, "#DIV/0!", 2.5] * 4, "ab" * 6, strict=True):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    frame = pd.DataFrame({"took": durations, "y": list("ab") * 6})

    for data in (tmp_path / "a.xlsx", frame):
        assert load_data(data).train.values[:, 0].tolist() == milliseconds
    assert "4 cells taken as missing" in caplog.text
    assert "such as B3" in caplog.text


def test_a_stray_quotation_mark_is_named(cli):
    rows = [f"{row}.5,{'ab'[row % 2]}" for row in range(40)]
    rows[20] = '"20.5,a'
    rows[25] = '25.5",b'
    Path("a.csv").write_text("\n".join(["x,y", *rows]))
    message = cli("data", "show", "a.csv", code=2).err
    assert "line 22: a cell of x" in message
    assert "several lines" in message
