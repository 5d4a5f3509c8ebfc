import re
import shutil
import subprocess
from io import StringIO
from pathlib import Path

import jpype
import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import wekatune
from tests.support import ROOT, customers, invented, records, with_values
from wekatune.backends.weka.jvm import java
from wekatune.backends.weka.learners import create, parse
from wekatune.data.arff_output import write_arff
from wekatune.metrics.registry import METRICS

TABLES = Path("reports/latest/tables")
QUICK = ["--folds", "3", "--repeats", "2"]
# Each contender as we take it, and as the Experimenter does.
FIELD = [
    (["--learner", "J48"], "J48"),
    (["--method", "tuned=knn.toml"], 'CVParameterSelection -P "K 1 9 3" -W IBk'),
    (["--learner", "ZeroR"], "ZeroR"),
    (["--learner", "forest=RandomForest -I 5"], "RandomForest -I 5"),
    (["--learner", "NaiveBayes"], "NaiveBayes"),
]
COLUMNS = {
    "error": "Percent_incorrect",
    "accuracy": "Percent_correct",
    "kappa": "Kappa_statistic",
    "auc": "Weighted_avg_area_under_ROC",
    "log-loss": "SF_mean_scheme_entropy",
}
OF_ONE_CLASS = {
    "f1": "F_measure",
    "mcc": "Matthews_correlation",
    "precision": "IR_precision",
    "recall": "IR_recall",
    "specificity": "True_negative_rate",
    "average-precision": "Area_under_PRC",
}
OVER_CLASSES = {
    "f1": "Unweighted_macro_avg_F_measure",
    "mcc": "Weighted_avg_matthews_correlation",
    "precision": "Weighted_avg_IR_precision",
    "recall": "Weighted_avg_IR_recall",
    "specificity": "Weighted_avg_true_negative_rate",
}
OUR_OWN = {"Balanced_error", "Brier_score", "Average_precision"}


def read_arff(path):
    return java("weka.core.Instances")(java("java.io.StringReader")(Path(path).read_text()))


def experimenters_results(files, learners, folds, repeats):
    producer, evaluator = (
        java(f"weka.experiment.{n}")() for n in ("CrossValidationResultProducer", "ClassifierSplitEvaluator")
    )
    listener = java("weka.experiment.InstancesResultListener")()
    listener.setOutputFile(java("java.io.File")(str(Path("weka.arff").resolve())))
    producer.setNumFolds(folds)
    producer.setSplitEvaluator(evaluator)
    producer.setResultListener(listener)
    producer.preProcess()
    for file in files:
        data = read_arff(file)
        data.setClassIndex(data.numAttributes() - 1)
        producer.setInstances(data)
        for learner in learners:
            evaluator.setClassifier(create(parse(learner)))
            for run in range(1, repeats + 1):
                producer.doRun(run)
    producer.postProcess()
    return read_arff("weka.arff")


def column(results, name):
    return np.array(results.attributeToDoubleArray(results.attribute(name).index()))


def wekas_tests(results, name):
    """By dataset, then by contender but the first, with the columns that the Analyse tab picks."""
    tester, at = java("weka.experiment.PairedCorrectedTTester")(), lambda key: results.attribute(key).index()
    tester.setInstances(results)
    tester.setRunColumn(at("Key_Run"))
    tester.setFoldColumn(at("Key_Fold"))
    tester.setDatasetKeyColumns(java("weka.core.Range")(str(at("Key_Dataset") + 1)))
    scheme = ",".join(str(at(f"Key_Scheme{part}") + 1) for part in ("", "_options", "_version_ID"))
    tester.setResultsetKeyColumns(java("weka.core.Range")(scheme))
    assert "(v/ /*)" in tester.multiResultsetFull(0, at(name))
    first_rows = np.unique(column(results, "Key_Dataset"), return_index=True)[1]
    others = range(1, tester.getNumResultsets())
    return [
        tester.calculateStatistics(results.instance(jpype.JInt(r)), o, 0, at(name)) for r in first_rows for o in others
    ]


