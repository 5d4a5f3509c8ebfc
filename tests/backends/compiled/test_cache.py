"""When the kernel is compiled, and where its machine code is kept."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support import program, shipped
from wekatune.backends.compiled import cache


def decisions(tmp_path, *backlogs):
    """In a new process with an empty cache: whether it would use the kernel, and the compilers' flags."""
    script = f"""
from wekatune.backends.compiled import cache
import sys
print([cache.is_worth_using(each) for each in {backlogs}], "numba" in sys.modules)
for compiler in filter(None, cache._compilers.values()):
    print(compiler.args[4:], compiler.poll() is None)
    compiler.kill()
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    return done.stdout.splitlines(), done.stderr


def test_compiling_starts_only_where_it_pays_and_nothing_waits_for_it(tmp_path):
    assert decisions(tmp_path, 2)[0] == ["[False] False"]
    assert decisions(tmp_path, 10, 10, 500, 500)[0] == [
        "[False, False, False, False] False",
        "['--when-idle'] False",
        "[] True",
    ]
    assert decisions(tmp_path, 10)[0] == ["[False] False"]  # it has only just begun elsewhere


def test_a_cache_that_cannot_be_written_is_said_once(tmp_path):
    (tmp_path / "file").touch()
    printed, warned = decisions(tmp_path / "file", 10, 500)
    assert (printed, warned.count("NUMBA_CACHE_DIR")) == (["[False, False] False"], 1)


def test_the_cache_is_outside_the_package_and_a_new_process_uses_it(tmp_path):
    done = program(
        "tune", shipped("soybean"), "--method", "l5", "--out", tmp_path, "--format", "csv", NUMBA_DEBUG_CACHE="1"
    )
    assert f"data loaded from '{cache.folder()}" in done.stdout
    assert "data saved" not in done.stdout
    assert not list(Path(cache.__file__).parent.rglob("*.nbi"))
