"""Varies one option at a time, to see which options matter."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from statistics import fmean

import msgspec
from msgspec.structs import replace

from wekatune.core.dataset import Rows
from wekatune.core.errors import InputError, RefusedError
from wekatune.core.files import free_name, plain_name, read_document, write_document
from wekatune.core.learner import Learner, Value
from wekatune.core.metrics import error
from wekatune.core.notices import no_effect
from wekatune.core.options import Axis
from wekatune.data.batch import Failure, for_each
from wekatune.data.splits import Source, Split
from wekatune.execution.provenance import Provenance, provenance
from wekatune.execution.resources import Resources
from wekatune.execution.runner import complete
from wekatune.experiment.running import Recognise
from wekatune.search import grid
from wekatune.search.choice import Rules
from wekatune.search.method import Method, built_in_names, load_method
from wekatune.search.titles import data_facts, facts, told_apart
from wekatune.search.validation import cross_validate

VERSION = 1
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


class OptionCurve(msgspec.Struct, frozen=True, omit_defaults=True):
    option: str
    points: list[Point]
    weka: str = ""
    """Set on loading, where the curve comes from another version of Weka than the rest of its sweep."""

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
    known_as: list[str | None] = msgspec.field(name="study_splits")
    curves: list[OptionCurve]
    failures: list[Failure]
    checksums: list[str] = []

    @property
    def facts(self) -> dict[str, str]:
        swept = {curve.option: f"{curve.option}={','.join(p.value for p in curve.points)}" for curve in self.curves}
        return facts(Method(VERSION), self.rules) | swept | data_facts(self.datasets, self.checksums)

    def repeats(self, earlier: "Sweep") -> bool:
        on_the_same_data = replace(self, datasets=earlier.datasets, checksums=earlier.checksums)
        covers = set(self.datasets) >= set(earlier.datasets) and set(self.checksums) >= set(earlier.checksums)
        return covers and self.learner == earlier.learner and on_the_same_data.facts == earlier.facts

    def fills_in(self, other: "Sweep") -> bool:
        """Whether it has just what the other's Weka refused outright, as 3.9.7 does with J48's N."""
        refused = {curve.option for curve in other.curves if curve.effect is None}
        return (
            all(curve.option in refused and curve.effect is not None for curve in self.curves)
            and (self.learner, self.datasets) == (other.learner, other.datasets)
            and self.rules.agrees_with(other.rules)
            and other.checksums in ([], self.checksums)  # version 0.1 kept none
            and self.provenance.weka != other.provenance.weka
        )

    def filled_in_by(self, other: "Sweep") -> "Sweep":
        theirs = {curve.option: replace(curve, weka=other.provenance.weka) for curve in other.curves}
        return replace(self, curves=[theirs.get(curve.option, curve) for curve in self.curves])

    @property
    def ranked(self) -> list[OptionCurve]:
        return sorted(self.curves, key=lambda curve: 1 if curve.effect is None else -curve.effect)


def run_sweep(
    sources: Sequence[Source],
    method: Method,
    axes: Mapping[str, Axis],
    rules: Rules,
    resources: Resources,
    recognise: Recognise,
) -> Sweep:
    learner = method.parsed_learner()
    values = grid.resolve(learner, axes)

    with resources.runner() as runner:

        async def vary(split: Split) -> tuple[Split, list[list[float | RefusedError | None]]]:
            folds = rules.resampling().cut(Rows.of(split.train))
            settings = ([_setting(learner, path, value) for value in values[path]] for path in values)
            return split, await asyncio.gather(*(cross_validate(runner, learner, s, folds, error) for s in settings))

        done, failures = complete(for_each(sources, vary, keep_text=method.reads_text))

    curves = [
        OptionCurve(
            path,
            [_point(path, value, [found[axis][at] for _, found in done]) for at, value in enumerate(values[path])],
        )
        for axis, path in enumerate(values)
    ]
    names, recognised = [split.name for split, _ in done], [recognise(split) for split, _ in done]
    checksums = [split.train.digest[:16] for split, _ in done]
    sweep = Sweep(VERSION, learner.short, rules, provenance(), names, recognised, curves, failures, checksums)
    if resources.out and done:
        _save(resources.out, method.name, sweep)
    return sweep


def _save(out: Path, name: str, sweep: Sweep) -> None:
    new = out / "runs" / f"{plain_name(free_name(out / 'runs', name, _SUFFIX))}{_SUFFIX}"
    write_document(next((path for path, earlier in _stored(out).items() if sweep.repeats(earlier)), new), sweep)


def load_sweeps(out: Path) -> list[Sweep]:
    return list(_stored(out).values())


def as_shown(stored: Sequence[Sweep]) -> list[Sweep]:
    """One that fills in another becomes part of it. Where the rest share a learner, their names tell them apart."""
    sweeps = [
        reduce(Sweep.filled_in_by, (other for other in stored if other.fills_in(sweep)), sweep)
        for sweep in stored
        if not any(map(sweep.fills_in, stored))
    ]
    titles = told_apart([(sweep.learner, sweep.facts) for sweep in sweeps])
    return [replace(sweep, learner=title) for sweep, title in zip(sweeps, titles, strict=True)]


def _stored(out: Path) -> dict[Path, Sweep]:
    return {path: read_document(path, Sweep, VERSION) for path in sorted(out.glob(f"runs/*{_SUFFIX}"))}


def axes_to_sweep(method: Method, given: Mapping[str, Axis], usual: Mapping[str, Axis]) -> Mapping[str, Axis]:
    """Those given, or else a method file's own grid, or else the usual ones for its learner."""
    if method.members:
        raise InputError(f"{method.name} has no options to vary. Name a --learner and a --grid.")
    own = {} if method.name in built_in_names() and method == load_method(method.name) else method.grid
    if method.metric != "error":
        no_effect(f"The metric of {method.name}", "sweep always measures error")
    if method.budget:
        no_effect(f"The budget of {method.name}", "sweep tries every value")
    if given and own:
        no_effect(f"The grid of {method.name}", "--grid names what to vary")
    if not (given or own or usual):
        raise InputError(f"{method.name} has no grid of its own. Name what to vary: --grid OPTION=VALUES.")
    return given or own or usual


def _setting(learner: Learner, path: str, value: Value) -> grid.Setting:
    """J48 takes N only with reduced-error pruning, so that comes with it."""
    owner = learner.base if path == "base.N" else learner if path == "N" else None
    return {path: value} | ({path[:-1] + "R": True} if owner and owner.name == _J48 else {})


def _point(path: str, value: Value, results: list[float | RefusedError | None]) -> Point:
    refusal = next((str(result) for result in results if isinstance(result, RefusedError)), None)
    errors = [result if isinstance(result, float) else None for result in results]
    return Point(grid.describe({path: value})[path], errors, refusal)
