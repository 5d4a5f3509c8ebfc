"""How often `tune` names a weak subgroup, on invented tables that have one and on tables that have none."""

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.common import Figures
from wekatune import workflows
from wekatune.options.commands import TuneOptions
from wekatune.options.declaring import Options

ROWS = 3000
PLANTED = {"senior": "senior == 1", "region": "region == 'region 3'", "age": "age > 75"}


def table(seed: int, rows: int = ROWS, weak: str | None = None, offset: float = 0) -> pd.DataFrame:
    """The class follows `score` alone, but is drawn by a coin where `weak` holds. `offset` makes it rare."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"score": random.normal(size=rows).round(3), "age": random.integers(18, 90, rows)})
    frame["senior"] = (random.random(rows) < 0.15).astype(int)
    for name, count in (("region", 8), ("plan", 3), ("branch", 20)):
        frame[name] = [f"{name} {each}" for each in random.integers(count, size=rows)]
    chance = 1 / (1 + np.exp(offset - 3 * frame.score))
    if weak:
        chance[frame.eval(weak)] = 0.5
    return frame.assign(left=np.where(random.random(rows) < chance, "yes", "no"))


def named_column(frame: pd.DataFrame) -> str | None:
    options = Options(TuneOptions, {"learner": "Logistic", "folds": 2, "baseline": "ZeroR", "independent": True})
    analysis = workflows.tune("tune", frame, options).run.results[0].analysis
    return analysis.weak_subgroup.column if analysis and analysis.weak_subgroup else None


def run() -> Iterator[Figures]:
    logging.getLogger("wekatune").setLevel(logging.ERROR)
    for classes, offset in (("even", 0), ("one rare", 3)):
        named = [named_column(table(seed, offset=offset)) for seed in range(100, 200)]
        yield {"planted": "nothing", "classes": classes, "tables": 100, "named any": sum(map(bool, named))}
    for column, weak in PLANTED.items():
        named = [named_column(table(seed, weak=weak)) for seed in range(20)]
        yield {"planted": weak, "tables": 20, "named it": named.count(column)}
