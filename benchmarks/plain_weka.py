"""The study on a suite as a user of Weka's command line would run it, with a process on each core."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks.commands import TimedCommand, time_plain_weka
from benchmarks.common import CORES
from wekatune.backends.weka.learners import parse
from wekatune.core.learner import Learner
from wekatune.data.splits import Source, find_sources

# By the column of `tune --format csv` that has each one's count of mistakes.
LEARNERS = {
    "tuned_wrong": 'CVParameterSelection -P "P 10 100 10" -P "I 10 50 5" -W AdaBoostM1 -- -Q -W J48',
    "baseline_wrong": "AdaBoostM1",
    "nb_wrong": "NaiveBayes",
}


class WekasRun(NamedTuple):
    seconds: float
    cpu_seconds: float
    mistakes: pd.DataFrame


def run_study(suite: Path) -> WekasRun:
    """The largest files go first, so that the processes finish at about the same time."""
    sources = sorted(find_sources([suite]), key=lambda source: source.train.stat().st_size, reverse=True)
    learners = {column: parse(text) for column, text in LEARNERS.items()}
    started = time.perf_counter()
    with ThreadPoolExecutor(len(CORES)) as pool:
        futures = {
            (source.name, column): pool.submit(_fit_and_test, learner, source)
            for column, learner in learners.items()
            for source in sources
        }
    seconds = time.perf_counter() - started
    commands = {key: future.result() for key, future in futures.items()}
    mistakes = pd.Series({key: _mistakes(command) for key, command in commands.items()}).unstack()
    return WekasRun(seconds, sum(command.cpu_seconds for command in commands.values()), mistakes)


def _fit_and_test(learner: Learner, source: Source) -> TimedCommand:
    only_the_test_figures = ["-o", "-v"]
    files = ["-t", source.train, "-T", source.test]
    return time_plain_weka(learner.name, *files, *only_the_test_figures, "-force-batch-training", *learner.arguments)


def _mistakes(command: TimedCommand) -> float:
    [count] = re.findall(r"Incorrectly Classified Instances +(\S+)", command.output.read_text())
    return float(count)
