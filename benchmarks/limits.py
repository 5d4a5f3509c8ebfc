"""Whole commands with `auto`: the size of a model, the time of `--reasons`, and how well `--time-limit` holds."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import compile_kernel, time_tune, time_wekatune
from benchmarks.common import Figures, new_folder
from benchmarks.datasets import invented_file, invented_numeric_table


def saved(table: pd.DataFrame) -> Path:
    file = new_folder() / "table.csv"
    table.to_csv(file, index=False)
    return file


def with_many_classes(rows: int, classes: int) -> Path:
    """Each class is four overlapping clouds in 20 dimensions, so that trees find much to split."""
    random = np.random.default_rng(0)
    centres = random.normal(size=(4 * classes, 20))
    clouds = random.integers(len(centres), size=rows)
    table = pd.DataFrame((centres[clouds] + random.normal(0, 1.3, (rows, 20))).round(4)).add_prefix("x")
    table["label"] = [f"class {cloud % classes}" for cloud in clouds]
    return saved(table)


def tuned(name: str, file: Path, *flags: str) -> tuple[Figures, Path]:
    out = new_folder()
    command = time_tune(file, "--method", "auto", *flags, out=out)
    model = out / "models/table.model"
    figures = {"run": " ".join([name, *flags]), "error": command.table.tuned_error.item(), **command.usage}
    return figures | {"model MB": model.stat().st_size / 1e6}, model


def sizes(rows: int = 30_000) -> Iterator[Figures]:
    yield tuned(f"{rows} rows, 10 classes", with_many_classes(rows, 10))[0]
    wide = saved(invented_numeric_table(rows, 201))
    figures, model = tuned(f"{rows} rows, 200 columns", wide)
    yield figures
    yield {"run": "predict --reasons on those", **time_wekatune("predict", model, wide, "--reasons").usage}


def time_limits() -> Iterator[Figures]:
    for name, file, seconds in [
        ("1,000 rows, 100 classes", with_many_classes(1000, 100), 30),
        ("30,000 rows, 100 classes", with_many_classes(30_000, 100), 60),
        ("3,000 rows, 10 classes", with_many_classes(3000, 10), 30),
        ("100,000 rows", invented_file(100_000), 30),
    ]:
        yield tuned(name, file, "--time-limit", str(seconds))[0]


def run() -> Iterator[Figures]:
    compile_kernel()
    yield from sizes()
    yield from time_limits()
