"""Each case needs a process whose JVM has not started."""

import os
import shlex
import socket
import subprocess
import sys
from pathlib import Path

from tests.support import PROGRAM, customers, own_package, program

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
    command = [*PROGRAM, "tune", customers(tmp_path / "a.csv"), "--learner", "J48", "--out", tmp_path]
    done = subprocess.run(command, env=os.environ | {"JAVA_HOME": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "apt-get install default-jre-headless" in done.stderr


def test_a_fit_after_java_was_stopped_gets_an_error():
    stopped = """
fit()
jvm.stop()
try:
    fit()
except wekatune.WekatuneError as error:
    print(error)
"""
    assert "Java was stopped" in python("import weka.core.jvm as jvm; jvm.start()" + FIT + stopped).stdout


def test_a_package_is_used_offline_and_its_model_rebuilds_loads_or_is_missed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    home, data, model = tmp_path / "home", customers(tmp_path / "a.csv"), "reports/latest/models/a.model"
    own_package(home / "packages/ownRules")
    # Should Weka look for its repository after all, it meets a port of ours that takes no calls.
    closed = socket.socket()
    closed.bind(("127.0.0.1", 0))
    (home / "props").mkdir()
    repository = f"weka.core.wekaPackageRepositoryURL=http://127.0.0.1:{closed.getsockname()[1]}"
    (home / "props/PackageRepository.props").write_text(repository)
    with_package = {"WEKA_HOME": str(home)}

    program("tune", data, "--learner", "OwnR", "--grid", "B=3,6", **with_package)
    command = shlex.split(Path(model).with_suffix(".txt").read_text().splitlines()[1])
    subprocess.run(command, env=os.environ | with_package, check=True, capture_output=True)
    rebuilt = program("predict", model.replace(".model", ".rebuilt.model"), data, **with_package).stdout
    assert rebuilt == program("predict", model, data, **with_package).stdout
    assert rebuilt.count("\n") == 46
    assert not (home / "new_package_check.txt").exists()
    assert "OwnR, from a Weka package that is not installed" in program("predict", model, data, code=2).stderr


def test_threads_that_meet_a_java_class_at_once_do_not_crash():
    """JPype is made to pause at the moment when a class is half built, while other threads run the same code."""
    pausing = """
import time, jpype, _jpype
finish = _jpype._jclassPost
_jpype._jclassPost = lambda *kind: (time.sleep(0.005), finish(*kind))
from concurrent.futures import ThreadPoolExecutor
from tests.support import *
from wekatune.backends.registry import DEFAULT_BACKENDS
from wekatune.core.dataset import as_sparse
from wekatune.core.learner import Learner
from wekatune.core.task import Task
jvm.start()
dense = invented()
sparse = replace(dense, values=as_sparse(dense.values))
def fits(name, dataset):
    task = Task(Learner(name), Rows.of(dataset), Rows.of(dataset), keep="model")
    backend = next(backend for backend in DEFAULT_BACKENDS if backend.takes(task))
    return backend.perform(task, Conditions())[0].refusal is None
with ThreadPoolExecutor(30) as threads:
    for name in "weka.classifiers.trees.J48", "weka.classifiers.trees.M5P", "RidgeLogistic", "LightGBM":
        for dataset in dense, sparse:
            print(set(threads.map(lambda turn: time.sleep(turn * 0.004) or fits(name, dataset), range(30))))
"""
    assert python(pausing).stdout.split() == ["{True}"] * 2 + ["{False}"] * 2 + ["{True}"] * 4


def test_java_in_the_background_leaves_the_locale_as_imports_found_it():
    script = """
import locale, threading
from wekatune.backends.weka import jvm
with jvm._starting:
    jvm.start_in_background()
    before = locale.setlocale(locale.LC_ALL)
threading.enumerate()[-1].join()
print(jvm.jpype.isJVMStarted(), locale.setlocale(locale.LC_ALL) == before)
"""
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == ["True", "True"], done.stderr
