"""Varies one option at a time, to see which options matter."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import msgspec
from msgspec.structs import replace

from wekatune.data.batch import Failure, for_each
from wekatune.data.splits import Source, Split
from wekatune.dataset import Rows
from wekatune.errors import InputError, RefusedError, no_effect
from wekatune.files import free_name, plain_name, read_document, write_document
from wekatune.learner import Learner, Value
from wekatune.runs.provenance import Provenance, provenance
from wekatune.runs.resources import Resources
from wekatune.runs.runner import complete
from wekatune.search import grid
from wekatune.search.choice import Rules
from wekatune.search.method import Method, built_in_names, load_method
from wekatune.search.metrics import error
from wekatune.search.titles import facts, told_apart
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
_SUFFIX = ".sweep.json"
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
    def facts(self) -> dict[str, str]:
        swept = {curve.option: f"{curve.option}={','.join(p.value for p in curve.points)}" for curve in self.curves}
        return facts(Method(VERSION), self.rules) | swept | {"datasets": "on " + ", ".join(self.datasets)}

    def repeats(self, earlier: "Sweep") -> bool:
        on_the_same_data = replace(self, datasets=earlier.datasets)
        covers = self.learner == earlier.learner and set(self.datasets) >= set(earlier.datasets)
        return covers and on_the_same_data.facts == earlier.facts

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
    values = grid.resolve(learner, _axes(method, learner, axes))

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
        _save(resources.out, method.name, sweep)
    return sweep


def _save(out: Path, name: str, sweep: Sweep) -> None:
    new = out / "runs" / f"{plain_name(free_name(out / 'runs', name, _SUFFIX))}{_SUFFIX}"
    write_document(next((path for path, earlier in _stored(out).items() if sweep.repeats(earlier)), new), sweep)


def load_sweeps(out: Path) -> list[Sweep]:
    """Where sweeps share a learner, its name is followed by what tells them apart."""
    sweeps = list(_stored(out).values())
    titles = told_apart([(sweep.learner, sweep.facts) for sweep in sweeps])
    return [replace(sweep, learner=title) for sweep, title in zip(sweeps, titles, strict=True)]


def _stored(out: Path) -> dict[Path, Sweep]:
    return {path: read_document(path, Sweep, VERSION) for path in sorted(out.glob(f"runs/*{_SUFFIX}"))}


def _axes(method: Method, learner: Learner, given: Mapping[str, grid.Axis]) -> Mapping[str, grid.Axis]:
    own = {} if method.name in built_in_names() and method == load_method(method.name) else method.grid
    if method.metric != "error":
        no_effect(f"The metric of {method.name}", "sweep always measures error")
    if method.budget:
        no_effect(f"The budget of {method.name}", "sweep tries every value")
    if given and own:
        no_effect(f"The grid of {method.name}", "--grid names what to vary")
    if given or own:
        return given or own
    if learner.name.endswith(".AdaBoostM1") and learner.base and learner.base.name == _J48:
        return PAPER
    raise InputError(f"The paper's sweeps do not fit {learner.short}. Name what to vary: --grid OPTION=VALUES.")


def _setting(learner: Learner, path: str, value: Value) -> grid.Setting:
    """J48 takes N only with reduced-error pruning, so that comes with it."""
    owner = learner.base if path == "base.N" else learner if path == "N" else None
    return {path: value} | ({path[:-1] + "R": True} if owner and owner.name == _J48 else {})


def _point(path: str, value: Value, results: list[float | RefusedError | None]) -> Point:
    refusal = next((str(result) for result in results if isinstance(result, RefusedError)), None)
    errors = [result if isinstance(result, float) else None for result in results]
    return Point(grid.describe({path: value})[path], errors, refusal)
