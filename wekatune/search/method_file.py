"""Reads a method from TOML: a built-in one, or a user's file."""

from functools import cache
from importlib.resources import files
from pathlib import Path

import msgspec

from wekatune.core.documents import check_version
from wekatune.core.errors import InputError, near_match
from wekatune.core.notices import no_effect
from wekatune.core.text import read_text
from wekatune.options.checks import with_dotted_keys
from wekatune.search.blend.members import MemberSpec
from wekatune.search.blend.method import Blend
from wekatune.search.grid.method import Budget, GridMethod, Scalar

VERSION = 1
_BUILT_IN = files("wekatune.search") / "methods"


class _MethodFile(msgspec.Struct, forbid_unknown_fields=True):
    version: int = VERSION
    name: str = ""
    title: str = ""
    metric: str = "error"
    learner: str = ""
    grid: dict[str, Scalar | list[Scalar]] = {}
    budget: Budget | None = None
    members: tuple[MemberSpec, ...] = ()
    automatic: bool = False
    blend: bool = True
    """Members always blend. Files that were written for version 0.2 say so."""


@cache
def built_in_names() -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in _BUILT_IN.iterdir() if file.name.endswith(".toml"))


def load_method(name_or_file: str | Path) -> GridMethod | Blend:
    name = str(name_or_file).lower()
    if name in built_in_names():
        return _built_in(name)
    path = Path(name_or_file)
    if not path.is_file():
        raise InputError(f"{path} is neither a built-in method nor a file. {near_match(name, built_in_names())}")
    return _parse(read_text(path), path)


@cache
def _built_in(name: str) -> GridMethod | Blend:
    return _parse((_BUILT_IN / f"{name}.toml").read_text(), Path(name))


def _parse(text: str, path: Path) -> GridMethod | Blend:
    try:
        keys = msgspec.toml.decode(text)
        check_version(keys.get("version"), VERSION, path)
        if isinstance(keys.get("grid"), dict):
            keys["grid"] = with_dotted_keys(keys["grid"])
        file = msgspec.convert(keys, _MethodFile)
    except msgspec.DecodeError as error:
        raise InputError(
            f"{path}: {error}. A method file is TOML with `learner` and a [grid], or with [[members]]."
        ) from error
    name = file.name or path.stem
    if file.learner and not file.members:
        if file.automatic:
            no_effect(f"{path}: `automatic`", "a single learner stays exactly Weka's")
        return GridMethod(
            name=name, title=file.title, metric=file.metric, learner=file.learner, grid=file.grid, budget=file.budget
        )
    if file.members and not (file.learner or file.grid):
        _check_blend(file, path)
        return Blend(name=name, title=file.title, metric=file.metric, members=file.members, automatic=file.automatic)
    raise InputError(f"{path}: give either `learner` with an optional [grid], or [[members]].")


def _check_blend(file: _MethodFile, path: Path) -> None:
    for member in file.members:
        if member.gamma and "RBFKernel" not in member.learner:
            raise InputError(
                f"{path}: {member.name} has a `gamma` and no RBFKernel. Remove it, or give SMO -K RBFKernel."
            )
    if len({member.name for member in file.members}) < len(file.members):
        raise InputError(f"{path}: two members have the same name. Give each its own.")
    if not file.blend:
        no_effect(f"{path}: `blend = false`", "members always blend")
    if file.budget:
        no_effect(f"{path}: `budget`", "members have no grid")
