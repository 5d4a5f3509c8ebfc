"""Datasets to Weka's Instances and back, in whole arrays: a call across the bridge for each row is slow."""

from functools import cache, lru_cache
from typing import Any

import jpype
import numpy as np

from wekatune.backends.weka.handles import as_function, method_handle, take
from wekatune.backends.weka.jvm import Java, java
from wekatune.core.dataset import Attribute, Dataset, Floats, Rows, as_sparse, stacked

RELATION = "read by wekatune"
"""The name of every header, by which a model file is known as ours."""
_ROWS_A_BLOCK = 20_000
_CELLS_A_BLOCK = 1_000_000


def to_instances(dataset: Dataset, *, hide_class: bool = False) -> Java:
    template = header(dataset.attributes, dataset.class_index)
    if dataset.texts is not None:  # a string attribute collects its texts, so it cannot be shared
        template = template.stringFreeStructure()
    instances = java("weka.core.Instances")(template, len(dataset))
    if dataset.sparse:
        _add_sparse(instances, dataset, hide_class)
    else:
        _add_dense(instances, dataset, hide_class)
    for row in np.flatnonzero(dataset.weights != 1).tolist():
        instances.instance(row).setWeight(dataset.weights[row])
    for position, texts in dataset.texts_by_column.items():
        for row in np.flatnonzero(~np.isnan(dataset.column(position))).tolist():
            instances.instance(row).setValue(position, texts[row])
    return instances


def sample_to_instances(sample: Rows) -> Java:
    """As in Weka's own resamples, the copies of a row share its values, so more of them fit the processor's cache."""
    distinct, positions = np.unique(sample.index, return_inverse=True)
    originals = to_instances(sample.dataset.take(distinct))
    instances = java("weka.core.Instances")(originals, len(sample))
    instances.addAll(java("java.util.Arrays").asList(take(originals.toArray(), positions)))
    return instances


def _add_dense(instances: Java, dataset: Dataset, hide_class: bool) -> None:
    for start in range(0, len(dataset), _ROWS_A_BLOCK):
        block = np.array(dataset.values[start : start + _ROWS_A_BLOCK], order="C")
        if hide_class:
            block[:, dataset.class_index] = np.nan
        rows = java("java.util.Arrays").stream(jpype.JArray.of(block)).map(_row_maker())
        instances.addAll(rows.collect(java("java.util.stream.Collectors").toList()))


def _add_sparse(instances: Java, dataset: Dataset, hide_class: bool) -> None:
    sparse_row = java("weka.core.SparseInstance")
    width = len(dataset.attributes)
    for positions, values in dataset.cells_by_row():
        row = sparse_row(1.0, jpype.JDouble[:](values), jpype.JInt[:](positions), width)
        if hide_class:
            row.setMissing(dataset.class_index)
        instances.add(row)


@lru_cache(maxsize=256)
def header(attributes: tuple[Attribute, ...], class_index: int) -> Java:
    """Instances without rows. They are cached and so shared: copy them before adding any."""
    declared = java("java.util.ArrayList")([_weka_attribute(attribute) for attribute in attributes])
    instances = java("weka.core.Instances")(RELATION, declared, 0)
    instances.setClassIndex(class_index)
    return instances


def _weka_attribute(attribute: Attribute) -> Java:
    make = java("weka.core.Attribute")
    if attribute.is_text:
        made = make(attribute.name, True)
    elif attribute.labels is None:
        made = make(attribute.name)
    else:
        made = make(attribute.name, java("java.util.ArrayList")(list(attribute.labels)))
    made.setWeight(attribute.weight)
    return made


def matrix(instances: Java, *, sparse: bool = False) -> Any:
    """All values, as an array or as a SciPy matrix."""
    width = instances.numAttributes()
    if not sparse:
        return np.column_stack([column(instances, position) for position in range(width)])
    step = max(_CELLS_A_BLOCK // width, 1)
    blocks = []
    for start in range(0, len(instances), step):  # only one block at a time is ever dense
        rows = range(start, min(start + step, len(instances)))
        block = [np.asarray(instances.instance(row).toDoubleArray()) for row in rows]
        blocks.append(as_sparse(np.array(block)))
    return stacked(blocks)


def column(instances: Java, position: int) -> Floats:
    return np.array(instances.attributeToDoubleArray(position), dtype=np.float64)


def weights(instances: Java) -> Floats:
    return np.array(instances.stream().mapToDouble(_weight_getter()).toArray(), dtype=np.float64)


def labels(attribute: Java) -> tuple[str, ...]:
    return tuple(str(attribute.value(index)) for index in range(attribute.numValues()))


@cache
def _row_maker() -> Java:
    """A Java function from an array of values to a row of weight 1."""
    row = java("weka.core.DenseInstance")
    handles = java("java.lang.invoke.MethodHandles")
    constructor = row.class_.getConstructor(jpype.JDouble.class_, jpype.JDouble[:].class_)
    handle = handles.publicLookup().unreflectConstructor(constructor)
    return as_function(handles.insertArguments(handle, 0, java("java.lang.Double")(1.0)))


@cache
def _weight_getter() -> Java:
    return as_function(method_handle("weka.core.Instance", "weight"), "ToDoubleFunction")
