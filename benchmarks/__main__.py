"""Run benchmarks on two cores, and print each row of figures as it comes. Let nothing else run meanwhile."""

import argparse
import logging
import os
import signal
import subprocess
import sys
from importlib import import_module

from benchmarks.measure import CORES

MINUTES = {
    "files": 15,
    "speed": 30,
    "scale": 15,
    "kernel": 45,
    "compare": 20,
    "race": 15,
    "cluster": 40,
    "decisions": 20,
    "auto": 120,
    "large": 40,
    "advice": 30,
}
"""Each one's time limit."""


def print_rows(name: str) -> None:
    logging.getLogger("wekatune").setLevel(logging.ERROR)
    for row in import_module(f"benchmarks.{name}").run():
        cells = (f"{key}: {value:.4g}" if isinstance(value, float) else f"{key}: {value}" for key, value in row.items())
        print(" | ".join(cells), flush=True)


def succeeds(name: str) -> bool:
    """In a process group of its own, so that all of it can be ended, and no memory is inherited."""
    print(f"\n## {name}\n", flush=True)
    process = subprocess.Popen([sys.executable, "-m", "benchmarks", "--here", name], process_group=0)
    try:
        return process.wait(60 * MINUTES[name]) == 0
    except subprocess.TimeoutExpired:
        print(f"{name} was ended after {MINUTES[name]} minutes.")
        return False
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(MINUTES)}; all by default")
    parser.add_argument("--here", action="store_true", help="in this process, and with no time limit")
    arguments = parser.parse_args()
    if unknown := set(names := arguments.names or MINUTES) - set(MINUTES):
        parser.error(f"no benchmark named {', '.join(unknown)}")
    os.sched_setaffinity(0, CORES)
    if arguments.here:
        for name in names:
            print_rows(name)
    elif failed := [name for name in names if not succeeds(name)]:
        sys.exit(f"Failed: {', '.join(failed)}")
