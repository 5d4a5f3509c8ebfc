"""Varies one option at a time, to see which options matter."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import msgspec

from wekatune.data.batch import Failure, for_each
from wekatune.data.splits import Source, Split
from wekatune.dataset import Rows
from wekatune.errors import InputError, RefusedError
from wekatune.files import file_stem, read_document, write_document
from wekatune.learner import Learner, Value
from wekatune.runs.provenance import Provenance, provenance
from wekatune.runs.resources import Resources
from wekatune.runs.runner import complete
from wekatune.search import grid
from wekatune.search.choice import Rules
from wekatune.search.method import Method
from wekatune.search.metrics import error
from wekatune.search.validation import cross_validate, search_folds
from wekatune.study import catalogue

VERSION = 1
PAPER = {
    "P": "10:100:10",
    "I": "10:50:10",
    "Q": "on,off",
    "W": "DecisionStump,J48",
    "base.C": "0.1:0.5:0.05",
    "base.M": "1:4:1",
    "base.N": "1:5:1",
}
_J48 = "weka.classifiers.trees.J48"


class Point(msgspec.Struct, frozen=True):
    value: str
    errors: list[float | None]
    """By dataset; None where Weka refused."""
    refusal: str | None

    @property
    def mean(self) -> float | None:
        """Only over all datasets, so that means can be compared."""
        return None if self.refusal else fmean(each for each in self.errors if each is not None)


class Curve(msgspec.Struct, frozen=True):
    option: str
    points: list[Point]

    @property
    def effect(self) -> float | None:
        """The mean error at the worst value, less that at the best. None if Weka refused every value."""
        means = [point.mean for point in self.points if point.mean is not None]
        return max(means) - min(means) if means else None


class Sweep(msgspec.Struct, frozen=True):
    version: int
    learner: str
    rules: Rules
    provenance: Provenance
    datasets: list[str]
    study_splits: list[str | None]
    curves: list[Curve]
    failures: list[Failure]

    @property
    def ranked(self) -> list[Curve]:
        return sorted(self.curves, key=lambda curve: 1 if curve.effect is None else -curve.effect)


def run_sweep(
    sources: Sequence[Source],
    method: Method,
    axes: Mapping[str, grid.Axis],
    rules: Rules,
    resources: Resources,
    command: str = "",
) -> Sweep:
    if method.members:
        raise InputError(f"{method.name} has no options to vary. Name a --learner and a --grid.")
    learner = method.parsed_learner()
    values = grid.resolve(learner, axes or _default_axes(method, learner))

    with resources.runner() as runner:

        async def vary(split: Split) -> tuple[Split, list[list[float | RefusedError | None]]]:
            folds = search_folds(Rows.of(split.train), rules.folds, rules.seed)
            settings = ([_setting(learner, path, value) for value in values[path]] for path in values)
            return split, await asyncio.gather(*(cross_validate(runner, learner, s, folds, error) for s in settings))

        done, failures = complete(for_each(sources, vary))

    curves = [
        Curve(
            path,
            [_point(path, value, [found[axis][at] for _, found in done]) for at, value in enumerate(values[path])],
        )
        for axis, path in enumerate(values)
    ]
    names, recognised = [split.name for split, _ in done], [catalogue.recognise(split) for split, _ in done]
    sweep = Sweep(VERSION, learner.short, rules, provenance(command), names, recognised, curves, failures)
    if resources.out and done:
        write_document(resources.out / "runs" / f"{file_stem(method.name)}.sweep.json", sweep)
    return sweep


def load_sweeps(out: Path) -> list[Sweep]:
    return [read_document(path, Sweep, VERSION) for path in sorted(out.glob("runs/*.sweep.json"))]


def _default_axes(method: Method, learner: Learner) -> Mapping[str, grid.Axis]:
    if learner.name.endswith(".AdaBoostM1") and learner.base and learner.base.name == _J48:
        return PAPER
    if not method.grid:
        raise InputError(f"The paper's sweeps do not fit {learner.short}. Name what to vary: --grid OPTION=VALUES.")
    return method.grid


def _setting(learner: Learner, path: str, value: Value) -> grid.Setting:
    """J48 takes N only with reduced-error pruning, so that comes with it."""
    owner = learner.base if path == "base.N" else learner if path == "N" else None
    return {path: value} | ({path[:-1] + "R": True} if owner and owner.name == _J48 else {})


def _point(path: str, value: Value, results: list[float | RefusedError | None]) -> Point:
    refusal = next((str(result) for result in results if isinstance(result, RefusedError)), None)
    errors = [result if isinstance(result, float) else None for result in results]
    return Point(grid.describe({path: value})[path], errors, refusal)
