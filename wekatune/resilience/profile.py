"""A learner's profile: a versioned JSON document in the four parts that the resilience study names."""

from pathlib import Path
from typing import Self

import msgspec
from msgspec.structs import replace

from wekatune.core.archive import Archive
from wekatune.core.documents import Json
from wekatune.execution.machine import Provenance
from wekatune.options.groups import SearchOptions
from wekatune.resilience.traits import Traits
from wekatune.search.kinds import AnyMethod, search_options_from_rules, with_kind
from wekatune.search.titles import data_phrases, distinct_titles, search_phrases

VERSION = 2


class Curve(msgspec.Struct, frozen=True):
    """One learner on one dataset. Each list has a figure for each level of the corruption."""

    dataset: str
    checksum: str
    errors: list[float]
    """In percent."""
    fit_seconds: list[float]
    """CPU time over all folds, any search included."""
    predict_seconds: list[float]
    model_bytes: list[int]
    structure: list[float]
    """The mean size of a model, in `structure_unit`. Empty if the learner has no such size."""

    @property
    def seconds(self) -> list[float]:
        return [fit + predict for fit, predict in zip(self.fit_seconds, self.predict_seconds, strict=True)]


class Response(msgspec.Struct, frozen=True):
    """A learner's response to one corruption."""

    levels: list[int]
    error_slope: float | None
    time_slope: float | None
    curves: list[Curve]
    missed: dict[str, str]
    """The datasets it did not finish, with the cause."""
    mutual_information: list[float]
    """By level, over all the run's datasets. Measured for irrelevant attributes only."""
    task_cap: float | None
    provenance: Provenance

    @property
    def attempted(self) -> frozenset[str]:
        return frozenset([*self.missed, *(curve.dataset for curve in self.curves)])


class Representation(msgspec.Struct, frozen=True):
    capabilities: dict[str, bool]
    bias: float | None
    variance: float | None


class Efficiency(msgspec.Struct, frozen=True):
    """Means over the clean datasets, for one fold."""

    fit_seconds: float | None
    predict_seconds: float | None
    model_bytes: float | None
    structure_unit: str | None


class Practicality(msgspec.Struct, frozen=True):
    options: dict[str, str]
    tunes_itself: bool
    readable: bool


class Profile(msgspec.Struct, frozen=True):
    version: int
    method: AnyMethod
    search: SearchOptions
    representation: Representation
    efficiency: Efficiency
    resilience: dict[str, Response]
    """By corruption."""
    practicality: Practicality
    datasets: dict[str, Traits]

    @property
    def name(self) -> str:
        return self.method.heading

    @property
    def curves(self) -> list[Curve]:
        return [curve for response in self.resilience.values() for curve in response.curves]

    @property
    def checksums(self) -> dict[str, str]:
        return {curve.dataset: curve.checksum for curve in self.curves}

    @property
    def title_phrases(self) -> dict[str, str]:
        return search_phrases(self.method, self.search) | data_phrases(self.datasets, self.checksums.values())

    def in_place_of(self, earlier: Self) -> Self | None:
        """The two as one profile, if they have the same method and folds, and no dataset's curve would be lost."""
        if self.method != earlier.method or self.search != earlier.search:
            return None
        for corruption in self.resilience.keys() & earlier.resilience.keys():
            if not earlier.resilience[corruption].attempted.issubset(self.resilience[corruption].attempted):
                return None
        earlier_checksums = earlier.checksums
        for dataset, checksum in self.checksums.items():
            if dataset in earlier_checksums and earlier_checksums[dataset] != checksum:
                return None
        return replace(self, resilience=earlier.resilience | self.resilience, datasets=earlier.datasets | self.datasets)


def _from_version_1(profile: Json) -> Json:
    return profile | {"method": with_kind(profile["method"]), "search": search_options_from_rules(profile["rules"])}


PROFILES = Archive(Profile, "profiles", ".json", VERSION, {1: _from_version_1})


def load_profiles(out: Path) -> list[Profile]:
    """Where profiles share a name, it is followed by what tells them apart."""
    profiles = PROFILES.load(out)
    titles = distinct_titles([(profile.name, profile.title_phrases) for profile in profiles])
    return [_with_title(profile, title) for profile, title in zip(profiles, titles, strict=True)]


def _with_title(profile: Profile, title: str) -> Profile:
    if title == profile.name:
        return profile
    return replace(profile, method=replace(profile.method, title=title))
