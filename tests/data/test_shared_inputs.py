"""Each file in ../shared/inputs has the outcome that the README there lists."""

import numpy as np
import pytest

from tests.support import SMALL_GRID, records
from wekatune.data.splits import Source, load


@pytest.fixture
def inputs(shared):
    return shared / "inputs"


def load_dataset(path):
    return load(Source("", path)).train


def tune_scores(cli, *arguments):
    [row] = records(cli("tune", *arguments, *SMALL_GRID, "--format", "csv").out)
    return [row[column] for column in ("nb_wrong", "baseline_wrong", "tuned_wrong", "cv_error", "P", "I")]


def test_the_clean_file(inputs):
    clean = load_dataset(inputs / "clean.csv")
    assert clean.values.shape == (45, 5)
    is_numeric = [attribute.labels is None for attribute in clean.attributes]
    assert is_numeric == [True, True, False, False, False]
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
def test_a_variant_of_the_clean_file_gives_the_same_dataset(inputs, caplog, name, notices):
    assert load_dataset(inputs / name).digest == load_dataset(inputs / "clean.csv").digest
    for notice in notices:
        assert notice in caplog.text


@pytest.mark.parametrize(
    ("name", "plans"),
    [
        ("sparse.arff", ("basic", "plus", "pro")),
        ("comma-in-label.arff", ("basic", "plus", "pro, yearly")),
        ("labels-differ-by-case.arff", ("basic", "pRo", "pro")),
    ],
)
def test_a_variant_with_other_labels_or_storage_gives_the_same_values(inputs, name, plans):
    dataset = load_dataset(inputs / name)
    np.testing.assert_array_equal(dataset.dense, load_dataset(inputs / "clean.arff").values)
    assert dataset.attributes[2].labels == plans


def test_a_class_of_zeros_and_ones_in_the_first_column(cli, inputs):
    class_first = tune_scores(cli, inputs / "class-first-0-1.csv", "--class", "churned")
    assert class_first == tune_scores(cli, inputs / "clean.csv")
    predicted = cli("predict", "reports/latest/models/class-first-0-1.model", inputs / "clean.csv").out
    assert {row["predicted"] for row in records(predicted)} == {"0", "1"}


def test_reordered_labels_in_the_test_part(cli, inputs):
    clean = inputs / "clean.arff"
    reordered = tune_scores(cli, clean, "--test", inputs / "labels-reordered.arff")
    assert reordered == tune_scores(cli, clean, "--test", clean)


def test_new_rows(cli, inputs):
    tune_scores(cli, inputs / "clean.csv")
    done = cli("predict", "reports/latest/models/clean.model", inputs / "new-rows.csv")
    predicted = [row["predicted"] for row in records(done.out)]
    assert len(predicted) == 3
    assert set(predicted) <= {"yes", "no"}
    assert "1 unseen label in city" in done.err


def test_weights(cli, inputs):
    assert set(load_dataset(inputs / "weights.arff").weights) == {1, 2, 3}
    assert tune_scores(cli, inputs / "weights.arff") != tune_scores(cli, inputs / "clean.arff")
    refusal = cli("tune", inputs / "weights.arff", "--engine", "stock", code=2).err
    assert "rows with weights" in refusal


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("ragged.csv", "line 12 has 6 cells, the header has 5"),
        ("undeclared-label.arff", "line 13: gold is not a label of plan"),
        ("continuous-class.arff", "spend is continuous"),
    ],
)
def test_refusals(cli, inputs, name, cause):
    done = cli("tune", inputs / name, code=2)
    assert cause in done.err
    assert done.err.count("\n") == 1
