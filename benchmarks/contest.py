"""Fits our methods and their rivals on the same folds, one contender at a time, so that its CPU time is its own."""

import asyncio
import resource
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import rivals
from benchmarks.measure import measure, new_folder
from wekatune.core.dataset import Fold
from wekatune.core.task import Outcome
from wekatune.execution.resources import Resources
from wekatune.execution.runner import complete
from wekatune.experiment.fitting import Fit, Fitter
from wekatune.experiment.outside import frame_of
from wekatune.search.choice import Rules
from wekatune.search.method import load_method

_THEIR_PYTHON = Path(__file__).parents[1] / ".venv-rivals/bin/python"


@dataclass(frozen=True)
class Showing:
    fits: list[Fit]
    seconds: float
    cpu_seconds: float


def enter(name: str, folds: Sequence[Fold]) -> Showing:
    return (_theirs if name in rivals.RIVALS else _ours)(name, folds)


def _ours(name: str, folds: Sequence[Fold]) -> Showing:
    async def fit_all(fitter: Fitter) -> list[Fit]:
        return await asyncio.gather(*(fitter.fit(load_method(name), fold) for fold in folds))

    started, used = time.perf_counter(), _cpu_seconds()
    with Resources().runner() as runner:
        fits = complete(fit_all(Fitter(runner, Rules(), name)))
    return Showing(fits, time.perf_counter() - started, _cpu_seconds() - used)


def _cpu_seconds() -> float:
    """With Java's compiler and collector."""
    return sum(resource.getrusage(resource.RUSAGE_SELF)[:2])


def _theirs(name: str, folds: Sequence[Fold]) -> Showing:
    folder = new_folder()
    for at, (train, test) in enumerate(folds):
        labelled = frame_of(train.copy_out()).assign(**{rivals.LABEL: train.classes.astype(int)})
        labelled.to_parquet(folder / f"{at}.train.parquet")
        frame_of(test.copy_out()).to_parquet(folder / f"{at}.test.parquet")
    measured, fits = measure(_THEIR_PYTHON, rivals.__file__, name, folder), []
    for at, (_, test) in enumerate(folds):
        classes = map(str, range(len(test.dataset.labels)))
        found = pd.read_parquet(folder / f"{at}.{name}.parquet").reindex(columns=list(classes), fill_value=0)
        fits.append(Fit(Outcome(found.to_numpy(np.float64)), None, measured.cpu_seconds / len(folds)))
    return Showing(fits, measured.seconds, measured.cpu_seconds)
