"""Other people's machines, as far as Linux can stand in for them."""

import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import jpype
import pandas as pd
import pytest

from tests.support import PROGRAM, customers
from wekatune.backends.compiled import cache
from wekatune.backends.weka import jvm
from wekatune.core import files
from wekatune.core.errors import WekatuneError
from wekatune.core.shell import command_line
from wekatune.execution.event_loop import complete

MODEL = Path("reports/latest/models/a.model")
TREE = ["--learner", "J48", "--folds", "2"]


@pytest.mark.parametrize(("cores", "memory", "young_mb"), [(64, "4g", 819), (1, "4g", 96), (4, "64g", 384)])
def test_javas_young_generation_follows_the_cores_and_is_at_most_a_third(monkeypatch, cores, memory, young_mb):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", f"-XX:ActiveProcessorCount={cores} -XX:MaxRAM={memory}")
    monkeypatch.setenv(jvm.MEMORY_VARIABLE, "")
    monkeypatch.setattr(jvm, "_streaming", False)
    found = re.fullmatch(r"-XX:MaxNewSize=(\d+)m", jvm._heap_flags(jvm._library())[-1])
    assert int(found[1]) == pytest.approx(young_mb, abs=3)


@pytest.mark.parametrize(
    "error", [subprocess.CalledProcessError(1, "java_home"), jpype.JVMNotSupportedException("32 bits")]
)
def test_no_java_on_macos_or_one_of_32_bits(monkeypatch, error):
    def fail():
        raise error

    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(jpype, "getDefaultJVMPath", fail)
    with pytest.raises(WekatuneError, match="Install a 64-bit Java"):
        jvm._library()


def test_machine_code_that_was_cut_short_is_discarded(monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "folder", lambda: tmp_path)
    code = tmp_path / "kernel/grow.nbc"
    files.write(code, "whole")
    cache.note_compiled()
    cache.discard_if_damaged()
    assert cache.is_compiled()
    code.write_text("who")
    assert not cache.is_compiled()
    cache.discard_if_damaged()
    assert not code.exists()


WALKING = """
import numpy as np
from wekatune.predictors.tree_walk import add_leaves
scores, first = np.zeros((1, 1)), np.array([0])
add_leaves(first, np.array([-1]), np.array([2.5]), np.array([False]), first, np.zeros((1, 1)), scores)
print(scores.item())
"""


def test_the_walk_down_trees_is_compiled_anew_too(monkeypatch, tmp_path):
    def walk():
        return subprocess.run([sys.executable, "-c", WALKING], capture_output=True, text=True).stdout

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    walk()
    [code] = tmp_path.rglob("*.nbc")
    code.write_bytes(code.read_bytes()[:100])
    assert walk() == "2.5\n"


@pytest.mark.parametrize("flags", [TREE, [*TREE, "--calibrate"], ["--method", "portable", "--folds", "2"]])
def test_a_model_cut_just_before_its_metadata_is_refused(cli, flags):
    cli("tune", customers(Path("a.csv")), *flags)
    content = MODEL.read_bytes()
    MODEL.write_bytes(content[: content.rindex(b'{"version"') - 3])  # Java puts a tag and a length before a string
    assert "its end is missing" in cli("predict", MODEL, "a.csv", code=2).err


def test_json_and_csv_are_utf_8_whatever_the_terminal(cli, monkeypatch):
    pd.read_csv(customers(Path("a.csv"))).replace({"yes": "да 是"}).to_csv("a.csv", index=False)
    cli("tune", "a.csv", *TREE)
    monkeypatch.setenv("PYTHONIOENCODING", "cp1251")
    printed = subprocess.run([*PROGRAM, "predict", MODEL, "a.csv", "--format", "json"], capture_output=True).stdout
    assert {row["predicted"] for row in json.loads(printed.decode())} == {"no", "да 是"}
    assert "fileEncoding=utf-8" in MODEL.with_suffix(".txt").read_text()


def test_commands_are_quoted_for_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line(["java", "-cp", r"C:\My Files\weka.jar"]) == r'java -cp "C:\My Files\weka.jar"'


def test_a_file_that_is_open_in_excel(monkeypatch, tmp_path):
    def deny(self, target):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", deny)
    with pytest.raises(WekatuneError, match="Close any program that has it open"):
        files.write(tmp_path / "a.csv", "x")


def test_the_event_loop_is_never_the_systems_default(monkeypatch):
    """Windows' takes the socket on which Ctrl-C is heard."""
    monkeypatch.setattr(asyncio.events, "new_event_loop", None)
    assert complete(asyncio.sleep(0, "done")) == "done"
