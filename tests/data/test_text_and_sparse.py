"""Text columns and sparse data reach Weka as what they are."""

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

from tests.support import FAULTS, ROOT, invented, plain_weka, records, weka_predictions, with_values
from wekatune import WekaTuneClassifier
from wekatune.core.dataset import as_sparse
from wekatune.data import arff
from wekatune.data.arff_output import write_arff
from wekatune.data.splits import Source, load

MODELS = Path("reports/latest/models")
FILTERED = "weka.classifiers.meta.FilteredClassifier"
WORDS = np.array(["win", "cash", "prize", "hour", "class", "lunch", "home", "later"])


def messages(rows, seed):
    """Make messages whose words hint at the class without settling it. Some words are also names of columns."""
    random = np.random.default_rng(seed)
    is_spam = random.random(rows) < 0.5
    texts = []
    for row in range(rows):
        vocabulary = WORDS[:6] if is_spam[row] else WORDS[1:]
        texts.append(" ".join(random.choice(vocabulary, 5)) + f" n{row}")
    hours = random.integers(24, size=rows)
    return pd.DataFrame({"message": texts, "hour": hours, "class": np.where(is_spam, "spam", "ham")})


def as_arff(frame, path):
    header = "@relation r\n@attribute message string\n@attribute hour numeric\n@attribute class {ham,spam}\n@data\n"
    rows = "".join(f"'{text}',{hour},{label}\n" for text, hour, label in frame.to_numpy())
    Path(path).write_text(header + rows)
    return path


@pytest.mark.parametrize(
    ("method", "outer_class"),
    [
        (["--learner", "AdaBoostM1 -Q -W J48", "--grid", "I=2,4"], FILTERED),
        (["--method", ROOT / "benchmarks/weka-only.toml"], "weka.classifiers.meta.Vote"),
        (["--method", "auto"], "weka.classifiers.meta.Vote"),
    ],
)
def test_a_text_model_loads_in_plain_weka(cli, method, outer_class):
    train = messages(90, seed=0)
    test = messages(60, seed=1)
    train.to_csv("a_train.csv", index=False)
    test.to_csv("a_test.csv", index=False)
    assert "--text mines" in cli("data", "show", "a_train.csv").err
    done = cli("tune", "a_train.csv", "--text", "message", *method, "--folds", "3", "--format", "csv")
    ours = [row["predicted"] for row in records(cli("predict", MODELS / "a.model", "a_test.csv").out)]
    wrong = (test["class"] != ours).sum()
    assert wrong == int(records(done.out)[0]["tuned_wrong"])
    assert 0 < wrong < 20

    assert weka_predictions(outer_class, MODELS / "a.model", as_arff(test, "test.arff")) == ours
    if "auto" not in method:  # Weka did not train all of its members
        rebuild_command = (MODELS / "a.txt").read_text().splitlines()[1]
        subprocess.run(shlex.split(rebuild_command), check=True, capture_output=True)
        assert weka_predictions(outer_class, MODELS / "a.rebuilt.model", "test.arff") == ours


def test_words_are_learnt_inside_each_fold(cli):
    data = as_arff(messages(90, seed=0), "a.arff")
    word_filter = "weka.filters.unsupervised.attribute.StringToWordVector -P _"
    printed = plain_weka(FILTERED, "-t", data, "-v", "-F", word_filter, "-W", ".bayes.NaiveBayes")
    wrong_in_weka = float(printed.partition("Incorrectly Classified Instances")[2].split()[0])

    done = cli("compare", data, "--text", "message", "--learner", "NaiveBayes", "--repeats", "1", "--format", "csv")
    assert float(records(done.out)[0]["mean"]) == pytest.approx(wrong_in_weka / 90)


@pytest.mark.parametrize("learner", ["FilteredClassifier -F StringToWordVector -W SMO", "NaiveBayesMultinomialText"])
def test_a_learner_that_reads_text_gets_it(cli, learner):
    done = cli("tune", FAULTS / "reading/text.arff", "--learner", learner, "--folds", "3", "--format", "csv")
    assert records(done.out)[0]["tuned_wrong"] == "0"
    assert "left out" not in done.err


def test_the_estimator_mines_text_itself_or_follows_a_vectorizer():
    X = messages(90, seed=0)
    y = X.pop("class")
    assert WekaTuneClassifier("NaiveBayes", text="message").fit(X, y).score(X, y) > 0.75

    sparse = make_pipeline(TfidfVectorizer(), WekaTuneClassifier("NaiveBayesMultinomial")).fit(X.message, y)
    matrix = sparse[0].transform(X.message).toarray()
    dense = WekaTuneClassifier("NaiveBayesMultinomial").fit(matrix, y)
    np.testing.assert_allclose(sparse.predict_proba(X.message), dense.predict_proba(matrix))

    one_hot = make_pipeline(OneHotEncoder(), WekaTuneClassifier("SMO")).fit(X, y)
    assert one_hot.score(X, y) == 1


def test_a_sparse_file_stays_sparse_and_keeps_its_checksum(tmp_path, monkeypatch):
    monkeypatch.setattr(arff, "_CHARACTERS_PER_CHUNK", 300)
    with_zeros = with_values(invented(), np.s_[0:60:2, 1], 0)
    dense = with_values(with_zeros, np.s_[5, 0], np.nan)
    write_arff(tmp_path / "a.arff", replace(dense, values=as_sparse(dense.values)), "a")
    loaded = load(Source("", tmp_path / "a.arff")).train
    np.testing.assert_array_equal(loaded.dense, dense.values)
    assert loaded.values.nnz == np.count_nonzero(dense.values)
    assert loaded.digest.startswith("7aeaa8baa6a624a6")  # Version 0.1 stored results under this checksum.
