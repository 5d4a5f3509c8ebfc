"""A paper's experiment: filters, grids, several metrics, and the Experimenter's own files."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

import wekatune
from tests.cli.test_compare import QUICK, TABLES, column, read_arff
from tests.support import ROOT, customers, invented, records, with_values
from wekatune.backends.weka.jvm import java
from wekatune.backends.weka.learners import create, parse
from wekatune.data.arff_output import write_arff
from wekatune.report.comparison.headings import headings_of
from wekatune.search.compose import method_for

CFS = "AttributeSelection -E CfsSubsetEval"


def test_filters_and_grids_give_what_nesting_by_hand_does(cli):
    data = customers(Path("a.csv"), 60)
    flags = ["--learner", "J48", "--learner", "knn=IBk", "--grid", "knn:K=1:9:4", "--filter", f"cfs={CFS}"]
    crossed = records(cli("compare", data, *flags, "--filter", "none", *QUICK, "--format", "csv").out)
    assert [row["contender"] for row in crossed] == ["J48 + cfs", "J48", "knn + cfs", "knn"]

    nested = f'FilteredClassifier -F "supervised.attribute.{CFS}" -W'
    Path("knn.toml").write_text(f"learner = '{nested} IBk'\n[grid]\nbase.K = [1, 5, 9]")
    flags = ["--learner", f"{nested} J48", "--learner", "J48", "--method", "knn.toml"]
    flags += ["--learner", 'CVParameterSelection -P "K 1 9 3" -W IBk']
    by_hand = records(cli("compare", data, *flags, *QUICK, "--format", "csv").out)
    assert [row["mean"] for row in crossed] == [row["mean"] for row in by_hand]
    assert len({row["mean"] for row in crossed}) > 2


def test_a_filter_learns_from_the_training_rows_alone_for_any_kind_of_contender():
    """Choosing among many columns of noise on all rows would make them look useful."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(60, 300))).assign(y=["a", "b"] * 30)
    widths = set()

    class Counting(BaseEstimator):
        def fit(self, X, y):
            widths.add(X.shape)

        def predict_proba(self, X):
            return np.full((len(X), 2), 0.5)

        predict = predict_proba

    best = 'AttributeSelection -E CorrelationAttributeEval -S "Ranker -N 8"'
    contenders = {"learner": "NaiveBayes", "method": "portable", "outside": {"counting": Counting()}}
    found = wekatune.compare(frame, **contenders, filter={"best": best}, folds=3, repeats=2, search_folds=2)
    assert found.table.contender.tolist() == ["NaiveBayes + best", "portable + best", "counting + best"]
    assert found.table["mean"].min() > 0.35
    assert widths == {(40, 8)}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--filter", "Discretize"], "may mean weka.filters.supervised"),
        (["--filter", "Normalise"], "Did you mean Normalize"),
        (["--filter", "Normalize -Z"], "Weka refuses the filter"),
        (["--filter", "x="], "name a Weka filter"),
        (["--grid", "K=1,3"], "say which contender"),
        (["--grid", "kn:K=1,3"], "Did you mean knn"),
        (["--grid", "knn:Z=1,3"], "no option -Z"),
        (["--method", "auto", "--grid", "auto:K=1"], "has no grid"),
        (["--grid", "knn:K=log:0:9:3"], "log:FIRST:LAST:COUNT"),
    ],
)
def test_a_bad_design_gets_one_message(cli, flags, message):
    done = cli("compare", customers(Path("a.csv")), "--learner", "J48", "--learner", "knn=IBk", *flags, code=2)
    assert message in done.err
    assert done.err.count("\n") == 1


def test_a_method_says_what_it_is_tuned_by(cli):
    command = "compare", customers(Path("a.csv")), "--learner", "IBk", "--grid", "K=1,5,25", "--metric", "auc", *QUICK
    by_error = cli(*command)
    assert "tuned by error, not by auc" in by_error.err
    assert "by error" in by_error.out
    by_auc = cli(*command, "--search-metric", "auc")
    assert "tuned by" not in by_auc.err
    assert by_error.out.splitlines()[4] != by_auc.out.splitlines()[4]


