import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support import (
    FAULTS,
    SMALL_GRID,
    customers,
    invented,
    plain_weka,
    records,
    shipped,
    weka_classes,
    weka_predictions,
)
from wekatune.backends.weka import serialization
from wekatune.backends.weka.instances import to_instances
from wekatune.backends.weka.jvm import java
from wekatune.backends.weka.learners import create, parse
from wekatune.model.file import from_bytes

MODELS = Path("reports/latest/models")


def predicted(done):
    return [row["predicted"] for row in records(done.out)]


@pytest.mark.parametrize(
    ("arguments", "classifier"),
    [(SMALL_GRID, "AdaBoostM1"), (["--method", "auto", "--folds", "2"], "Vote")],
)
def test_plain_weka_loads_the_model_and_predicts_the_same(cli, arguments, classifier):
    test = shipped("diabetes").with_name("diabetes_test.arff")
    cli("tune", shipped("diabetes"), *arguments)
    ours = predicted(cli("predict", MODELS / "diabetes.model", test))
    assert len(set(ours)) == 2
    assert ours == weka_predictions(f"weka.classifiers.meta.{classifier}", MODELS / "diabetes.model", test)
    assert ours == [row["predicted"] for row in records(Path("reports/latest/predictions/diabetes.csv").read_text())]


@pytest.mark.parametrize(("arguments", "text"), [(SMALL_GRID, "J48 pruned tree"), (["--learner", "SGD"], "Hinge loss")])
def test_the_printed_command_rebuilds_the_model(cli, tmp_path, arguments, text):
    data = customers(tmp_path / "my data.csv")
    cli("tune", data, *arguments)
    command = (MODELS / "my data.txt").read_text().splitlines()[1]
    subprocess.run(shlex.split(command), check=True, capture_output=True)
    ours, rebuilt = (
        cli("predict", MODELS / f"my data.{kind}", data, "--probabilities").out for kind in ("model", "rebuilt.model")
    )
    assert ours == rebuilt
    assert text in (MODELS / "my data.txt").read_text()


def test_predict_keeps_identifiers_in_order_and_repeats_the_conversions(cli, tmp_path):
    rows = [f"{day:02}/03/2020,{'late' if day > 15 else 'early'}" for day in range(1, 31)]
    Path("days.csv").write_text("\n".join(["day,when", *rows]))
    cli("tune", "days.csv", "--learner", "J48")
    Path("new.csv").write_text("ref,day\n007,2020-03-29\n=1+1,02/03/2020\n")
    assert cli("predict", MODELS / "days.model", "new.csv").out == "ref,predicted\n007,late\n'=1+1,early\n"


def test_a_failed_prediction_leaves_the_old_file(cli, tmp_path):
    cli("tune", customers(tmp_path / "a.csv"), "--learner", "J48")
    Path("new.csv").write_text("age\n30\n")
    Path("out.csv").write_text("earlier")
    assert "no column named plan" in cli("predict", MODELS / "a.model", "new.csv", "--out", "out.csv", code=2).err
    assert Path("out.csv").read_text() == "earlier"


def test_foreign_classes_and_damaged_files_are_refused(cli, tmp_path):
    data = customers(tmp_path / "a.csv")
    cli("tune", data, "--learner", "J48")
    whole, wrapped = (MODELS / "a.model").read_bytes(), java("weka.core.SerializedObject")
    for content, message in [
        (serialization.dump(java("java.util.PriorityQueue")()), "the Java class java.util.PriorityQueue, which"),
        (serialization.dump(wrapped(java("java.util.PriorityQueue")(), False)), "weka.core.SerializedObject"),
        (serialization.dump(wrapped(java("java.util.PriorityQueue")(), True)), "weka.core.SerializedObject"),
        (whole.replace(b"weka.classifiers.trees.J48", b"weka.classifiers.trees.NBT"), "not installed"),
        (serialization.dump(java("java.util.ArrayList")()), "no classifier"),
        (whole[: len(whole) // 2], "not a whole Weka model"),
        (whole[:-9], "not a whole Weka model"),
        (whole.replace(b'{"version":3', b'{"version":9'), "newer wekatune"),
        (b"text", "not a whole Weka model"),
    ]:
        Path("bad.model").write_bytes(content)
        assert message in cli("predict", "bad.model", data, code=2).err


def test_the_filter_lets_in_every_classifier_and_filter_that_weka_ships():
    filtered = [f"FilteredClassifier -F {name} -W ZeroR" for name in weka_classes("weka.filters.Filter")]
    data, loaded = to_instances(invented(30, classes=2)), 0
    data.setRelationName("as in plain Weka")
    for name in [*weka_classes("weka.classifiers.Classifier"), *filtered]:
        classifier = create(parse(name))
        try:
            classifier.buildClassifier(data)
        except java("java.lang.Exception"):
            continue  # for a numeric class, or it needs options
        model = from_bytes(serialization.dump(classifier, data.stringFreeStructure()), name)
        assert model.schema.target.labels == ("a", "b")
        loaded += 1
    assert loaded > 90


def test_a_model_saved_by_weka_predicts(cli):
    test = shipped("vote").with_name("vote_test.arff")
    plain_weka("weka.classifiers.trees.J48", "-t", shipped("vote"), "-no-cv", "-d", "plain.model")
    assert predicted(cli("predict", "plain.model", test)) == weka_predictions(
        "weka.classifiers.trees.J48", "plain.model", test
    )


def test_a_model_with_long_labels_loads(cli):
    data = FAULTS / "results/longlabel.arff"
    cli("tune", data, "--learner", "J48", "--folds", "3")
    model = MODELS / "longlabel.model"
    assert predicted(cli("predict", model, data)) == weka_predictions("weka.classifiers.trees.J48", model, data)


def test_a_model_that_weka_saved_with_a_date_loads(cli):
    data = FAULTS / "results/date.arff"
    plain_weka("weka.classifiers.trees.J48", "-t", data, "-no-cv", "-d", "m.model")
    assert predicted(cli("predict", "m.model", data)) == weka_predictions("weka.classifiers.trees.J48", "m.model", data)


def test_saving_warns_of_a_model_that_will_be_refused(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("WEKATUNE_TRUST_CLASSES", "!weka.classifiers.lazy.IBk")
    done = cli("tune", customers(tmp_path / "a.csv"), "--learner", "IBk")
    assert "`wekatune predict` will refuse reports/latest/models/a.model" in done.err


def test_a_long_text_is_shortened_and_its_last_line_says_how_to_get_it_whole(cli):
    cli("tune", shipped("diabetes"), "--learner", "AdaBoostM1 -Q -I 30 -W J48", "--folds", "2", "--out", ".")
    lines = Path("models/diabetes.txt").read_text().splitlines()
    assert len(lines) < 2020
    assert "without -classifications and what follows it" in lines[-1]
    convert, predict = [line for line in lines if line.startswith(("wekatune", "java"))][-2:]
    _, *words = shlex.split(convert)
    cli(*(shipped("diabetes") if word == "new-rows.csv" else word for word in words))
    whole = subprocess.run(shlex.split(predict.partition(" -classifications")[0]), capture_output=True, text=True)
    assert "Number of performed Iterations: 30" in whole.stdout
    assert "Number of performed Iterations" not in "\n".join(lines)
