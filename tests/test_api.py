import copy
import pickle

import numpy as np
import pandas as pd
import pytest

import wekatune
from tests.support import customers, shipped

QUICK = {"learner": "J48", "grid": {"M": [2, 8]}}


def test_a_frame_gives_what_its_file_gives_and_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = customers(tmp_path / "data.csv")
    frame = pd.read_csv(file).set_axis(range(100, 145))
    results = wekatune.tune(frame, class_name="churned", **QUICK)
    pd.testing.assert_frame_equal(results.table, wekatune.tune(file, **QUICK).table)
    assert results.trials.M.tolist() == [2, 8]
    assert len(results.predictions().query("actual != predicted")) == results.table.tuned_wrong[0]
    labelled = results.predict(frame, probabilities=True)
    assert labelled.customer.to_dict() == frame.customer.to_dict()
    assert list(tmp_path.iterdir()) == [file]


def test_evaluate_follows_tune(tmp_path):
    wekatune.tune(shipped("labor"), out=tmp_path, **QUICK)
    results = wekatune.evaluate(shipped("ecoli"), out=tmp_path)
    assert "M" in results.table
    assert results.summary.loc["tuned", "mean"] == results.table.tuned_ratio[0]
    assert (tmp_path / "report.html").exists()


@pytest.mark.parametrize("options", [QUICK, {"method": "auto", "calibrate": True, "folds": 2}])
def test_results_can_be_pickled_and_copied(tmp_path, options):
    file = customers(tmp_path / "a.csv")
    results = wekatune.tune(file, **options)
    expected = results.predict(file, probabilities=True)
    for copied in (pickle.loads(pickle.dumps(results)), copy.deepcopy(results)):
        pd.testing.assert_frame_equal(copied.predict(file, probabilities=True), expected)


@pytest.mark.parametrize(("on", "off"), [(True, False), (1, 0), (np.True_, np.False_)])
def test_a_switch_goes_by_its_truth_and_off_leaves_what_is_inherited(tmp_path, on, off):
    wekatune.tune(shipped("labor"), out=tmp_path, calibrate=on, race=off, **QUICK)
    results = wekatune.evaluate(shipped("labor"), out=tmp_path, calibrate=off, fixed=off)
    assert "J48 tuned calibrated gets" in repr(results)


def test_failures(tmp_path):
    (tmp_path / "bad.csv").write_text("")
    assert list(wekatune.tune([tmp_path / "bad.csv", shipped("labor")], **QUICK).failures) == ["bad"]
    with pytest.raises(wekatune.InputError, match="no rows"):
        wekatune.tune(tmp_path)
    with pytest.raises(TypeError, match="Did you mean folds"):
        wekatune.tune(tmp_path, fold=3)
    with pytest.raises(TypeError, match="Did you mean learner"):
        wekatune.compare(tmp_path, learners=["J48"])


def test_a_time_limit_is_written_as_on_the_command_line():
    endless = {"learner": "MultilayerPerceptron", "grid": {"N": [1, 10**9]}, "folds": 2}
    assert wekatune.tune(shipped("labor"), time_limit="0.02m", **endless).table.partial[0]
    with pytest.raises(wekatune.InputError, match="such as 90"):
        wekatune.WekaTuneClassifier(time_limit="soon").fit([[0], [1]], [0, 1])


def test_a_remedy_is_named_as_python_writes_it(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("k,1.5,a\nl,2.5,b\nm,3.5,a\nn,4.5,a\n")
    with pytest.raises(wekatune.InputError, match="pass header_line=0 if there is none"):
        wekatune.tune(tmp_path / "a.csv")
    wekatune.tune(customers(tmp_path / "b.csv"), learner="J48")
    assert "nominal= keeps it" in caplog.text
