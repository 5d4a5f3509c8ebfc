"""The record of a sweep, and the sweeps in an output folder."""

from collections.abc import Sequence
from statistics import fmean
from typing import Self

import msgspec
from msgspec.structs import replace

from wekatune.core.archive import Archive
from wekatune.core.documents import Json
from wekatune.data.batch import Failure
from wekatune.execution.machine import Provenance
from wekatune.options.declaring import phrases
from wekatune.options.groups import SearchOptions
from wekatune.search.kinds import search_options_from_rules
from wekatune.search.titles import data_phrases, distinct_titles

VERSION = 2


class Point(msgspec.Struct, frozen=True):
    """One value of an option."""

    value: str
    errors: list[float | None]
    """By dataset, with None where Weka refused."""
    refusal: str | None

    @property
    def mean(self) -> float | None:
        """None unless every dataset has an error, so that means can be compared."""
        return None if self.refusal else fmean(error for error in self.errors if error is not None)


class OptionCurve(msgspec.Struct, frozen=True, omit_defaults=True):
    option: str
    points: list[Point]
    weka: str = ""
    """Set by `merged_sweeps`, where the curve comes from another version of Weka than the rest of its sweep."""

    @property
    def effect(self) -> float | None:
        """The mean error at the worst value, less that at the best. None if Weka refused every value."""
        means = [point.mean for point in self.points if point.mean is not None]
        return max(means) - min(means) if means else None


class Sweep(msgspec.Struct, frozen=True):
    version: int
    learner: str
    search: SearchOptions
    provenance: Provenance
    datasets: list[str]
    known_as: list[str | None]
    """Each dataset's name in a published collection."""
    curves: list[OptionCurve]
    failures: list[Failure]
    checksums: list[str] = []
    """Version 0.1 stored none."""

    @property
    def ranked(self) -> list[OptionCurve]:
        """The options by falling effect, and last those that Weka refused."""
        return sorted(self.curves, key=lambda curve: 1 if curve.effect is None else -curve.effect)

    @property
    def title_phrases(self) -> dict[str, str]:
        return self._design_phrases | data_phrases(self.datasets, self.checksums)

    @property
    def _design_phrases(self) -> dict[str, str]:
        found = phrases(self.search)
        for curve in self.curves:
            found[curve.option] = f"{curve.option}={','.join(point.value for point in curve.points)}"
        return found

    def in_place_of(self, earlier: Self) -> Self | None:
        """It replaces a sweep of the same values, if it has all of that sweep's datasets."""
        same_design = self.learner == earlier.learner and self._design_phrases == earlier._design_phrases
        has_its_datasets = set(self.datasets) >= set(earlier.datasets) and set(self.checksums) >= set(earlier.checksums)
        return self if same_design and has_its_datasets else None

    def fills_in(self, other: Self) -> bool:
        """Whether it has just the options that the other's Weka refused outright, as 3.9.7 does with J48's N."""
        refused = {curve.option for curve in other.curves if curve.effect is None}
        return (
            all(curve.option in refused and curve.effect is not None for curve in self.curves)
            and self.learner == other.learner
            and self.datasets == other.datasets
            and phrases(self.search) == phrases(other.search)
            and other.checksums in ([], self.checksums)
            and self.provenance.weka != other.provenance.weka
        )

    def filled_in_by(self, other: Self) -> Self:
        theirs = {curve.option: replace(curve, weka=other.provenance.weka) for curve in other.curves}
        return replace(self, curves=[theirs.get(curve.option, curve) for curve in self.curves])


def _from_version_1(sweep: Json) -> Json:
    return sweep | {"search": search_options_from_rules(sweep["rules"]), "known_as": sweep["study_splits"]}


SWEEPS = Archive(Sweep, "runs", ".sweep.json", VERSION, {1: _from_version_1})


def merged_sweeps(stored: Sequence[Sweep]) -> list[Sweep]:
    """A sweep that fills in another becomes part of it. Where the rest share a learner, their names tell them apart."""
    sweeps = []
    for sweep in stored:
        if any(sweep.fills_in(other) for other in stored):
            continue
        merged = sweep
        for other in stored:
            if other.fills_in(sweep):
                merged = merged.filled_in_by(other)
        sweeps.append(merged)
    titles = distinct_titles([(sweep.learner, sweep.title_phrases) for sweep in sweeps])
    return [replace(sweep, learner=title) for sweep, title in zip(sweeps, titles, strict=True)]
