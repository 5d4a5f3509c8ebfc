"""`cv` beside Weka's own Evaluation, which the Explorer prints."""

import re
import shlex
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import wekatune
from tests.support import ROOT, customers, invented, records, shipped, weka_cross_validation, with_values
from wekatune.backends.weka.instances import to_instances
from wekatune.backends.weka.learners import create, parse
from wekatune.data.arff_output import write_arff
from wekatune.experiment.archive import load_runs

BY_CLASS = {
    "tp_rate": ("truePositiveRate", "weightedTruePositiveRate"),
    "fp_rate": ("falsePositiveRate", "weightedFalsePositiveRate"),
    "precision": ("precision", "weightedPrecision"),
    "recall": ("recall", "weightedRecall"),
    "f1": ("fMeasure", "weightedFMeasure"),
    "mcc": ("matthewsCorrelationCoefficient", "weightedMatthewsCorrelation"),
    "auc": ("areaUnderROC", "weightedAreaUnderROC"),
    "prc_area": ("areaUnderPRC", "weightedAreaUnderPRC"),
}


def awkward():
    """Weights, gaps, a class of two rows that nothing tells apart, and a class without rows."""
    random = np.random.default_rng(0)
    dataset = invented(91, noise=1.2)
    dataset = with_values(dataset, np.pad(random.random((91, 3)) < 0.1, ((0, 0), (0, 1))), np.nan)
    dataset = with_values(dataset, ([5, 40], 3), 3)
    attributes = (*dataset.attributes[:3], replace(dataset.attributes[3], labels=tuple("abcde")))
    return replace(dataset, attributes=attributes, weights=random.choice([0.3, 1, 2.5], 91))


@pytest.mark.parametrize("make", [awkward, lambda: invented(70, classes=2, noise=2)], ids=["awkward", "plain"])
@pytest.mark.parametrize(
    "learner", ["J48", "NaiveBayes", "IBk -K 3", "SMO", "ZeroR", "RandomForest -I 5", "RandomTree -U -depth 3"]
)
def test_every_figure_is_wekas(tmp_path, learner, make):
    dataset = make()
    write_arff(tmp_path / "a.arff", dataset, "a")
    ours = wekatune.cv(tmp_path / "a.arff", learner=learner, folds=7, seed=3)
    weka = weka_cross_validation(learner, dataset, folds=7, seed=3)

    expected = {
        "accuracy": weka.pctCorrect() / 100,
        "correct": weka.correct(),
        "incorrect": weka.incorrect(),
        "unclassified": weka.unclassified(),
        "kappa": weka.kappa(),
        "mean_absolute_error": weka.meanAbsoluteError(),
        "root_mean_squared_error": weka.rootMeanSquaredError(),
        "relative_absolute_error": weka.relativeAbsoluteError() / 100,
        "root_relative_squared_error": weka.rootRelativeSquaredError() / 100,
        "rows": weka.numInstances(),
    }
    assert ours.summary.to_dict() == pytest.approx(expected)
    np.testing.assert_allclose(ours.confusion, np.array(weka.confusionMatrix()))
    for column, (of_class, weighted) in BY_CLASS.items():
        figures = [getattr(weka, of_class)(label) for label in range(len(dataset.labels))]
        np.testing.assert_allclose(ours.table[column], [*figures, getattr(weka, weighted)()], atol=1e-9, err_msg=column)
    classifier = create(parse(learner))
    classifier.buildClassifier(to_instances(dataset))
    if "Forest" not in learner and learner != "SMO":  # their texts give times, or counts of a cache
        assert ours.model_text == str(classifier)
    if make is awkward and learner == "SMO":
        assert ours.table.set_index("class").precision[["d", "weighted average"]].isna().all()


def test_the_figures_that_every_weka_user_knows():
    iris = load_iris(as_frame=True).frame
    iris.iloc[[34, 37], :4] = 4.9, 3.1, 1.5, 0.1  # Weka's edition has these two rows so
    found = [wekatune.cv(iris, learner="J48")]
    found += [wekatune.cv(ROOT / "arff/dev", only=name, learner="J48") for name in ("glass", "diabetes")]
    assert [f"{each.summary.accuracy:.1%}" for each in found] == ["96.0%", "66.8%", "73.8%"]


