"""An experiment file: the data, the contenders and the options of a comparison, as TOML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from wekatune.core.documents import check_version
from wekatune.core.errors import InputError
from wekatune.core.text import read_text
from wekatune.experiment.planning import Contender
from wekatune.options.commands import ExperimentOptions
from wekatune.options.declaring import Options, check_keywords, declarations
from wekatune.options.groups import ComparisonDesign

VERSION = 1


@dataclass(frozen=True)
class Experiment:
    data: Any
    contenders: Sequence[Contender]
    options: Options


class _Layout(msgspec.Struct):
    """The keys of a file that are no options, or whose options name files."""

    version: int = VERSION
    data: str | list[str] = []
    learner: str | list[str] = []
    method: str | list[str] = []
    outside: dict[str, str] = {}


def contenders_in(keywords: Mapping[str, Any]) -> list[Contender]:
    """The entries of `learner` and `method`, in the order in which they stand."""
    contenders = []
    for kind, given in keywords.items():
        if kind in ("learner", "method") and given:
            contenders += [Contender(kind, str(text)) for text in _as_list(given)]  # type: ignore[arg-type]
    return contenders


def with_experiment_file(given: Experiment) -> Experiment:
    """Unfolds a .toml file among the data. What the user gave beside it adds to the file, or overrules it."""
    paths = _as_list(given.data) if isinstance(given.data, str | PathLike | Sequence) else []
    files = [Path(path) for path in paths if isinstance(path, str | PathLike) and Path(path).suffix.lower() == ".toml"]
    if not files:
        return given
    if len(files) > 1:
        raise InputError(f"{files[0]} and {files[1]} are both experiment files. Name just one.")
    stored = _read(files[0])
    data = [*stored.data, *(path for path in paths if Path(path) != files[0])]
    if not data:
        raise InputError(f'{files[0]}: it names no data. Add a line such as data = ["tables/"].')
    outside = {**_outside(stored), **_outside(given)}
    options = given.options.with_defaults(stored.options).with_values(outside=outside)
    return Experiment(data, [*stored.contenders, *given.contenders], options)


def _outside(experiment: Experiment) -> Mapping[str, Any]:
    return experiment.options.part(ComparisonDesign).outside or {}


def _read(path: Path) -> Experiment:
    """The paths in a file start from its own folder."""
    try:
        keys = {key.replace("-", "_"): value for key, value in msgspec.toml.decode(read_text(path)).items()}
        check_version(keys.get("version"), VERSION, path)
        layout = msgspec.convert(keys, _Layout)
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {error}. An experiment file is TOML with `data`, `learner` and `method`.") from error
    folder = path.parent
    contenders = [
        Contender(kind, _from_folder(folder, text) if kind == "method" else text) for kind, text in contenders_in(keys)
    ]
    keywords = {key: value for key, value in keys.items() if key not in _Layout.__struct_fields__}
    keywords["outside"] = {name: folder / file for name, file in layout.outside.items()}
    if "class" in keywords:
        keywords["class_name"] = keywords.pop("class")
    if isinstance(keywords.get("cost_matrix"), str):
        keywords["cost_matrix"] = _from_folder(folder, keywords["cost_matrix"])
    try:
        check_keywords(keys, {"class", *_Layout.__struct_fields__, *declarations(ExperimentOptions)})
        options = Options(ExperimentOptions, keywords)
    except (TypeError, InputError) as error:
        raise InputError(f"{path}: {error}") from error
    return Experiment([folder / name for name in _as_list(layout.data)], contenders, options)


def _from_folder(folder: Path, text: str) -> str:
    """`FILE` or `NAME=FILE` with the folder put in, if that file is there. Other text stays as it is."""
    name, equals, file = text.rpartition("=")
    return f"{name}{equals}{folder / file}" if (folder / file).is_file() else text


def _as_list(given: Any) -> list[Any]:
    if isinstance(given, Mapping):
        return [f"{name}={text}" for name, text in given.items()]
    return [given] if isinstance(given, str | PathLike) else list(given)
