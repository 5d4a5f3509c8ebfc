"""`tune` with no flag on `auto`'s design data: its probabilities, and what the check finds and costs."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from benchmarks.common import DEVELOPMENT, MORE_DATA, Figures, new_folder
from wekatune import workflows
from wekatune.data.arff_output import write_arff
from wekatune.data.splits import Source, find_sources, load
from wekatune.execution.event_loop import complete
from wekatune.execution.resources import open_runner
from wekatune.experiment.dependence import find_dependence
from wekatune.options.commands import TuneOptions
from wekatune.options.declaring import Options
from wekatune.options.groups import Resources


def as_one_file(source: Source) -> Path:
    if source.test is None:
        return Path(source.train)
    file = new_folder() / f"{source.name}.arff"
    write_arff(file, load(source).joined(), source.name)
    return file


def seconds_of_check(source: Source) -> float:
    split = load(source)
    started = time.process_time()
    with open_runner(Resources()) as runner:
        complete(find_dependence(runner, split))
    return time.process_time() - started


def measure(source: Source) -> Figures:
    source = replace(source, train=as_one_file(source), test=None)
    started = time.process_time()
    [result] = workflows.tune("tune", source.train, Options(TuneOptions, {})).run.results
    seconds = time.process_time() - started
    analysis = result.analysis
    assert analysis is not None and analysis.scores["brier"] is not None and analysis.constant["brier"]
    return {
        "table": source.name,
        "Brier / constant": analysis.scores["brier"] / analysis.constant["brier"],
        "calibrated": analysis.decision.calibration is not None,
        "CPU seconds": seconds,
        "of the check": seconds_of_check(source),
        "found": f"{result.dependence.cause}: {result.dependence.evidence}" if result.dependence else "",
    }


def run(only: Sequence[str] = ()) -> Iterator[Figures]:
    rows = []
    for source in find_sources([DEVELOPMENT, MORE_DATA, MORE_DATA / "large"], only):
        rows.append(measure(source))
        yield rows[-1]
    table = pd.DataFrame(rows)
    totals = table[["calibrated", "CPU seconds", "of the check"]].sum()
    yield {"table": "all", "worst Brier / constant": table["Brier / constant"].max(), **totals}
