"""Lets any learner take text, through Weka's StringToWordVector.

The filter becomes part of the learner, so it learns its words inside each fold and is saved in the model.
"""

from wekatune.backends.weka import learners
from wekatune.backends.weka.fitting import filtered
from wekatune.core.dataset import Dataset
from wekatune.core.errors import RefusedError
from wekatune.core.learner import Learner

# The prefix keeps a word from clashing with a column's name.
_WORDS = "weka.filters.unsupervised.attribute.StringToWordVector -P word:"
_TAKERS = ("StringToWordVector", "StringToNominal", "StringKernel", "Text")


def reads_text(learner: Learner) -> bool:
    """By its classes. Weka's capabilities also say yes for learners that only ignore text or pass it on."""
    try:
        return any(name.endswith(_TAKERS) for name in learners.classes(learner))
    except RefusedError:
        return False


def suited_to(dataset: Dataset, learner: Learner) -> Learner:
    if dataset.texts is None or reads_text(learner):
        return learner
    return filtered(_WORDS, learner)
