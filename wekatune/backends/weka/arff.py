"""Parses ARFF text with Weka's own reader, which defines the format."""

from dataclasses import dataclass
from typing import Any, Literal

from wekatune.backends.weka import instances
from wekatune.backends.weka.jvm import Java, java, translated
from wekatune.core.dataset import Floats

Kind = Literal["numeric", "nominal", "string", "date", "relational"]
_KINDS: tuple[Kind, ...] = ("numeric", "nominal", "string", "date", "relational")  # by Weka's type number


@dataclass(frozen=True)
class Declared:
    name: str
    kind: Kind
    labels: tuple[str, ...] = ()
    """A nominal attribute's labels, or the texts that a string attribute's values point to."""
    weight: float = 1.0


def declarations(data: Java) -> list[Declared]:
    found = []
    for position in range(data.numAttributes()):
        attribute = data.attribute(position)
        kind = _KINDS[attribute.type()]
        labels = instances.labels(attribute) if kind in ("nominal", "string") else ()
        found.append(Declared(str(attribute.name()), kind, labels, float(attribute.weight())))
    return found


def parse(text: str, *, sparse: bool = False) -> tuple[list[Declared], Any, Floats]:
    """The attributes, a matrix of the rows' values, and the rows' weights."""
    with translated():
        data = java("weka.core.Instances")(java("java.io.StringReader")(text))
        return declarations(data), instances.matrix(data, sparse=sparse), instances.weights(data)
