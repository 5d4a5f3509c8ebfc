"""Datasets to Weka's Instances and back, in whole arrays: a call across the bridge for each row is slow."""

from functools import cache, lru_cache
from typing import Any

import jpype
import numpy as np

from wekatune.backends.weka.handles import as_function, method
from wekatune.backends.weka.jvm import Java, java
from wekatune.core.dataset import Attribute, Dataset, Floats, as_sparse, stacked

_BLOCK = 20_000


def to_instances(dataset: Dataset, *, hide_class: bool = False) -> Java:
    template = header(dataset.attributes, dataset.class_index)
    if dataset.texts is not None:  # a string attribute collects its texts, so it cannot be shared
        template = template.stringFreeStructure()
    instances = java("weka.core.Instances")(template, len(dataset))
    (_add_sparse if dataset.sparse else _add_dense)(instances, dataset, hide_class)
    for row in np.flatnonzero(dataset.weights != 1).tolist():
        instances.instance(row).setWeight(dataset.weights[row])
    for at, texts in zip(dataset.text_columns, () if dataset.texts is None else dataset.texts.T, strict=True):
        for row in np.flatnonzero(~np.isnan(dataset.column(at))).tolist():
            instances.instance(row).setValue(at, texts[row])
    return instances


def _add_dense(instances: Java, dataset: Dataset, hide_class: bool) -> None:
    for start in range(0, len(dataset), _BLOCK):
        block = np.array(dataset.values[start : start + _BLOCK], order="C")
        if hide_class:
            block[:, dataset.class_index] = np.nan
        rows = java("java.util.Arrays").stream(jpype.JArray.of(block)).map(_row_maker())
        instances.addAll(rows.collect(java("java.util.stream.Collectors").toList()))


def _add_sparse(instances: Java, dataset: Dataset, hide_class: bool) -> None:
    sparse_row, width = java("weka.core.SparseInstance"), len(dataset.attributes)
    for positions, values in dataset.cells_by_row():
        row = sparse_row(1.0, jpype.JDouble[:](values), jpype.JInt[:](positions), width)
        if hide_class:
            row.setMissing(dataset.class_index)
        instances.add(row)


@lru_cache(maxsize=256)
def header(attributes: tuple[Attribute, ...], class_index: int) -> Java:
    declared, as_list = java("java.util.ArrayList")(), java("java.util.ArrayList")
    for attribute in attributes:
        kind = [True] if attribute.is_text else [] if attribute.labels is None else [as_list(list(attribute.labels))]
        made = java("weka.core.Attribute")(attribute.name, *kind)
        made.setWeight(attribute.weight)
        declared.add(made)
    instances = java("weka.core.Instances")("data", declared, 0)
    instances.setClassIndex(class_index)
    return instances


def matrix(instances: Java, *, sparse: bool = False) -> Any:
    """All values, as an array or as a SciPy matrix."""
    if not sparse:
        return np.column_stack([column(instances, at) for at in range(instances.numAttributes())])
    rows, step = len(instances), max(_BLOCK * 50 // instances.numAttributes(), 1)
    blocks = (
        [np.asarray(instances.instance(row).toDoubleArray()) for row in range(start, min(start + step, rows))]
        for start in range(0, rows, step)
    )
    return stacked([as_sparse(np.array(block)) for block in blocks])


def column(instances: Java, position: int) -> Floats:
    return np.array(instances.attributeToDoubleArray(position), dtype=np.float64)


def weights(instances: Java) -> Floats:
    return np.array(instances.stream().mapToDouble(_weight_getter()).toArray(), dtype=np.float64)


def labels(attribute: Java) -> tuple[str, ...]:
    return tuple(str(attribute.value(index)) for index in range(attribute.numValues()))


@cache
def _row_maker() -> Java:
    row = java("weka.core.DenseInstance")
    handles = java("java.lang.invoke.MethodHandles")
    constructor = row.class_.getConstructor(jpype.JDouble.class_, jpype.JDouble[:].class_)
    handle = handles.publicLookup().unreflectConstructor(constructor)
    return as_function(handles.insertArguments(handle, 0, java("java.lang.Double")(1.0)))


@cache
def _weight_getter() -> Java:
    return as_function(method("weka.core.Instance", "weight"), "ToDoubleFunction")
