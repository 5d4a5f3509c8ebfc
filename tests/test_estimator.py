import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests.support import composed, invented, records, tuned
from wekatune import WekaTuneClassifier
from wekatune.options.groups import SearchOptions

GRID = {"P": [50, 100], "I": "2:4:2"}
EXCEPTIONS = dict.fromkeys(
    (f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")),
    "Folds and resampling draw rows, so one row of weight 2 is not two rows that may be drawn apart.",
)


@parametrize_with_checks([WekaTuneClassifier(grid=GRID)], expected_failed_checks=lambda _: EXCEPTIONS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture
def frame():
    values = invented().values
    colours = pd.Categorical.from_codes(values[:, 2].astype(int), ["red", "green", "blue"])
    return pd.DataFrame({"signal": values[:, 0], "noise": values[:, 1], "colour": colours}), np.array(list("abc") * 20)


def test_it_equals_stock_weka(frame):
    stock = tuned(composed("l5", grid=GRID), invented(), search=SearchOptions(engine="stock"))
    fitted = WekaTuneClassifier(grid=GRID).fit(*frame)
    assert fitted.best_params_ == {option: int(value) for option, value in stock.choice.best.setting.items()}
    assert pd.DataFrame(fitted.cv_results_).query("rank_test_score == 1").cv_error.iloc[0] == stock.choice.best.error
    np.testing.assert_array_equal(fitted.predict_proba(frame[0]), stock.fitted.probabilities)


def test_columns_and_categories_are_matched_by_name_after_pickling(frame):
    X, y = frame
    X.loc[::9, ["signal", "colour"]] = np.nan
    fitted = WekaTuneClassifier("NaiveBayes").fit(X, y)
    rearranged = X[["colour", "noise", "signal"]].astype({"colour": object})
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(rearranged), fitted.predict_proba(X))


def test_weights_count(frame):
    X, y = frame
    assert set(WekaTuneClassifier("ZeroR").fit(X, y, sample_weight=np.where(y == "c", 5, 1)).predict(X)) == {"c"}


def test_a_pipeline_scores_the_same_in_two_processes(frame):
    X, y = frame[0][["signal", "noise"]], frame[1]
    pipeline = make_pipeline(StandardScaler(), WekaTuneClassifier(grid=GRID, folds=3))
    assert (
        cross_val_score(pipeline, X, y, cv=2, n_jobs=2).tolist()
        == cross_val_score(clone(pipeline), X, y, cv=2).tolist()
    )


def test_a_saved_model_serves_the_command_line(cli, frame):
    fitted = WekaTuneClassifier("J48").fit(*frame)
    fitted.save("m.model")
    frame[0].to_csv("rows.csv", index=False)
    assert [row["predicted"] for row in records(cli("predict", "m.model", "rows.csv").out)] == fitted.predict(
        frame[0]
    ).tolist()
