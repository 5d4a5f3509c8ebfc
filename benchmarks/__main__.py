"""Run benchmarks on two cores, and print each row of figures as it comes. Let nothing else run meanwhile."""

import argparse
import logging
import os
import signal
import subprocess
import sys
from importlib import import_module

from benchmarks.common import CORES, Figures

LIMIT_MINUTES = {
    "files": 15,
    "speed": 30,
    "release": 40,
    "scale": 15,
    "kernel": 45,
    "compare": 20,
    "race": 15,
    "cluster": 40,
    "decisions": 20,
    "estimates": 60,
    "defaults": 40,
    "subgroups": 10,
    "auto": 120,
    "large": 40,
    "limits": 20,
    "advice": 60,
}
"""Every benchmark, with its time limit."""


def format_figures(figures: Figures) -> str:
    cells = []
    for name, value in figures.items():
        text = f"{value:.4g}" if isinstance(value, float) else str(value)
        cells.append(f"{name}: {text}")
    return " | ".join(cells)


def run_here(name: str) -> None:
    logging.getLogger("wekatune").setLevel(logging.ERROR)
    benchmark = import_module(f"benchmarks.{name}")
    for figures in benchmark.run():
        print(format_figures(figures), flush=True)


def run_in_new_process(name: str) -> bool:
    """Return whether it succeeded. It gets a process group of its own, so that its children can be ended with it."""
    print(f"\n## {name}\n", flush=True)
    process = subprocess.Popen([sys.executable, "-m", "benchmarks", "--here", name], process_group=0)
    try:
        return process.wait(60 * LIMIT_MINUTES[name]) == 0
    except subprocess.TimeoutExpired:
        print(f"{name} was ended after {LIMIT_MINUTES[name]} minutes.")
        return False
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(LIMIT_MINUTES)}; all by default")
    parser.add_argument("--here", action="store_true", help="in this process, and with no time limit")
    arguments = parser.parse_args()
    names = arguments.names or list(LIMIT_MINUTES)
    unknown = [name for name in names if name not in LIMIT_MINUTES]
    if unknown:
        parser.error(f"no benchmark named {', '.join(unknown)}")

    os.sched_setaffinity(0, CORES)
    failed = []
    for name in names:
        if arguments.here:
            run_here(name)
        elif not run_in_new_process(name):
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
