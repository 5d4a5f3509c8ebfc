"""One way from rows to a model, whoever asks."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekatune
from tests.support import planted
from wekatune.model.file import read_model

MODEL = Path("reports/latest/models/a.model")
SAME_OPTIONS = [
    ("--grid P=50,100 --grid I=3,6", {"grid": {"P": [50, 100], "I": [3, 6]}}),
    (
        "--learner IBk --grid K=1,9 --metric auc --seed 4",
        {"learner": "IBk", "grid": {"K": [1, 9]}, "metric": "auc", "seed": 4},
    ),
    ("--method auto --calibrate", {"method": "auto", "calibrate": True}),
    (
        "--learner NaiveBayes --calibrate --threshold auto --metric f1 --positive no",
        {"learner": "NaiveBayes", "calibrate": True, "threshold": "auto", "metric": "f1", "positive": "no"},
    ),
    (
        "--learner J48 --threshold auto --cost-matrix 0,1;7,0",
        {"learner": "J48", "threshold": "auto", "cost_matrix": [[0, 1], [7, 0]]},
    ),
]


@pytest.mark.parametrize(("flags", "keywords"), SAME_OPTIONS, ids=[flags for flags, _ in SAME_OPTIONS])
def test_the_command_the_function_and_the_estimator_give_the_same_model(cli, flags, keywords):
    train = pd.read_csv(planted("a.csv", 150))
    new = pd.read_csv(planted("new.csv", 90, seed=1))
    inputs = ["strong", "weak", "noise"]
    cli("tune", "a.csv", "--test", "new.csv", "--folds", "3", *flags.split())
    by_function = wekatune.tune(train, test=new, folds=3, **keywords).predict(new, probabilities=True)
    estimator = wekatune.WekaTuneClassifier(folds=3, **keywords).fit(train[inputs], train.left)
    estimator.save("estimator.model")

    commands, estimators = read_model(MODEL).metadata, read_model(Path("estimator.model")).metadata
    for fact in ("learner", "decision", "search_score", "positive", "histograms"):
        assert getattr(commands, fact) == getattr(estimators, fact)
    by_command = wekatune.load(MODEL)
    np.testing.assert_array_equal(by_command.predict_proba(new), estimator.predict_proba(new[inputs]))
    np.testing.assert_array_equal(by_command.predict_proba(new), by_function.filter(like="probability"))
    assert by_command.predict(new).tolist() == estimator.predict(new[inputs]).tolist() == by_function.predicted.tolist()


@pytest.mark.parametrize(
    "flags",
    ["--learner J48 --grid M=2,9 --calibrate --threshold auto", "--method portable --calibrate", "--learner IBk"],
)
@pytest.mark.parametrize("scoring", ["", "--test new.csv", "--outer-folds 2"])
def test_no_learner_is_fitted_twice_to_the_same_rows(cli, performed, flags, scoring):
    planted("new.csv", 60, seed=1)
    command = f"tune a.csv --folds 2 --engine staged --fresh {flags} {scoring}"
    planted("a.csv", 120)
    cli(*command.split())
    of_the_method = [task for task in performed if task.learner.short not in ("NaiveBayes", "LogitBoost")]
    fits = Counter((task.learner, task.train.digest) for task in of_the_method)
    assert set(fits.values()) == {1}
    assert "Importance of each column" in Path("reports/latest/report.md").read_text()