def test_a_further_comparison_is_named_by_what_differs(cli):
    command = "compare", customers(Path("a.csv")), "--learner", "J48", "--learner", "OneR", *QUICK
    for flags in ([], ["--metric", "auc"], ["--seed", "2"], ["--metric", "auc"]):
        cli(*command, *flags)
    assert {file.name for file in TABLES.glob("*-scores.tex")} == {
        f"comparison{rest}-scores.tex" for rest in ("", "-by-auc", "-seed-2")
    }
    page = Path("reports/latest/report.md").read_text()
    assert all(f" {title}: " in page for title in ("Comparison", "Comparison by AUC", "Comparison (seed 2)"))


def test_long_learners_get_headings_that_tell_them_apart():
    def selecting(evaluator):
        return f'FilteredClassifier -F "AttributeSelection -E {evaluator} -S Ranker" -W SMO'

    learners = ["FilteredClassifier -F Normalize -W IBk -- -K 3", "FilteredClassifier", "Bagging -I 3 -W J48"]
    learners += [selecting("InfoGainAttributeEval"), selecting("ReliefFAttributeEval"), "IBk -K 3"]
    assert list(headings_of([method_for(learner) for learner in learners]).values()) == [
        "IBk + Normalize",
        "FilteredClassifier",
        "Bagging(J48)",
        "SMO + AttributeSelection InfoGain",
        "SMO + AttributeSelection ReliefF",
        "IBk -K 3",
    ]


def test_each_rows_predictions_add_up_to_the_folds_scores(cli):
    cli("compare", customers(Path("a.csv")), "--learner", "J48", "--learner", "OneR", *QUICK, "--predictions")
    rows = pd.read_csv("reports/latest/predictions/a.comparison.csv")
    errors = (rows.actual != rows.predicted).groupby([rows.contender, rows.repeat, rows.fold]).mean()
    np.testing.assert_allclose(errors, pd.read_csv(TABLES / "comparison-folds.csv").error)
    assert len(rows) == 2 * 2 * 45


def test_rows_without_a_class_count_in_no_score(tmp_path):
    write_arff(tmp_path / "a.arff", with_values(invented(150, classes=2), (slice(None, None, 3), 3), np.nan), "a")
    found = wekatune.compare(tmp_path / "a.arff", learner="NaiveBayes", metric="auc", repeats=1, predictions=True)
    areas = []
    for _, fold in found.predictions().groupby("fold"):
        of_a, of_b = (fold.probability_b[fold.actual == label].to_numpy() for label in "ab")
        areas.append((of_b[:, None] > of_a).mean())
    np.testing.assert_allclose(found.folds.auc, areas)


