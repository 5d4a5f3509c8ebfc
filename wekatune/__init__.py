"""Tune Weka classifiers from Python, with every Weka learner's figures equal to stock Weka's.

The names in `__all__` are the public interface. They load on first use, so importing starts nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wekatune.core.errors import InputError, WekatuneError

if TYPE_CHECKING:
    from wekatune.api import Comparison, Results, compare, evaluate, tune
    from wekatune.estimator import WekaTuneClassifier, load

__all__ = [
    "Comparison",
    "InputError",
    "Results",
    "WekaTuneClassifier",
    "WekatuneError",
    "compare",
    "evaluate",
    "load",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'wekatune' has no attribute {name!r}")
    module = "estimator" if name in ("WekaTuneClassifier", "load") else "api"
    return getattr(import_module(f"wekatune.{module}"), name)
