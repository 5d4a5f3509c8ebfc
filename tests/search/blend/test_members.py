"""The members of `auto` and `portable`: who trains them, and how they are fitted to a table and a machine."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from msgspec import structs
from sklearn.base import clone

import wekatune
from tests.support import composed, invented, planted, program, records, tuned, weka_probabilities
from wekatune.backends.weka.instances import column, to_instances
from wekatune.backends.weka.jvm import java
from wekatune.backends.weka.learners import create
from wekatune.core.dataset import Attribute, Dataset
from wekatune.model.file import read_model
from wekatune.options.groups import SearchOptions
from wekatune.predictors.linear import Linear
from wekatune.predictors.trees import BoostedTrees
from wekatune.search.blend.adapting import adapt_members
from wekatune.search.blend.members import MemberSpec

MODEL = Path("reports/latest/models/a.model")


def test_portable_is_the_boosted_and_linear_members_of_auto():
    assert composed("portable").members == tuple(member for member in composed("auto").members if member.native)


def test_who_trained_what_is_said_and_plain_weka_predicts_the_same(cli):
    done = cli("tune", planted("a.csv", 3300), "--method", "portable")
    assert re.search(r"logistic .* SciPy(.|\n)*trees .* LightGBM|trees .* LightGBM(.|\n)*logistic .* SciPy", done.out)
    assert "no Weka command rebuilds" in " ".join(done.out.split())
    text = MODEL.with_suffix(".txt").read_text()
    assert text.startswith("No Weka command rebuilds")
    assert "LightGBM grew them" in text
    assert {type(voter) for voter in read_model(MODEL).predictor.voters} == {BoostedTrees, Linear}

    ours = [float(row["probability_yes"]) for row in records(cli("predict", MODEL, "a.csv", "--probabilities").out)]
    wekas = weka_probabilities("weka.classifiers.meta.Vote", MODEL, MODEL.with_suffix(".arff"))
    np.testing.assert_allclose(ours, wekas[:, 1], atol=1e-9)
    rows = pd.read_csv("a.csv", index_col="id").head(90)
    assert clone(wekatune.load(MODEL)).fit(rows.drop(columns="left"), rows.left).best_params_


def test_a_learner_that_the_user_names_is_wekas(cli):
    assert "is no learner of Weka's" in cli("tune", planted("a.csv"), "--learner", "LightGBM", code=2).err


def test_any_number_of_jobs_a_cluster_and_the_store_give_the_same(cluster, tmp_path, performed):
    def fit(**resources):
        return tuned(composed("portable"), invented(300), search=SearchOptions(folds=3), **resources)

    cluster.add_workers(1)
    expected = fit(jobs=1, out=tmp_path)
    performed.clear()
    from_store = fit(out=tmp_path)
    assert performed == []
    for found in (from_store, fit(jobs=4), fit(scheduler=cluster.client)):
        assert found.choice.learner == expected.choice.learner
        np.testing.assert_array_equal(found.fitted.probabilities, expected.fitted.probabilities)


def test_a_run_repeats_exactly_with_its_explanation(cli):
    for out in ("first", "second"):
        cli("tune", planted("a.csv", 150), "--method", "auto", "--folds", "2", "--out", out)
    [importances] = Path("first/tables").glob("importance*.csv")
    for name in (importances.relative_to("first"), "predictions/a.csv", "models/a.model"):
        assert Path("first", name).read_bytes() == Path("second", name).read_bytes()


def test_without_lightgbm_wekas_trees_stand_in_and_the_remedy_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("broken").mkdir()
    Path("broken/lightgbm.py").write_text("raise OSError('Library not loaded: libomp.dylib')")
    done = program(
        "tune",
        planted("a.csv", 150),
        "--method",
        "auto",
        "--outer-folds",
        "2",
        PYTHONPATH="broken:" + str(Path(wekatune.__file__).parents[1]),
    )
    assert done.stderr.count("brew install libomp") == 1
    assert re.search(r"Weka's small trees +\d", done.stdout)
    assert "LightGBM cannot load here" in done.stdout


def test_the_rounds_follow_what_the_data_can_teach():
    def rounds(dataset):
        method = structs.replace(composed("auto"), members=(MemberSpec("trees", "LightGBM -num_leaves 4"),))
        return int(tuned(method, dataset).choice.voters[0].option("rounds"))

    rich = invented(1500, classes=2)
    rich.values[:, 3] = np.sin(40 * rich.values[:, 1]) > 0
    empty = invented(1500, classes=2)
    empty.values[:, 3] = np.random.default_rng(5).integers(2, size=1500)
    assert rounds(empty) < 20 < 100 < rounds(rich)


def seen_by_the_core(spec, dataset, rows=None):
    """The rows that reach a member's learner through its filters."""
    [member] = adapt_members([spec], dataset)
    data = to_instances(dataset if rows is None else dataset.take(rows))
    classifier = create(member.learner)
    while isinstance(classifier, java("weka.classifiers.meta.FilteredClassifier")):
        classifier.getFilter().setInputFormat(data)
        data = java("weka.filters.Filter").useFilter(data, classifier.getFilter())
        classifier = classifier.getClassifier()
    return data


def test_even_labels_survive_a_fold_and_a_sample():
    plain = invented(6000)
    labels = Attribute("shop", tuple(f"shop {number}" for number in range(150)))
    values = np.column_stack([np.random.default_rng(0).permutation(6000) % 150, plain.values])
    dataset = Dataset((labels, *plain.attributes), values, plain.weights, 4)
    data = seen_by_the_core(MemberSpec("tree", "J48", labels=100, sample=2000), dataset, np.arange(4000))
    assert (len(data), len(set(column(data, 0)))) == (2000, 100)


def with_text(rows, words_a_row):
    plain = invented(rows)
    texts = np.array([[" ".join(f"w{row}x{word}" for word in range(words_a_row))] for row in range(rows)], object)
    values = np.column_stack([plain.values * [1e-7, 1, 1, 1], np.zeros(rows)])
    return replace(plain, attributes=(*plain.attributes, Attribute("remark", is_text=True)), values=values, texts=texts)


@pytest.mark.parametrize("learner", ["J48", "NaiveBayesMultinomialText"])
def test_a_sample_of_rows_with_text_keeps_small_numbers(learner):
    dataset = with_text(90, 2)
    data = seen_by_the_core(MemberSpec("sampled", learner, sample=30), dataset)
    assert 29 <= len(data) <= 30
    assert set(column(data, 0)) < set(dataset.column(0))


@pytest.mark.parametrize(("words_a_row", "is_used"), [(3, True), (15, False)])
def test_words_are_counted(words_a_row, is_used):
    [member] = adapt_members([MemberSpec("tree", "J48", max_inputs=1000)], with_text(300, words_a_row))
    assert member.is_running == is_used


def test_a_model_whose_members_saw_samples_says_so(cli):
    members = '[[members]]\nname = "{0}"\nlearner = "{0}"\nsample = {1}\n'
    Path("own.toml").write_text(members.format("RidgeLogistic", 100) + members.format("NaiveBayes", 120))
    said = " ".join(cli("tune", planted("a.csv", 300), "--method", "own.toml").out.split())
    assert "learnt from only samples of 100 to 120 of the 300 rows" in said
    assert "refitted on all" not in said
