"""The study's commands and a large table, as whole commands, beside version 0.2 and plain Weka."""

import gzip
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import pandas as pd

from benchmarks import plain_weka
from benchmarks.commands import TimedCommand, time_command
from benchmarks.common import DEVELOPMENT, EVALUATION, MORE_DATA, ROOT, Figures, new_folder

RELEASE = "0b6c4fc"
TURNS = 3
"""The two versions take turns on the suites, since a shared machine's speed varies from minute to minute."""


def package_of(commit: str) -> Path:
    folder = new_folder()
    archive = subprocess.run(["git", "archive", commit, "wekatune"], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def time_module(package: Path, *arguments: object) -> TimedCommand:
    """`-P` keeps the working folder's package from hiding the one that is meant."""
    with patch.dict(os.environ, PYTHONPATH=str(package)):
        return time_command(sys.executable, "-P", "-m", *arguments)


def in_turn(packages: list[Path], jobs: dict[str, list[object]], turns: int) -> dict[str, list[list[TimedCommand]]]:
    """By job, turn and package. In each turn, a package's jobs share one new output folder."""
    timed = defaultdict(list)
    for _ in range(turns):
        folders = {package: new_folder() for package in packages}
        for job, arguments in jobs.items():
            command = "wekatune", *arguments, "--quiet", "--format", "csv", "--out"
            before, now = (time_module(package, *command, out) for package, out in folders.items())
            assert now.table.tuned_error.equals(before.table.tuned_error)
            timed[job].append([before, now])
    return timed


def side_by_side(job: str, turns: list[list[TimedCommand]]) -> Figures:
    before, now = (fmean(each.seconds for each in version) for version in zip(*turns, strict=True))
    return {
        "job": job,
        f"seconds of {RELEASE}": before,
        "seconds": now,
        "share": now / before,
        "in each turn": " ".join(f"{ours.seconds / theirs.seconds:.2f}" for theirs, ours in turns),
        "busy cores": fmean(ours.cpu_seconds / ours.seconds for _, ours in turns),
        "most MB": max(ours.peak_mb for _, ours in turns),
    }


def beside_plain_weka(ours: list[TimedCommand]) -> Figures:
    wekas = plain_weka.run_study(DEVELOPMENT)
    our_mistakes = ours[0].table[wekas.mistakes.columns]
    pd.testing.assert_frame_equal(our_mistakes, wekas.mistakes, check_like=True, check_dtype=False, check_names=False)
    return {
        "job": "tune, by plain Weka",
        "seconds": wekas.seconds,
        "busy cores": wekas.cpu_seconds / wekas.seconds,
        "times as long as ours": wekas.seconds / fmean(each.seconds for each in ours),
    }


def run() -> Iterator[Figures]:
    packages = [package_of(RELEASE), ROOT]
    for package in packages:
        time_module(package, "compileall", "-q", package / "wekatune")
        time_module(package, "wekatune.backends.compiled")

    study = {"tune": ["tune", DEVELOPMENT], "tune again": ["tune", DEVELOPMENT], "evaluate": ["evaluate", EVALUATION]}
    timed = in_turn(packages, study, TURNS)
    for job, turns in timed.items():
        yield side_by_side(job, turns)
    yield beside_plain_weka([ours for _, ours in timed["tune"]])

    magic = new_folder() / "magic.arff"
    magic.write_bytes(gzip.decompress((MORE_DATA / "large/magic.arff.gz").read_bytes()))
    yield side_by_side("magic", in_turn(packages, {"magic": ["tune", magic, "--method", "l5"]}, turns=1)["magic"])