@pytest.mark.parametrize("classes", [2, 3])
def test_every_fold_mean_and_mark_is_the_experimenters(cli, classes):
    gaps = invented(61, classes=classes, noise=1.5)
    gaps = with_values(gaps, np.pad(np.random.default_rng(0).random((61, 3)) < 0.05, ((0, 0), (0, 1))), np.nan)
    rare = invented(90, seed=2, classes=classes, noise=1)
    rare = rare.take(np.flatnonzero((rare.classes > 0) | (np.arange(90) < 5 * classes)))
    for name, dataset in (("gaps", gaps), ("rare", rare)):
        write_arff(Path(f"data/{name}.arff"), dataset, name)
    Path("knn.toml").write_text('learner = "IBk"\n[grid]\nK = "1:9:4"')
    theirs = experimenters_results(sorted(Path("data").iterdir()), [each for _, each in FIELD], folds=5, repeats=3)

    columns = COLUMNS | (OF_ONE_CLASS if classes == 2 else OVER_CLASSES)
    assert set(METRICS) - set(columns) <= {"balanced-error", "brier", "average-precision"}
    flags = [flag for each, _ in FIELD for flag in each] + (["--positive", "a"] if classes == 2 else [])
    flags += ["--folds", "5", "--repeats", "3", "--metric", ",".join(columns)]
    table = pd.read_csv(StringIO(cli("compare", "data", *flags, "--format", "csv").out))
    assert table.contender[:5].tolist() == ["J48", "tuned", "ZeroR", "forest", "NaiveBayes"]
    assert table.versus_first[::5].isna().all()
    folds, ours = pd.read_csv(TABLES / "comparison-folds.csv"), read_arff(TABLES / "comparison-folds.arff")
    assert 0 < folds.query("contender == 'J48'").f1.isna().mean() < 1
    names = [str(attribute.name()) for attribute in ours.enumerateAttributes()]
    scores = {name for name in names if not re.match("Key_|UserCPU", name)}
    assert {name for name in scores if theirs.attribute(name) is None} <= OUR_OWN
    for name in scores - OUR_OWN:
        np.testing.assert_allclose(column(ours, name), column(theirs, name), atol=1e-6, err_msg=name)

    for metric, name in columns.items():
        scale = 100 if name.startswith("Percent") else 1
        np.testing.assert_allclose(folds[metric.replace("-", "_")] * scale, column(theirs, name), atol=1e-6)
        tested = table[(table.metric == metric) & (table.contender != "J48")]
        for results in (theirs, ours):
            for row, test in zip(tested.itertuples(), wekas_tests(results, name), strict=True):
                if test.count < 2:  # ZeroR's precision is defined in no fold
                    assert pd.isna(row.versus_first)
                    continue
                better = test.differencesSignificance * (1 if METRICS[metric].higher_is_better else -1)
                assert row.versus_first == ["same", "better", "worse"][better]
                expected = test.xStats.mean / scale, test.xStats.stdDev / scale, test.differencesProbability
                assert (row.mean, row.sd, row.p) == pytest.approx(expected, abs=1e-5)
    assert set(table.versus_first.dropna()) >= ({"better", "same", "worse"} if classes == 2 else {"same", "worse"})


def test_a_contender_is_added_without_redoing_the_others(cli):
    data = customers(Path("a.csv"))
    cli("compare", data, "--learner", "J48", *QUICK)
    assert "Ran 6 tasks" in cli("compare", data, "--learner", "J48", "--learner", "OneR", *QUICK).err
    assert len(list(Path("reports/latest/runs").iterdir())) == 1


def test_a_page_for_a_thesis(cli):
    for seed in range(6):
        write_arff(Path(f"data/set_{seed}.arff"), invented(seed=seed, classes=2), "set")
    alike = [f"AdaBoostM1 -I 3 -W J48 -- -C 0.25 -M {size}" for size in (2, 9)]
    flags = [flag for each in ("ZeroR", *alike, "NaiveBayes") for flag in ("--learner", each)]
    printed = cli("compare", "data", *flags, *QUICK).out
    assert re.search(r"ZeroR +AdaBoostM1\(J48\) -M 2 +AdaBoostM1\(J48\) -M 9 +NaiveBayes", printed)
    assert re.search(r"wins/ties/losses .* 6/0/0", printed)
    assert all(text in printed for text in ("Friedman's test gives", "Holm", f"(J48) -M 9 is {alike[1]}"))
    assert not re.search("Table 1|development", printed)
    ranks = pd.read_csv(TABLES / "comparison-ranks.csv")
    assert ranks["mean rank"].is_monotonic_increasing
    assert ranks.set_index("contender").loc["NaiveBayes", "error ratio to Naive Bayes"] == 1

    page = Path("reports/latest/report.html").read_text()
    assert re.findall(r"<summary>Table (\d+)\. ", page) == ["1", "2", "3"]
    assert re.search(r"<title>ZeroR.* compared on 6 datasets", page)
    assert re.search(r"Significantly better than ZeroR: .*NaiveBayes \(6 datasets\)", page)
    pairs = pd.read_csv(TABLES / "comparison-pairs.csv")
    assert pairs.test[0] == f"p = {6 * 2 / 2**6:.3f}"  # six pairs, and the least p that six datasets can give
    assert {file.suffix for file in Path("reports/latest/charts").iterdir()} == {".svg"}
    cli("report")
    charts = sorted(Path("reports/latest/charts").glob("*.pdf"))
    body = "".join(file.read_text() for file in TABLES.glob("*.tex")) + r"See \ref{tab:comparison-scores}."
    body += "".join(rf"\pdfximage{{{chart}}}\pdfrefximage\pdflastximage" for chart in charts)
    Path("thesis.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    for _ in range(2):
        log = subprocess.run(["pdflatex", "-halt-on-error", "thesis.tex"], capture_output=True, check=True).stdout
    assert (len(charts), b"undefined" in log, b"multiply" in log) == (2, False, False)


def test_a_contender_that_refuses_a_dataset_stops_nothing(cli):
    for classes in (2, 3):
        write_arff(Path(f"data/c{classes}.arff"), invented(classes=classes), "set")
    done = cli("compare", "data", "--learner", "J48", "--learner", "SGD -E 5", *QUICK)
    assert "SGD -E 5 has no score on c3" in done.err
    assert "ranks over 1 dataset" in done.out
    assert "No contender could be scored" in cli("compare", "data/c3.arff", "--learner", "SGD", *QUICK, code=1).err


def test_an_experiment_file_says_the_same_as_flags_and_as_python(cli):
    shutil.copytree(ROOT / "examples", "there")
    flags = ["--class", "churned", "--learner", "tree=J48", "--learner", "knn=IBk -K 3", "--learner", "NaiveBayes"]
    flags += ["--method", "tuned tree=there/tree.toml", "--metric", "kappa"]
    few = "--folds", "2", "--repeats", "1", "--search-folds", "2", "--format", "csv"
    printed = cli("compare", "there/experiment.toml", *few).out
    assert printed == cli("compare", "there/churn.csv", *flags, *few).out
    table = wekatune.compare("there/experiment.toml", folds=2, repeats=1, search_folds=2).table
    assert table["mean"].tolist() == [float(row["mean"]) for row in records(printed)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('lerner = "J48"', "Did you mean learner"),
        ("version = 3", "newer wekatune"),
        ('learner = "J48"', "names no data"),
        ('predictions = "no"', "true or false"),
        ('data = "a.csv"', "nothing to compare"),
        ('data = "a.csv"\nlearner = "J48"\nrepeats = 0', "1 or more"),
    ],
)
def test_bad_experiment_files(cli, text, message):
    customers(Path("a.csv"))
    Path("e.toml").write_text(text)
    assert message in cli("compare", "e.toml", code=2).err


