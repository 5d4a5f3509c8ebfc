"""Finds datasets on disk, and divides them into a training and a test part."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wekatune.backends.weka.sampling import shuffled
from wekatune.core.dataset import Dataset, Floats, Rows
from wekatune.core.errors import InputError, counted, near_match
from wekatune.core.notices import log, no_effect
from wekatune.core.options import Options
from wekatune.data.inference import Roles, infer_schema
from wekatune.data.labels import read as labels_read
from wekatune.data.reading import SUFFIXES, read_table
from wekatune.data.schema import Schema
from wekatune.data.structure import warn_of_repeated_identifiers, with_structure
from wekatune.data.table import Column, Dialect, is_frame
from wekatune.resampling import HeldOutThird


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    train: Any
    """A path or a frame, like `test`."""
    test: Any = None
    roles: Roles = field(default_factory=Roles)
    dialect: Dialect = field(default_factory=Dialect)


@dataclass(frozen=True, eq=False)
class Split:
    name: str
    schema: Schema
    train: Dataset
    test: Dataset | None
    actual: Floats
    """The test rows' classes, as positions in `labels`."""
    labels: tuple[str, ...]
    """The training labels, then any that only the test part has."""
    arff: Path | None = None
    """The training file, if Weka would read the same dataset from it."""
    train_extras: Mapping[str, Any] = field(default_factory=dict)
    """The columns that are not learnt from, such as identifiers, as they were given."""
    test_extras: Mapping[str, Any] = field(default_factory=dict)

    def joined(self) -> Dataset:
        """Both parts in the order of the file that the study's recipe cut them from."""
        return self.test.followed_by(self.train) if self.test else self.train

    def reshuffled(self, seed: int) -> "Split":
        if self.test is None:  # its rows are held out at random anyway
            return self
        if (whole := self.joined()).is_structured:
            train, test = (part.copy_out() for part in HeldOutThird(seed).cut(Rows.of(whole))[0])
        else:
            train, test = split_by_recipe(whole, seed)
        return replace(
            self,
            train=train,
            test=test,
            actual=test.classes,
            labels=test.labels,
            arff=None,
            train_extras={},
            test_extras={},
        )


def load(source: Source) -> Split:
    training = read_table(source.train, source.dialect)
    schema = infer_schema(training, source.roles)
    train = with_structure(schema.encode(training), training, source.roles)
    train = replace(train, positive=positive_class(train, source.roles.positive))
    if source.roles.group is None:
        warn_of_repeated_identifiers(training, schema)
    if unlabelled := int(np.isnan(train.classes).sum()):
        log.info("%s: %s without a class will not be used.", training.source, counted(unlabelled, "row"))
    declared = [
        (each.kind.replace("string", "text"), each.labels * (each.kind == "nominal"))
        for each in training.declared.values()
    ]
    as_declared = declared == [(each.kind, each.labels) for each in schema.fields if each.kind != "date"]
    arff = source.train if as_declared and source.train.suffix == ".arff" else None
    if source.test is None:
        return Split(source.name, schema, train, None, np.empty(0), train.labels, arff, schema.passed_through(training))
    testing = read_table(source.test, source.dialect, schema)
    actual, labels = schema.actual_classes(testing)
    if len(labels) > len(train.labels) and not (actual < len(train.labels)).any():
        raise InputError(
            f"{testing.source}: none of its classes ({', '.join(labels[len(train.labels) :][:5])}) is one of "
            f"training's ({', '.join(train.labels[:5])}). Spell them alike in both files."
        )
    if unseen := int((actual >= len(train.labels)).sum()):
        log.warning(
            "%s: %s of a class unseen in training (%s), counted as errors.",
            testing.source,
            counted(unseen, "row"),
            ", ".join(labels[len(train.labels) :][:5]),
        )
    test = replace(with_structure(schema.encode(testing), testing, source.roles), positive=train.positive)
    return Split(
        source.name,
        schema,
        train,
        test,
        actual,
        labels,
        arff,
        schema.passed_through(training),
        schema.passed_through(testing),
    )


def positive_class(dataset: Dataset, named: str | None) -> int | None:
    """The class of that name; or else the rarer of two, and none of more."""
    if named is None:
        sizes = dataset.class_weights
        return int(sizes[1] <= sizes[0]) if len(sizes) == 2 else None
    [position] = labels_read(Column("", pd.Series([named], dtype=object)), dataset.labels, ".")
    if np.isnan(position):
        raise InputError(f"--positive names no class: {named}. {near_match(named, dataset.labels)}")
    return int(position)


