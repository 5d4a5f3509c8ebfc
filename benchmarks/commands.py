"""Times whole commands, from start to exit."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.common import CORES, Figures, new_folder
from wekatune.backends.weka.installation import jars
from wekatune.backends.weka.jvm import WEKA_FLAGS


@dataclass(frozen=True)
class TimedCommand:
    seconds: float
    cpu_seconds: float
    peak_mb: int
    output: Path
    """The file that holds its standard output."""

    @property
    def table(self) -> pd.DataFrame:
        """The output of a command with `--format csv`."""
        return pd.read_csv(self.output, index_col="dataset")

    @property
    def usage(self) -> Figures:
        return {"seconds": self.seconds, "CPU seconds": self.cpu_seconds, "MB": self.peak_mb}


def time_command(*command: object, cores: list[int] = CORES) -> TimedCommand:
    words = [str(word) for word in command]
    core_list = ",".join(map(str, cores))
    output = new_folder() / "output"
    messages = output.with_name("messages")  # Weka warns at every start, which would bury the figures

    started = time.perf_counter()
    with output.open("w") as stdout, messages.open("w") as stderr:
        process = subprocess.Popen(["taskset", "-c", core_list, *words], stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started

    if status:
        raise SystemExit(f"failed: {' '.join(words)}\n{messages.read_text()}")
    print(f"{seconds:7.1f} s  {core_list} {' '.join(words)}", file=sys.stderr)
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return TimedCommand(seconds, cpu_seconds, peak_mb=usage.ru_maxrss // 1024, output=output)


def time_wekatune(*arguments: object) -> TimedCommand:
    return time_command(sys.executable, "-m", "wekatune", *arguments, "--quiet")


def time_tune(*arguments: object, out: Path | None = None) -> TimedCommand:
    """Without `out`, it starts from an empty store."""
    return time_wekatune("tune", *arguments, "--format", "csv", "--out", out or new_folder())


def time_plain_weka(main_class: str, *arguments: object, cores: list[int] = CORES) -> TimedCommand:
    class_path = os.pathsep.join(map(str, jars()))
    return time_command("java", *WEKA_FLAGS, "-cp", class_path, main_class, *arguments, cores=cores)


def compile_kernel() -> None:
    """Compile the kernel now if need be, so that no later timing includes that."""
    time_command(sys.executable, "-m", "wekatune.backends.compiled")
