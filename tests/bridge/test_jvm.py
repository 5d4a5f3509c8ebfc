"""Each case needs a process whose JVM has not started."""

import os
import subprocess
import sys
import zipfile

from tests.support import PROGRAM, customers
from wekatune.bridge.jvm import jars

FIT = """
import numpy as np, wekatune
def fit(learner="J48", **options):
    X = np.random.default_rng(0).random((300, 8))
    return wekatune.WekaTuneClassifier(learner, **options).fit(X, X[:, 0] > 0.5).score(X, X[:, 0] > 0.5)
"""


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done


def test_a_jvm_that_the_user_started_is_shared():
    done = python("import weka.core.jvm as jvm; jvm.start()" + FIT + "print(fit()); jvm.stop()")
    assert float(done.stdout) > 0.95


def test_a_forked_child_gets_an_error():
    child = """
import os
fit()
if os.fork() == 0:
    try:
        fit()
    except wekatune.WekatuneError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""
    assert "forked" in python(FIT + child).stdout


def test_it_runs_quietly_inside_an_event_loop_and_exits_with_a_task_abandoned():
    notebook = """
import asyncio
async def cell():
    print(fit("Bagging -W J48", grid={"I": [1, 200000]}, time_limit=2, folds=2))
asyncio.run(cell())
"""
    done = python(FIT + notebook)
    assert float(done.stdout) > 0.9
    assert done.stderr == ""


def test_help_imports_nothing_heavy():
    code = "import sys, wekatune.cli.main; print({'jpype', 'pandas', 'numpy'} & set(sys.modules))"
    assert python(code).stdout.strip() == "set()"


def test_missing_java_gives_the_line_to_run(tmp_path):
    command = [*PROGRAM, "tune", customers(tmp_path / "a.csv"), "--out", tmp_path]
    done = subprocess.run(command, env=os.environ | {"JAVA_HOME": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "apt-get install default-jre-headless" in done.stderr


def test_a_learner_from_an_installed_package_is_found_and_its_model_loads(tmp_path):
    """The package holds Weka's own OneR, renamed in its class files."""
    package = tmp_path / "home" / "packages" / "ownRules"
    package.mkdir(parents=True)
    (package / "Description.props").write_text("PackageName=ownRules\nVersion=1.0.0\nDepends=weka (>=3.7.1)\n")
    weka = next(jar for jar in jars() if jar.name == "weka.jar")
    with zipfile.ZipFile(weka) as source, zipfile.ZipFile(package / "ownRules.jar", "w") as target:
        for name in source.namelist():
            if name.startswith("weka/classifiers/rules/OneR"):
                target.writestr(name.replace("OneR", "OwnR"), source.read(name).replace(b"OneR", b"OwnR"))
    data = customers(tmp_path / "a.csv")
    for command in (
        ["tune", data, "--learner", "OwnR", "--grid", "B=3,6"],
        ["predict", "reports/latest/models/a.model", data],
    ):
        environment = os.environ | {"WEKA_HOME": str(tmp_path / "home")}
        done = subprocess.run([*PROGRAM, *command], env=environment, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert done.stdout.count("\n") == 46
