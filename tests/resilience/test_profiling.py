import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import linregress

from tests.support import composed, invented, records, shipped, split, weka_cross_validation, with_values
from wekatune.backends.weka.instances import to_instances
from wekatune.backends.weka.jvm import java
from wekatune.data.splits import Source, find_sources, load
from wekatune.options.groups import Resources, SearchOptions
from wekatune.resilience import corruptions
from wekatune.resilience.profile import load_profiles
from wekatune.resilience.profiling import run_profiles
from wekatune.resilience.ranking import rankings
from wekatune.resilience.traits import measure_traits, mutual_information
from wekatune.search.compose import method_for

OUT = Path("reports/latest")


def profiles(methods, corruption, search):
    return run_profiles(find_sources([shipped("labor")]), methods, [corruption], search, Resources())[0]


@pytest.mark.parametrize("name", ["irrelevant", "label-noise"])
def test_level_0_is_wekas_own_cross_validation(name):
    learners = ["NaiveBayes", "JRip", "AdaBoostM1 -Q -W J48", "IBk", method_for("rbf-network").learner]
    found = profiles([method_for(each) for each in learners], corruptions.CORRUPTIONS[name], SearchOptions(seed=5))
    for learner, profile in zip(learners, found, strict=True):
        response = profile.resilience[name]
        [curve] = response.curves
        assert curve.errors[0] == pytest.approx(
            weka_cross_validation(learner, split("labor").joined(), seed=5).pctIncorrect()
        )
        assert response.error_slope == pytest.approx(linregress(response.levels, curve.errors).slope)
        assert response.time_slope == pytest.approx(linregress(response.levels, curve.seconds).slope)


def test_a_method_tunes_itself_inside_each_fold():
    clean_only = replace(corruptions.CORRUPTIONS["missing"], levels=(0, 10))
    [profile] = profiles([composed(learner="IBk", grid={"K": "1:9:4"})], clean_only, SearchOptions(folds=4))
    weka = weka_cross_validation('CVParameterSelection -X 4 -P "K 1 9 3" -W IBk', split("labor").joined(), folds=4)
    assert profile.resilience["missing"].curves[0].errors[0] == pytest.approx(weka.pctIncorrect())


def test_progress_counts_a_dataset_by_its_size():
    shares = []
    run_profiles(
        find_sources([shipped("labor"), shipped("ionosphere")]),
        [method_for("ZeroR")],
        [corruptions.CORRUPTIONS["missing"]],
        SearchOptions(folds=4),
        Resources(jobs=1),
        listener=lambda progress: shares.append(progress.share),
    )
    small = 57 * 17  # cells
    large = 351 * 35
    first_step = next(share for share in shares if share)
    assert first_step * (4 + 1) * (small + large) in [pytest.approx(small), pytest.approx(large)]
    assert shares == sorted(shares)


def test_label_noise_leaves_test_rows_alone():
    """With every training label flipped, only a learner scored on true labels is nearly always wrong."""
    flip_all = replace(corruptions.CORRUPTIONS["label-noise"], levels=(0, 100))
    [profile] = profiles([method_for("NaiveBayes")], flip_all, SearchOptions())
    clean, flipped = profile.resilience["label-noise"].curves[0].errors
    assert clean + flipped == pytest.approx(100)


def test_mutual_information_equals_wekas_information_gain():
    dataset = split("glass").train
    gain = java("weka.attributeSelection.InfoGainAttributeEval")()
    data = to_instances(dataset)
    discretize = java("weka.filters.supervised.attribute.Discretize")()
    discretize.setInputFormat(data)  # left to itself, the evaluator uses a later variant of the method
    gain.buildEvaluator(java("weka.filters.Filter").useFilter(data, discretize))
    assert mutual_information(dataset) == pytest.approx(
        np.mean([gain.evaluateAttribute(at) for at in dataset.features])
    )


def test_the_irrelevant_share_finds_the_noise_column():
    assert measure_traits(invented(600)).irrelevant_share == pytest.approx(1 / 3)


def test_a_column_without_values_is_irrelevant_and_tells_nothing():
    dataset = invented(600)
    noise_blanked = with_values(dataset, np.s_[:, 1], np.nan)
    traits = measure_traits(noise_blanked)
    assert traits.irrelevant_share == pytest.approx(1 / 3)
    assert traits.mutual_information == pytest.approx(mutual_information(dataset))


def test_the_command_prints_ranks_and_adds_to_saved_profiles(cli):
    common = "--learner", "J48", "--learner", "ZeroR", "--folds", "3", "--format", "csv"
    printed = cli("profile", shipped("labor"), shipped("vote"), *common).out
    assert printed.startswith("learner,corruption,error_slope,error_rank,time_slope,time_rank")
    assert len(records(printed)) == 2
    rows = records(cli("profile", shipped("labor"), shipped("vote"), *common, "--corruption", "missing,size").out)
    assert [(row["learner"], row["error_rank"]) for row in rows if row["corruption"] == "missing"] == [
        ("ZeroR", "1"),
        ("J48", "2"),
    ]
    tree, majority = load_profiles(OUT)
    assert list(tree.resilience) == ["irrelevant", "missing", "size"]
    assert tree.efficiency.structure_unit == "tree nodes"
    assert tree.representation.variance > 0.01 > majority.representation.variance
    assert tree.representation.bias < majority.representation.bias
    bits = tree.resilience["irrelevant"].mutual_information
    assert bits == sorted(bits, reverse=True)
    page = (OUT / "report.md").read_text()
    assert f"{bits[0]:.3f} bits" in page
    assert "check fails" not in page


def test_the_check_on_irrelevant_attributes_stands_under_their_table(cli):
    printed = cli("profile", shipped("labor"), "--learner", "ZeroR", "--corruption", "irrelevant,missing").out
    in_order = "irrelevant attributes.*6 datasets.*mutual information.*missing values"
    assert re.search(in_order, " ".join(printed.split()))


def test_ranks_compare_learners_on_the_same_datasets(cli):
    two_classes_only = "SGD -E 5"
    done = cli(
        "profile",
        shipped("labor"),
        shipped("glass"),
        "--learner",
        "J48",
        "--learner",
        two_classes_only,
        "--folds",
        "2",
    )
    assert re.search("SGD.*missed.*glass", done.err)
    [ranking] = rankings(load_profiles(OUT), "irrelevant")
    assert ranking.datasets == ["labor"]
    assert set(ranking.curves) == {"J48", two_classes_only}


def test_a_corrupted_dataset_is_written_as_arff(cli):
    written = cli("data", "corrupt", shipped("labor"), "--level", "30", "--seed", "4").out.strip()
    assert load(Source("", Path(written))).train.digest == corruptions.irrelevant(split("labor").joined(), 30, 4).digest