def test_the_example_of_a_paper_runs_and_its_tables_compile(cli):
    file = ROOT / "examples/paper.toml"
    assert len(file.read_text().splitlines()) < 25
    few = "--folds", "2", "--repeats", "1", "--search-folds", "2"
    rows = pd.DataFrame(records(cli("compare", file, *few, "--format", "csv").out))
    assert rows[["contender", "dataset", "metric"]].nunique().tolist() == [15, 6, 3]
    assert len(rows) == 15 * 6 * 3
    body = "".join(table.read_text() for table in sorted(TABLES.glob("*.tex")))
    Path("paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    log = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], capture_output=True, check=True).stdout
    assert (body.count(r"\caption"), b"Overfull" in log, b"too large" in log) == (9, False, False)
    links = re.findall(r'href="(tables/[^"]+)"', Path("reports/latest/report.html").read_text())
    assert {Path(link).suffix for link in links} == {".tex", ".csv", ".md", ".arff"}
    assert all((TABLES.parent / link).exists() for link in links)


def wekas_experiment(files, learners, producer="CrossValidationResultProducer"):
    """As the Experimenter's Setup tab puts it together."""
    experiment, producer, evaluator, listener = (
        java(f"weka.experiment.{name}")()
        for name in ("Experiment", producer, "ClassifierSplitEvaluator", "InstancesResultListener")
    )
    producer.setSplitEvaluator(evaluator)
    listener.setOutputFile(java("java.io.File")(str(Path("weka.arff").resolve())))
    experiment.setResultProducer(producer)
    experiment.setResultListener(listener)
    node, descriptor = java("weka.experiment.PropertyNode"), java("java.beans.PropertyDescriptor")
    steps = [(evaluator, "splitEvaluator", producer), (evaluator.getClassifier(), "classifier", evaluator)]
    path = [node(value, descriptor(name, owner.getClass()), owner.getClass()) for value, name, owner in steps]
    experiment.setUsePropertyIterator(True)
    experiment.setPropertyPath(node[:](path))
    experiment.setPropertyArray(java("weka.classifiers.Classifier")[:]([create(parse(each)) for each in learners]))
    for file in files:
        experiment.getDatasets().addElement(java("java.io.File")(file))
    return experiment


def save(experiment, name):
    java("weka.experiment.Experiment").write(str(Path(name).resolve()), experiment)


def test_an_experiment_that_weka_saved_gives_wekas_results(cli):
    for part in ("train", "test"):  # the Experimenter does not join them
        write_arff(Path(f"my data/a_{part}.arff"), invented(40 + len(part), noise=1.5), "a")
    learners = ["J48 -C 0.1", 'FilteredClassifier -F "unsupervised.attribute.Discretize -B 3" -W SMO -- -C 2', "IBk"]
    experiment = wekas_experiment([str(Path("my data/a_train.arff").resolve())], learners)
    experiment.getResultProducer().setNumFolds(4)
    experiment.getResultProducer().getSplitEvaluator().setClassForIRStatistics(1)
    experiment.setRunLower(2)
    experiment.setRunUpper(4)
    save(experiment, "saved.xml")
    for step in (experiment.initialize, experiment.runExperiment, experiment.postProcess):
        step()

    printed = cli("compare", "saved.xml", "--metric", "f1").out
    assert re.search(r"J48 -C 0.1 -M 2 +SMO \+ Discretize +IBk", printed)
    for name in ("Percent_correct", "F_measure"):
        ours, theirs = (column(read_arff(file), name) for file in (TABLES / "comparison-folds.arff", "weka.arff"))
        np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_what_cannot_be_taken_from_the_experimenter_is_named(cli):
    write_arff(Path("a.arff"), invented(), "a")
    save(wekas_experiment([r"C:\Users\me\a.arff"], ["OneR"]), "moved.xml")
    assert "a.arff stands in for it" in cli("compare", "moved.xml", *QUICK).err
    save(wekas_experiment(["a.arff"], ["OneR"]), "binary.exp")
    save(wekas_experiment(["b.arff"], ["OneR"]), "lost.xml")
    save(wekas_experiment(["a.arff"], ["OneR"], "RandomSplitResultProducer"), "split.xml")
    Path("cut.xml").write_bytes(Path("moved.xml").read_bytes()[:900])
    Path("other.xml").write_text("<table/>")
    causes = {"binary.exp": "*.xml", "lost.xml": "b.arff is not here", "split.xml": '"Cross-validation"'}
    for file, cause in (causes | {"cut.xml": "not whole XML", "other.xml": "not an experiment"}).items():
        assert cause in cli("compare", file, code=2).err


def test_a_contender_that_labels_few_rows_does_not_win_in_silence(cli):
    flags = ["--learner", "J48", "--filter", "none", "--filter", "old=RemoveWithValues -C 1 -S 60"]
    done = cli("compare", customers(Path("a.csv")), *flags, *QUICK)
    for said in (done.out, done.err):
        assert re.search(r"J48 \+ old leaves \d\d\.\d% of the rows of a unclassified", said)


def test_each_comparison_keeps_its_own_predictions(cli):
    for learner in ("OneR", "J48"):
        cli("compare", customers(Path("a.csv")), "--learner", learner, *QUICK, "--predictions")
    kept = {file.name: pd.read_csv(file).contender[0] for file in Path("reports/latest/predictions").iterdir()}
    assert kept == {"a.comparison.csv": "OneR", "a.comparison-of-j48.csv": "J48"}
