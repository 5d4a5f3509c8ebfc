"""Adds LightGBM at its defaults to an output folder, on the study's two suites.

python -m benchmarks.lightgbm_run reports/study
"""

import sys
from pathlib import Path

import lightgbm

from wekatune.core.notices import on_the_command_line
from wekatune.data.splits import find_sources
from wekatune.execution.resources import Resources
from wekatune.experiment.outside import outsider
from wekatune.experiment.run import Plan
from wekatune.experiment.running import run_plan
from wekatune.papers.catalogue import recognise
from wekatune.search.choice import Rules
from wekatune.search.method import VERSION, Method, load_method


class LightGBM(lightgbm.LGBMClassifier):
    """LightGBM refuses some characters in column names, so it gets numbers instead."""

    def fit(self, X, y, **options):
        return super().fit(X.set_axis(range(X.shape[1]), axis=1), y, **options)

    def predict_proba(self, X):
        return super().predict_proba(X.set_axis(range(X.shape[1]), axis=1))


def main(out: Path) -> None:
    plan = Plan([Method(VERSION, "LightGBM"), load_method("lb")], Rules())
    outsiders = {"LightGBM": outsider(LightGBM(verbose=-1, n_jobs=1))}
    with on_the_command_line(f"python -m benchmarks.lightgbm_run {out}"):
        for command, suite in (("tune", "arff/dev"), ("evaluate", "arff/eval")):
            run_plan(command, find_sources([Path(suite)]), plan, Resources(out), recognise, outsiders)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
