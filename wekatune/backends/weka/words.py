"""Lets any learner take text, through Weka's StringToWordVector.

The filter becomes part of the learner, so it learns its words inside each fold and is saved in the model.
"""

import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from wekatune.backends.weka import instances, learners
from wekatune.backends.weka.jvm import Java, java, translating_errors
from wekatune.core.dataset import Attribute, Dataset, Floats, as_sparse
from wekatune.core.errors import RefusedError
from wekatune.core.learner import Learner
from wekatune.core.scripts import has_words_without_spaces
from wekatune.predictors.protocol import Predictor

_FILTER = "weka.filters.unsupervised.attribute.StringToWordVector"
_BY_LETTERS = '-tokenizer "weka.core.tokenizers.CharacterNGramTokenizer -max 2 -min 1"'
_SAMPLE_TEXTS = 200
_CLASSES_THAT_READ_TEXT = ("StringToWordVector", "StringToNominal", "StringKernel", "Text")


def reads_text(learner: Learner) -> bool:
    """Told by its classes' names, since Weka's capabilities also say yes for learners that only ignore text."""
    try:
        return any(name.endswith(_CLASSES_THAT_READ_TEXT) for name in learners.classes(learner))
    except RefusedError:
        return False


def count_words(dataset: Dataset) -> int:
    """How many columns `with_text_filter` makes. Weka keeps 1,000 words for each class, and all that tie with those."""
    if dataset.texts is None:
        return 0
    others = len(dataset.attributes) - len(dataset.text_columns)
    return len(WordFilter.fitted(dataset, options="").attributes) - others


def bag_of_words(dataset: Dataset) -> str:
    """The filter for this dataset's texts."""
    return f"{_FILTER} {_options_for(dataset)}"


def _options_for(dataset: Dataset) -> str:
    """Words match whatever their case, and a prefix keeps them from clashing with a column's name.

    Where no spaces part the words, single letters and pairs of letters stand in for them.
    """
    step = len(dataset) // _SAMPLE_TEXTS + 1
    sample = [text for texts in dataset.texts_by_column.values() for text in texts[::step]]
    without_spaces = sum(len(text) for text in sample if has_words_without_spaces(text))
    return f"-L -P word: {_BY_LETTERS}" if without_spaces > sum(map(len, sample)) / 2 else "-L -P word:"


def with_text_filter(learner: Learner, dataset: Dataset) -> Learner:
    """The learner as it is, unless the dataset has text that it cannot read."""
    if dataset.texts is None or reads_text(learner):
        return learner
    return learners.behind_filter(bag_of_words(dataset), learner)


class WordFilter:
    """A fitted StringToWordVector, for the learners that Weka does not train."""

    CLASS = _FILTER

    def __init__(self, fitted: Java) -> None:
        self.filter = fitted
        self._in_use = threading.Lock()

    @classmethod
    def fitted(cls, train: Dataset, options: str = "-W 3000") -> Self:
        with translating_errors():
            words = java(cls.CLASS)()
            words.setOptions(java("weka.core.Utils").splitOptions(f"{options} {_options_for(train)}"))
            rows = instances.to_instances(train)
            words.setInputFormat(rows)
            java("weka.filters.Filter").useFilter(rows, words)
        return cls(words)

    @cached_property
    def attributes(self) -> tuple[Attribute, ...]:
        """The columns that are not text, and then one for each word."""
        header = self.filter.getOutputFormat()
        declared = [header.attribute(position) for position in range(header.numAttributes())]
        return tuple(Attribute(str(each.name()), instances.labels(each) or None) for each in declared)

    def apply(self, dataset: Dataset) -> Dataset:
        with self._in_use, translating_errors():
            rows = java("weka.filters.Filter").useFilter(instances.to_instances(dataset), self.filter)
            values = (
                instances.matrix(rows, sparse=True) if len(rows) else as_sparse(np.empty((0, len(self.attributes))))
            )
            return Dataset(self.attributes, values, dataset.weights, int(rows.classIndex()))


@dataclass(frozen=True, eq=False)
class OnWords:
    """A predictor that sees a column for each word in place of the texts."""

    words: WordFilter
    base: Predictor

    @property
    def is_stateless(self) -> bool:
        return self.base.is_stateless

    def probabilities(self, dataset: Dataset) -> Floats:
        return self.base.probabilities(self.words.apply(dataset))
