"""A dataset's meta-features: what can be measured of it without fitting anything.

SciPy's `stats` is slow to import, so each function imports it when it is called.
"""

from typing import Any

import msgspec
import numpy as np

from wekatune.backends.weka.measures import discretised
from wekatune.core.dataset import Dataset, Ints, Rows
from wekatune.metrics.statistics import LEVEL


class Traits(msgspec.Struct, frozen=True):
    rows: int
    numeric: int
    nominal: int
    inputs: int
    """The number of attributes, where a nominal one counts once for each of its labels."""
    classes: int
    missing_share: float
    majority_share: float
    mutual_information: float
    """With the class, in bits, averaged over attributes."""
    irrelevant_share: float
    """The share of attributes that seem independent of the class."""


def measure_traits(dataset: Dataset) -> Traits:
    dataset = Rows.of(dataset).labelled().copy_out()
    tables = _contingency_tables(dataset)
    return Traits(
        **count_traits(dataset),
        mutual_information=float(np.mean([_bits(table) for table in tables])),
        irrelevant_share=float(np.mean([_seems_independent(table) for table in tables])),
    )


def count_traits(dataset: Dataset) -> dict[str, Any]:
    """Those traits that are quick to find at any size."""
    _, class_sizes = np.unique(Rows.of(dataset).labelled().classes, return_counts=True)
    nominal = sum(dataset.attributes[column].labels is not None for column in dataset.features)
    return {
        "rows": int(class_sizes.sum()),
        "numeric": len(dataset.features) - nominal,
        "nominal": nominal,
        "inputs": dataset.inputs,
        "classes": len(class_sizes),
        "missing_share": dataset.missing_cells / len(dataset) / len(dataset.features),
        "majority_share": float(class_sizes.max() / class_sizes.sum()),
    }


def mutual_information(dataset: Dataset) -> float:
    """The mean over attributes, in bits, after Fayyad and Irani's discretisation."""
    return float(np.mean([_bits(table) for table in _contingency_tables(dataset)]))


def _contingency_tables(dataset: Dataset) -> list[Ints]:
    """For each attribute, the counts of its values by class, over the rows where both are known."""
    from scipy.stats.contingency import crosstab

    values = discretised(dataset)
    classes = values[:, dataset.class_index]
    tables = []
    for column in dataset.features:
        attribute = values[:, column]
        known = ~np.isnan(attribute) & ~np.isnan(classes)
        tables.append(crosstab(attribute[known], classes[known]).count)
    return tables


def _both_vary(table: Ints) -> bool:
    return bool(min(table.shape) > 1)


def _bits(table: Ints) -> float:
    """Mutual information: the Kullback-Leibler divergence of the counts from those that independence would give.

    scikit-learn has this as `mutual_info_score`, but importing that would slow `recommend` down.
    """
    from scipy.stats import contingency, entropy

    if not _both_vary(table):
        return 0.0
    return float(entropy(table.ravel(), contingency.expected_freq(table).ravel(), base=2))


def _seems_independent(table: Ints) -> bool:
    """By the G-test. An attribute that matters only together with others seems independent too."""
    from scipy.stats import chi2_contingency

    if not _both_vary(table):
        return True
    return bool(chi2_contingency(table, correction=False, lambda_="log-likelihood").pvalue > LEVEL)
