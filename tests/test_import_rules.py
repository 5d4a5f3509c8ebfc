"""The import rules in pyproject.toml, which `make lint` checks, catch what they are there for."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from tests.support import ROOT, copy_of_package

CONTRACTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
TRESPASSES = {
    "report/page.py": "wekatune.papers.page",
    "data/table.py": "jpype",
    "model/drift.py": "wekatune.backends.weka.jvm",
    "execution/runner.py": "wekatune.backends.compiled.cache",
    "backends/compiled/kernel/arrays.py": "wekatune.core.errors",
}


def test_at_most_15_modules_outside_the_back_ends_may_import_wekas():
    [contract] = [each for each in CONTRACTS if each.get("protected_modules") == ["wekatune.backends.weka"]]
    outside = set(contract["allowed_importers"]) - {"wekatune.backends"}
    assert len(outside) <= 15
    assert all((ROOT / f"{name.replace('.', '/')}.py").is_file() for name in outside), "a package would admit more"


def test_every_rule_can_be_broken(tmp_path):
    package = copy_of_package(tmp_path)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    for module, imported in TRESPASSES.items():
        with (package / module).open("a") as file:
            file.write(f"import {imported}\n")
    linter = Path(sys.executable).with_name("lint-imports")
    done = subprocess.run([linter, "--no-cache"], cwd=tmp_path, capture_output=True, text=True)
    assert f"0 kept, {len(CONTRACTS)} broken" in done.stdout, done.stdout
