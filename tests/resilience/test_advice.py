import pandas as pd
import pytest
from msgspec.structs import replace

from tests.support import STUDY, records, shipped, split
from wekatune.resilience.advice import advise, mean_ranks
from wekatune.resilience.profile import load_profiles
from wekatune.resilience.track_record import shipped_track_records, track_records
from wekatune.resilience.traits import measure_traits


def test_recommend_ranks_with_reasons_and_times(cli):
    rows = records(cli("recommend", shipped("labor"), "--format", "csv").out)
    assert len(rows) == len(shipped_track_records()) > 10
    assert [float(row["mean_rank"]) for row in rows] == sorted(float(row["mean_rank"]) for row in rows)
    seconds = {row["learner"]: float(row["fit_seconds"]) for row in rows}
    assert 0 < seconds["NaiveBayes"] < seconds["MultilayerPerceptron"]
    assert any("missing values" in row["reason"] for row in rows)
    readable = {
        row["learner"] for row in records(cli("recommend", shipped("labor"), "--readable", "--format", "csv").out)
    }
    assert readable == {"J48", "JRip", "NaiveBayes", "PART"}


def test_a_learner_that_cannot_take_the_data_is_left_out():
    dataset = split("glass").train
    record = shipped_track_records()[0]
    binary_only = replace(record, method=replace(record.method, name="SGD", title="", learner="SGD"))
    advice, refusals = advise(dataset, measure_traits(dataset), [record, binary_only], readable=False)
    assert [each.record for each in advice] == [record]
    assert list(refusals) == ["SGD"]
    assert "multi-valued" in refusals["SGD"]


def test_expected_time_grows_at_least_with_the_rows():
    traits = measure_traits(split("vote").train)
    for record in shipped_track_records():
        assert record.expected_seconds(replace(traits, rows=100 * traits.rows)) > 99 * record.expected_seconds(traits)


def test_a_missed_dataset_does_not_flatter_the_rest():
    assert mean_ranks(pd.DataFrame({"a": [1, 1], "b": [2, None], "c": [3, 3]})).tolist() == [1, 2, 3]


def test_the_shipped_track_records_are_the_studys():
    studied = {record.name: record for record in track_records(load_profiles(STUDY))}
    for record in shipped_track_records():
        assert record.time_law == pytest.approx(studied[record.name].time_law, abs=1e-3)
        assert record == replace(studied[record.name], time_law=record.time_law)
