"""Ways to make a dataset worse. Each is pure and seeded, and a higher level contains a lower one's damage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wekatune.core.dataset import Attribute, Dataset, Floats
from wekatune.core.errors import InputError, near_match


@dataclass(frozen=True)
class _NewColumn:
    labels: tuple[str, ...] | None
    """None for a numeric one."""
    values: Floats


def irrelevant(dataset: Dataset, level: int, seed: int) -> Dataset:
    """Add uniformly random attributes until they are `level` % of all, in the same mix of kinds."""
    features = [dataset.attributes[column] for column in dataset.features]
    label_counts = [len(attribute.labels) for attribute in features if attribute.labels]

    def nominal_among(new_attributes: int) -> int:
        """How many must be nominal to keep the dataset's share. A half is rounded up."""
        return (2 * new_attributes * len(label_counts) + len(features)) // (2 * len(features))

    added = []
    for position in range(_attributes_to_add(dataset, level)):
        random = np.random.default_rng([seed, position])
        nominal_so_far = nominal_among(position)
        if nominal_among(position + 1) > nominal_so_far:
            label_count = label_counts[nominal_so_far % len(label_counts)]
            labels = tuple(f"v{number}" for number in range(1, label_count + 1))
            codes = random.integers(label_count, size=len(dataset))
            added.append(_NewColumn(labels, codes.astype(np.float64)))
        else:
            added.append(_NewColumn(None, random.random(len(dataset))))
    return _with_columns(dataset, "irrelevant", added)


def redundant(dataset: Dataset, level: int, seed: int) -> Dataset:
    """Add copies of attributes, drawn with replacement, until they are `level` % of all."""
    added = []
    for position in range(_attributes_to_add(dataset, level)):
        original = np.random.default_rng([seed, position]).choice(dataset.features)
        added.append(_NewColumn(dataset.attributes[original].labels, dataset.column(original)))
    return _with_columns(dataset, "copy", added)


def label_noise(dataset: Dataset, level: int, seed: int) -> Dataset:
    """Give `level` % of the rows another class."""
    random = np.random.default_rng(seed)
    chosen = _random_mask(random, (len(dataset),), level)
    shifts = random.integers(1, len(dataset.labels), size=len(dataset))
    other_classes = (dataset.classes + shifts) % len(dataset.labels)
    values = dataset.dense.copy()
    values[chosen, dataset.class_index] = other_classes[chosen]
    return dataset.with_values(values)


def attribute_noise(dataset: Dataset, level: int, seed: int) -> Dataset:
    """Redraw `level` % of the cells uniformly from their attribute's range or labels. Missing values stay missing."""
    random = np.random.default_rng(seed)
    chosen = _random_mask(random, (len(dataset), len(dataset.features)), level)
    values = dataset.dense.copy()
    for column, chosen_rows in zip(dataset.features, chosen.T, strict=True):
        draws = random.random(len(dataset))
        known = np.isfinite(values[:, column])
        if not known.any():
            continue
        if labels := dataset.attributes[column].labels:
            noise = np.floor(draws * len(labels))
        else:
            low = values[known, column].min()
            high = values[known, column].max()
            noise = low + draws * (high - low)
        redrawn = chosen_rows & known
        values[redrawn, column] = noise[redrawn]
    return dataset.with_values(values)


def missing(dataset: Dataset, level: int, seed: int) -> Dataset:
    """Blank `level` % of the cells, the class aside."""
    chosen = _random_mask(np.random.default_rng(seed), (len(dataset), len(dataset.features)), level)
    values = dataset.dense.copy()
    values[:, dataset.features] = np.where(chosen, np.nan, values[:, dataset.features])
    return dataset.with_values(values)


def size(dataset: Dataset, level: int, seed: int) -> Dataset:
    """Remove `level` % of the rows."""
    removed = _random_mask(np.random.default_rng(seed), (len(dataset),), level)
    return dataset.take(np.flatnonzero(~removed))


def _random_mask(random: np.random.Generator, shape: tuple[int, ...], level: int) -> NDArray[np.bool_]:
    """Mark the first `level` % of places in a shuffled order. A higher level thus marks a lower one's places too."""
    places = int(np.prod(shape))
    order = random.permutation(places).reshape(shape)
    return order < level * places // 100


def _attributes_to_add(dataset: Dataset, level: int) -> int:
    return level * len(dataset.features) // (100 - level)


def _with_columns(dataset: Dataset, stem: str, added: list[_NewColumn]) -> Dataset:
    """Insert them just before the class, so that a last class stays last. They are named `stem_1` and so on."""
    while any(attribute.name.startswith(f"{stem}_") for attribute in dataset.attributes):
        stem = f"_{stem}"
    new_attributes = [Attribute(f"{stem}_{number}", column.labels) for number, column in enumerate(added, start=1)]
    new_values = [column.values for column in added]

    place = dataset.class_index
    old_values = dataset.dense
    values = np.column_stack([old_values[:, :place], *new_values, old_values[:, place:]])
    attributes = (*dataset.attributes[:place], *new_attributes, *dataset.attributes[place:])
    return replace(dataset.with_values(values), attributes=attributes, class_index=place + len(added))


@dataclass(frozen=True)
class Corruption:
    name: str
    apply: Callable[[Dataset, int, int], Dataset]
    """Takes the dataset, the level in percent and a seed."""
    title: str
    level_unit: str
    """What a level counts, as an axis would say it."""
    training_only: bool = False
    """Whether the test rows are spared."""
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


def find_corruptions(names: Sequence[str]) -> list[Corruption]:
    """`all` stands for every one, and no name at all for `irrelevant`, which the paper studied."""
    if list(names) == ["all"]:
        return list(CORRUPTIONS.values())
    return [find_corruption(name) for name in dict.fromkeys(names or ["irrelevant"])]


def find_corruption(name: str) -> Corruption:
    if name not in CORRUPTIONS:
        raise InputError(f"There is no corruption {name}. {near_match(name, CORRUPTIONS)}")
    return CORRUPTIONS[name]
