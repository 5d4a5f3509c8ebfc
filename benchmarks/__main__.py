"""Run benchmarks on two cores, and print their figures. Let nothing else run meanwhile."""

import argparse
import os
from importlib import import_module

from tabulate import tabulate

from benchmarks.measure import CORES

# Those that measure memory come first: a command's peak starts from this process's own.
NAMES = ("files", "scale", "speed", "compare", "race", "decisions", "auto", "advice")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; all by default")
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"no benchmark named {', '.join(unknown)}")
    os.sched_setaffinity(0, CORES)
    for name in names:
        print(f"\n## {name}\n\n{tabulate(import_module(f'benchmarks.{name}').run(), 'keys', 'pipe')}", flush=True)
