"""Tune Weka classifiers from Python, with every Weka learner's figures equal to stock Weka's.

The names in `__all__` are the public interface. They load on first use, so importing starts nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wekatune.core.errors import InputError, WekatuneError

if TYPE_CHECKING:
    from wekatune.api import compare, cv, evaluate, tune
    from wekatune.estimator import WekaTuneClassifier, load
    from wekatune.results import Comparison, CrossValidation, Results

__all__ = [
    "Comparison",
    "CrossValidation",
    "InputError",
    "Results",
    "WekaTuneClassifier",
    "WekatuneError",
    "compare",
    "cv",
    "evaluate",
    "load",
    "tune",
]
_MODULES = {
    "Comparison": "results",
    "CrossValidation": "results",
    "Results": "results",
    "WekaTuneClassifier": "estimator",
    "load": "estimator",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'wekatune' has no attribute {name!r}")
    return getattr(import_module(f"wekatune.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
