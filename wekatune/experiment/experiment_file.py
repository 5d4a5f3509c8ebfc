"""An experiment file: the data, the contenders and the options of a comparison, as TOML."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from wekatune.core.errors import InputError
from wekatune.data.text import read_text

VERSION = 1


class _Experiment(msgspec.Struct, forbid_unknown_fields=True):
    """The keys are the flags of `compare` that shape its results."""

    version: int = VERSION
    data: str | list[str] = []
    learner: str | list[str] = []
    method: str | list[str] = []
    outside: dict[str, str] | None = None
    only: str | list[str] | None = None
    metric: str | None = None
    cost_matrix: str | list[list[float]] | None = None
    folds: int | None = None
    repeats: int | None = None
    search_folds: int | None = None
    seed: int | None = None
    class_name: str | None = None
    ignore: str | list[str] | None = None
    nominal: str | list[str] | None = None
    numeric: str | list[str] | None = None
    text: str | list[str] | None = None
    missing: str | list[str] | None = None
    positive: str | int | None = None
    group: str | None = None
    time: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_line: int | None = None
    sheet: str | None = None


def contenders_in(keywords: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The entries of `learner` and `method`, in the order in which they stand."""
    kinds = [kind for kind in keywords if kind in ("learner", "method")]
    return [(kind, str(text)) for kind in kinds for text in _as_list(keywords[kind] or [])]


def with_experiment_files(data: Any, given: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The data and the options, with a .toml file among the paths unfolded. Given options add to it or overrule it."""
    paths = _as_list(data) if isinstance(data, str | PathLike | Sequence) else []
    files = [Path(path) for path in paths if isinstance(path, str | PathLike) and Path(path).suffix.lower() == ".toml"]
    if not files:
        return data, dict(given)
    if len(files) > 1:
        raise InputError(f"{files[0]} and {files[1]} are both experiment files. Name just one.")
    listed, options = _read(files[0])
    paths = [*listed, *(path for path in paths if Path(path) != files[0])]
    if not paths:
        raise InputError(f'{files[0]}: it names no data. Add a line such as data = ["tables/"].')
    added = {
        "contenders": [*options["contenders"], *given.get("contenders", ())],
        "outside": options.get("outside", {}) | (given.get("outside") or {}),
    }
    return paths, options | {name: value for name, value in given.items() if value is not None} | added


def _read(path: Path) -> tuple[list[Path], dict[str, Any]]:
    """Its paths start from its own folder."""

    def beside(text: str) -> str:
        name, mark, file = text.rpartition("=")
        return f"{name}{mark}{path.parent / file}" if (path.parent / file).is_file() else text

    try:
        options = {key.replace("-", "_"): value for key, value in msgspec.toml.decode(read_text(path)).items()}
        if "class" in options:
            options["class_name"] = options.pop("class")
        if isinstance(version := options.pop("version", VERSION), int) and version > VERSION:
            raise InputError(f"{path}: format {version} comes from a newer wekatune. Upgrade to open it.")
        experiment = msgspec.convert(options, _Experiment)
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {error}. An experiment file is TOML with `data`, `learner` and `method`.") from error
    contenders = [(kind, beside(text) if kind == "method" else text) for kind, text in contenders_in(options)]
    options = {key: value for key, value in options.items() if key not in ("data", "learner", "method")}
    options["outside"] = {name: path.parent / file for name, file in (experiment.outside or {}).items()}
    if isinstance(experiment.cost_matrix, str):
        options["cost_matrix"] = beside(experiment.cost_matrix)
    return [path.parent / each for each in _as_list(experiment.data)], options | {"contenders": contenders}


def _as_list(given: Any) -> list[Any]:
    if isinstance(given, Mapping):
        return [f"{name}={text}" for name, text in given.items()]
    return [given] if isinstance(given, str | PathLike) else list(given)
