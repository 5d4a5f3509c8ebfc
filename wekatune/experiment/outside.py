"""Contenders from outside Weka, which enter a comparison by their predictions."""

import asyncio
import threading
import time
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset, Floats, Fold, Rows
from wekatune.core.errors import InputError, RefusedError
from wekatune.core.notices import log
from wekatune.core.task import Outcome
from wekatune.data.reading import read_table

Place = tuple[int, int]
"""A repeat and a fold in it, counted from 1."""
_one_at_a_time = threading.Lock()  # most such libraries use every core themselves


class Outsider(Protocol):
    async def predict(self, dataset: str, place: Place, fold: Fold) -> Outcome: ...


def outsider(given: Any) -> Outsider:
    if isinstance(given, str | PathLike):
        return PredictionsFile(Path(given))
    if not (hasattr(given, "fit") and hasattr(given, "predict")):
        raise InputError(f"--outside takes a scikit-learn classifier or a file of predictions, not {given!r}.")
    return Classifier(given)


class Classifier:
    """A scikit-learn classifier, fitted anew for each fold on a DataFrame whose nominal columns are categorical."""

    def __init__(self, classifier: Any) -> None:
        self._classifier = classifier

    async def predict(self, dataset: str, place: Place, fold: Fold) -> Outcome:
        return await asyncio.to_thread(self._fit_and_predict, fold[0].labelled(), fold[1])

    def _fit_and_predict(self, train: Rows, test: Rows) -> Outcome:
        from scipy.special import softmax
        from sklearn.base import clone

        present, classes = np.unique(train.classes.astype(int), return_inverse=True)
        weights = {"sample_weight": train.weights} if train.dataset.weighted else {}
        X, unseen = frame_of(train.copy_out()), frame_of(test.copy_out())
        probabilities = np.zeros((len(test), len(train.dataset.labels)))
        with _one_at_a_time:
            try:
                started = time.perf_counter()
                fitted = clone(self._classifier, safe=False)
                fitted.fit(X, classes, **weights)
                fit_seconds = time.perf_counter() - started
                if hasattr(fitted, "predict_proba"):
                    probabilities[:, present] = fitted.predict_proba(unseen)
                elif hasattr(fitted, "decision_function"):  # its order, which the AUC goes by, is kept
                    margins = np.asarray(fitted.decision_function(unseen)).reshape(len(test), -1)
                    probabilities[:, present] = softmax(
                        np.pad(margins, ((0, 0), (len(present) - margins.shape[1], 0))), axis=1
                    )
                else:
                    log.warning("%r gives labels only, so only metrics of labels mean anything for it.", fitted)
                    probabilities[np.arange(len(test)), present[np.ravel(fitted.predict(unseen))]] = 1
            except Exception as error:  # theirs to choose
                raise RefusedError(str(error).partition("\n")[0] or repr(error)) from error
            return Outcome(probabilities, fit_seconds, time.perf_counter() - started - fit_seconds)


def frame_of(dataset: Dataset) -> Any:
    if dataset.sparse:
        return dataset.values[:, dataset.features]
    columns, texts = {}, dict(zip(dataset.text_columns, () if dataset.texts is None else dataset.texts.T, strict=True))
    for at in dataset.features:
        attribute, values = dataset.attributes[at], dataset.values[:, at]
        if attribute.labels is not None:
            values = pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), attribute.labels)
        columns[attribute.name] = texts.get(at, values)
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

    async def predict(self, dataset: str, place: Place, fold: Fold) -> Outcome:
        test, cells, (repeat, number) = fold[1], self._cells, place
        own = cells[(cells.get("dataset", dataset) == dataset) & (cells["repeat"] == str(repeat))].set_index("row")
        wanted, where = pd.Index((test.index + 1).astype(str)), f"{self._path}: in repeat {repeat} of {dataset}"
        if own.index.has_duplicates:
            raise InputError(f"{where}, row {own.index[own.index.duplicated()][0]} stands twice. Keep one.")
        if len(absent := wanted.difference(own.index)):
            raise InputError(f"{where}, row {absent[0]} has no prediction. Add one for each row that is tested.")
        if "fold" in own and (own.loc[wanted, "fold"] != str(number)).any():
            raise InputError(
                f"{where}, its folds are not this run's. Use the same --folds, --seed, --group and --time."
            )
        return Outcome(self._probabilities(own.loc[wanted], test.dataset.labels), np.nan, np.nan)

    def _probabilities(self, cells: pd.DataFrame, labels: tuple[str, ...]) -> Floats:
        columns = [f"probability_{label}" for label in labels]
        if set(columns) <= set(cells):
            found = cells[columns].apply(pd.to_numeric, errors="coerce").to_numpy(dtype=np.float64)
        elif "predicted" in cells:
            log.info("%s has labels only, so only metrics of labels mean anything for it.", self._path)
            found = (cells["predicted"].to_numpy()[:, None] == np.array(labels, dtype=object)).astype(np.float64)
        else:
            raise InputError(f"{self._path}: add a column named predicted, or all of {', '.join(columns)}.")
        if (faulty := ~np.isclose(found.sum(axis=1), 1, atol=0.01) | (found < 0).any(axis=1)).any():
            raise InputError(
                f"{self._path}: row {cells.index[faulty][0]} has neither a known class nor probabilities that add up "
                f"to 1. The classes are {', '.join(labels)}."
            )
        return np.asarray(found)
