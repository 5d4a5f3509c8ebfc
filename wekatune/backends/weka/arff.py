"""Parses ARFF text with Weka's own reader, which defines the format."""

from dataclasses import dataclass
from typing import Literal

from wekatune.backends.weka import instances
from wekatune.backends.weka.jvm import Java, java, translated
from wekatune.core.dataset import Floats

Kind = Literal["numeric", "nominal", "string", "date", "relational"]
_KINDS: tuple[Kind, ...] = ("numeric", "nominal", "string", "date", "relational")  # by Weka's type number


@dataclass(frozen=True)
class Declared:
    name: str
    kind: Kind
    labels: tuple[str, ...]
    """A nominal attribute's labels, or the texts that a string attribute's values point to."""
    weight: float


def declarations(data: Java) -> list[Declared]:
    found = []
    for position in range(data.numAttributes()):
        attribute = data.attribute(position)
        kind = _KINDS[attribute.type()]
        labels = instances.labels(attribute) if kind in ("nominal", "string") else ()
        found.append(Declared(str(attribute.name()), kind, labels, float(attribute.weight())))
    return found


def parse(text: str) -> tuple[list[Declared], list[Floats], Floats]:
    """The attributes, a column of values for each, and the rows' weights."""
    with translated():
        data = java("weka.core.Instances")(java("java.io.StringReader")(text))
        columns = [instances.column(data, position) for position in range(data.numAttributes())]
        return declarations(data), columns, instances.weights(data)
