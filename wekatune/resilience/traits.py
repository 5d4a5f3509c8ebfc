"""What can be measured of a dataset without fitting anything."""

import msgspec
import numpy as np

from wekatune.backends.weka.measures import discretised
from wekatune.core.dataset import Dataset, Floats, Rows


class Traits(msgspec.Struct, frozen=True):
    rows: int
    numeric: int
    nominal: int
    inputs: int
    """Attributes, with a nominal one counted once a label."""
    classes: int
    missing_share: float
    majority_share: float
    mutual_information: float
    """With the class, in bits, averaged over attributes."""
    irrelevant_share: float


def measure_traits(dataset: Dataset) -> Traits:
    from scipy.stats import chi2

    dataset = Rows.of(dataset).labelled().copy_out()
    tables = _contingency_tables(dataset)
    bits = [_information(table) for table in tables]
    # The G-test, attribute by attribute: one that matters only together with others looks irrelevant too.
    unrelated = [
        min(table.shape) < 2
        or chi2.sf(2 * np.log(2) * table.sum() * found, (len(table) - 1) * (table.shape[1] - 1)) > 0.05
        for table, found in zip(tables, bits, strict=True)
    ]
    nominal = sum(dataset.attributes[column].labels is not None for column in dataset.features)
    _, class_sizes = np.unique(dataset.classes, return_counts=True)
    return Traits(
        rows=len(dataset),
        numeric=len(dataset.features) - nominal,
        nominal=nominal,
        inputs=dataset.inputs,
        classes=len(class_sizes),
        missing_share=dataset.missing_cells / len(dataset) / len(dataset.features),
        majority_share=float(class_sizes.max() / len(dataset)),
        mutual_information=float(np.mean(bits)),
        irrelevant_share=float(np.mean(unrelated)),
    )


def mutual_information(dataset: Dataset) -> float:
    """The mean over attributes, in bits, after Fayyad and Irani's discretisation."""
    return float(np.mean([_information(table) for table in _contingency_tables(dataset)]))


def _contingency_tables(dataset: Dataset) -> list[Floats]:
    """Counts of each attribute's values by class, over the rows where both are known."""
    values = discretised(dataset)
    tables = []
    for column in dataset.features:
        pairs = values[:, [column, dataset.class_index]]
        rows, columns = (np.unique(each, return_inverse=True)[1] for each in pairs[~np.isnan(pairs).any(axis=1)].T)
        table = np.zeros((rows.max(initial=0) + 1, columns.max(initial=0) + 1))
        np.add.at(table, (rows, columns), 1)
        tables.append(table)
    return tables


def _information(table: Floats) -> float:
    joint = table / max(table.sum(), 1)
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return float(joint[joint > 0] @ np.log2(joint[joint > 0] / independent[joint > 0]))
