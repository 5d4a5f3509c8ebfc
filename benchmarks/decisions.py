"""What `--calibrate` and `--threshold auto` gain for `l5`, on the held-out third of two-class datasets."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.measure import MORE_DATA, Figures, new_folder, tune
from wekatune.core.options import Options
from wekatune.data.splits import load, sources_for
from wekatune.experiment.archive import load_runs


def scores(file: Path, out: Path, *flags: str) -> tuple[dict[str, float | None], dict[str, float | None]]:
    """The model's, and those of giving every row the classes' shares."""
    tune(file, *flags, out=out)
    insight = load_runs(out)[-1].results[0].insight
    return insight.scores, insight.constant


def two_class_files() -> Iterator[Path]:
    return (
        file
        for file in sorted(MORE_DATA.glob("*.arff"))
        if len(load(sources_for(file, Options())[0]).train.labels) == 2
    )


def gains(file: Path) -> dict[str, float | None]:
    out, balanced = new_folder(), ("--metric", "balanced-error")  # one store, so only the first command searches
    plain, constant = scores(file, out)
    calibrated = scores(file, out, "--calibrate")[0]
    return {
        "Brier, constant": constant["brier"],
        "Brier, plain": plain["brier"],
        "Brier, calibrated": calibrated["brier"],
        "calibrated / constant": calibrated["brier"] / constant["brier"],
        "balanced error": scores(file, out, *balanced)[0]["balanced-error"],
        "balanced error, threshold": scores(file, out, *balanced, "--threshold", "auto")[0]["balanced-error"],
    }


def run(most: int | None = None) -> Figures:
    rows = []
    for file in list(two_class_files())[:most]:
        rows.append(gains(file))
        yield {"dataset": file.stem, **rows[-1]}
    for summary in ("mean", "max"):
        yield {"dataset": summary, **pd.DataFrame(rows).agg(summary)}
