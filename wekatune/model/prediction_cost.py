"""About how long a model takes to predict a row. No clock is asked, so that whatever depends on it repeats exactly."""

import re

from wekatune.backends.native.backend import ROUNDS
from wekatune.core.dataset import Dataset
from wekatune.core.learner import Learner
from wekatune.predictors.trees import trees_a_round
from wekatune.search.choice import Choice

# In microseconds.
_ANY_LEARNER = 5
_MANY_TREES = 25
_A_TEXT = 100
_A_TREE_OR_COLUMN_IN_ARRAYS = 0.02
_A_TRAINING_CELL = {"IBk": 0.006, "KStar": 0.3, "LWL": 1.0}
"""These compare a row with the training rows."""
_A_TRAINING_CELL_AND_CLASS = 0.002
_KERNELS = {"RBFKernel", "Puk"}
_A_COLUMN_AND_CLASS = 0.04
_BAYES = {"NaiveBayes", "BayesNet"}
_ENSEMBLES = {"AdaBoostM1", "Bagging", "LogitBoost", "RandomCommittee", "RandomForest", "RandomSubSpace"}


def seconds_a_prediction(choice: Choice, training: Dataset) -> float:
    learners = dict.fromkeys(choice.voters or [choice.learner])
    return sum(_microseconds(learner, training) for learner in learners) / 1e6


def _microseconds(learner: Learner, training: Dataset) -> float:
    columns = len(training.features)
    for_texts = _A_TEXT * len(training.text_columns)
    if not learner.is_wekas:
        trees = int(learner.option(ROUNDS) or 0) * trees_a_round(len(training.labels))
        return for_texts + _A_TREE_OR_COLUMN_IN_ARRAYS * (trees + columns)
    names = set(re.findall(r"\w+", str(learner)))
    a_cell = sum(cost for name, cost in _A_TRAINING_CELL.items() if name in names)
    a_column = a_cell * len(training)
    if names & _KERNELS:  # there is a machine for each pair of classes
        a_column += _A_TRAINING_CELL_AND_CLASS * len(training) * (len(training.labels) - 1)
    if names & _BAYES:
        a_column += _A_COLUMN_AND_CLASS * len(training.labels)
    return for_texts + (_MANY_TREES if names & _ENSEMBLES else _ANY_LEARNER) + a_column * columns
