"""Lets any learner take text, through Weka's StringToWordVector.

The filter becomes part of the learner, so it learns its words inside each fold and is saved in the model.
"""

from wekatune.backends.weka import learners
from wekatune.core.dataset import Dataset
from wekatune.core.errors import RefusedError
from wekatune.core.learner import Learner, filtered

# The prefix keeps a word from clashing with a column's name.
_BAG_OF_WORDS = "weka.filters.unsupervised.attribute.StringToWordVector -P word:"
_CLASSES_THAT_READ_TEXT = ("StringToWordVector", "StringToNominal", "StringKernel", "Text")


def reads_text(learner: Learner) -> bool:
    """Told by its classes' names, since Weka's capabilities also say yes for learners that only ignore text."""
    try:
        return any(name.endswith(_CLASSES_THAT_READ_TEXT) for name in learners.classes(learner))
    except RefusedError:
        return False


def with_text_filter(learner: Learner, dataset: Dataset) -> Learner:
    """The learner as it is, unless the dataset has text that it cannot read."""
    if dataset.texts is None or reads_text(learner):
        return learner
    return filtered(_BAG_OF_WORDS, learner)
