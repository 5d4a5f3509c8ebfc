import pandas as pd
from msgspec.structs import replace

from tests.support import ROOT, records, shipped, split
from wekatune.resilience.advice import SHIPPED, advise, expected_seconds, mean_ranks, shipped_profiles
from wekatune.resilience.traits import measure_traits


def test_recommend_ranks_with_reasons_and_times(cli):
    rows = records(cli("recommend", shipped("labor"), "--format", "csv").out)
    assert len(rows) == len(shipped_profiles()) > 10
    assert [float(row["mean_rank"]) for row in rows] == sorted(float(row["mean_rank"]) for row in rows)
    seconds = {row["learner"]: float(row["fit_seconds"]) for row in rows}
    assert 0 < seconds["NaiveBayes"] < seconds["MultilayerPerceptron"]
    assert any("missing values" in row["reason"] for row in rows)
    readable = {
        row["learner"] for row in records(cli("recommend", shipped("labor"), "--readable", "--format", "csv").out)
    }
    assert readable == {"J48", "JRip", "NaiveBayes", "PART"}


def test_a_learner_that_cannot_take_the_data_is_left_out():
    dataset, profile = split("glass").train, shipped_profiles()[0]
    binary_only = replace(profile, method=replace(profile.method, name="SGD", title="", learner="SGD"))
    advice, unfit = advise(dataset, measure_traits(dataset), [profile, binary_only], readable=False)
    assert (len(advice), list(unfit)) == (1, ["SGD"])


def test_expected_time_grows_at_least_with_the_rows():
    traits = measure_traits(split("vote").train)
    for profile in shipped_profiles():
        assert expected_seconds(profile, replace(traits, rows=100 * traits.rows)) > 99 * expected_seconds(
            profile, traits
        )


def test_a_missed_dataset_does_not_flatter_the_rest():
    assert mean_ranks(pd.DataFrame({"a": [1, 1], "b": [2, None], "c": [3, 3]})).tolist() == [1, 2, 3]


def test_the_shipped_profiles_are_the_studys():
    for file in SHIPPED.glob("profiles/*.json"):
        assert file.read_bytes() == (ROOT / "reports/study/profiles" / file.name).read_bytes()
