"""What `--calibrate` and `--threshold auto` gain for `l5`, on the held-out third of two-class datasets."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.measure import MORE_DATA, new_folder, tune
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


def run(count: int | None = None) -> pd.DataFrame:
    rows = {}
    for file in list(two_class_files())[:count]:
        out = new_folder()  # one store, so only the first command searches
        plain, constant = scores(file, out)
        balanced = ("--metric", "balanced-error")
        rows[file.stem] = {
            "Brier, constant": constant["brier"],
            "Brier, plain": plain["brier"],
            "Brier, calibrated": scores(file, out, "--calibrate")[0]["brier"],
            "balanced error": scores(file, out, *balanced)[0]["balanced-error"],
            "balanced error, threshold": scores(file, out, *balanced, "--threshold", "auto")[0]["balanced-error"],
        }
    table = pd.DataFrame(rows).T
    table.insert(3, "calibrated / constant", table["Brier, calibrated"] / table["Brier, constant"])
    return pd.concat([table, table.agg(["mean", "max"])]).round(4)
