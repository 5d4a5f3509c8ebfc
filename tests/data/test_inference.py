import numpy as np
import pytest

from wekatune.core.errors import InputError
from wekatune.data.inference import Roles
from wekatune.data.splits import Source, load
from wekatune.data.table import Dialect


def read(tmp_path, cells, name="x", **options):
    """A table with the column under test, one more, and a class."""
    rows = [f'"{cell}",{at % 3},{"ab"[at % 2]}' for at, cell in enumerate(cells)]
    (tmp_path / "t.csv").write_text("\n".join([f"{name},other,class", *rows]))
    return load(Source("t", tmp_path / "t.csv", **options))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "2", "-"], [1234.5, 2, np.nan]),
        (["1.234,5", "2,25", "#DIV/0!"], [1234.5, 2.25, np.nan]),
        (["1e3", "inf", "NaN"], [1000, np.nan, np.nan]),
        (["1970-01-02", "1970-01-01T00:00:01Z", ""], [86_400_000, 1000, np.nan]),
        (["13/01/1970", "02/01/1970", "NA"], [12 * 86_400_000, 86_400_000, np.nan]),
        (["2 May 1970", "1 January 1970", "?"], [121 * 86_400_000, 0, np.nan]),
        (["$1,234.50", "-$3", "($2)"], [1234.5, -3, -2]),
        (["1.234,5 €", "2 €", "n/a"], [1234.5, 2, np.nan]),
        (["28.7%", "-5 %", "100%"], [0.287, -0.05, 1]),
        (["00:01", "23:59", ""], [60_000, 86_340_000, np.nan]),
        (["1:00 AM", "1:00 PM", ""], [3_600_000, 46_800_000, np.nan]),
        (["Jan-70", "Feb-70", ""], [0, 31 * 86_400_000, np.nan]),
        (["1970-01", "1970-02", ""], [0, 31 * 86_400_000, np.nan]),
        (["9999-12-31", "1970-01-01", ""], [253_402_214_400_000, 0, np.nan]),
        (["none", "some", "N/A"], [0, 1, np.nan]),
    ],
)
def test_cells(tmp_path, cells, values):
    np.testing.assert_array_equal(read(tmp_path, cells).train.values[:, 0], values)


@pytest.mark.parametrize(
    ("cells", "name", "reason"),
    [
        (range(1, 13), "x", "row identifier"),
        (["", *range(500, 100, -30)], "customer_id", "row identifier"),
        ([f"remark {at}" for at in range(12)], "x", "free text"),
        ([1, 2, 3, 4, 6, 7, 8, 9, 10, 12, 13, 14], "x", "row identifier"),
        (["01/02/2020", "03/04/2021"], "x", "day and month"),
    ],
)
def test_columns_left_out_can_be_kept(tmp_path, caplog, cells, name, reason):
    assert len(read(tmp_path, cells, name).schema.fields) == 2
    assert reason in caplog.text
    assert read(tmp_path, cells, name, roles=Roles(nominal=[name])).schema.fields[0].kind == "nominal"


def test_labels_that_look_alike_stay_apart_with_a_warning(tmp_path, caplog):
    assert read(tmp_path, ["Oslo", "OSLO", "Lima"]).schema.fields[0].labels == ("Lima", "OSLO", "Oslo")
    assert "OSLO and Oslo are separate labels" in caplog.text


def test_an_ambiguous_comma_names_the_flag_that_settles_it(tmp_path):
    with pytest.raises(InputError, match='decimal="," for decimal commas'):
        read(tmp_path, ["1,234", "5,678"])
    assert read(tmp_path, ["1,234", "5,678"], dialect=Dialect(decimal=",")).train.values[0, 0] == 1.234
    assert read(tmp_path, ["1,234", "5,678"], dialect=Dialect(decimal=".")).train.values[0, 0] == 1234


def test_a_stray_word_among_numbers_is_never_guessed_at(tmp_path):
    cells = [*np.arange(20) / 4, "12 kg"]
    with pytest.raises(InputError, match="line 22: 12 kg is not a number"):
        read(tmp_path, cells)
    assert np.isnan(read(tmp_path, cells, roles=Roles(numeric=["x"])).train.values[20, 0])


def test_test_rows_are_matched_by_name_and_label(tmp_path, caplog):
    (tmp_path / "train.csv").write_text("size,colour,class\n1.5,red,0\n2.5,blue,1\n3.5,red,1\n")
    (tmp_path / "test.csv").write_text("Class;extra;colour;size\n1.0;x;blue;0,5\n7;y;green;2\n?;z;red;3\n")
    found = load(Source("t", tmp_path / "train.csv", tmp_path / "test.csv"))
    np.testing.assert_array_equal(found.test.values, [[0.5, 0, 1], [2, np.nan, np.nan], [3, 1, np.nan]])
    np.testing.assert_array_equal(found.actual, [1, 2, np.nan])
    assert found.labels == ("0", "1", "7")
    assert "1 unseen label in colour" in caplog.text


def test_a_new_file_without_signs_of_its_own_follows_the_training_files_decimal_mark(tmp_path):
    (tmp_path / "train.csv").write_text("price;size;class\n1.250;3,5;a\n2.500;4,5;b\n")
    (tmp_path / "test.csv").write_text("price;size\n1.250;4\n")
    assert load(Source("t", tmp_path / "train.csv", tmp_path / "test.csv")).test.values[0, 0] == 1250


def test_labels_that_are_numbers_keep_their_codes_and_lose_their_gap_marks(tmp_path):
    found = read(tmp_path, ["1.1", "1.10", "2", "2.0", ".", "007"], roles=Roles(nominal=["x"]))
    assert found.schema.fields[0].labels == ("1.1", "1.10", "2", "007")


def test_amounts_read_as_labels_get_a_warning(tmp_path, caplog):
    read(tmp_path, [f"{at % 20} kg" for at in range(60)])
    assert "x is read as 20 labels" in caplog.text
