"""What `--calibrate` and `--threshold auto` gain for `l5`, on the held-out third of two-class datasets."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.commands import time_tune
from benchmarks.common import MORE_DATA, Figures, new_folder
from benchmarks.datasets import load_rows
from wekatune.experiment.archive import load_runs
from wekatune.experiment.record import ModelAnalysis


def two_class_files() -> list[Path]:
    files = sorted(MORE_DATA.glob("*.arff"))
    return [file for file in files if len(load_rows(file).dataset.labels) == 2]


def tune_and_analyse(file: Path, out: Path, *flags: str) -> ModelAnalysis:
    time_tune(file, "--method", "l5", "--independent", *flags, out=out)
    latest_run = load_runs(out)[-1]
    [result] = latest_run.results
    assert result.analysis is not None
    return result.analysis


def scores(file: Path) -> Figures:
    out = new_folder()  # the commands share its store, so only the first has to search
    plain = tune_and_analyse(file, out)
    calibrated = tune_and_analyse(file, out, "--calibrate")
    balanced = tune_and_analyse(file, out, "--metric", "balanced-error")
    with_threshold = tune_and_analyse(file, out, "--metric", "balanced-error", "--threshold", "auto")

    constant_brier = plain.constant["brier"]  # from giving every row the classes' overall shares
    calibrated_brier = calibrated.scores["brier"]
    assert constant_brier is not None and calibrated_brier is not None
    return {
        "Brier, constant": constant_brier,
        "Brier, plain": plain.scores["brier"],
        "Brier, calibrated": calibrated_brier,
        "calibrated / constant": calibrated_brier / constant_brier,
        "balanced error": balanced.scores["balanced-error"],
        "balanced error, threshold": with_threshold.scores["balanced-error"],
    }


def run(most_datasets: int | None = None) -> Iterator[Figures]:
    by_dataset = []
    for file in two_class_files()[:most_datasets]:
        figures = scores(file)
        by_dataset.append(figures)
        yield {"dataset": file.stem, **figures}
    table = pd.DataFrame(by_dataset)
    yield {"dataset": "mean", **table.mean()}
    yield {"dataset": "max", **table.max()}
