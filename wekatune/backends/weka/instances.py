"""Datasets to Weka's Instances and back, in whole arrays: a call across the bridge for each row is slow."""

from functools import cache, lru_cache

import jpype
import numpy as np

from wekatune.backends.weka.handles import as_function, method
from wekatune.backends.weka.jvm import Java, java
from wekatune.core.dataset import Attribute, Dataset, Floats

_BLOCK = 20_000


def to_instances(dataset: Dataset, *, hide_class: bool = False) -> Java:
    instances = java("weka.core.Instances")(header(dataset.attributes, dataset.class_index), len(dataset))
    for start in range(0, len(dataset), _BLOCK):
        block = np.array(dataset.values[start : start + _BLOCK], order="C")
        if hide_class:
            block[:, dataset.class_index] = np.nan
        rows = java("java.util.Arrays").stream(jpype.JArray.of(block)).map(_row_maker(dataset.sparse))
        instances.addAll(rows.collect(java("java.util.stream.Collectors").toList()))
    for row in np.flatnonzero(dataset.weights != 1).tolist():
        instances.instance(row).setWeight(dataset.weights[row])
    return instances


@lru_cache(maxsize=256)
def header(attributes: tuple[Attribute, ...], class_index: int) -> Java:
    declared = java("java.util.ArrayList")()
    for attribute in attributes:
        labels = [] if attribute.labels is None else [java("java.util.ArrayList")(list(attribute.labels))]
        made = java("weka.core.Attribute")(attribute.name, *labels)
        made.setWeight(attribute.weight)
        declared.add(made)
    instances = java("weka.core.Instances")("data", declared, 0)
    instances.setClassIndex(class_index)
    return instances


def column(instances: Java, position: int) -> Floats:
    return np.array(instances.attributeToDoubleArray(position), dtype=np.float64)


def weights(instances: Java) -> Floats:
    return np.array(instances.stream().mapToDouble(_weight_getter()).toArray(), dtype=np.float64)


def labels(attribute: Java) -> tuple[str, ...]:
    return tuple(str(attribute.value(index)) for index in range(attribute.numValues()))


@cache
def _row_maker(sparse: bool) -> Java:
    row = java("weka.core.SparseInstance" if sparse else "weka.core.DenseInstance")
    handles = java("java.lang.invoke.MethodHandles")
    constructor = row.class_.getConstructor(jpype.JDouble.class_, jpype.JDouble[:].class_)
    handle = handles.publicLookup().unreflectConstructor(constructor)
    return as_function(handles.insertArguments(handle, 0, java("java.lang.Double")(1.0)))


@cache
def _weight_getter() -> Java:
    return as_function(method("weka.core.Instance", "weight"), "ToDoubleFunction")
