"""Times whole commands, from start to exit."""

import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

CORES = sorted(os.sched_getaffinity(0))[:2]
DEVELOPMENT, EVALUATION = (Path(__file__).parents[1] / "arff" / suite for suite in ("dev", "eval"))
MORE_DATA = Path(os.environ.get("MORE_DATA", Path(__file__).parents[2] / "shared/more-data"))
SCRATCH = tempfile.TemporaryDirectory()
Figures = Iterator[dict[str, object]]
"""What a benchmark's `run` yields, each as soon as it is measured."""


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float
    peak_mb: int
    output: Path

    @property
    def table(self) -> pd.DataFrame:
        return pd.read_csv(io.StringIO(self.output.read_text()), index_col="dataset")


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


def measure(*command: object, cores: list[int] = CORES) -> Measured:
    output = new_folder() / "output"
    pinned = ["taskset", "-c", ",".join(map(str, cores)), *map(str, command)]
    started = time.perf_counter()
    with output.open("w") as file:
        process = subprocess.Popen(pinned, stdout=file)
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        raise SystemExit(f"failed: {pinned}")
    print(f"{seconds:7.1f} s  {' '.join(pinned[2:])}", file=sys.stderr)
    return Measured(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024, output)


def wekatune(*arguments: object, cores: list[int] = CORES) -> Measured:
    return measure(sys.executable, "-m", "wekatune", *arguments, "--quiet", cores=cores)


def tune(*arguments: object, out: Path | None = None, cores: list[int] = CORES) -> Measured:
    return wekatune("tune", *arguments, "--format", "csv", "--out", out or new_folder(), cores=cores)


def compile_kernel() -> None:
    measure(sys.executable, "-m", "wekatune.backends.compiled")
