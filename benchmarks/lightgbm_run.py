"""Adds LightGBM at its defaults to an output folder, on the study's two suites.

python -m benchmarks.lightgbm_run reports/study
"""

import sys
from pathlib import Path
from typing import Any

import pandas as pd

from wekatune.core.notices import on_the_command_line
from wekatune.data.splits import find_sources
from wekatune.experiment.execute import execute_plan
from wekatune.experiment.outside import SklearnClassifier
from wekatune.experiment.plan import Plan
from wekatune.experiment.record import Command
from wekatune.options.groups import Resources, SearchOptions
from wekatune.papers.catalogue import recognise
from wekatune.search.kinds import OutsideMethod
from wekatune.search.method_file import load_method

SUITES: dict[Command, Path] = {"tune": Path("arff/dev"), "evaluate": Path("arff/eval")}


class WithNumberedColumns:
    """Gives a classifier numbers for column names, since LightGBM refuses some characters in them."""

    def __init__(self, classifier: Any) -> None:
        self._classifier = classifier

    def fit(self, features: pd.DataFrame, classes: Any, **options: Any) -> None:
        self._classifier.fit(_numbered(features), classes, **options)

    def predict_proba(self, features: pd.DataFrame) -> Any:
        return self._classifier.predict_proba(_numbered(features))


def _numbered(features: pd.DataFrame) -> pd.DataFrame:
    return features.set_axis(range(len(features.columns)), axis="columns")


def main(out: Path) -> None:
    from lightgbm import LGBMClassifier  # here, so that the tests can import this module without it

    classifier = WithNumberedColumns(LGBMClassifier(verbose=-1, n_jobs=1))
    outsiders = {"LightGBM": SklearnClassifier(classifier)}
    plan = Plan([OutsideMethod(name="LightGBM"), load_method("lb")], SearchOptions())
    with on_the_command_line(f"python -m benchmarks.lightgbm_run {out}"):
        for command, suite in SUITES.items():
            execute_plan(command, find_sources([suite]), plan, Resources(out=out), recognise, outsiders)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