def split_by_recipe(dataset: Dataset, shuffle_seed: int | None) -> tuple[Dataset, Dataset]:
    """The study's training and test part: Randomize if seeded, then the first 33 % to test on."""
    order = np.arange(len(dataset)) if shuffle_seed is None else shuffled(len(dataset), shuffle_seed)
    cut = (len(dataset) * 33 + 50) // 100  # RemovePercentage rounds halves up
    return dataset.take(order[cut:]), dataset.take(order[:cut])


def sources_for(data: Any, options: Options) -> list[Source]:
    """The datasets in a DataFrame, a file, a folder, or a list of files and folders, to be read as the options say."""
    test = options.test if options.test is None or is_frame(options.test) else Path(options.test)
    if is_frame(data):
        sources = [Source("data", data, test)]
        if options.only:
            no_effect("--only", "the data is a DataFrame")
    elif isinstance(data, Sequence) and any(map(is_frame, data)):
        if test is not None or not all(map(is_frame, data)):
            raise InputError("A list of DataFrames takes neither files among them nor --test. Give one or the other.")
        sources = [Source(f"data-{number}", frame) for number, frame in enumerate(data, start=1)]
    else:
        paths = [data] if isinstance(data, str | PathLike) else data
        sources = find_sources([Path(path) for path in paths], options.only, test)
    return [replace(source, roles=options.part(Roles), dialect=options.part(Dialect)) for source in sources]


def find_sources(paths: Sequence[Path], only: Sequence[str] = (), test: Any = None) -> list[Source]:
    """The datasets in these folders and files. NAME_train is paired with a NAME_test beside it."""
    files = {file.resolve(): file for path in paths for file in _data_files(path)}.values()
    sources = [Source(stem(file).removesuffix("_train") or "train", file, _test_part(file)) for file in files]
    paired = {source.test.resolve() for source in sources if isinstance(source.test, Path)}
    sources = _with_distinct_names([s for s, file in zip(sources, files, strict=True) if file.resolve() not in paired])
    names = [source.name for source in sources]
    for name in only:
        if name not in names:
            raise InputError(f"--only names no dataset here: {name}. {near_match(name, names)}")
    sources = [source for source in sources if not only or source.name in only]
    if test is not None and len(sources) != 1:
        raise InputError(f"--test goes with one training file, and there are {len(sources)}. Name just one.")
    return sources if test is None else [replace(sources[0], test=test)]


def stem(path: Path) -> str:
    name = re.sub(r"(\.\w{1,4}|\.parquet)?(\.gz)?$", "", path.name, flags=re.IGNORECASE) or path.name
    return name.encode(errors="replace").decode()


def _data_files(path: Path) -> list[Path]:
    try:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Check the path.")
        if not path.is_dir():
            return [path]
        entries = sorted(path.iterdir())
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}). Check the path.") from error
    # Hidden files, and those that an open spreadsheet leaves, hold no data.
    files = [e for e in entries if e.name.lower().endswith(SUFFIXES) and not e.name.startswith((".", "~$"))]
    if not files:
        inner = [str(entry) for entry in entries if entry.is_dir() and not entry.name.startswith(".")]
        remedy = f"Try a folder inside it, such as {inner[0]}." if inner else "`wekatune data fetch` gets the study's."
        raise InputError(f"{path}: no ARFF, CSV, TSV or xlsx files, nor Parquet, in this folder. {remedy}")
    return files


def _test_part(train: Path) -> Path | None:
    if not stem(train).endswith("_train"):
        return None
    name = stem(train).removesuffix("_train") + "_test"
    suffixes = (train.name.removeprefix(stem(train)), *SUFFIXES)
    return next((test for suffix in suffixes if (test := train.with_name(name + suffix)).exists()), None)


def _with_distinct_names(sources: list[Source]) -> list[Source]:
    """Results are filed by name, so a name that two datasets share gets a number."""
    taken = {source.name.lower() for source in sources}
    seen: Counter[str] = Counter()
    named = []
    for source in sources:
        name = source.name
        seen[name.lower()] += 1
        if seen[name.lower()] > 1:
            name = next(new for n in range(2, len(taken) + 3) if (new := f"{name}-{n}").lower() not in taken)
            taken.add(name.lower())
            log.info("%s is called %s, since another dataset has its name.", source.train, name)
        named.append(replace(source, name=name))
    return named
