"""Asks fitted Weka classifiers for probabilities."""

import threading
from functools import cache, cached_property
from weakref import WeakKeyDictionary

import jpype
import numpy as np

from wekatune.backends.weka.handles import as_function, method_handle
from wekatune.backends.weka.instances import to_instances
from wekatune.backends.weka.jvm import Java, java, translating_errors
from wekatune.backends.weka.stateless import is_stateless_classifier
from wekatune.core.dataset import Dataset, Floats

_in_java: WeakKeyDictionary[Dataset, Java] = WeakKeyDictionary()
"""The members of a vote are asked about the same rows, which so cross to Java only once."""


class WekaPredictor:
    """A fitted classifier in Java."""

    def __init__(self, classifier: Java) -> None:
        self.classifier = classifier
        self._in_use = threading.Lock()  # filters and networks keep the current row in their fields

    @cached_property
    def is_stateless(self) -> bool:
        with self._in_use, translating_errors():
            return is_stateless_classifier(self.classifier)

    def probabilities(self, dataset: Dataset) -> Floats:
        with self._in_use, translating_errors():
            if dataset not in _in_java:
                _in_java[dataset] = to_instances(dataset, hide_class=True)
            return probabilities(self.classifier, _in_java[dataset])


def probabilities(classifier: Java, test: Java) -> Floats:
    """One row of class probabilities for each test row, asked for in the way that Weka's Evaluation asks."""
    if test.isEmpty():
        return np.empty((0, test.numClasses()))
    if _answers_in_a_batch(classifier):
        return np.array(classifier.distributionsForInstances(test), dtype=np.float64)
    row_by_row = test.stream().flatMapToDouble(as_function(_distribution_handle().bindTo(classifier)))
    return np.array(row_by_row.toArray(), dtype=np.float64).reshape(len(test), -1)


def _answers_in_a_batch(classifier: Java) -> bool:
    if not isinstance(classifier, java("weka.core.BatchPredictor")):
        return False
    return _batch_is_a_plain_loop(classifier.__class__) or bool(classifier.implementsMoreEfficientBatchPrediction())


@cache
def _batch_is_a_plain_loop(kind: Java) -> bool:
    """The inherited batch method gives the answers of single rows, and is quicker than a stream."""
    batch = kind.class_.getMethod("distributionsForInstances", java("weka.core.Instances").class_)
    return bool(batch.getDeclaringClass() == java("weka.classifiers.AbstractClassifier").class_)


@cache
def _distribution_handle() -> Java:
    """A method handle that takes a classifier and a row, and gives a stream of probabilities."""
    row = java("weka.core.Instance").class_
    predict = method_handle("weka.classifiers.Classifier", "distributionForInstance", row)
    as_stream = method_handle("java.util.Arrays", "stream", jpype.JDouble[:].class_)
    return java("java.lang.invoke.MethodHandles").filterReturnValue(predict, as_stream)