def test_methods_from_outside_enter_by_their_predictions(cli):
    dataset = invented(classes=2)
    write_arff(Path("a.arff"), dataset, "a")
    outside = {"prior": DummyClassifier(), "linear": LogisticRegression()}
    found = wekatune.compare("a.arff", learner="ZeroR", outside=outside, ignore="colour", folds=3, repeats=2, out=".")
    assert found.table.versus_first.tolist()[1:] == ["same", "better"]
    assert found.summary.index[0] == "linear"

    X, y, folds, rows = dataset.values[:, :2], np.array(list("ab") * 30), pd.read_csv("folds/a.csv"), []
    for repeat in (1, 2):
        for _, test in folds.groupby(f"repeat_{repeat}"):
            train = folds.index.difference(test.index)
            predicted = LogisticRegression().fit(X[train], y[train]).predict(X[test.index])
            rows.append(test[["row"]].assign(repeat=repeat, predicted=predicted))
    pd.concat(rows).to_csv("mine.csv", index=False)
    command = "compare", "a.arff", "--outside", "mine=mine.csv", *QUICK, "--format", "csv"
    assert float(records(cli(*command).out)[0]["mean"]) == pytest.approx(found.table["mean"][2])
    pd.concat(rows)[1:].to_csv("mine.csv", index=False)
    assert "has no prediction" in cli(*command, code=2).err


def test_the_papers_words_are_for_its_data_or_a_suite(cli):
    assert not re.search("Table|development", cli("tune", customers(Path("a.csv")), "--learner", "J48").out)
    assert not re.search("Table|development", cli("data", "show", "a.csv").out)
    suite = cli("tune", "a.csv", customers(Path("b.csv"), 30), "--learner", "J48").out
    assert "Table 1. J48 on the development suite" in suite


def test_python_takes_frames_and_named_learners_and_a_margin_keeps_its_auc():
    frames = [pd.DataFrame(invented(90, seed, classes=2).values[:, [0, 1, 3]]) for seed in (0, 1)]
    found = wekatune.compare(frames, learner={"a": "Logistic"}, outside={"svm": LinearSVC()}, metric="auc", repeats=1)
    means = found.table.pivot(index="dataset", columns="contender", values="mean")
    np.testing.assert_allclose(means.svm, means.a, atol=0.02)


def test_a_wide_table_fits_a_page(cli):
    flags = [flag for k in range(1, 9) for flag in ("--learner", f"k≤{k} α=IBk -K {k}")]  # noqa: RUF001
    body = cli("compare", customers(Path("a.csv")), *flags, *QUICK, "--format", "latex").out
    Path("wide.tex").write_text(rf"\documentclass[12pt,a4paper]{{report}}\begin{{document}}{body}\end{{document}}")
    log = subprocess.run(["pdflatex", "-halt-on-error", "wide.tex"], capture_output=True, check=True).stdout
    assert b"Overfull" not in log
    assert r"k$\leq$1 $\alpha$" in body