@pytest.mark.parametrize("flags", [["--learner", "NaiveBayesUpdateable"], ["--learner", "IBk", "--grid", "K=1:9:4"]])
def test_the_printed_command_gives_the_same_figures_for_a_csv(cli, flags):
    printed = cli("cv", customers(Path("my table.csv"), 80), *flags, "--folds", "4", "--seed", "2").out
    command = shlex.split(printed.splitlines()[-1])
    weka = subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def figures(text, start, end):
        part = text[text.index(start) : text.index(end, text.index(start))]
        return [float(figure) for figure in re.findall(r"-?\d+\.?\d*", part)]

    assert figures(printed, "Correctly", "Detailed") == figures(weka, "Correctly", "Detailed")
    assert figures(printed, "TP rate", "Confusion") == figures(weka, "TP Rate", "Confusion")


def test_it_saves_the_model_the_predictions_and_a_page_with_the_tree(cli):
    data = customers(Path("a.csv"))
    done = cli("cv", data, "--learner", "J48", "--format", "csv")
    assert done.out.startswith("class,tp_rate,fp_rate,precision,recall,f1,mcc,auc,prc_area\n")
    *_, average = records(done.out)
    rows = pd.read_csv("reports/latest/predictions/a.csv")
    assert average["class"] == "weighted average"
    assert (rows.actual == rows.predicted).mean() == pytest.approx(float(average["recall"]))
    assert rows.customer.tolist() == pd.read_csv(data).customer.tolist()
    assert set(rows.fold) == set(range(1, 11))
    assert len(records(cli("predict", "reports/latest/models/a.model", data).out)) == 45
    drawn = Path("reports/latest/charts/tree-a-J48.svg").read_text()
    text = Path("reports/latest/models/a.txt").read_text()
    leaves = re.findall(r": (\w+ \(.*\))", text)
    assert leaves
    assert all(leaf in drawn for leaf in leaves)

    cli("cv", data, "--learner", "REPTree")
    cli("tune", data, "--learner", "OneR")
    assert load_runs(Path("reports/latest"))[1].results[0].evaluation.tree.text == "age"
    assert re.search(r"REPTree on a .*\n.*J48 on a ", Path("reports/latest/report.md").read_text())


def test_a_file_that_is_named_alone_is_taken_alone(cli):
    alone = cli("cv", shipped("labor"), "--learner", "OneR")
    assert "labor_test.arff is not used" in alone.err
    assert re.search(r"Total number of instances +38\b", alone.out)
    both = cli("cv", *shipped("labor").parent.glob("labor_*"), "--learner", "OneR").out
    assert re.search(r"Total number of instances +57\b", both)
    assert "Pick one with --only" in cli("cv", shipped("labor").parent, "--learner", "OneR", code=2).err


def test_no_command_is_offered_where_weka_has_none(cli):
    data = customers(Path("a.csv"))
    for flags in (
        ["--method", "portable"],
        ["--learner", "J48", "--calibrate"],
        ["--learner", "J48", "--grid", "C=0.1,2"],
        ["--learner", "J48", "--group", "age"],
    ):
        printed = cli("cv", data, *flags, "--folds", "2", "--quiet").out
        assert "No Weka command repeats" in printed
        assert "weka.Run" not in printed


def test_rows_without_a_class_count_in_no_score(tmp_path):
    dataset = with_values(invented(90, classes=2), (slice(None, None, 4), 3), np.nan)
    write_arff(tmp_path / "a.arff", dataset, "a")
    ours = wekatune.cv(tmp_path / "a.arff", learner="NaiveBayes")
    assert ours.summary.kappa == pytest.approx(weka_cross_validation("NaiveBayes", dataset).kappa())
    labelled = ours.predictions().query("actual != ''")
    of_a, of_b = (labelled.probability_b[labelled.actual == label].to_numpy() for label in "ab")
    assert ours.table.auc[1] == pytest.approx((of_b[:, None] > of_a).mean())
    assert re.search(r"no class +23\b", repr(ours))
