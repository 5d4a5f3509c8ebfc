"""Invented tables of any size."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import new_folder


def invented(rows: int, seed: int = 0) -> Path:
    """14 numeric and 6 nominal columns. Five of them decide the class, but for a tenth of the rows or so."""
    random = np.random.default_rng(seed)
    numbers = pd.DataFrame(random.normal(size=(rows, 14)).round(4)).add_prefix("x")
    words = pd.DataFrame(random.choice(list("abcde"), (rows, 6))).add_prefix("c")
    signal = numbers.x0 * numbers.x1 + numbers.x2 + (words.c0 == "b") - 0.5 * (words.c1 == "c")
    label = np.where(signal + random.normal(0, 0.5, rows) > 0, "yes", "no")
    numbers.join(words).assign(label=label).to_csv(file := new_folder() / "table.csv", index=False)
    return file


def all_numeric(rows: int, columns: int) -> pd.DataFrame:
    """Numeric columns, and a class that depends on three of them and on chance."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, columns - 1)).round(4)).add_prefix("x")
    signal = frame.x0 * frame.x1 + frame.x2 + random.normal(0, 0.5, rows)
    return frame.assign(label=np.where(signal > 0, "yes", "no"))
