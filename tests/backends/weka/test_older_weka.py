"""Reduced-error pruning is broken in Weka 3.9.7, so wekatune must run on 3.9.6 too. `make test` installs both."""

import subprocess
from pathlib import Path

import pytest

from tests.papers.test_reference import assert_equals_reference
from tests.support import ROOT, records, shipped

REMEDY = "pip install python-weka-wrapper3==0.3.2"


def on_3_9_6(*arguments):
    done = subprocess.run([ROOT / ".venv-weka-3.9.6/bin/wekatune", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("learner", ["J48 -R", "Bagging -W J48 -- -R -N 2"])
def test_the_newer_weka_says_what_to_install(cli, learner):
    assert REMEDY in cli("tune", shipped("labor"), "--learner", learner, code=1).err


def test_so_it_does_where_only_some_settings_or_contenders_are_refused(cli):
    assert REMEDY in cli("tune", shipped("labor"), "--learner", "J48", "--grid", "R=on,off").err
    assert REMEDY in cli("compare", shipped("labor"), "--learner", "J48", "--learner", "J48 -R", "--repeats", "1").err


def test_the_older_weka_gives_the_studys_results(tmp_path):
    done = on_3_9_6("tune", shipped("glass"), "--method", "l5", "--format", "csv", "--out", tmp_path)
    assert "differ" not in done.stderr
    assert_equals_reference(records(done.stdout), "l5")


def test_its_sweep_fills_in_what_the_newer_one_refused(cli):
    sweep = "sweep", shipped("labor"), "--learner", "J48", "--out", ".", "--format", "csv", "--grid", "N=2,3"
    assert REMEDY in cli(*sweep, "--grid", "M=1,2").out
    assert all(row["cv_error"] for row in records(on_3_9_6(*sweep).stdout))
    page = Path("report.md").read_text()
    assert page.count("by effect") == 1
    assert "N was measured on Weka 3.9.6" in page
    assert "refused" not in page
