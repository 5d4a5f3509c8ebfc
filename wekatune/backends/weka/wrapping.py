"""Builds a calibration and a decision rule into a fitted classifier, from Weka's own classes.

Weka would fit these wrappers itself, on folds of its own. Ours come fitted, so they are filled in from outside.
"""

from collections.abc import Sequence

import jpype
import numpy as np

from wekatune.backends.weka import instances
from wekatune.backends.weka.fitting import fit
from wekatune.backends.weka.handles import private_field
from wekatune.backends.weka.jvm import Java, java
from wekatune.backends.weka.learners import parse
from wekatune.core.dataset import Attribute, Dataset


def calibrated(classifier: Java, header: Java, floor: int, slope: float, offsets: Sequence[float]) -> Java:
    """A Stacking whose Logistic gives softmax(slope * log(p + 10^floor) + offsets)."""
    labels, classes = instances.labels(header.classAttribute()), len(offsets)
    columns = (*(Attribute(f"probability of {label}") for label in labels), Attribute("class", labels))
    blank = Dataset(columns, np.column_stack([np.eye(classes), np.arange(classes)]), np.ones(classes), classes)
    examples = instances.to_instances(blank)
    meta = fit(parse(f'FilteredClassifier -F "MathExpression -E log(A+pow(10,{floor}))" -W Logistic -- -M 1'), examples)
    scores = np.vstack([offsets, slope * np.eye(classes)])
    _set(
        meta.getClassifier(), "m_Par", jpype.JArray.of(np.ascontiguousarray(scores[:, :-1] - scores[:, -1:]))
    )  # against the last class

    stacking = java("weka.classifiers.meta.Stacking")()
    stacking.setClassifiers([classifier])
    stacking.setMetaClassifier(meta)
    _set(stacking, "m_BaseFormat", header)
    _set(stacking, "m_MetaFormat", examples.stringFreeStructure())
    return stacking


def deciding(classifier: Java, costs: Sequence[Sequence[float]]) -> Java:
    """A CostSensitiveClassifier that answers the class of least expected cost."""
    matrix = java("weka.classifiers.CostMatrix")(len(costs))
    for (actual, predicted), cost in np.ndenumerate(costs):
        matrix.setElement(actual, predicted, float(cost))
    wrapper = java("weka.classifiers.meta.CostSensitiveClassifier")()
    wrapper.setClassifier(classifier)
    wrapper.setCostMatrix(matrix)
    wrapper.setMinimizeExpectedCost(True)
    wrapper.setOnDemandDirectory(java("java.io.File")("."))  # the default would put this machine's path in the model
    return wrapper


def _set(owner: Java, name: str, value: Java) -> None:
    private_field(owner, name).set(owner, value)
