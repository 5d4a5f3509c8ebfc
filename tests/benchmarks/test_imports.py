"""The benchmarks and scripts use the package's internals and are seldom run, so a rename could break them unseen."""

from importlib import import_module

import pytest

from tests.support import ROOT

FILES = sorted([*ROOT.glob("benchmarks/*.py"), *ROOT.glob("scripts/*.py")])
MODULES = [f"{file.parent.name}.{file.stem}" for file in FILES if file.stem != "__init__"]
OPTIONAL_PACKAGES = {"dask", "distributed"}


@pytest.mark.parametrize("name", MODULES)
def test_the_module_imports(name):
    try:
        import_module(name)
    except ModuleNotFoundError as error:
        if error.name not in OPTIONAL_PACKAGES:
            raise
        pytest.skip(f"needs {error.name}")
