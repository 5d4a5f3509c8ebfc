"""The cores and folders that all benchmarks use."""

import os
import tempfile
from functools import cache
from pathlib import Path

CORES = sorted(os.sched_getaffinity(0))[:2]

ROOT = Path(__file__).parents[1]
DEVELOPMENT = ROOT / "arff/dev"
EVALUATION = ROOT / "arff/eval"
MORE_DATA = Path(os.environ.get("MORE_DATA", ROOT.parent / "shared/more-data"))

Figures = dict[str, object]
"""One printed row of a benchmark's results."""


def new_folder() -> Path:
    """Return an empty folder, which is removed when the process ends."""
    return Path(tempfile.mkdtemp(dir=_scratch().name))


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()
