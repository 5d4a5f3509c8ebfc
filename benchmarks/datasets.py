"""The study's suites as folds, and invented tables of any size."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import new_folder
from wekatune.core.dataset import Fold, Rows
from wekatune.data.splits import Source, find_sources, load


def load_suite(folder: Path, only: Sequence[str] = ()) -> dict[str, Fold]:
    """Return each dataset's training and test part, by its name."""
    folds = {}
    for source in find_sources([folder], only):
        split = load(source)
        assert split.test is not None, f"{split.name} has no test part"
        folds[split.name] = (Rows.of(split.train), Rows.of(split.test))
    return folds


def load_rows(file: Path) -> Rows:
    return Rows.of(load(Source(file.stem, file)).train)


def invented_file(rows: int, seed: int = 0) -> Path:
    """Write a CSV file of 14 numeric and 6 nominal columns. Five decide the class, but for about a tenth of rows."""
    random = np.random.default_rng(seed)
    numeric = pd.DataFrame(random.normal(size=(rows, 14)).round(4)).add_prefix("x")
    nominal = pd.DataFrame(random.choice(list("abcde"), (rows, 6))).add_prefix("c")
    signal = numeric.x0 * numeric.x1 + numeric.x2 + np.where(nominal.c0 == "b", 1, 0)
    signal -= np.where(nominal.c1 == "c", 0.5, 0)
    noise = random.normal(0, 0.5, rows)

    table = numeric.join(nominal)
    table["label"] = np.where(signal + noise > 0, "yes", "no")
    file = new_folder() / "table.csv"
    table.to_csv(file, index=False)
    return file


def invented_numeric_table(rows: int, columns: int) -> pd.DataFrame:
    """Return numeric columns, and as the last a class that depends on three of them and on chance."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, columns - 1)).round(4)).add_prefix("x")
    signal = table.x0 * table.x1 + table.x2
    noise = random.normal(0, 0.5, rows)
    table["label"] = np.where(signal + noise > 0, "yes", "no")
    return table
