"""The staged search beside stock Weka, over every base learner that ships and data that is awkward in every way."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support import composed, invented, tuned, weka_classes, with_values
from wekatune.backends.weka.instances import to_instances
from wekatune.backends.weka.jvm import java
from wekatune.backends.weka.learners import create, parse
from wekatune.core.errors import WekatuneError
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import METRICS, find_metric
from wekatune.options.groups import SearchOptions

FOLDS, SEED = 3, 7
COSTS = [[0, 1, 4], [2, 0, 1], [9, 3, 0]]
LEAVES_ROWS_UNCLASSIFIED = 'FilteredClassifier -F "RemoveWithValues -C 2 -S 0.2"'
ONLY_COUNTS = r'FilteredClassifier -F "MultiFilter -F ReplaceMissingValues -F \"Remove -R 1,3\""'
CLASSIFIERS = {
    "trees": ["DecisionStump", "HoeffdingTree", "J48", "LMT -I 2", "RandomForest -I 3", "RandomTree", "REPTree"],
    "rules": ["DecisionTable", "DecisionTable -I", "JRip", "OneR", "PART", "ZeroR"],
    "lazy": ["IBk -K 5", "IBk -K 9 -X", "KStar", "LWL"],
    "bayes": ["BayesNet", "NaiveBayes", "NaiveBayesMultinomialText", "NaiveBayesUpdateable"],
    "functions": ["Logistic", "MultilayerPerceptron -N 10", "SimpleLogistic -I 3", "SMO"],
    "wrapped": [
        "MultiClassClassifier -W SGD -- -E 5",
        "MultiClassClassifier -W SGDText -- -E 2",
        "MultiClassClassifier -W VotedPerceptron",
        "FilteredClassifier -W J48",
        "FilteredClassifier -F AddID -W NaiveBayes",
        f"{ONLY_COUNTS} -W NaiveBayesMultinomial",
        f"{ONLY_COUNTS} -W NaiveBayesMultinomialUpdateable",
        f"{LEAVES_ROWS_UNCLASSIFIED} -W J48",
        "Vote -B OneR -B IBk -B IBk",
    ],
}
REGRESSORS = [
    *("DecisionStump", "M5P", "M5Rules", "REPTree", "IBk -K 5", "LWL", "GaussianProcesses", "LinearRegression"),
    *("SMOreg", 'FilteredClassifier -F "Remove -R 3" -W SimpleLinearRegression'),
]
BASES = [base for kind in CLASSIFIERS.values() for base in kind]


def over(outer, base):
    name, _, options = base.partition(" ")
    return f"{outer} -W {name} -- {options}"


SEARCHES = [
    *((over("AdaBoostM1", base), "I") for base in BASES),
    *((over("AdaBoostM1 -Q -P 80", base), "I") for base in ("J48", "IBk -K 5", "LWL", "NaiveBayes")),
    *((over("LogitBoost", base), "I") for base in REGRESSORS),
    ("MultilayerPerceptron", "N"),
    ("Vote -B OneR -B J48 -B J48", None),
    ("Vote -B IBk -B IBk -B NaiveBayes", None),
    ("NaiveBayes", None),
    (f"{LEAVES_ROWS_UNCLASSIFIED} -W AdaBoostM1 -- -W J48", "base.I"),
    ("FilteredClassifier -W AdaBoostM1 -- -W J48", "base.I"),
    ("FilteredClassifier -F Normalize -W AdaBoostM1 -- -W IBk -- -K 5", "base.I"),
    ("FilteredClassifier -F AddID -W AdaBoostM1 -- -W J48", "base.I"),
]


def gappy(seed):
    """Missing cells and classes, and outliers that stretch a lazy learner's ranges."""
    dataset, random = invented(seed=seed, noise=1.2), np.random.default_rng(seed)
    dataset = with_values(dataset, (random.choice(60, 4), 1), random.uniform(3, 30, 4))
    return with_values(dataset, random.random(dataset.values.shape) < 0.06, np.nan)


def with_row_weights(dataset):
    return replace(dataset, weights=np.arange(60) % 4 / 2 + 0.5)


def with_attribute_weights(dataset):
    first, *others = dataset.attributes
    return replace(dataset, attributes=(replace(first, weight=0.25), *others))


DATA = {"gaps": lambda dataset: dataset, "row weights": with_row_weights, "attribute weights": with_attribute_weights}


