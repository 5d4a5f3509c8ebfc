"""Contenders from outside Weka, which enter a comparison by their predictions."""

import asyncio
import threading
import time
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset, Floats, Fold, Rows
from wekatune.core.errors import InputError, RefusedError
from wekatune.core.notices import log
from wekatune.core.task import Outcome
from wekatune.data.reading import read_table

_one_at_a_time = threading.Lock()  # most such libraries use every core themselves


class FoldNumber(NamedTuple):
    """Both are counted from 1."""

    repeat: int
    fold: int


class Outsider(Protocol):
    async def predict(self, dataset: str, number: FoldNumber, fold: Fold) -> Outcome: ...


def as_outsider(given: Any) -> Outsider:
    if isinstance(given, str | PathLike):
        return PredictionsFile(Path(given))
    if not (hasattr(given, "fit") and hasattr(given, "predict")):
        raise InputError(f"--outside takes a scikit-learn classifier or a file of predictions, not {given!r}.")
    return SklearnClassifier(given)


class SklearnClassifier:
    """A scikit-learn classifier, fitted anew for each fold on a DataFrame whose nominal columns are categorical."""

    def __init__(self, classifier: Any) -> None:
        self._classifier = classifier

    async def predict(self, dataset: str, number: FoldNumber, fold: Fold) -> Outcome:
        train, test = fold
        return await asyncio.to_thread(self._fit_and_predict, train.labelled(), test)

    def _fit_and_predict(self, train: Rows, test: Rows) -> Outcome:
        from sklearn.base import clone

        present, classes = np.unique(train.classes.astype(int), return_inverse=True)
        weights = {"sample_weight": train.weights} if train.dataset.weighted else {}
        training_frame = frame_of(train.copy_out())
        test_frame = frame_of(test.copy_out())
        probabilities = np.zeros((len(test), len(train.dataset.labels)))
        with _one_at_a_time:
            try:
                started = time.perf_counter()
                classifier = clone(self._classifier, safe=False)
                classifier.fit(training_frame, classes, **weights)
                fitted = time.perf_counter()
                probabilities[:, present] = _probabilities(classifier, test_frame, len(present))
            except Exception as error:  # another library may raise any kind
                raise RefusedError(str(error).partition("\n")[0] or repr(error)) from error
            return Outcome(probabilities, fitted - started, time.perf_counter() - fitted)


def _probabilities(classifier: Any, frame: Any, classes: int) -> Floats:
    """The nearest thing to probabilities that the classifier gives."""
    from scipy.special import softmax

    if hasattr(classifier, "predict_proba"):
        return np.asarray(classifier.predict_proba(frame))
    if hasattr(classifier, "decision_function"):  # softmax keeps its order, which is all that the AUC goes by
        margins = np.asarray(classifier.decision_function(frame)).reshape(frame.shape[0], -1)
        implied = classes - margins.shape[1]  # with two classes, the first one's margin is an implied 0
        return np.asarray(softmax(np.pad(margins, ((0, 0), (implied, 0))), axis=1))
    log.warning("%r gives labels only, so only metrics of labels mean anything for it.", classifier)
    return np.asarray(np.eye(classes)[np.ravel(classifier.predict(frame))])


def frame_of(dataset: Dataset) -> Any:
    """The features as a DataFrame, or as a SciPy matrix if they are sparse."""
    if dataset.sparse:
        matrix = dataset.values[:, dataset.features]
        matrix.indices = matrix.indices.astype(np.int32)  # many of scikit-learn's learners take no larger ones
        matrix.indptr = matrix.indptr.astype(np.int32)
        return matrix
    texts = dataset.texts_by_column
    columns: dict[str, Any] = {}
    for column in dataset.features:
        attribute = dataset.attributes[column]
        values = dataset.column(column)
        if attribute.labels is None:
            columns[attribute.name] = texts.get(column, values)
        else:
            codes = np.nan_to_num(values, nan=-1).astype(int)
            columns[attribute.name] = pd.Categorical.from_codes(codes, attribute.labels)
    return pd.DataFrame(columns)


class PredictionsFile:
    """A table of `row`, and `predicted` or each `probability_LABEL`; with `dataset` and `repeat` where they vary."""

    def __init__(self, path: Path) -> None:
        self._path = path
        table = read_table(path)
        self._cells = pd.DataFrame({column.name: column.texts.to_pylist() for column in table.columns}, dtype=object)
        if "row" not in self._cells:
            raise InputError(f"{path}: there is no column named row. Add each row's number, counted from 1.")
        self._cells["repeat"] = self._cells.get("repeat", "1")

    async def predict(self, dataset: str, number: FoldNumber, fold: Fold) -> Outcome:
        _, test = fold
        is_of_dataset = self._cells.get("dataset", dataset) == dataset
        is_of_repeat = self._cells["repeat"] == str(number.repeat)
        cells = self._cells[is_of_dataset & is_of_repeat].set_index("row")
        wanted = pd.Index((test.index + 1).astype(str))
        where = f"{self._path}: in repeat {number.repeat} of {dataset}"
        if cells.index.has_duplicates:
            raise InputError(f"{where}, row {cells.index[cells.index.duplicated()][0]} stands twice. Keep one.")
        absent = wanted.difference(cells.index)
        if len(absent):
            raise InputError(f"{where}, row {absent[0]} has no prediction. Add one for each row that is tested.")
        if "fold" in cells and (cells.loc[wanted, "fold"] != str(number.fold)).any():
            raise InputError(
                f"{where}, its folds are not this run's. Use the same --folds, --seed, --group and --time."
            )
        return Outcome(self._probabilities(cells.loc[wanted], test.dataset.labels), np.nan, np.nan)

    def _probabilities(self, cells: pd.DataFrame, labels: tuple[str, ...]) -> Floats:
        columns = [f"probability_{label}" for label in labels]
        if set(columns) <= set(cells):
            found = cells[columns].apply(pd.to_numeric, errors="coerce").to_numpy(dtype=np.float64)
        elif "predicted" in cells:
            log.info("%s has labels only, so only metrics of labels mean anything for it.", self._path)
            found = (cells["predicted"].to_numpy()[:, None] == np.array(labels, dtype=object)).astype(np.float64)
        else:
            raise InputError(f"{self._path}: add a column named predicted, or all of {', '.join(columns)}.")
        faulty = ~np.isclose(found.sum(axis=1), 1, atol=0.01) | (found < 0).any(axis=1)
        if faulty.any():
            raise InputError(
                f"{self._path}: row {cells.index[faulty][0]} has neither a known class nor probabilities that add up "
                f"to 1. The classes are {', '.join(labels)}."
            )
        return np.asarray(found)
