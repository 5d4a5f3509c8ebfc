import pytest

import wekatune
from tests.support import ROOT, records, split
from wekatune.data.splits import find_sources, load
from wekatune.study.catalogue import recognise

SHIPPED = [
    "breast-cancer",
    "diabetes",
    "glass",
    "ionosphere",
    "labor",
    "soybean",
    "vote",
    "car",
    "cmc",
    "credit-g",
    "ecoli",
]
QUICK = ["breast-cancer", "glass", "labor", "vote", "ecoli", "zoo", "hepatitis", "haberman", "lymph"]


def assert_equals_reference(rows, shared, method):
    reference = {
        r["dataset"]: r for r in records((shared / "study/reference.csv").read_text()) if r["method"] == method
    }
    for row in rows:
        for column, expected in list(reference[row["dataset"]].items())[3:]:
            if expected and not (column == "I" and method == "l5-printed"):  # there I is not tuned
                assert float(row[column]) == pytest.approx(float(expected), abs=2e-5), (
                    row["dataset"],
                    column,
                )


@pytest.mark.parametrize("method", ["l5", "l5-printed"])
def test_quick_splits_equal_stock_weka(shared, method):
    table = wekatune.tune([shared / "study/dev", shared / "study/eval"], only=QUICK, method=method).table
    assert len(table) == len(QUICK)
    assert_equals_reference(table.to_dict("records"), shared, method)


def test_shipped_splits_equal_stock_weka(shared):
    table = wekatune.tune([ROOT / "arff/dev", ROOT / "arff/eval"], only=SHIPPED, method="l5-printed").table
    assert len(table) == len(SHIPPED)
    assert_equals_reference(table.to_dict("records"), shared, "l5-printed")


@pytest.mark.parametrize("method", ["l5", "l5-printed"])
def test_the_committed_study_equals_stock_weka_on_all_44(shared, method):
    rows = [
        row
        for stage in ("tune", "evaluate")
        for row in records((ROOT / f"reports/study/tables/results-{method}-{stage}.csv").read_text())
    ]
    assert len(rows) == 44
    assert_equals_reference(rows, shared, method)


def test_every_split_of_the_study_is_recognised_by_content(shared):
    for suite in ("dev", "eval"):
        for source in find_sources([shared / "study" / suite]):
            assert recognise(load(source)) == f"{suite}/{source.name}"


def test_shipped_splits_are_the_studys_and_a_reshuffled_one_is_not():
    assert [recognise(split(name)).partition("/")[2] for name in SHIPPED] == SHIPPED
    assert recognise(split("vote").reshuffled(1)) is None