def wekas_search(learners, dataset):
    """Each learner's Evaluation on CVParameterSelection's folds. That class itself takes no weights."""
    data = to_instances(dataset)
    data.deleteWithMissingClass()
    data.randomize(java("java.util.Random")(SEED))
    data.stratify(FOLDS)
    for learner in learners:
        evaluation, classifier = java("weka.classifiers.Evaluation")(data), create(learner)
        for fold in range(FOLDS):
            classifier.buildClassifier(data.trainCV(FOLDS, fold, java("java.util.Random")(1)))
            evaluation.evaluateModel(classifier, data.testCV(FOLDS, fold))
        yield evaluation


def wekas_test(learner, train, test):
    classifier, costs = create(learner), java("weka.classifiers.CostMatrix")(3)
    for (actual, predicted), cost in np.ndenumerate(COSTS):
        costs.setElement(actual, predicted, float(cost))
    classifier.buildClassifier(to_instances(train))
    evaluation = java("weka.classifiers.Evaluation")(to_instances(train), costs)
    evaluation.evaluateModel(classifier, to_instances(test))
    return evaluation


def wekas_scores(evaluation):
    """Weka's AUC would count rows without a class as negatives, so their predictions are taken out."""
    for prediction in list(evaluation.predictions()):
        if np.isnan(prediction.actual()):
            evaluation.predictions().remove(prediction)
    return {
        "error": evaluation.pctIncorrect() / 100,
        "balanced-error": 1 - np.nanmean([evaluation.recall(label) for label in range(3)]),
        "kappa": evaluation.kappa(),
        "auc": evaluation.weightedAreaUnderROC(),
        "log-loss": evaluation.SFMeanSchemeEntropy(),
        "cost": evaluation.avgCost(),
    }


def our_scores(predictions):
    """The other metrics are tested in tests/metrics, and beside the Experimenter's."""
    metrics = [METRICS[name] for name in ("error", "balanced-error", "kappa", "auc", "log-loss")]
    return {metric.name: metric.score(predictions) for metric in (*metrics, find_metric("", COSTS))}


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize(("text", "rounds"), SEARCHES)
def test_the_staged_search_and_every_metric_equal_wekas(text, rounds, data):
    train, test = (DATA[data](gappy(seed)) for seed in (0, 1))
    method = composed(learner=text, grid={rounds: "1:4:1"} if rounds else None)
    learners = [method.parsed_learner.with_setting(each) for each in method.settings(SEED)]
    try:
        expected = [evaluation.errorRate() for evaluation in wekas_search(learners, train)]
    except java("java.lang.Exception") as refusal:
        assert data == "attribute weights", refusal
        with pytest.raises(WekatuneError, match="attribute weights"):
            tuned(method, train, test, SearchOptions(folds=FOLDS, seed=SEED))
        return
    fit = tuned(method, train, test, SearchOptions(folds=FOLDS, seed=SEED))
    choice = fit.choice
    assert [trial.error for trial in choice.trials] == pytest.approx(expected, abs=1e-12)
    assert choice.learner == learners[np.argmin(np.round(expected, 12))]

    ours = our_scores(Predictions.of(fit.fitted.probabilities, test.classes, test.weights))
    fitted_on = train.take(np.flatnonzero(~np.isnan(train.classes)))
    assert ours == pytest.approx(wekas_scores(wekas_test(choice.learner, fitted_on, test)), abs=1e-9, nan_ok=True)

    if data == "gaps" and rounds in ("I", "N"):
        stock = tuned(method, train, test, SearchOptions(folds=FOLDS, seed=SEED, engine="stock"))
        assert (choice.learner, choice.best) == (stock.choice.learner, stock.choice.best)
        np.testing.assert_array_equal(fit.fitted.probabilities, stock.fitted.probabilities)


def test_every_base_learner_that_ships_is_tried():
    tried = " ".join(str(parse(text)) for text, _ in SEARCHES).replace('"', " ")
    kinds = ("trees", "rules", "lazy", "bayes", "functions")
    shipped = [name for name in weka_classes("weka.classifiers.Classifier") if name.split(".")[2] in kinds]
    assert [name for name in shipped if f"{name} " not in tried] == []


def test_unclassified_rows_occur():
    fit = tuned(composed(learner=f"{LEAVES_ROWS_UNCLASSIFIED} -W J48"), gappy(0), gappy(1))
    assert 5 < (fit.fitted.probabilities.sum(axis=1) == 0).sum() < 30


def test_auc_is_undefined_with_one_class():
    test = invented().take(np.arange(0, 60, 3))
    fit = tuned(composed(learner="J48"), invented(), test)
    assert np.isnan(wekas_test(parse("J48"), invented(), test).weightedAreaUnderROC())
    assert np.isnan(METRICS["auc"].score(Predictions.of(fit.fitted.probabilities, test.classes, test.weights)))
