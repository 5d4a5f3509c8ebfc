"""The outcomes that ../shared/inputs/README.md lists."""

import numpy as np
import pytest

from tests.support import SMALL_GRID, records
from wekatune.data.splits import Source, load


@pytest.fixture
def inputs(shared):
    return shared / "inputs"


def dataset(path):
    return load(Source("", path)).train


def scores(cli, *arguments):
    [row] = records(cli("tune", *arguments, *SMALL_GRID, "--format", "csv").out)
    return [row[column] for column in ("nb_wrong", "baseline_wrong", "tuned_wrong", "cv_error", "P", "I")]


def test_the_clean_file(inputs):
    clean = dataset(inputs / "clean.csv")
    assert clean.values.shape == (45, 5)
    assert [each.labels is None for each in clean.attributes] == [True, True, False, False, False]
    assert np.isnan(clean.values).sum() == 3


@pytest.mark.parametrize(
    ("name", "notices"),
    [
        ("clean.arff", []),
        ("excel-europe.csv", []),
        ("bom-title-blank-rows.csv", []),
        ("missing-spellings.csv", []),
        ("id-and-empty-column.csv", ["left out customer", "left out notes"]),
        ("loose.arff", []),
        ("string-attribute.arff", ["left out remark"]),
    ],
)
def test_the_same_dataset(inputs, caplog, name, notices):
    assert dataset(inputs / name).digest == dataset(inputs / "clean.csv").digest
    assert all(notice in caplog.text for notice in notices)


@pytest.mark.parametrize(
    ("name", "plans"),
    [
        ("sparse.arff", "basic|plus|pro"),
        ("comma-in-label.arff", "basic|plus|pro, yearly"),
        ("labels-differ-by-case.arff", "basic|pRo|pro"),
    ],
)
def test_the_same_values(inputs, name, plans):
    found = dataset(inputs / name)
    np.testing.assert_array_equal(found.dense, dataset(inputs / "clean.arff").values)
    assert "|".join(found.attributes[2].labels) == plans


def test_a_class_of_zeros_and_ones_in_the_first_column(cli, inputs):
    assert scores(cli, inputs / "class-first-0-1.csv", "--class", "churned") == scores(cli, inputs / "clean.csv")
    predicted = cli("predict", "reports/latest/models/class-first-0-1.model", inputs / "clean.csv").out
    assert {row["predicted"] for row in records(predicted)} == {"0", "1"}


def test_reordered_labels_in_the_test_part(cli, inputs):
    clean = inputs / "clean.arff"
    assert scores(cli, clean, "--test", inputs / "labels-reordered.arff") == scores(cli, clean, "--test", clean)


def test_new_rows(cli, inputs):
    scores(cli, inputs / "clean.csv")
    done = cli("predict", "reports/latest/models/clean.model", inputs / "new-rows.csv")
    assert [row["predicted"] in ("yes", "no") for row in records(done.out)] == [True] * 3
    assert "1 unseen label in city" in done.err


def test_weights(cli, inputs):
    assert set(dataset(inputs / "weights.arff").weights) == {1, 2, 3}
    assert scores(cli, inputs / "weights.arff") != scores(cli, inputs / "clean.arff")
    assert "cannot take rows with weights" in cli("tune", inputs / "weights.arff", "--engine", "stock", code=2).err


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ragged.csv", "line 12 has 6 cells, the header has 5"),
        ("undeclared-label.arff", "line 13: gold is not a label of plan"),
        ("continuous-class.arff", "spend is continuous"),
    ],
)
def test_refusals(cli, inputs, name, message):
    done = cli("tune", inputs / name, code=2)
    assert message in done.err
    assert done.err.count("\n") == 1
