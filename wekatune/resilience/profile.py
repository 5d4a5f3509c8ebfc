"""A learner's profile: a versioned JSON document in the four parts that the resilience study names."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from wekatune.files import file_stem, read_document, write_document
from wekatune.resilience.traits import Traits
from wekatune.runs.provenance import Provenance
from wekatune.search.choice import Rules
from wekatune.search.method import Method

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


def save_profile(out: Path, profile: Profile) -> None:
    """Corruptions measured earlier stay, if they were for the same method on the same kind of folds."""
    path = out / "profiles" / f"{file_stem(profile.method.name)}.json"
    earlier = read_document(path, Profile, VERSION) if path.exists() else profile
    if (earlier.method, earlier.rules) == (profile.method, profile.rules):
        resilience, datasets = earlier.resilience | profile.resilience, earlier.datasets | profile.datasets
        profile = replace(profile, resilience=resilience, datasets=datasets)
    write_document(path, profile)


def load_profiles(out: Path) -> list[Profile]:
    return [read_document(path, Profile, VERSION) for path in sorted(out.glob("profiles/*.json"))]
