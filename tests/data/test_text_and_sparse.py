import shlex
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from tests.support import FAULTS, invented, plain_weka, records, weka_predictions, with_values
from wekatune import WekaTuneClassifier
from wekatune.core.dataset import as_sparse
from wekatune.data import arff
from wekatune.data.arff_output import write_arff
from wekatune.data.splits import Source, load

MODELS = Path("reports/latest/models")
FILTERED = "weka.classifiers.meta.FilteredClassifier"


def messages(rows, seed):
    """Words that hint at the class without settling it. One of them is also a column's name."""
    random = np.random.default_rng(seed)
    words, spam = np.array("win cash prize hour class lunch home later".split()), random.random(rows) < 0.5  # noqa: SIM905
    texts = [" ".join(random.choice(words[:6] if each else words[1:], 5)) + f" n{at}" for at, each in enumerate(spam)]
    return pd.DataFrame(
        {"message": texts, "hour": random.integers(24, size=rows), "class": np.where(spam, "spam", "ham")}
    )


def as_arff(frame, path):
    header = "@relation r\n@attribute message string\n@attribute hour numeric\n@attribute class {ham,spam}\n@data\n"
    Path(path).write_text(header + "".join(f"'{text}',{hour},{kind}\n" for text, hour, kind in frame.to_numpy()))
    return path


@pytest.mark.parametrize(
    ("method", "outer"),
    [
        (["--learner", "AdaBoostM1 -Q -W J48", "--grid", "I=2,4"], FILTERED),
        (["--method", "auto"], "weka.classifiers.meta.Vote"),
    ],
)
def test_a_text_model_is_wekas_own_and_loads_in_plain_weka(cli, method, outer):
    train, test = messages(90, 0), messages(60, 1)
    train.to_csv("a_train.csv", index=False)
    test.to_csv("a_test.csv", index=False)
    assert "--text mines its words" in cli("data", "show", "a_train.csv").err
    done = cli("tune", "a_train.csv", "--text", "message", *method, "--folds", "3", "--format", "csv")
    ours = [row["predicted"] for row in records(cli("predict", MODELS / "a.model", "a_test.csv").out)]
    assert 0 < (test["class"] != ours).sum() == int(records(done.out)[0]["tuned_wrong"]) < 20

    subprocess.run(shlex.split((MODELS / "a.txt").read_text().splitlines()[1]), check=True, capture_output=True)
    for model in ("a.model", "a.rebuilt.model"):
        assert weka_predictions(outer, MODELS / model, as_arff(test, "test.arff")) == ours


def test_words_are_learnt_inside_each_fold(cli):
    data = as_arff(messages(90, 0), "a.arff")
    flags = "--text", "message", "--learner", "NaiveBayes", "--repeats", "1", "--format", "csv"
    printed = plain_weka(
        FILTERED,
        "-t",
        data,
        "-v",
        "-F",
        "weka.filters.unsupervised.attribute.StringToWordVector -P _",
        "-W",
        ".bayes.NaiveBayes",
    )
    wekas = float(printed.partition("Incorrectly Classified Instances")[2].split()[0]) / 90
    assert float(records(cli("compare", data, *flags).out)[0]["mean"]) == pytest.approx(wekas)


@pytest.mark.parametrize("learner", ["FilteredClassifier -F StringToWordVector -W SMO", "NaiveBayesMultinomialText"])
def test_a_learner_that_reads_text_gets_it(cli, learner):
    done = cli("tune", FAULTS / "reading/text.arff", "--learner", learner, "--folds", "3", "--format", "csv")
    assert records(done.out)[0]["tuned_wrong"] == "0"
    assert "left out" not in done.err


def test_the_estimator_mines_text_itself_or_follows_a_vectorizer():
    X = messages(90, 0)
    y = X.pop("class")
    assert WekaTuneClassifier("NaiveBayes", text="message").fit(X, y).score(X, y) > 0.75
    sparse = make_pipeline(TfidfVectorizer(), WekaTuneClassifier("NaiveBayesMultinomial")).fit(X.message, y)
    matrix = sparse[0].transform(X.message).toarray()
    dense = WekaTuneClassifier("NaiveBayesMultinomial").fit(matrix, y)
    np.testing.assert_allclose(sparse.predict_proba(X.message), dense.predict_proba(matrix))
    assert make_pipeline(OneHotEncoder(), WekaTuneClassifier("SMO")).fit(X, y).score(X, y) == 1


def test_a_sparse_file_stays_sparse_and_keeps_its_checksum(tmp_path, monkeypatch):
    monkeypatch.setattr(arff, "_CHARACTERS_A_CHUNK", 300)
    dense = with_values(with_values(invented(), (slice(0, 60, 2), 1), 0), (5, 0), np.nan)
    write_arff(tmp_path / "a.arff", replace(dense, values=as_sparse(dense.values)), "a")
    found = load(Source("", tmp_path / "a.arff")).train
    np.testing.assert_array_equal(found.dense, dense.values)
    assert found.values.nnz == np.count_nonzero(dense.values)
    assert found.digest.startswith("7aeaa8baa6a624a6")  # as in the stores of version 0.1
