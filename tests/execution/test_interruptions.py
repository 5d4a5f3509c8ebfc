"""The real program, in processes that get killed."""

import random
import re
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest

from tests.support import PROGRAM, customers, program, shipped


def start(out, *arguments, dataset="vote"):
    as_a_suite = shipped(dataset).parent, "--only", dataset
    command = [*PROGRAM, "tune", *as_a_suite, "--out", out, "--format", "csv", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finished_tasks(log):
    return re.findall(r"Finished task (\w+)", log)


def wait_for_tasks(process, count):
    log = ""
    while len(finished_tasks(log)) < count:
        line = process.stderr.readline()
        assert line, log
        log += line
    return log


def test_kills_lose_nothing_and_repeat_nothing(tmp_path):
    arguments = "--debug", "--folds", "6", "--jobs", "2"
    expected, whole_log = start(tmp_path / "calm", *arguments).communicate()
    chance, log = random.Random(1), ""
    for _ in range(4):
        process = start(tmp_path / "stormy", *arguments)
        log += wait_for_tasks(process, chance.randint(1, 10))
        time.sleep(chance.random() / 50)
        process.kill()
        log += process.stderr.read()
        assert process.wait() == -signal.SIGKILL
    resumed, last_log = start(tmp_path / "stormy", *arguments).communicate()
    assert resumed == expected != ""
    assert max(Counter(finished_tasks(log + last_log)).values()) == 1
    assert len(finished_tasks(last_log)) <= len(finished_tasks(whole_log)) - len(finished_tasks(log))


def test_ctrl_c_stops_an_endless_java_call_and_says_how_to_go_on(tmp_path):
    process = start(tmp_path, "--debug", "--learner", "MultilayerPerceptron -N 1000000000", "--jobs", "20")
    wait_for_tasks(process, 2)
    process.send_signal(signal.SIGINT)
    _, log = process.communicate(timeout=30)
    assert process.returncode == 130
    assert "repeat the command" in log
    assert "Traceback" not in log


@pytest.mark.parametrize("module", ["typer", "numpy", "pandas", "matplotlib"])
def test_ctrl_c_during_an_import(tmp_path, module):
    script = f"""
import os, signal, sys
def interrupt(event, details):
    if event == "import" and details[0] == "{module}":
        os.kill(os.getpid(), signal.SIGINT)
sys.addaudithook(interrupt)
from wekatune.__main__ import main
main()
"""
    command = [sys.executable, "-c", script, "tune", shipped("labor"), "--learner", "J48", "--quiet", "--out", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (130, 1), done.stderr


def test_a_reader_that_stops_early_is_no_failure(tmp_path):
    data = customers(tmp_path / "a.csv", 200)
    for arguments in (
        ["tune", data, "--learner", "OneR", "--folds", "2", "--out", tmp_path],
        ["predict", tmp_path / "models/a.model", data],
    ):
        process = subprocess.Popen([*PROGRAM, *arguments, "--quiet"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    assert (tmp_path / "report.html").exists()


def test_a_heap_that_fills_outside_a_task_is_explained(tmp_path):
    (tmp_path / "a.model").write_bytes(bytes(50_000_000))
    log = program("predict", tmp_path / "a.model", customers(tmp_path / "a.csv"), "--memory", "32m", code=1).stderr
    assert log.count("\n") == 1
    assert "heap of" in log


def test_two_processes_share_a_folder(tmp_path):
    processes = [start(tmp_path, "--quiet", dataset="labor") for _ in range(2)]
    first, second = (process.communicate() for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert first == second


def test_too_little_heap_is_retried_and_then_explained(tmp_path):
    process = start(
        tmp_path, "--memory", "32m", "--jobs", "2", "--learner", "RandomForest -I 100000000", "--folds", "2"
    )
    _, log = process.communicate()
    assert process.returncode == 1
    assert "going on with 1 thread" in log
    assert "--memory 1g" in log
    assert "Traceback" not in log
