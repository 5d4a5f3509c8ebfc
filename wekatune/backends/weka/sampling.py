"""Shuffles and folds, made by Weka on row numbers so that they are Weka's to the row."""

import numpy as np

from wekatune.backends.weka import instances
from wekatune.backends.weka.jvm import Java, java, translating_errors
from wekatune.core.dataset import Attribute, Dataset, Fold, Ints, Rows


def shuffled(count: int, seed: int) -> Ints:
    """The order that the Randomize filter gives."""
    with translating_errors():
        numbered = _numbered(np.zeros(count), ("any",))
        numbered.randomize(java("java.util.Random")(seed))
        return _positions(numbered)


def selection_folds(rows: Rows, count: int, seed: int) -> list[Fold]:
    """CVParameterSelection's folds: each training part is shuffled by a new generator with seed 1."""
    return _folds(rows.labelled(), count, seed, one_generator=False)


def evaluation_folds(rows: Rows, count: int, seed: int) -> list[Fold]:
    """The folds of Evaluation.crossValidateModel, which passes one generator through every shuffle."""
    return _folds(rows, count, seed, one_generator=True)


def _folds(rows: Rows, count: int, seed: int, *, one_generator: bool) -> list[Fold]:
    with translating_errors():
        random = java("java.util.Random")
        generator = random(seed)
        numbered = _numbered(rows.classes, rows.dataset.labels)
        numbered.randomize(generator)
        numbered.stratify(count)
        folds = []
        for fold in range(count):
            train = numbered.trainCV(count, fold, generator if one_generator else random(1))
            test = numbered.testCV(count, fold)
            folds.append((rows.take(_positions(train)), rows.take(_positions(test))))
        return folds


def _numbered(classes: np.typing.ArrayLike, labels: tuple[str, ...]) -> Java:
    """Instances of each row's position and class, which is all that shuffling and stratifying look at."""
    classes = np.asarray(classes, dtype=np.float64)
    values = np.column_stack([np.arange(len(classes)), classes])
    attributes = Attribute("row"), Attribute("class", labels)
    return instances.to_instances(Dataset(attributes, values, np.ones(len(values)), class_index=1))


def _positions(numbered: Java) -> Ints:
    return instances.column(numbered, 0).astype(np.int64)
