"""An experiment file: the data, the contenders and the options of a comparison. Ours is TOML, and Weka's is XML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from wekatune.core.documents import check_version
from wekatune.core.errors import InputError
from wekatune.core.text import read_text
from wekatune.data.paths import dataset_name
from wekatune.data.splits import Source
from wekatune.experiment.design import Contender
from wekatune.experiment.experimenter_xml import read_saved_experiment
from wekatune.options.commands import ExperimentOptions
from wekatune.options.declaring import Options, check_keywords, declarations
from wekatune.options.groups import ComparisonDesign

VERSION = 2
"""Version 2 only added keys."""


@dataclass(frozen=True)
class Experiment:
    data: Any
    contenders: Sequence[Contender]
    options: Options


class _Layout(msgspec.Struct):
    """The keys of a file that are no options, or whose options name files."""

    version: int = VERSION
    data: str | list[str] = []
    learner: str | list[str] | dict[str, str] = []
    method: str | list[str] | dict[str, str] = []
    outside: dict[str, str] = {}


def contenders_in(keywords: Mapping[str, Any]) -> list[Contender]:
    """The entries of `learner` and `method`, in the order in which they stand."""
    contenders = []
    for kind, given in keywords.items():
        if kind in ("learner", "method") and given:
            contenders += [Contender(kind, str(text)) for text in _as_list(given)]  # type: ignore[arg-type]
    return contenders


def with_experiment_file(given: Experiment) -> Experiment:
    """Unfolds an experiment's file among the data. What the user gave beside it adds to the file, or overrules it."""
    paths = _as_list(given.data) if isinstance(given.data, str | PathLike | Sequence) else []
    files = [Path(path) for path in paths if isinstance(path, str | PathLike) and Path(path).suffix.lower() in _READERS]
    if not files:
        return given
    if len(files) > 1:
        raise InputError(f"{files[0]} and {files[1]} are both experiment files. Name just one.")
    [file] = files
    stored = _READERS[file.suffix.lower()](file)
    data = [*stored.data, *(path for path in paths if Path(path) != file)]
    if not data:
        raise InputError(f'{file}: it names no data. Add a line such as data = ["tables/"].')
    in_file = stored.options.part(ComparisonDesign)
    beside = given.options.part(ComparisonDesign)
    options = given.options.with_defaults(stored.options).with_values(
        outside={**(in_file.outside or {}), **(beside.outside or {})},
        grid={**(in_file.grid or {}), **(beside.grid or {})},
    )
    return Experiment(data, [*stored.contenders, *given.contenders], options)


def _read_xml(path: Path) -> Experiment:
    """The Experimenter takes each file alone, and goes by the position of the class, not by its name."""
    saved = read_saved_experiment(path)
    sources = [
        Source(dataset_name(file), file, class_is_first=saved.class_is_first, class_of_interest=saved.class_of_interest)
        for file in saved.datasets
    ]
    keywords = {"folds": saved.folds, "seed": saved.first_run, "repeats": saved.last_run - saved.first_run + 1}
    try:
        options = Options(ExperimentOptions, keywords)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return Experiment(sources, [Contender("learner", text) for text in saved.learners], options)


def _refuse_binary(path: Path) -> Experiment:
    raise InputError(
        f"{path}: a binary experiment cannot be read safely. Open it in Weka's Experimenter, choose Save, and pick "
        "the file type *.xml."
    )


def _read_toml(path: Path) -> Experiment:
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


_READERS = {".toml": _read_toml, ".xml": _read_xml, ".exp": _refuse_binary}
