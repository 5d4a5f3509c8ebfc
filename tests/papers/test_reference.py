import pytest

import wekatune
from tests.support import ROOT, STUDY, records, split
from wekatune.data.splits import find_sources, load
from wekatune.papers.catalogue import recognise

SHIPPED_DEV = ["breast-cancer", "diabetes", "glass", "ionosphere", "labor", "soybean", "vote"]
SHIPPED_EVAL = ["car", "cmc", "credit-g", "ecoli"]
SHIPPED = SHIPPED_DEV + SHIPPED_EVAL
REFERENCE = records((ROOT / "tests/papers/reference.csv").read_text())
NOT_SHIPPED = ["zoo", "hepatitis", "haberman", "lymph"]


def assert_equals_reference(rows, method):
    reference = {row["dataset"]: row for row in REFERENCE if row["method"] == method}
    columns = ["train_rows", "test_rows", "nb_wrong", "baseline_wrong", "tuned_wrong", "cv_error", "P"]
    if method == "l5":  # l5-printed does not tune I
        columns.append("I")
    for row in rows:
        for column in columns:
            if expected := reference[row["dataset"]][column]:
                assert float(row[column]) == pytest.approx(float(expected), abs=2e-5), f"{column} of {row['dataset']}"


@pytest.mark.parametrize("method", ["l5", "l5-printed"])
def test_other_splits_equal_stock_weka(shared, method):
    table = wekatune.tune([shared / "study/dev", shared / "study/eval"], only=NOT_SHIPPED, method=method).table
    assert len(table) == len(NOT_SHIPPED)
    assert_equals_reference(table.to_dict("records"), method)


@pytest.mark.parametrize("method", ["l5", "l5-printed"])
def test_shipped_splits_equal_stock_weka(method):
    table = wekatune.tune([ROOT / "arff/dev", ROOT / "arff/eval"], only=SHIPPED, method=method).table
    assert len(table) == len(SHIPPED)
    assert_equals_reference(table.to_dict("records"), method)


@pytest.mark.parametrize("method", ["l5", "l5-printed"])
def test_the_committed_study_equals_stock_weka_on_all_44(method):
    rows = [
        row
        for stage in ("tune", "evaluate")
        for row in records((STUDY / f"tables/results-{method}-{stage}.csv").read_text())
    ]
    assert len(rows) == 44
    assert_equals_reference(rows, method)


def test_every_split_of_the_study_is_recognised_by_content(shared):
    for suite in ("dev", "eval"):
        for source in find_sources([shared / "study" / suite]):
            assert recognise(load(source)) == f"{suite}/{source.name}"


def test_shipped_splits_are_the_studys_and_a_reshuffled_one_is_not():
    assert [recognise(split(name)).partition("/")[2] for name in SHIPPED] == SHIPPED
    assert recognise(split("vote").reshuffled(1)) is None
