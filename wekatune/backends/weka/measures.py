"""Measurements that Weka makes of a fitted model or of a dataset."""

import re

import numpy as np

from wekatune.backends.weka import instances
from wekatune.backends.weka.handles import get_private
from wekatune.backends.weka.jvm import Java, java, translating_errors
from wekatune.core.dataset import Dataset, Floats

_SIZE_MEASURES = {"measureTreeSize": "tree nodes", "measureNumRules": "rules"}


def structure(classifier: Java) -> tuple[float, str] | None:
    """A model's size in its own unit. For a boosted model, the mean size of a member."""
    name = str(classifier.getClass().getSimpleName())
    if name == "AdaBoostM1":
        return _mean_structure(get_private(classifier, "m_Classifiers"))
    if name == "MultilayerPerceptron":
        units = len(re.findall(r"^(?:Sigmoid|Linear) Node", str(classifier), re.MULTILINE))
        outputs = len(re.findall(r"^Class ", str(classifier), re.MULTILINE))
        return units - outputs, "hidden units"
    if isinstance(classifier, java("weka.core.AdditionalMeasureProducer")):
        offered = {str(measure) for measure in java("java.util.Collections").list(classifier.enumerateMeasures())}
        for measure, unit in _SIZE_MEASURES.items():
            if measure in offered:
                return float(classifier.getMeasure(measure)), unit
    return None


def _mean_structure(members: Java) -> tuple[float, str] | None:
    measured = list(filter(None, map(structure, members)))
    if not measured:
        return None
    sizes, units = zip(*measured, strict=True)
    return float(np.mean(sizes)), f"{units[0]} a member"


def discretised(dataset: Dataset) -> Floats:
    """The dataset's values, with numeric attributes cut into bins by Fayyad and Irani's method."""
    with translating_errors():
        data = instances.to_instances(dataset)
        discretize = java("weka.filters.supervised.attribute.Discretize")()
        discretize.setUseBinNumbers(True)
        discretize.setInputFormat(data)
        binned = java("weka.filters.Filter").useFilter(data, discretize)
        return np.asarray(instances.matrix(binned))
