"""What becomes of a column, given its cells."""

import numpy as np
import pytest

from wekatune.core.errors import InputError
from wekatune.data.splits import Source, load
from wekatune.options.groups import Dialect, Roles

HOUR = 3_600_000  # in milliseconds
DAY = 24 * HOUR


def load_column(tmp_path, cells, name="x", **options):
    """Load a table that has these cells as its first column, then another column and a class."""
    rows = [f'"{cell}",{row % 3},{"ab"[row % 2]}' for row, cell in enumerate(cells)]
    (tmp_path / "t.csv").write_text("\n".join([f"{name},other,class", *rows]))
    return load(Source("t", tmp_path / "t.csv", **options))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "2", "-"], [1234.5, 2, np.nan]),
        (["1.234,5", "2,25", "#DIV/0!"], [1234.5, 2.25, np.nan]),
        (["1e3", "inf", "NaN"], [1000, np.nan, np.nan]),
        (["1970-01-02", "1970-01-01T00:00:01Z", ""], [DAY, 1000, np.nan]),
        (["13/01/1970", "02/01/1970", "NA"], [12 * DAY, DAY, np.nan]),
        (["2 May 1970", "1 January 1970", "?"], [121 * DAY, 0, np.nan]),
        (["$1,234.50", "-$3", "($2)"], [1234.5, -3, -2]),
        (["1.234,5 €", "2 €", "n/a"], [1234.5, 2, np.nan]),
        (["28.7%", "-5 %", "100%"], [0.287, -0.05, 1]),
        (["00:01", "23:59", ""], [60_000, DAY - 60_000, np.nan]),
        (["1:00 AM", "1:00 PM", ""], [HOUR, 13 * HOUR, np.nan]),
        (["Jan-70", "Feb-70", ""], [0, 31 * DAY, np.nan]),
        (["1970-01", "1970-02", ""], [0, 31 * DAY, np.nan]),
        (["9999-12-31", "1970-01-01", ""], [253_402_214_400_000, 0, np.nan]),
        (["none", "some", "N/A"], [0, 1, np.nan]),
    ],
)
def test_cells_are_read_as_the_right_numbers(tmp_path, cells, values):
    np.testing.assert_array_equal(load_column(tmp_path, cells).train.values[:, 0], values)


@pytest.mark.parametrize(
    ("cells", "name", "reason"),
    [
        (range(1, 13), "x", "row identifier"),
        (["", *range(500, 100, -30)], "customer_id", "row identifier"),
        ([f"remark {row}" for row in range(12)], "x", "free text"),
        ([1, 2, 3, 4, 6, 7, 8, 9, 10, 12, 13, 14], "x", "row identifier"),
        (["01/02/2020", "03/04/2021"], "x", "day and month"),
    ],
)
def test_columns_left_out_can_be_kept(tmp_path, caplog, cells, name, reason):
    assert len(load_column(tmp_path, cells, name).schema.fields) == 2
    assert reason in caplog.text
    kept = load_column(tmp_path, cells, name, roles=Roles(nominal=[name]))
    assert kept.schema.fields[0].kind == "nominal"


def test_labels_that_look_alike_stay_apart_with_a_warning(tmp_path, caplog):
    assert load_column(tmp_path, ["Oslo", "OSLO", "Lima"]).schema.fields[0].labels == ("Lima", "OSLO", "Oslo")
    assert "OSLO and Oslo" in caplog.text


def test_an_ambiguous_comma_names_the_flag_that_settles_it(tmp_path):
    cells = ["1,234", "5,678"]
    with pytest.raises(InputError, match='decimal=","'):
        load_column(tmp_path, cells)
    assert load_column(tmp_path, cells, dialect=Dialect(decimal=",")).train.values[0, 0] == 1.234
    assert load_column(tmp_path, cells, dialect=Dialect(decimal=".")).train.values[0, 0] == 1234


def test_a_stray_word_among_numbers_is_never_guessed_at(tmp_path):
    cells = [*np.arange(20) / 4, "12 kg"]
    with pytest.raises(InputError, match="line 22: 12 kg is not a number"):
        load_column(tmp_path, cells)
    forced = load_column(tmp_path, cells, roles=Roles(numeric=["x"]))
    assert np.isnan(forced.train.values[20, 0])


def test_test_rows_are_matched_by_name_and_label(tmp_path, caplog):
    (tmp_path / "train.csv").write_text("size,colour,class\n1.5,red,0\n2.5,blue,1\n3.5,red,1\n")
    (tmp_path / "test.csv").write_text("Class;extra;colour;size\n1.0;x;blue;0,5\n7;y;green;2\n?;z;red;3\n")
    split = load(Source("t", tmp_path / "train.csv", tmp_path / "test.csv"))
    np.testing.assert_array_equal(split.test.values, [[0.5, 0, 1], [2, np.nan, np.nan], [3, 1, np.nan]])
    np.testing.assert_array_equal(split.actual, [1, 2, np.nan])
    assert split.labels == ("0", "1", "7")
    assert "1 unseen label in colour" in caplog.text


def test_an_ambiguous_test_file_follows_the_training_files_decimal_mark(tmp_path):
    (tmp_path / "train.csv").write_text("price;size;class\n1.250;3,5;a\n2.500;4,5;b\n")
    (tmp_path / "test.csv").write_text("price;size\n1.250;4\n")
    split = load(Source("t", tmp_path / "train.csv", tmp_path / "test.csv"))
    assert split.test.values[0, 0] == 1250


def test_codes_keep_their_zeros_and_a_dot_among_them_is_a_missing_value(tmp_path):
    split = load_column(tmp_path, ["1.1", "1.10", "2", "2.0", ".", "007"], roles=Roles(nominal=["x"]))
    assert split.schema.fields[0].labels == ("1.1", "1.10", "2", "007")


def test_amounts_read_as_labels_get_a_warning(tmp_path, caplog):
    load_column(tmp_path, [f"{row % 20} kg" for row in range(60)])
    assert "read as 20 labels" in caplog.text
