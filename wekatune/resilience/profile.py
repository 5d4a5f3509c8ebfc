"""A learner's profile: a versioned JSON document in the four parts that the resilience study names."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from wekatune.core.files import free_name, plain_name, read_document, write_document
from wekatune.execution.provenance import Provenance
from wekatune.resilience.traits import Traits
from wekatune.search.choice import Rules
from wekatune.search.method import Method
from wekatune.search.titles import data_facts, facts, told_apart

VERSION = 1


class Curve(msgspec.Struct, frozen=True):
    """One learner on one dataset. Each list has a figure a level."""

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
    method: Method
    rules: Rules
    representation: Representation
    efficiency: Efficiency
    resilience: dict[str, Response]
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

    def extends(self, earlier: "Profile") -> bool:
        """Whether the two can be one profile: the same method and folds, and no dataset's curve is lost."""
        shared = self.resilience.keys() & earlier.resilience.keys()
        covers = all(self.resilience[name].attempted >= earlier.resilience[name].attempted for name in shared)
        ours, theirs = self.checksums, earlier.checksums
        same_data = all(ours[dataset] == theirs[dataset] for dataset in ours.keys() & theirs.keys())
        return covers and same_data and (self.method, self.rules) == (earlier.method, earlier.rules)


def save_profile(out: Path, profile: Profile) -> None:
    """Into the profile that it extends, or else beside the others."""
    path = out / "profiles" / f"{plain_name(free_name(out / 'profiles', profile.method.name, '.json'))}.json"
    for stored, earlier in _stored(out).items():
        if profile.extends(earlier):
            resilience, datasets = earlier.resilience | profile.resilience, earlier.datasets | profile.datasets
            path, profile = stored, replace(profile, resilience=resilience, datasets=datasets)
            break
    write_document(path, profile)


def load_profiles(out: Path) -> list[Profile]:
    """Where profiles share a name, it is followed by what tells them apart."""
    profiles = list(_stored(out).values())
    titles = told_apart(
        [(p.name, facts(p.method, p.rules) | data_facts(p.datasets, p.checksums.values())) for p in profiles]
    )
    return [
        profile if title == profile.name else replace(profile, method=replace(profile.method, title=title))
        for profile, title in zip(profiles, titles, strict=True)
    ]


def _stored(out: Path) -> dict[Path, Profile]:
    return {path: read_document(path, Profile, VERSION) for path in sorted(out.glob("profiles/*.json"))}
