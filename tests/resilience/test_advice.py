import re
import shlex
from dataclasses import replace as changed
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from tests.support import STUDY, customers, invented, records, shipped, split
from wekatune.core.dataset import Attribute, Dataset, as_sparse
from wekatune.resilience import advice
from wekatune.resilience.advice import advise
from wekatune.resilience.profile import load_profiles
from wekatune.resilience.rank_model import RankModel, shares_ahead
from wekatune.resilience.sample import small_sample
from wekatune.resilience.survey import known_datasets
from wekatune.resilience.track_record import shipped_track_records, track_records
from wekatune.resilience.traits import measure_traits
from wekatune.search.compose import method_for


def table(values, classes):
    attributes = [Attribute(f"x{column}") for column in range(values.shape[1])]
    labels = Attribute("class", tuple(map(str, range(int(max(classes)) + 1))))
    return Dataset((*attributes, labels), np.c_[values, classes].astype(float), np.ones(len(classes)), len(attributes))


def own(learner, **errors):
    return replace(shipped_track_records()[0], method=method_for(learner), errors=errors)


def by_name(found):
    return {each.record.name: each for each in found.candidates}


def test_recommend_ranks_with_reasons_and_times(cli):
    rows = records(cli("recommend", shipped("labor"), "--format", "csv").out)
    assert len(rows) == len(shipped_track_records()) > 10
    assert [float(row["mean_rank"]) for row in rows] == sorted(float(row["mean_rank"]) for row in rows)
    seconds = {row["learner"]: float(row["fit_seconds"]) for row in rows}
    assert 0 < seconds["NaiveBayes"] < seconds["MultilayerPerceptron"]
    readable = {
        row["learner"] for row in records(cli("recommend", shipped("labor"), "--readable", "--format", "csv").out)
    }
    assert readable == {"J48", "JRip", "NaiveBayes", "PART"}


def test_the_order_and_its_reasons_follow_the_shape_of_the_boundary():
    values = np.random.default_rng(0).uniform(size=(400, 6))
    straight = by_name(advise(table(values, values.sum(axis=1) > 3)))
    checkered = by_name(advise(table(values[:, :2], (values[:, :2] * 4).astype(int).sum(axis=1) % 2)))
    linear = "ClassificationViaRegression -W LinearRegression"
    assert straight[linear].expected_rank < straight["IBk"].expected_rank
    assert checkered[linear].expected_rank > checkered["IBk"].expected_rank
    assert "better, as a straight boundary already does well here" in straight[linear].reason
    assert "better, as the nearest row is a good guide here" in checkered["IBk"].reason


def test_on_datasets_that_it_has_not_seen_it_beats_one_order_for_all():
    known, learners = known_datasets(), shipped_track_records()
    gains = []
    for name, survey in known[::3].iterrows():
        others = known.drop(name)
        model = RankModel(others, learners, survey)
        ranks = pd.Series({record.name: model.by_features(record).rank for record in learners})
        one_order = shares_ahead(others["error"]).mean()
        gains.append(survey["error"].corr(ranks, "spearman") - survey["error"].corr(one_order, "spearman"))
    assert np.mean(gains) > 0.15


def test_a_steep_slope_counts_against_a_learner_where_the_data_has_that_flaw():
    known, learners = known_datasets(), shipped_track_records()
    for corruption, flawed in (
        ("irrelevant", known["trait", "irrelevant_share"].idxmax()),
        ("size", known["trait", "rows"].idxmin()),
    ):
        model = RankModel(known, learners, known.loc[flawed])
        flat, steep = (replace(own("SMO"), error_slopes={corruption: slope}) for slope in (0, 1))
        assert model.by_standing(flat, 0.5).rank < 7 < model.by_standing(steep, 0.5).rank


def test_the_last_line_compares_the_first_three_on_the_file_as_it_was_read(cli):
    customers(Path("a.csv"))
    pd.read_csv("a.csv").iloc[:, ::-1].to_csv("my file.csv", sep=";", index=False)
    flags = ["--class", pd.read_csv("a.csv").columns[-1], "--ignore", "age", "--missing", "", "--keep-rows"]
    first_three = records(cli("recommend", "my file.csv", *flags, "--readable", "--format", "csv").out)[:3]
    program, *words = shlex.split(cli("recommend", "my file.csv", *flags, "--readable").out.splitlines()[-1])
    by_hand = [word for row in first_three for word in ("--learner", row["learner"])]

    def errors(*arguments):
        return [(row["contender"], row["mean"]) for row in records(cli(*arguments, "--repeats=1", "--format=csv").out)]

    assert program == "wekatune"
    assert errors(*words) == errors("compare", "my file.csv", *flags, *by_hand)


