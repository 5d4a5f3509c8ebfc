"""Runs `rivals.py` in the rivals' environment. It takes a fold as files, and answers in files."""

import json
import os
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import rivals
from benchmarks.commands import time_command
from benchmarks.common import CORES, ROOT, new_folder
from wekatune.core.dataset import Floats, Fold
from wekatune.experiment.outside import frame_of

_PYTHON = ROOT / ".venv-rivals/bin/python"
_KEPT = ROOT / "build/rivals"
"""Finished folds stay here, so that a stopped run goes on. Delete the folder to measure anew."""
_OVER_CAP = "over-cap"


@dataclass(frozen=True)
class RivalFit:
    probabilities: Floats
    seconds: float
    cpu_seconds: float
    peak_mb: int | None = None


def fit_on_all_cores(name: str, fold: Fold) -> RivalFit:
    folder = new_folder()
    _write_fold(fold, folder)
    command = time_command(_PYTHON, rivals.__file__, name, folder, len(CORES))
    return _read_fit(fold, folder, command.peak_mb)


def fit_each_on_one_core(name: str, folds: Sequence[Fold], cap_cpu_seconds: int) -> list[RivalFit | None]:
    """On small tables that is quicker than all cores for one fold after another. None where the cap ended a fit."""

    def fit(fold: Fold) -> RivalFit | None:
        train, test = fold
        folder = _KEPT / f"{name}-{cap_cpu_seconds}-{train.digest[:12]}-{test.digest[:12]}"
        if not (folder / rivals.TIMES_FILE).exists() and not (folder / _OVER_CAP).exists():
            _write_fold(fold, folder)
            command = ["prlimit", f"--cpu={cap_cpu_seconds}", _PYTHON, rivals.__file__, name, folder, "1"]
            environment = os.environ | {"OMP_NUM_THREADS": "1"}
            done = subprocess.run(list(map(str, command)), env=environment, stderr=subprocess.PIPE, text=True)
            if done.returncode == -9:  # how the system ends a process at its cap
                (folder / _OVER_CAP).touch()
            elif done.returncode:
                raise SystemExit(f"{name} failed on {folder}:\n{done.stderr}")
        return None if (folder / _OVER_CAP).exists() else _read_fit(fold, folder)

    with ThreadPoolExecutor(len(CORES)) as threads:
        return list(threads.map(fit, folds))


def _write_fold(fold: Fold, folder: Path) -> None:
    train, test = fold
    folder.mkdir(parents=True, exist_ok=True)
    training_frame = frame_of(train.copy_out())
    training_frame[rivals.CLASS_COLUMN] = train.classes.astype(int)
    training_frame.to_parquet(folder / rivals.TRAIN_FILE)
    frame_of(test.copy_out()).to_parquet(folder / rivals.TEST_FILE)


def _read_fit(fold: Fold, folder: Path, peak_mb: int | None = None) -> RivalFit:
    _, test = fold
    times = json.loads((folder / rivals.TIMES_FILE).read_text())
    answers = pd.read_parquet(folder / rivals.PROBABILITIES_FILE)
    all_classes = [str(position) for position in range(len(test.dataset.labels))]
    probabilities = answers.reindex(columns=all_classes, fill_value=0)  # training may have lacked a class
    return RivalFit(
        probabilities.to_numpy(np.float64), times["ended"] - times["started"], times["cpu_seconds"], peak_mb
    )
