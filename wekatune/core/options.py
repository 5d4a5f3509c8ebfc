"""All that a user can ask for, from the command line, the functions, the estimator or an experiment file."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, TypeVar, get_args

from wekatune.core.errors import InputError, near_match
from wekatune.core.notices import no_effect

Engine = Literal["compiled", "staged", "stock"]
Axis = str | int | float | bool | Sequence[str | int | float | bool]
"""A grid's values as people write them: `10:50:10`, `0.1,0.25`, one value, or a list."""
Part = TypeVar("Part")

_LARGEST = 2**31 - 1  # Java's int
_LEAST = {
    **dict.fromkeys(["header_line", "seed", "reshuffle"], 0),
    **dict.fromkeys(["budget", "jobs", "repeats"], 1),
    **dict.fromkeys(["folds", "outer_folds", "search_folds"], 2),
}


@dataclass(kw_only=True)
class Options:
    """A field is the flag of that name. None stands for the default, or for what an earlier run recorded."""

    # Which data
    test: Any = None
    only: Sequence[str] = ()
    # The form of its files
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_line: int | None = None
    sheet: str | None = None
    missing: Sequence[str] | None = None
    # Its columns
    class_name: str | None = None
    ignore: Sequence[str] = ()
    nominal: Sequence[str] = ()
    numeric: Sequence[str] = ()
    text: Sequence[str] = ()
    group: str | None = None
    time: str | None = None
    # What to fit
    method: str | Path | None = None
    learner: str | None = None
    grid: Mapping[str, Axis] | None = None
    baseline: str | None = None
    contenders: Sequence[tuple[Literal["learner", "method"], str]] = ()
    """For `compare`: each --learner and --method, in the order given."""
    outside: Mapping[str, Any] = field(default_factory=dict)
    # How to choose
    metric: str | None = None
    cost_matrix: str | Path | Sequence[Sequence[float]] | None = None
    budget: int | None = None
    engine: Engine | None = None
    race: bool = False
    fixed: bool = False
    # How probabilities become labels
    positive: Any = None
    calibrate: bool = False
    threshold: Any = None
    """`auto`, or a probability."""
    # How to cut the rows
    folds: int | None = None
    seed: int | None = None
    outer_folds: int | None = None
    reshuffle: int | None = None
    repeats: int | None = None
    search_folds: int | None = None
    # Where, and for how long
    out: Path | None = None
    jobs: int | None = None
    memory: str | None = None
    scheduler: Any = None
    client: Any = None
    fresh: bool = False
    time_limit: Any = None
    """Seconds, or text such as `10m`. Seconds once it is checked."""
    task_cap: Any = None

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            setattr(self, name, _whole_number(name, getattr(self, name), least))
        self.time_limit, self.task_cap = _seconds("time_limit", self.time_limit), _seconds("task_cap", self.task_cap)
        self.only = _items(self.only)
        self.missing = None if self.missing is None else _items(self.missing)
        for name in ("ignore", "nominal", "numeric", "text"):  # a comma may be part of a column's name
            setattr(self, name, _listed(getattr(self, name)))
        self.out = Path(self.out) if self.out else None
        if self.engine not in (None, *get_args(Engine)):
            raise InputError(f"There is no engine {self.engine}. {near_match(str(self.engine), get_args(Engine))}")
        self.positive = None if self.positive is None else str(self.positive)
        self.threshold = _threshold(self.threshold)
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is {self.decimal}. Give a point or a comma.")
        if self.scheduler and self.client:
            no_effect("--scheduler", "--client names the cluster")
        self.scheduler, self.client = self.client or self.scheduler, None
        if self.scheduler and self.task_cap:
            raise InputError("A cluster cannot end a running task. Drop --task-cap or --scheduler.")

    @classmethod
    def of(cls, given: Mapping[str, Any], *, without: Iterable[str] = ()) -> Self:
        """From keywords, of which None means "not given". `without` names those that the caller does not take."""
        known = {each.name for each in fields(cls)} - {*without}
        for name in given.keys() - known:
            raise TypeError(f"There is no option {name}. {near_match(name, sorted(known))}")
        return cls(**{name: value for name, value in given.items() if value is not None})

    def part(self, kind: type[Part]) -> Part:
        """The dataclass `kind`, filled from the options of the same names."""
        names = {each.name for each in fields(kind)} & vars(self).keys()  # type: ignore[arg-type]
        return kind(**{name: getattr(self, name) for name in names})


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _listed(names: Any) -> list[str]:
    return [str(name) for name in ([names] if isinstance(names, str | PathLike | int) else names)]


def _items(given: Any) -> tuple[str, ...]:
    return tuple(item.strip() for entry in _listed(given) for item in entry.split(",") if item.strip())


def _whole_number(name: str, value: Any, least: int) -> int | None:
    if value is None:
        return None
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not whole or not least <= value <= _LARGEST:
        raise InputError(f"{_flag(name)} is {value!r}. Give a whole number: {least} or more, and under 2^31.")
    return int(value)


def _threshold(given: Any) -> float | str | None:
    if given is None or str(given).lower() == "auto":
        return given and "auto"
    with suppress(ValueError, TypeError):
        if 0 <= float(given) <= 1:
            return float(given)
    raise InputError(f"--threshold is {given}. Give a probability from 0 to 1, such as 0.2, or auto.")


def _seconds(name: str, time: Any) -> float | None:
    if time is None or (isinstance(time, Real) and not time < 0):
        return None if time is None else float(time)
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(s|m|min|h|)", str(time).strip().lower())
    if not match or not float(match[1]):
        raise InputError(f"{_flag(name)} is {time}. Give a time above zero, such as 90, 90s, 10m or 2h.")
    return float(match[1]) * {"m": 60, "min": 60, "h": 3600}.get(match[2], 1)
