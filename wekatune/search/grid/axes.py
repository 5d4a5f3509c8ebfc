"""A grid's axes, each with the values to try for one option, and the settings that they make."""

import math
import random
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal, InvalidOperation

import numpy as np

from wekatune.backends.weka import learners
from wekatune.core.errors import InputError
from wekatune.core.learner import Learner, Value, without_packages
from wekatune.options.groups import Axis

MAX_SETTINGS = 10_000
Grid = dict[str, tuple[Value, ...]]
Setting = dict[str, Value]

_LOG = "log:"
_SWITCH = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


def spelled_out(path: str, axis: Axis) -> list[str]:
    """An axis's values as text, without repeats."""
    values = [value for part in _parts(axis) for value in _expand(path, as_typed(part).strip())]
    if not values or "" in values:
        raise InputError(f"The grid has an empty value for {path}. List values with commas, as in 1,2,3.")
    return list(dict.fromkeys(values))


def _parts(axis: Axis) -> Iterable[object]:
    if isinstance(axis, str):
        return axis.split(",")
    return axis if isinstance(axis, Iterable) else [axis]


def _expand(path: str, text: str) -> list[str]:
    """The values of a range such as `10:50:10` or `log:0.01:100:5`. Any other text is one value."""
    if text.lower().startswith(_LOG):
        return _log_range(path, text)
    if not re.fullmatch(r"[-+\d.eE]*(:[-+\d.eE]*)+", text):
        return [text]
    not_a_range = InputError(f"{path}={text}: a range is FIRST:LAST:STEP and rises, as in 10:100:10.")
    try:
        first, last, step = map(Decimal, text.split(":"))  # decimals, since 0.1 + 0.2 must be 0.3
    except (ValueError, InvalidOperation):
        raise not_a_range from None
    if any(abs(number.adjusted()) > sys.float_info.max_10_exp for number in (first, last, step)):
        raise InputError(f"{path}={text}: a number there is too large or too small for Weka. Correct the range.")
    if step <= 0 or last < first:
        raise not_a_range
    if last - first >= step * MAX_SETTINGS:
        raise InputError(f"{path}={text}: more than {MAX_SETTINGS:,} values. Take a larger step.")
    count = int((last - first) / step) + 1
    return [f"{(first + step * index).normalize():f}" for index in range(count)]


def _log_range(path: str, text: str) -> list[str]:
    """Each value is the same multiple of the one before, to six digits."""
    not_a_range = InputError(
        f"{path}={text}: write log:FIRST:LAST:COUNT, rising from above 0 in 2 to {MAX_SETTINGS:,} values, "
        "as in log:0.01:100:5."
    )
    try:
        _, first, last, count = text.split(":")
        is_valid = 0 < float(first) < float(last) < math.inf and 2 <= int(count) <= MAX_SETTINGS
    except ValueError:
        raise not_a_range from None
    if not is_valid:
        raise not_a_range
    values = np.geomspace(float(first), float(last), int(count))
    return [f"{Decimal(f'{value:.6g}').normalize():f}" for value in values]


def is_logarithmic(axis: Axis) -> bool:
    return any(as_typed(part).strip().lower().startswith(_LOG) for part in _parts(axis))


def as_typed(value: object) -> str:
    """A value as `--grid` takes it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return str(value)


def as_python_value(text: str) -> int | float | str:
    """A value as a number, where it is one."""
    if text[-1:].isdigit():  # which rules out `inf` and `nan`
        for kind in (int, float):
            with suppress(ValueError):
                return kind(text)
    return text


def resolve(learner: Learner, axes: Mapping[str, Axis]) -> Grid:
    """Check each option against Weka's list, and give flags and base learners their proper values."""
    if learner.base and "W" in axes:
        # base.X then concerns those base learners, so it is checked against the one that knows most such options.
        bases = _resolve(learner, "W", spelled_out("W", axes["W"]))
        wanted = {path.split(".")[1] for path in axes if path.startswith("base.")}
        best_match = max(bases, key=lambda base: len(wanted & learners.options(str(base)).keys()))
        learner = learner.with_setting({"W": best_match})
    grid = {path: _resolve(learner, path, spelled_out(path, axis)) for path, axis in axes.items()}
    for path, axis in axes.items():
        if is_logarithmic(axis) and learners.needs_whole_number(learner, path):
            grid[path] = tuple(dict.fromkeys(map(_rounded, grid[path])))
    return grid


def _rounded(value: Value) -> Value:
    number = as_python_value(as_typed(value))
    return str(round(number)) if isinstance(number, float) else value


def _resolve(learner: Learner, path: str, values: list[str]) -> tuple[Value, ...]:
    flag, _, inner = path.partition(".")
    if flag == "base":
        if learner.base is None:
            raise InputError(f"{learner.short} has no base learner, so the grid cannot set {path}.")
        return _resolve(learner.base, inner, values)
    option = learners.find_option(learner.name, flag)
    if inner:
        if not isinstance(learner.option(flag), str):
            raise InputError(f'To set {path}, name -{flag} in the learner, as in "SMO -K RBFKernel".')
        return tuple(_SWITCH.get(value.lower(), learners.disambiguated(value)) for value in values)
    if flag == "W" and learner.base:
        return tuple(learners.full_name(value) for value in values)
    if option.takes_value:
        return tuple(map(learners.disambiguated, values))
    if not {value.lower() for value in values} <= _SWITCH.keys():
        raise InputError(f"-{flag} of {learner.short} takes no value. Write {flag}=on,off.")
    return tuple(dict.fromkeys(_SWITCH[value.lower()] for value in values))


def size(grid: Grid) -> int:
    return math.prod(len(values) for values in grid.values())


def settings(grid: Grid, budget: int | None = None, seed: int = 1) -> list[Setting]:
    """The grid's points with the first option as the outer loop, or a seeded `budget` of them."""
    total = size(grid)
    wanted = min(total, budget or total)
    if wanted > MAX_SETTINGS:
        raise InputError(
            f"The grid has {total:,} settings, and the limit is {MAX_SETTINGS:,}. Try some with --budget N."
        )
    numbers = range(total) if wanted == total else _draw(wanted, total, seed)
    return [_setting_at(grid, number) for number in numbers]


def _draw(count: int, total: int, seed: int) -> list[int]:
    """Numbers are drawn one by one, so that a larger budget contains a smaller one."""
    generator = random.Random(seed)
    numbers: set[int] = set()
    while len(numbers) < count:
        numbers.add(generator.randrange(total))
    return sorted(numbers)


def _setting_at(grid: Grid, number: int) -> Setting:
    backwards = []
    for path, values in reversed(grid.items()):
        number, position = divmod(number, len(values))
        backwards.append((path, values[position]))
    return dict(reversed(backwards))


def describe(setting: Mapping[str, Value]) -> dict[str, str]:
    """A setting as it is shown and recorded."""
    return {path: without_packages(as_typed(value)) for path, value in setting.items()}
