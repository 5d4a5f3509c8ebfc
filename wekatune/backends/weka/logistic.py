"""Writes a `Linear` predictor as Weka's Logistic, and reads it back."""

import jpype
import numpy as np

from wekatune.backends.weka.handles import call_private, get_private, set_private
from wekatune.backends.weka.jvm import Java, java
from wekatune.predictors.linear import Linear

_LOGISTIC = "weka.classifiers.functions.Logistic"
_FILTERS = "weka.filters.unsupervised.attribute"
_MARK = "fitted by SciPy"
"""The name of the header inside the model, by which it is told from one that Weka trained."""


def write(linear: Linear, header: Java) -> Java:
    """Logistic passes each row through three filters of its own."""
    filling = _for_header("ReplaceMissingValues", header)
    set_private(filling, "m_ModesAndMeans", jpype.JDouble[:](linear.fill_values))
    keeping_all = _for_header("RemoveUseless", header)
    set_private(keeping_all, "m_removeFilter", _for_header("Remove", header))
    call_private(keeping_all, "setOutputFormat", header)
    indicators = _for_header("NominalToBinary", header)
    inputs = indicators.getOutputFormat()
    inputs.setRelationName(_MARK)

    logistic = java(_LOGISTIC)()
    logistic.setRidge(linear.penalty)  # Weka prints it
    set_private(logistic, "m_ReplaceMissingValues", filling)
    set_private(logistic, "m_AttFilter", keeping_all)
    set_private(logistic, "m_NominalToBinary", indicators)
    set_private(logistic, "m_structure", inputs)
    set_private(logistic, "m_ClassIndex", jpype.JInt(inputs.classIndex()))
    set_private(logistic, "m_NumClasses", jpype.JInt(inputs.numClasses()))
    set_private(logistic, "m_NumPredictors", jpype.JInt(inputs.numAttributes() - 1))
    set_private(logistic, "m_Par", jpype.JArray.of(np.vstack([linear.intercepts, linear.coefficients]).copy("C")))
    return logistic


def _for_header(name: str, header: Java) -> Java:
    made = java(f"{_FILTERS}.{name}")()
    made.setInputFormat(header)
    return made


def is_written_here(classifier: Java) -> bool:
    if classifier.getClass() != java(_LOGISTIC).class_:
        return False
    inputs = get_private(classifier, "m_structure")
    return inputs is not None and bool(inputs.relationName() == _MARK)


def read(logistic: Java) -> Linear:
    fill_values = get_private(get_private(logistic, "m_ReplaceMissingValues"), "m_ModesAndMeans")
    parameters = np.array(logistic.coefficients())
    return Linear(np.array(fill_values), parameters[1:], parameters[0], float(logistic.getRidge()))
