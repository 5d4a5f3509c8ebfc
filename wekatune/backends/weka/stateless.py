"""Which fitted models may be asked for predictions more than once.

Predicting changes some models: IBk widens its attributes' ranges with each row, and AddID counts on. Weka's
evaluation asks a model once, so only a model known to stay as it is may be shared between counts of rounds or
between a Vote's members. Whatever is not listed here, a package's classes included, is fitted anew for each use.
"""

from wekatune.backends.weka.jvm import Java, translating_errors
from wekatune.backends.weka.learners import classes, classes_of, create, words_in_full
from wekatune.core.errors import RefusedError
from wekatune.core.learner import FILTERED, Learner

_BY_PACKAGE = {
    "classifiers.bayes": "BayesNet NaiveBayes NaiveBayesMultinomial NaiveBayesMultinomialUpdateable "
    "NaiveBayesUpdateable",
    "classifiers.bayes.net.estimate": "SimpleEstimator",
    "classifiers.bayes.net.search.local": "K2 TAN",
    "classifiers.functions": "LinearRegression Logistic MultilayerPerceptron SGD SimpleLinearRegression "
    "SimpleLogistic SMO VotedPerceptron",
    "classifiers.functions.supportVector": "NormalizedPolyKernel PolyKernel Puk RBFKernel",
    "classifiers.meta": "AdaBoostM1 Bagging ClassificationViaRegression FilteredClassifier LogitBoost "
    "MultiClassClassifier RandomCommittee RandomSubSpace Vote",
    "classifiers.rules": "JRip M5Rules OneR PART ZeroR",
    "classifiers.trees": "DecisionStump HoeffdingTree J48 LMT M5P RandomForest RandomTree REPTree",
    "filters": "AllFilter MultiFilter",
    "filters.supervised.attribute": "ClassConditionalProbabilities Discretize NominalToBinary",
    "filters.unsupervised.attribute": "Center Discretize MergeInfrequentNominalValues MergeManyValues "
    "NominalToBinary Normalize Remove RemoveUseless ReplaceMissingValues Standardize StringToWordVector",
    "filters.unsupervised.instance": "Resample ReservoirSample",
    "core.stemmers": "NullStemmer",
    "core.stopwords": "Null",
    "core.tokenizers": "CharacterNGramTokenizer WordTokenizer",
}
STATELESS = frozenset(f"weka.{package}.{name}" for package, names in _BY_PACKAGE.items() for name in names.split())
_ALSO_ONCE_FITTED = {
    "weka.classifiers.meta.CostSensitiveClassifier",
    "weka.classifiers.meta.Stacking",
    "weka.filters.unsupervised.attribute.MathExpression",
}
"""Predicting leaves these as they are too, but no test holds them to Weka's answers when a fit is paused."""
_IBK = "weka.classifiers.lazy.IBk"
_NEIGHBOURS = frozenset([_IBK, "weka.core.neighboursearch.LinearNNSearch", "weka.core.EuclideanDistance"])


def is_stateless(learner: Learner) -> bool:
    try:
        return classes(learner) <= STATELESS or _is_stateless_with_neighbours(learner)
    except RefusedError:
        return False


def is_stateless_classifier(classifier: Java) -> bool:
    return classes_of(classifier) <= STATELESS | _ALSO_ONCE_FITTED | _fixed_neighbours(classifier)


def _is_stateless_with_neighbours(learner: Learner) -> bool:
    if not classes(learner) <= STATELESS | _NEIGHBOURS:
        return False
    with translating_errors():
        return bool(_fixed_neighbours(create(learner)))


def _fixed_neighbours(classifier: Java) -> frozenset[str]:
    """IBk's classes, if it is a filtered IBk that never looks at the ranges which predicting widens.

    They serve to scale distances, which -D turns off, and to say how far off a missing value is.
    """
    used = classes_of(classifier)
    classifiers = {name for name in used if name.startswith("weka.classifiers.")}
    has_no_gaps = classifiers == {FILTERED, _IBK} and "weka.filters.unsupervised.attribute.ReplaceMissingValues" in used
    distances = [word.split() for word in words_in_full(classifier) if word.startswith("weka.core.EuclideanDistance ")]
    return _NEIGHBOURS if has_no_gaps and all("-D" in distance for distance in distances) else frozenset()
