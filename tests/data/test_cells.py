"""Amounts, dates, identifiers and very small numbers, as public files have them."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

import wekatune
from tests.support import FAULTS, records
from wekatune.data.arff_output import write_arff
from wekatune.data.reading import read_table
from wekatune.data.splits import Source, load
from wekatune.options.groups import Dialect, Roles

FILES = FAULTS / "reading"
TREE = ["--learner", "J48", "--folds", "2"]


def first_column(data, **options):
    """As the user would be shown it."""
    split = load(Source("", data, **options))
    return [split.schema.fields[0].shown(value) for value in split.train.column(0)]


def table_of(cells, name="x"):
    rows = np.arange(len(cells))
    return pd.DataFrame({name: cells, "other": rows % 3 / 2, "y": np.random.default_rng(0).permutation(rows % 2)})


def tuned_error(cli, *arguments):
    return float(records(cli("tune", *arguments, "--format", "csv").out)[0]["tuned_error"])


@pytest.mark.parametrize(
    ("name", "row", "shown"),
    [
        ("dollars.csv", 0, "14385"),
        ("millions.csv", 0, "1200"),
        ("millions.csv", 1, "3700000"),
        ("hashes-among-numbers.csv", 0, "3.1"),
        ("hashes-among-numbers.csv", 7, "missing"),
        ("mixed-dates.csv", 0, "2019-03-01 13:47:00"),
        ("mixed-dates.csv", 20, "2019-03-18 18:50:00"),
        ("sas-date.csv", 0, "1980-03-09"),
        ("today.csv", 40, "missing"),
        ("int96.parquet", 0, "9999-12-31"),
    ],
)
def test_a_files_cell(name, row, shown):
    assert first_column(FILES / name)[row] == shown


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        (["1:30 PM", "14:05", "9:00 AM"], ["13:30:00", "14:05:00", "09:00:00"]),
        (["13/01/2020", "2020-02-03", "4 May 2020"], ["2020-01-13", "2020-02-03", "2020-05-04"]),
        (["950", "1.2K", "3M"], ["950", "1200", "3000000"]),
        (["£1,500", "(£2.5m)", "£1bn"], ["1500", "-2500000", "1000000000"]),
        (["San\xa0José", "San José", "Oslo"], ["San José", "San José", "Oslo"]),
        (["5K", "800M", "5K"], ["5K", "800M", "5K"]),
        (["$1.50", "$ -", "$2"], ["1.5", "0", "2"]),
        (["45355", *["2024-03-01"] * 11], ["2024-03-04", *["2024-03-01"] * 11]),
        (["31/02/2024", *["13/03/2024"] * 11], ["missing", *["2024-03-13"] * 11]),
    ],
)
def test_mixed_forms(cells, shown):
    assert first_column(table_of(cells)) == shown


def test_hashes_and_stray_words_are_counted(caplog):
    load(Source("", FILES / "hashes-among-numbers.csv"))
    load(Source("", FILES / "today.csv"))
    assert "5 cells taken as missing" in caplog.text
    assert "1 unreadable date in day (today)" in caplog.text
    assert len(caplog.text) < 800


def test_trainings_order_of_day_and_month_holds_and_the_odd_cell_is_named(caplog):
    schema = load(Source("", FILES / "day-first.csv")).schema

    def read(data):
        return [schema.fields[0].shown(value) for value in schema.encode(read_table(data, trained=schema)).column(0)]

    assert read(FILES / "day-first-new-mixed.csv") == ["2023-02-11", "missing"]
    assert "(12/25/2023)" in caplog.text
    american = pd.DataFrame({"day": ["11/02/2023", "12/25/2023", "12/26/2023", "01/13/2024"], "x": 0})
    assert read(american)[:2] == ["2023-11-02", "2023-12-25"]
    assert "can only have the month first" in caplog.text


@pytest.mark.parametrize(
    ("training", "new", "height"),
    [
        ("height,age,y\n1.5,30,a\n1.75,31,b\n", "height;age\n1,750;32,5\n", 1.75),
        ("height;age;y\n1,5;30;a\n1,75;31;b\n", "height\tage\n1.750\t32\n", 1.75),
        ("height,age,y\n1.5,30,a\n1.75,31,b\n", "height;age\n1,750;32\n", None),
    ],
)
def test_new_rows_with_another_separator_may_have_another_decimal_mark(tmp_path, training, new, height):
    (tmp_path / "a.csv").write_text(training)
    (tmp_path / "b.csv").write_text(new)
    source = Source("", tmp_path / "a.csv", tmp_path / "b.csv")
    if height is None:
        with pytest.raises(wekatune.InputError, match="decimals or thousands"):
            load(source)
    else:
        assert load(source).test.values[0, 0] == height


def test_a_point_in_euros_is_in_doubt():
    with pytest.raises(wekatune.InputError, match="decimals or thousands"):
        first_column(table_of(["€900", "€2.250", "€3.350"]).drop(columns="other"))


def test_a_word_among_the_spellings_of_missing_hides_no_unseen_label(caplog):
    schema = load(Source("", table_of(["red", "blue", "gone"] * 4), dialect=Dialect(missing=("gone",)))).schema
    schema.encode(read_table(table_of(["red", "green"])))
    assert "1 unseen label in x (green)" in caplog.text


def test_labels_of_several_row_groups_stay_labels():
    assert load(Source("", FILES / "row-groups.parquet")).schema.fields[0].labels == ("1010", "1020", "1030")


@pytest.mark.parametrize("name", ["platelet_number", "body_mass_index", "patient_id"])
def test_numbers_that_matter_are_kept_whatever_their_name(caplog, name):
    table = pd.read_csv(FILES / "platelets.csv").rename(columns={"platelet_number": name})
    assert name not in load(Source("", table)).schema.left_out
    assert f"leave it out with ignore='{name}'" in caplog.text


def test_identifiers_are_told_by_their_cells():
    table = pd.read_csv(FILES / "id-not-named-id.csv")
    assert list(load(Source("", table)).schema.left_out) == ["MEMBERNUM", "StaffNumber"]
    assert list(load(Source("", table.set_axis(["a", "b", "age", "y"], axis=1))).schema.left_out) == ["a", "b"]
    salaries = np.random.default_rng(0).integers(20_000, 200_000, 100)
    assert not load(Source("", table_of(salaries, "salary"))).schema.left_out


def test_the_estimator_drops_no_numbers_and_warns_of_any_other_column(caplog):
    X = pd.read_csv(FILES / "platelets.csv").assign(id=range(200), name=[f"P{row}" for row in range(200)])
    y = X.pop("y")
    fitted = wekatune.WekaTuneClassifier("J48", folds=2).fit(X, y)
    assert fitted.score(X, y) > 0.95
    [warning] = [record.message for record in caplog.records if record.levelno == logging.WARNING]
    assert "left out name (" in warning


def test_very_small_numbers_are_rescaled_in_a_table_and_warned_of_in_arff(cli):
    assert tuned_error(cli, FILES / "tiny.csv", *TREE) < 0.06
    predicted = records(cli("predict", "reports/latest/models/tiny.model", FILES / "tiny.csv").out)
    assert (pd.read_csv(FILES / "tiny.csv").y != [row["predicted"] for row in predicted]).mean() < 0.03
    assert first_column(FILES / "tiny.csv")[0] == "6.36172e-06"
    assert tuned_error(cli, FILES / "tiny.csv", *TREE, "--numeric", "conc") > 0.4

    write_arff(Path("a.arff"), load(Source("", FILES / "tiny.csv", roles=Roles(numeric=["conc"]))).train, "a")
    assert "warning: a.arff: the values of conc lie too close" in cli("data", "show", "a.arff").err


@pytest.mark.parametrize("flags", [["--text", "review", *TREE], ["--method", "portable", "--folds", "3"]])
def test_text_without_spaces(cli, flags):
    assert tuned_error(cli, FILES / "chinese-text.csv", *flags) < 0.08


def test_words_match_whatever_their_case():
    X = pd.DataFrame({"review": ["very good", "very bad"] * 10})
    fitted = wekatune.WekaTuneClassifier("J48", text="review", folds=2).fit(X, ["yes", "no"] * 10)
    assert fitted.predict(pd.DataFrame({"review": ["GOOD", "Bad"]})).tolist() == ["yes", "no"]


def test_a_learners_seed_counts_behind_the_filter_for_words():
    X = pd.read_csv(FILES / "chinese-text.csv")
    y = X.pop("y")
    first, again, other = (
        wekatune.WekaTuneClassifier(f"RandomForest -I 5 -S {seed}", text="review", folds=2).fit(X, y).predict_proba(X)
        for seed in (2, 2, 3)
    )
    assert (first == again).all()
    assert (first != other).any()


def test_a_sparse_file_with_a_scikit_learn_contender():
    comparison = wekatune.compare(FILES / "sparse.arff", learner="J48", outside={"svm": SVC()}, folds=2, repeats=1)
    assert comparison.table["mean"].notna().all()
