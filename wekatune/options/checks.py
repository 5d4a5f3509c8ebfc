"""Checks that bring an option's value into its proper form, however a user wrote it. See `declaring.Check`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

from wekatune.core.errors import InputError, near_match
from wekatune.options.declaring import Check

_LARGEST_JAVA_INT = 2**31 - 1
_SECONDS_IN = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}


def text(flag: str, given: Any) -> str:
    if isinstance(given, list | tuple | dict):
        raise InputError(f"{flag} is {given!r}. Give a single value.")
    return str(given)


def path(flag: str, given: Any) -> Path | None:
    return Path(given) if given else None


def anything(flag: str, given: Any) -> Any:
    """For a value that may be an object, such as a DataFrame, and is checked where it is used."""
    return given


def names(flag: str, given: Any) -> tuple[str, ...]:
    """One name or several. Commas stay, since a column's name may hold one."""
    if isinstance(given, str | PathLike) or not isinstance(given, Iterable):
        return (str(given),)
    return tuple(map(str, given))


def items(flag: str, given: Any) -> tuple[str, ...]:
    """Like `names`, but commas separate them too."""
    parts = (part.strip() for entry in names(flag, given) for part in entry.split(","))
    return tuple(part for part in parts if part)


def whole_number(least: int) -> Check:
    def check(flag: str, given: Any) -> int:
        is_whole = isinstance(given, Integral) or (isinstance(given, float) and given.is_integer())
        if not is_whole or not least <= given <= _LARGEST_JAVA_INT:
            raise InputError(f"{flag} is {given!r}. Give a whole number: {least} or more, and under 2^31.")
        return int(given)

    return check


def one_of(choices: Sequence[str]) -> Check:
    def check(flag: str, given: Any) -> str:
        if given not in choices:
            raise InputError(f"{flag} cannot be {given}. {near_match(str(given), choices)}")
        return str(given)

    return check


def decimal_mark(flag: str, given: Any) -> str:
    if given not in (".", ","):
        raise InputError(f"{flag} is {given}. Give a point or a comma.")
    return str(given)


def threshold(flag: str, given: Any) -> float | str:
    return "auto" if str(given).lower() == "auto" else probability(flag, given, also=", or auto")


def probability(flag: str, given: Any, also: str = "") -> float:
    with suppress(ValueError, ArithmeticError):
        text = str(given).strip()
        value = float(Decimal(text[:-1]) / 100) if text.endswith("%") else float(text)
        if 0 <= value <= 1:
            return value
    raise InputError(f"{flag} is {given}. Give a probability from 0 to 1, such as 0.2 or 20%{also}.")


@dataclass(frozen=True)
class Share:
    percent: float


def top(flag: str, given: Any) -> int | Share:
    if isinstance(given, Share):
        return given
    text = str(given).strip()
    with suppress(ValueError):
        if text.endswith("%") and 0 < float(text[:-1]) <= 100:
            return Share(float(text[:-1]))
        if int(text) > 0:
            return int(text)
    raise InputError(f"{flag} is {given}. Give a count of rows, such as 200, or a percentage, such as 10%.")


def seconds(flag: str, given: Any) -> float:
    """A number of seconds, or text such as `10m`."""
    if isinstance(given, Real) and float(given) >= 0:
        return float(given)
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(s|m|min|h|)", str(given).strip().lower())
    if not match or not float(match[1]):
        raise InputError(f"{flag} is {given}. Give a time above zero, such as 90, 90s, 10m or 2h.")
    return float(match[1]) * _SECONDS_IN[match[2]]


def grid(flag: str, given: Any) -> dict[str, Any]:
    """A mapping from option to values, or texts of the form `OPTION=VALUES`."""
    if isinstance(given, Mapping):
        return dict(given)
    axes: dict[str, str] = {}
    for entry in names(flag, given):
        option, _, values = (part.strip() for part in entry.partition("="))
        if not (option and values):
            raise InputError(f"{flag} {entry}: write OPTION=VALUES, as in P=10:100:10 or base.C=0.1,0.25.")
        if option in axes:
            raise InputError(f"{flag} names {option} twice. List all its values at once: {option}=1,2,3.")
        axes[option] = values
    return axes


def grids_by_name(flag: str, given: Any) -> dict[str, Any]:
    """Like `grid`, with keys such as `knn:K`. A mapping may also hold a grid for each name."""
    if not isinstance(given, Mapping):
        return grid(flag, given)
    axes: dict[str, Any] = {}
    for name, inner in given.items():
        if isinstance(inner, Mapping):
            axes |= {f"{name}:{option}": values for option, values in with_dotted_keys(inner).items()}
        else:
            axes[name] = inner
    return axes


def with_dotted_keys(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """TOML reads the key base.C as a table inside a table."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, Mapping):
            flat |= with_dotted_keys(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def named_texts(flag: str, given: Any) -> tuple[str, ...]:
    """Texts of the form `NAME=TEXT` or just `TEXT`, or a mapping from names to texts."""
    if isinstance(given, Mapping):
        return tuple(f"{name}={text}" for name, text in given.items())
    return names(flag, given)


def named_files(flag: str, given: Any) -> dict[str, Any]:
    """A mapping, or texts of the form `NAME=FILE`."""
    if isinstance(given, Mapping):
        return dict(given)
    files: dict[str, str] = {}
    for entry in names(flag, given):
        name, _, file = entry.partition("=")
        if not (name and file) or name in files:
            raise InputError(f"{flag} {entry}: write NAME=FILE, with a name of its own.")
        files[name] = file
    return files
