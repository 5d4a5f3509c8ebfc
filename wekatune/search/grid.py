"""Grids: the values to try for a learner's options."""

import math
import random
import re
import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal, InvalidOperation

from wekatune.backends.weka import learners
from wekatune.core.errors import InputError
from wekatune.core.learner import Learner, Value, without_packages
from wekatune.core.options import Axis

MAX_SETTINGS = 10_000
Grid = dict[str, tuple[Value, ...]]
Setting = dict[str, Value]

_SWITCH = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


def parse_axes(arguments: Iterable[str]) -> dict[str, str]:
    """Read repeated `--grid OPTION=VALUES` flags."""
    axes: dict[str, str] = {}
    for argument in arguments:
        path, _, values = (part.strip() for part in argument.partition("="))
        if not (path and values):
            raise InputError(f"--grid {argument}: write OPTION=VALUES, as in P=10:100:10 or base.C=0.1,0.25.")
        if path in axes:
            raise InputError(f"--grid names {path} twice. List all its values at once: {path}=1,2,3.")
        axes[path] = values
    return axes


def spelled_out(path: str, axis: Axis) -> list[str]:
    """An axis's values as text, without repeats."""
    parts = axis.split(",") if isinstance(axis, str) else axis if isinstance(axis, Iterable) else [axis]
    values = [value for part in parts for value in _expand(path, shown(part).strip())]
    if not values or "" in values:
        raise InputError(f"The grid has an empty value for {path}. List values with commas, as in 1,2,3.")
    return list(dict.fromkeys(values))


def _expand(path: str, text: str) -> list[str]:
    if not re.fullmatch(r"[-+\d.eE]*(:[-+\d.eE]*)+", text):
        return [text]
    try:
        first, last, step = map(Decimal, text.split(":"))
    except (ValueError, InvalidOperation):
        first = last = step = Decimal(0)
    if any(abs(number.adjusted()) > sys.float_info.max_10_exp for number in (first, last, step)):
        raise InputError(f"{path}={text}: a number there is too large or too small for Weka. Correct the range.")
    if step <= 0 or last < first:
        raise InputError(f"{path}={text}: a range is FIRST:LAST:STEP and rises, as in 10:100:10.")
    if last - first >= step * MAX_SETTINGS:
        raise InputError(f"{path}={text}: more than {MAX_SETTINGS:,} values. Take a larger step.")
    return [f"{(first + step * count).normalize():f}" for count in range(int((last - first) / step) + 1)]


def shown(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)


def resolve(learner: Learner, axes: Mapping[str, Axis]) -> Grid:
    """Check each option against Weka's list, and give flags and base learners their proper values."""
    if learner.base and "W" in axes:  # base.X then concerns those base learners, not the one that they replace
        bases = _resolve(learner, "W", spelled_out("W", axes["W"]))
        wanted = {path.split(".")[1] for path in axes if path.startswith("base.")}
        fitting = max(bases, key=lambda base: len(wanted & learners.options(str(base)).keys()))
        learner = learner.with_setting({"W": fitting})
    return {path: _resolve(learner, path, spelled_out(path, axis)) for path, axis in axes.items()}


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
    numbers = set(range(total)) if wanted == total else set()
    generator = random.Random(seed)
    while len(numbers) < wanted:  # drawn one by one, so that a larger budget contains a smaller one
        numbers.add(generator.randrange(total))
    return [_setting_at(grid, number) for number in sorted(numbers)]


def _setting_at(grid: Grid, number: int) -> Setting:
    backwards = []
    for path, values in reversed(grid.items()):
        number, position = divmod(number, len(values))
        backwards.append((path, values[position]))
    return dict(reversed(backwards))


def describe(setting: Mapping[str, Value]) -> dict[str, str]:
    """A setting as it is shown and recorded."""
    return {path: without_packages(shown(value)) for path, value in setting.items()}
