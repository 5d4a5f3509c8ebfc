"""The kernel's version, which keys its stored outcomes, depends on the kernel's own code and on nothing else."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

import wekatune
from tests.support import copy_of_package
from wekatune.backends.compiled import cache

PACKAGE = Path(wekatune.__file__).parent
KERNEL = Path("backends/compiled/kernel")


@pytest.fixture
def package(tmp_path):
    return copy_of_package(tmp_path)


def printed_with(package, script):
    """Run a script in a new process that imports this copy of the package, and return the lines that it prints."""
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    command = [sys.executable, "-P", "-c", script]
    finished = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return finished.stdout.splitlines()


def version_and_folder(package):
    script = """
from wekatune.backends.compiled import cache
print(cache.__file__)
print(cache.version())
print(cache.folder())
"""
    imported, version, folder = printed_with(package, script)
    assert Path(imported).is_relative_to(package)
    return version, folder


def append_comment(path):
    with path.open("a", encoding="utf-8") as file:
        file.write("# This is an edit.\n")


def test_a_change_outside_the_kernel_keeps_the_version_and_the_machine_code(package):
    before = version_and_folder(package)
    for path in package.rglob("*.py"):
        if not path.is_relative_to(package / KERNEL):
            append_comment(path)
    (package / KERNEL.parent / "new_module.py").touch()
    assert version_and_folder(package) == before


@pytest.mark.parametrize("module", ["cutting.py", "ensemble.py", "recipe.py"])
def test_a_change_inside_the_kernel_alters_both(package, module):
    old_version, old_folder = version_and_folder(package)
    append_comment(package / KERNEL / module)
    new_version, new_folder = version_and_folder(package)
    assert new_version != old_version
    assert new_folder != old_folder


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_line_ends_and_the_packages_place_play_no_part_in_the_version(package, line_end):
    for path in (package / KERNEL).rglob("*.py"):
        path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8", newline=line_end)
    version, _ = version_and_folder(package)
    assert version == cache.version()


def imported_modules(path):
    """Yield the name in each import statement of a file. A relative name keeps its leading dots."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "." * node.level + (node.module or "")


def test_the_kernel_imports_nothing_from_the_rest_of_wekatune():
    modules = set()
    for path in (PACKAGE / KERNEL).rglob("*.py"):
        modules.update(imported_modules(path))
    assert "numba" in modules
    assert [module for module in modules if module.startswith(("wekatune", ".."))] == []


def test_asking_for_the_version_or_the_coverage_does_not_import_numba():
    script = """
import sys
from wekatune.backends.compiled import cache, coverage
cache.version()
cache.is_compiled()
print("numba" in sys.modules)
"""
    assert printed_with(PACKAGE, script) == ["False"]
