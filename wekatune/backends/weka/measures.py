"""Measurements that Weka makes of a fitted model or of a dataset."""

import re

import numpy as np

from wekatune.backends.weka import instances
from wekatune.backends.weka.jvm import Java, java, translated
from wekatune.core.dataset import Dataset, Floats

_SIZE_MEASURES = {"measureTreeSize": "tree nodes", "measureNumRules": "rules"}


def structure(classifier: Java) -> tuple[float, str] | None:
    """A model's size in its own unit. For a boosted model, the mean size of a member."""
    name = str(classifier.getClass().getSimpleName())
    if name == "AdaBoostM1":
        field = java("weka.classifiers.IteratedSingleClassifierEnhancer").class_.getDeclaredField("m_Classifiers")
        field.setAccessible(True)
        sizes = [size for member in field.get(classifier) if (size := structure(member))]
        return (float(np.mean([size for size, _ in sizes])), f"{sizes[0][1]} a member") if sizes else None
    if name == "MultilayerPerceptron":
        units = len(re.findall(r"^(?:Sigmoid|Linear) Node", str(classifier), re.MULTILINE))
        outputs = len(re.findall(r"^Class ", str(classifier), re.MULTILINE))
        return units - outputs, "hidden units"
    if isinstance(classifier, java("weka.core.AdditionalMeasureProducer")):
        offered = {str(each) for each in java("java.util.Collections").list(classifier.enumerateMeasures())}
        for measure, unit in _SIZE_MEASURES.items():
            if measure in offered:
                return float(classifier.getMeasure(measure)), unit
    return None


def discretised(dataset: Dataset) -> Floats:
    """The dataset's values, with numeric attributes cut into bins by Fayyad and Irani's method."""
    with translated():
        data = instances.to_instances(dataset)
        discretize = java("weka.filters.supervised.attribute.Discretize")()
        discretize.setUseBinNumbers(True)
        discretize.setInputFormat(data)
        binned = java("weka.filters.Filter").useFilter(data, discretize)
        return np.asarray(instances.matrix(binned))
