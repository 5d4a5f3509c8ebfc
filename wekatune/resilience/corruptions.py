"""Ways to make a dataset worse. Each is pure and seeded, and a higher level contains a lower one's damage."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from wekatune.core.dataset import Attribute, Dataset, Floats
from wekatune.core.errors import InputError, near_match

_Added = tuple[tuple[str, ...] | None, Floats]
"""A new attribute's labels, if it is nominal, and its values."""


def irrelevant(dataset: Dataset, level: int, seed: int) -> Dataset:
    """Add uniformly random attributes until they are `level` % of all, in the same mix of kinds."""
    features = [dataset.attributes[column] for column in dataset.features]
    nominal = [attribute for attribute in features if attribute.labels]
    added: list[_Added] = []
    for count in range(_attributes_to_add(dataset, level)):
        random = np.random.default_rng([seed, count])
        before, after = ((2 * n * len(nominal) + len(features)) // (2 * len(features)) for n in (count, count + 1))
        if after > before:  # keeps the nominal share as near as whole numbers allow
            size = len(nominal[before % len(nominal)].labels or ())
            added.append(
                (tuple(f"v{n + 1}" for n in range(size)), random.integers(size, size=len(dataset)).astype(np.float64))
            )
        else:
            added.append((None, random.random(len(dataset))))
    return _with_attributes(dataset, "irrelevant", added)


def redundant(dataset: Dataset, level: int, seed: int) -> Dataset:
    """Add copies of attributes, drawn with replacement, until they are `level` % of all."""
    copied = [
        np.random.default_rng([seed, count]).choice(dataset.features)
        for count in range(_attributes_to_add(dataset, level))
    ]
    return _with_attributes(dataset, "copy", [(dataset.attributes[at].labels, dataset.column(at)) for at in copied])


def label_noise(dataset: Dataset, level: int, seed: int) -> Dataset:
    """Give `level` % of the rows another class."""
    random = np.random.default_rng(seed)
    hit = _share(random, (len(dataset),), level)
    shifts = random.integers(1, len(dataset.labels), size=len(dataset))
    values = dataset.dense.copy()
    values[hit, dataset.class_index] = ((dataset.classes + shifts) % len(dataset.labels))[hit]
    return dataset.with_values(values)


def attribute_noise(dataset: Dataset, level: int, seed: int) -> Dataset:
    """Redraw `level` % of the cells uniformly from their attribute's range or labels. Gaps stay gaps."""
    random = np.random.default_rng(seed)
    hit = _share(random, (len(dataset), len(dataset.features)), level)
    values = dataset.dense.copy()
    for column, rows in zip(dataset.features, hit.T, strict=True):
        known, draws = np.isfinite(values[:, column]), random.random(len(dataset))
        if known.any():
            low, high = values[known, column].min(), values[known, column].max()
            labels = dataset.attributes[column].labels
            noise = np.floor(draws * len(labels)) if labels else low + draws * (high - low)
            values[rows & known, column] = noise[rows & known]
    return dataset.with_values(values)


def missing(dataset: Dataset, level: int, seed: int) -> Dataset:
    """Blank `level` % of the cells, the class aside."""
    hit = _share(np.random.default_rng(seed), (len(dataset), len(dataset.features)), level)
    values = dataset.dense.copy()
    values[:, dataset.features] = np.where(hit, np.nan, values[:, dataset.features])
    return dataset.with_values(values)


def size(dataset: Dataset, level: int, seed: int) -> Dataset:
    """Remove `level` % of the rows."""
    return dataset.take(np.flatnonzero(~_share(np.random.default_rng(seed), (len(dataset),), level)))


def _share(random: np.random.Generator, shape: tuple[int, ...], level: int) -> np.typing.NDArray[np.bool_]:
    """Mark the first `level` % of places in one shuffled order, which is what nests the levels."""
    count = int(np.prod(shape))
    return random.permutation(count).reshape(shape) < level * count // 100


def _attributes_to_add(dataset: Dataset, level: int) -> int:
    return level * len(dataset.features) // (100 - level)


def _with_attributes(dataset: Dataset, stem: str, added: list[_Added]) -> Dataset:
    """Insert just before the class, so that a last class stays last."""
    while any(attribute.name.startswith(f"{stem}_") for attribute in dataset.attributes):
        stem = f"_{stem}"
    new = [Attribute(f"{stem}_{number}", labels) for number, (labels, _) in enumerate(added, start=1)]
    at, old = dataset.class_index, dataset.dense
    return replace(
        dataset.with_values(np.column_stack([old[:, :at], *(values for _, values in added), old[:, at:]])),
        attributes=(*dataset.attributes[:at], *new, *dataset.attributes[at:]),
        class_index=at + len(added),
    )


@dataclass(frozen=True)
class Corruption:
    name: str
    apply: Callable[[Dataset, int, int], Dataset]
    title: str
    level_means: str
    training_only: bool = False
    levels: tuple[int, ...] = (0, 10, 20, 30, 40, 50)


CORRUPTIONS = {
    corruption.name: corruption
    for corruption in (
        Corruption("irrelevant", irrelevant, "irrelevant attributes", "% of attributes irrelevant"),
        Corruption("label-noise", label_noise, "label noise", "% of training labels wrong", training_only=True),
        Corruption("attribute-noise", attribute_noise, "attribute noise", "% of cells redrawn"),
        Corruption("missing", missing, "missing values", "% of cells blanked"),
        Corruption("redundant", redundant, "redundant attributes", "% of attributes copies"),
        Corruption(
            "size", size, "fewer rows", "% of training rows removed", training_only=True, levels=(0, 20, 40, 60, 80)
        ),
    )
}


def find_corruption(name: str) -> Corruption:
    if name not in CORRUPTIONS:
        raise InputError(f"There is no corruption {name}. {near_match(name, CORRUPTIONS)}")
    return CORRUPTIONS[name]