def test_own_learners_join_the_ranking_unless_they_cannot_take_the_data():
    found = advise(split("glass").train, [own("ZeroR"), own("RandomForest -I 30"), own("SGD"), own("J48")])
    names = list(by_name(found))
    assert len(names) == len(found.candidates) == len(shipped_track_records()) + 2
    assert names.index("RandomForest -I 30") < 5 < len(names) - 3 < names.index("ZeroR")
    assert list(found.refusals) == ["SGD"]
    assert "multi-valued" in found.refusals["SGD"]


@pytest.mark.parametrize("stored", [np.asarray, as_sparse])
def test_one_gap_in_the_last_row_leaves_out_a_learner_that_takes_no_gaps(stored):
    values = np.random.default_rng(0).random((6000, 3))
    values[-1, 1] = np.nan
    dataset = table(values, np.arange(6000) % 2)
    found = advise(changed(dataset, values=stored(dataset.values)), [own("NaiveBayesMultinomial")])
    assert "missing values" in found.refusals["NaiveBayesMultinomial"]


def test_an_own_learner_that_fails_on_the_sample_is_left_out():
    found = advise(table(np.arange(-20, 20)[:, None], np.arange(40) % 2), [own("NaiveBayesMultinomial")])
    assert "NaiveBayesMultinomial" not in by_name(found)
    assert "greater or equal to zero" in found.refusals["NaiveBayesMultinomial"]


def test_a_column_of_very_many_labels_does_not_hide_the_others():
    random = np.random.default_rng(0)
    values = np.c_[random.integers(4000, size=8000), random.normal(size=(8000, 2))]
    dataset = table(values, values[:, 1] + values[:, 2] > 0)
    codes = Attribute("code", tuple(map(str, range(4000))))
    found = advise(changed(dataset, attributes=(codes, *dataset.attributes[1:])), readable=True)
    assert found.survey.landmarks["linear"] < 5


def test_where_nothing_can_be_learnt_no_learner_is_said_to_do_well(cli):
    Path("-a.csv").write_text("x,y\n" + "1,a\n1,b\n1,a\n" * 3)
    printed = " ".join(cli("recommend", "--", "-a.csv").out.split())
    assert "the order below says little" in printed
    assert not re.search("does well|good guide|long way|easy", printed)
    assert re.search(r"compare \./-a\.csv .* --folds 9$", printed)


def test_one_small_dataset_gives_a_time_law_of_usual_powers():
    [profile, *_] = load_profiles(STUDY)
    response = profile.resilience["irrelevant"]
    [record] = track_records(
        [replace(profile, resilience={"irrelevant": replace(response, curves=response.curves[:1])})]
    )
    assert record.time_law[1:] == pytest.approx([1.1, 0.7, 0.5], abs=0.01)


def test_an_own_learner_that_is_not_done_in_time_goes_by_its_profile(monkeypatch):
    monkeypatch.setattr(advice, "_SECONDS_FOR_FITS", 0)
    found = by_name(advise(invented(), [own("SMO", a=1, b=2), own("OneR", a=5, b=6), own("KStar", c=1)]))
    assert found["SMO"].expected_rank < found["KStar"].expected_rank < found["OneR"].expected_rank
    assert "won 2 of 2 comparisons" in found["SMO"].reason
    assert "profiled alone" in found["KStar"].reason


def test_a_large_table_is_sampled_from_all_its_rows_and_counted_whole():
    classes = np.repeat(np.arange(40), 300)  # sorted, as files often are
    dataset = table(np.random.default_rng(0).uniform(size=(len(classes), 400)), classes)
    for each in (dataset, changed(dataset, values=as_sparse(dataset.values))):
        sample = small_sample(each)
        assert (len(sample), sample.inputs, len(sample.labels), sample.sparse) == (400, 300, 30, False)
    traits = advise(table(dataset.values[:, :1], classes > 29), readable=True).survey.traits
    assert (traits.rows, traits.majority_share) == (12_000, 0.75)


@pytest.mark.parametrize("rows", [2, 4])
def test_a_tiny_table_gets_an_order_too(rows):
    found = advise(table(np.arange(rows)[:, None], np.arange(rows) % 2))
    assert found.candidates
    assert all(1 <= each.expected_rank <= 13 for each in found.candidates)


def test_expected_time_grows_at_least_with_the_rows():
    traits = measure_traits(split("vote").train)
    for record in shipped_track_records():
        assert record.expected_seconds(replace(traits, rows=100 * traits.rows)) > 99 * record.expected_seconds(traits)


def test_a_missed_dataset_does_not_flatter_the_rest():
    shares = shares_ahead(pd.DataFrame({"a": [1, 1], "b": [2, None], "c": [3, 3]}))
    assert shares.mean(axis="columns").tolist() == pytest.approx([0.5, 0.5])


def test_the_shipped_track_records_are_the_studys():
    studied = {record.name: record for record in track_records(load_profiles(STUDY))}
    for record in shipped_track_records():
        assert record.time_law == pytest.approx(studied[record.name].time_law, abs=1e-3)
        assert record == replace(studied[record.name], time_law=record.time_law, errors={})
    assert list(known_datasets()["error"]) == [record.name for record in shipped_track_records()]
