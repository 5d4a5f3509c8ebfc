"""The study's commands and a large table, as whole commands, beside version 0.2 from this repository's history."""

import gzip
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.commands import TimedCommand, time_command
from benchmarks.common import DEVELOPMENT, EVALUATION, MORE_DATA, ROOT, Figures, new_folder

RELEASE = "0b6c4fc"


def package_of(commit: str) -> Path:
    folder = new_folder()
    archive = subprocess.run(["git", "archive", commit, "wekatune"], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def time_module(package: Path, *arguments: object) -> TimedCommand:
    """`-P` keeps the working folder's package from hiding the one that is meant."""
    with patch.dict(os.environ, PYTHONPATH=str(package)):
        return time_command(sys.executable, "-P", "-m", *arguments)


def run() -> Iterator[Figures]:
    magic = new_folder() / "magic.arff"
    magic.write_bytes(gzip.decompress((MORE_DATA / "large/magic.arff.gz").read_bytes()))
    jobs = [
        ("tune", "study", ["tune", DEVELOPMENT]),
        ("tune again", "study", ["tune", DEVELOPMENT]),
        ("evaluate", "study", ["evaluate", EVALUATION]),
        ("magic", "magic", ["tune", magic, "--method", "l5"]),
    ]
    packages = {package: new_folder() for package in (package_of(RELEASE), ROOT)}
    for package in packages:
        time_module(package, "compileall", "-q", package / "wekatune")
        time_module(package, "wekatune.backends.compiled")
    for job, folder, arguments in jobs:
        command = "wekatune", *arguments, "--quiet", "--format", "csv", "--out"
        before, now = (time_module(package, *command, out / folder) for package, out in packages.items())
        assert now.table.tuned_error.equals(before.table.tuned_error)
        yield {"job": job, "version": RELEASE, **before.usage}
        yield {"job": job, "version": "this", **now.usage, "share of its time": now.seconds / before.seconds}
