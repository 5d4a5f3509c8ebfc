"""Parses ARFF text with Weka's own reader, which defines the format."""

from typing import Any

from wekatune.backends.weka import instances
from wekatune.backends.weka.jvm import Java, java, translating_errors
from wekatune.core.dataset import Declaration, Floats, Kind

_KINDS: tuple[Kind, ...] = ("numeric", "nominal", "string", "date", "relational")  # by Weka's type number


def declarations(data: Java) -> list[Declaration]:
    declared = []
    for position in range(data.numAttributes()):
        attribute = data.attribute(position)
        kind = _KINDS[attribute.type()]
        labels = instances.labels(attribute) if kind in ("nominal", "string") else ()
        declared.append(Declaration(str(attribute.name()), kind, labels, float(attribute.weight())))
    return declared


def parse(text: str, *, sparse: bool = False) -> tuple[list[Declaration], Any, Floats]:
    """The attributes, a matrix of the rows' values, and the rows' weights."""
    with translating_errors():
        data = java("weka.core.Instances")(java("java.io.StringReader")(text))
        return declarations(data), instances.matrix(data, sparse=sparse), instances.weights(data)
