import functools
import logging
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest
import typer
from hypothesis import HealthCheck, settings

from tests.cluster import RealCluster
from tests.support import ROOT
from wekatune.backends.compiled import cache
from wekatune.cli import main, process
from wekatune.execution.job import Job
from wekatune.report.render import drawing

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=25,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
# Many images set this. Each of the programs that the tests start would then compile every module that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Most tests run commands in this process, so it is set up as the program's own is. The flags need declaring only once.
process.tune_interpreter()
typer.main.get_command = functools.cache(typer.main.get_command)


def pytest_configure(config):
    """Compile the kernel once, before any worker starts, so that no test depends on when that ends."""
    if not hasattr(config, "workerinput") and not cache.is_compiled():
        subprocess.run([sys.executable, "-m", "wekatune.backends.compiled"], check=True)


@pytest.fixture(scope="session", autouse=True)
def weka_without_packages(tmp_path_factory):
    os.environ["WEKA_HOME"] = str(tmp_path_factory.mktemp("weka"))


@pytest.fixture(scope="session", autouse=True)
def equal_charts_are_drawn_once():
    """Most commands in these tests end with the same few charts, which would take most of their time."""
    drawn, draw = {}, drawing.draw

    def remembering(chart, suffixes):
        key = repr(chart), frozenset(suffixes)
        if key not in drawn:
            drawn[key] = draw(chart, suffixes)
        return dict(drawn[key])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(drawing, "draw", remembering)
        yield


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the study's files in ../shared")
    return folder


@pytest.fixture(autouse=True)
def notices_reach_caplog():
    """The command line takes the package's logger over, so each test gets it back."""
    logger = logging.getLogger("wekatune")
    logger.handlers, logger.propagate = [], True
    logger.setLevel(logging.INFO)


@pytest.fixture
def performed(monkeypatch):
    """The tasks that back ends in this process have been given, in order."""
    tasks = []
    perform = Job.perform

    def noting(job, stop=None):
        tasks.append(job.task)
        return perform(job, stop)

    monkeypatch.setattr(Job, "perform", noting)
    return tasks


@dataclass
class Finished:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, in an empty folder, and checks its exit code unless that is None."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["wekatune", *map(str, arguments)])
        finished = Finished(main.run(), *capsys.readouterr())
        assert code in (finished.code, None), finished.err
        assert "itself failed" not in finished.err
        return finished

    return run


@pytest.fixture
def cluster(tmp_path):
    real = RealCluster(tmp_path)
    yield real
    real.close()
