"""Says where datasets are (`Source`), and loads each as a training part and perhaps a test part (`Split`)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset, Floats, Rows
from wekatune.core.errors import InputError, counted, near_match
from wekatune.core.notices import log, no_effect
from wekatune.data.column_inference import KeptText
from wekatune.data.inference import infer_schema
from wekatune.data.labels import read as read_labels
from wekatune.data.paths import dataset_name, find_test_file, list_data_files
from wekatune.data.reading import read_table
from wekatune.data.schema import Schema
from wekatune.data.structure import add_structure
from wekatune.data.table import Column, Table, is_frame
from wekatune.options.declaring import Options
from wekatune.options.groups import Breakdown, Datasets, Dialect, Roles, Structure
from wekatune.resampling import HeldOutThird, shuffled_positions

_STUDY_TEST_PERCENT = 33
_MAX_LABELS_SHOWN = 5
_SLIGHT_WEIGHT = 0.25


@dataclass(frozen=True, eq=False)
class Source:
    """Where a dataset is, and how to read it."""

    name: str
    train: Any
    """A path or a frame."""
    test: Any = None
    """A path, a frame, or None if there is no test part."""
    roles: Roles = field(default_factory=Roles)
    dialect: Dialect = field(default_factory=Dialect)
    keep_text: KeptText = "none"
    by: str | None = None
    """The column to break the scores down by."""
    # For what `roles` leaves open. An experiment of Weka's goes by positions.
    class_is_first: bool = False
    class_of_interest: int | None = None


@dataclass(frozen=True, eq=False)
class Split:
    """A loaded dataset: its training part, and its test part if it has one."""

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
    """The training columns that are not learnt from, such as identifiers, as they were given."""
    test_extras: Mapping[str, Any] = field(default_factory=dict)
    structure: Structure = field(default_factory=Structure)
    """The columns that the rows' groups and times come from."""
    by: str | None = None

    def joined(self) -> Dataset:
        """Return all rows, with the test rows first. That is their order before `split_by_recipe` cuts them."""
        if not self.test:
            return self.train
        return self.test.followed_by(self.train)

    def as_one_part(self) -> "Split":
        """The same rows, all for training."""
        if not self.test:
            return self
        in_both = [name for name in self.train_extras if name in self.test_extras]
        extras = {name: np.concatenate([self.test_extras[name], self.train_extras[name]]) for name in in_both}
        return Split(
            self.name,
            self.schema,
            train=self.joined(),
            test=None,
            actual=np.empty(0),
            labels=self.train.labels,
            train_extras=extras,
            structure=self.structure,
        )

    def reshuffled(self, seed: int) -> "Split":
        """Deal all rows anew into a training and a test part, keeping to their groups and their order in time."""
        if self.test is None:  # The test rows of such a dataset are drawn at random later on.
            return self
        whole = self.joined()
        if whole.is_structured:
            train_rows, test_rows = HeldOutThird(seed).cut(Rows.of(whole))[0]
            train = train_rows.copy_out()
            test = test_rows.copy_out()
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
    """Read a source. The training part decides the schema, and the test part is read by it."""
    table = read_table(source.train, source.dialect)
    if source.class_is_first and source.roles.class_name is None:
        source = replace(source, roles=replace(source.roles, class_name=table.columns[0].name))
    schema = infer_schema(table, source.roles, keep_text=source.keep_text)
    train = _encode(table, schema, source)
    train = replace(train, positive=positive_class(train, source.roles.positive))
    if source.roles.positive is None and source.class_of_interest in range(len(train.labels)):
        train = replace(train, positive=source.class_of_interest)

    _warn_of_slight_weights(table.source, train)
    unlabelled_count = int(np.isnan(train.classes).sum())
    if unlabelled_count:
        log.warning("%s: %s without a class will not be used.", table.source, counted(unlabelled_count, "row"))

    weka_reads_the_same = _is_read_as_declared(table, schema) and source.train.suffix == ".arff"
    split = Split(
        name=source.name,
        schema=schema,
        train=train,
        test=None,
        actual=np.empty(0),
        labels=train.labels,
        arff=source.train if weka_reads_the_same else None,
        train_extras=schema.passed_through(table),
        structure=Structure(group=_as_spelled(table, source.roles.group), time=_as_spelled(table, source.roles.time)),
        by=_as_spelled(table, source.by),
    )
    if source.test is None:
        return split
    return _add_test_part(split, source)


def _encode(table: Table, schema: Schema, source: Source) -> Dataset:
    dataset = add_structure(schema.encode(table), table, source.roles)
    if source.by is None:
        return dataset
    return replace(dataset, by=table.require(source.by, "--by").texts.to_numpy(zero_copy_only=False))


def _as_spelled(table: Table, name: str | None) -> str | None:
    column = table.find(name) if name else None
    return column.name if column else None


def _warn_of_slight_weights(source: str, dataset: Dataset) -> None:
    if 0 < dataset.weights.sum() < _SLIGHT_WEIGHT * len(dataset):
        log.warning(
            "%s: the weights of its %s add up to only %.3g. Weka takes a weight for a count of rows, so its learners "
            "will see too few to learn from. Scale the weights to a mean of 1.",
            source,
            counted(len(dataset), "row"),
            dataset.weights.sum(),
        )


def _is_read_as_declared(table: Table, schema: Schema) -> bool:
    """Tell whether the fields have just the kinds and labels of an ARFF header. Dates do not: they become numbers."""
    declared = []
    for declaration in table.declared.values():
        kind = "text" if declaration.kind == "string" else declaration.kind
        labels = declaration.labels if declaration.kind == "nominal" else ()
        declared.append((kind, labels))
    inferred = [(column.kind, column.labels) for column in schema.fields if column.kind != "date"]
    return declared == inferred


def _add_test_part(split: Split, source: Source) -> Split:
    schema = split.schema
    table = read_table(source.test, source.dialect, schema)
    actual, labels = schema.actual_classes(table)
    _check_test_classes(table, actual, labels, split.train.labels)
    test = _encode(table, schema, source)
    test = replace(test, positive=split.train.positive)
    return replace(split, test=test, actual=actual, labels=labels, test_extras=schema.passed_through(table))


def _check_test_classes(
    table: Table, actual: Floats, labels: tuple[str, ...], training_labels: tuple[str, ...]
) -> None:
    """Warn of test rows whose class training never saw, and refuse a test part that has no other classes."""
    unseen_labels = labels[len(training_labels) :]
    unseen_names = ", ".join(unseen_labels[:_MAX_LABELS_SHOWN])
    has_known_class = (actual < len(training_labels)).any()
    if unseen_labels and not has_known_class:
        training_names = ", ".join(training_labels[:_MAX_LABELS_SHOWN])
        raise InputError(
            f"{table.source}: none of its classes ({unseen_names}) is one of "
            f"training's ({training_names}). Spell them alike in both files."
        )
    unseen_count = int((actual >= len(training_labels)).sum())
    if unseen_count:
        rows = counted(unseen_count, "row")
        log.warning("%s: %s of a class unseen in training (%s), counted as errors.", table.source, rows, unseen_names)


def positive_class(dataset: Dataset, named: str | None) -> int | None:
    """Return the position of the class of interest: the one named, or else the rarer of two, or None among more."""
    if named is None:
        weights = dataset.class_weights
        if len(weights) != 2:
            return None
        return 1 if weights[1] <= weights[0] else 0
    return find_class(named, dataset.labels)


def find_class(named: str, labels: tuple[str, ...]) -> int:
    # The name is read like a cell of the class column, so that 1.0 finds the label 1.
    cell = Column("", pd.Series([named], dtype=object))
    [position] = read_labels(cell, labels, ".")
    if np.isnan(position):
        raise InputError(f"--positive names no class: {named}. {near_match(named, labels)}")
    return int(position)


def split_by_recipe(dataset: Dataset, shuffle_seed: int | None) -> tuple[Dataset, Dataset]:
    """Return a training and a test part, cut as the study cut them with Weka's filters.

    Randomize shuffles the rows if there is a seed. RemovePercentage then takes the first 33% as the test part.
    """
    row_count = len(dataset)
    order = np.arange(row_count) if shuffle_seed is None else shuffled_positions(row_count, shuffle_seed)
    test_size = (row_count * _STUDY_TEST_PERCENT + 50) // 100  # RemovePercentage rounds halves up.
    return dataset.take(order[test_size:]), dataset.take(order[:test_size])


def is_one_table(data: Any) -> bool:
    """A frame or a file, as opposed to a suite: a folder, or several of any."""
    if is_frame(data):
        return True
    if isinstance(data, str | PathLike):
        return not Path(data).is_dir()
    return isinstance(data, Sequence) and len(data) == 1 and is_one_table(data[0])


def sources_for(data: Any, options: Options) -> list[Source]:
    """List the datasets in a frame, a file, a folder or a list of those, each to be read as the options say."""
    selection = options.part(Datasets)
    test = selection.test
    if test is not None and not is_frame(test):
        test = Path(test)

    if is_frame(data):
        sources = [Source("data", data, test)]
        if selection.only:
            no_effect("--only", "the data is a DataFrame")
    elif isinstance(data, Sequence) and any(map(is_frame, data)):
        if test is not None or not all(map(is_frame, data)):
            raise InputError("A list of DataFrames takes neither files among them nor --test. Give one or the other.")
        sources = [Source(f"data-{number}", frame) for number, frame in enumerate(data, start=1)]
    else:
        paths = [data] if isinstance(data, str | PathLike) else data
        sources = find_sources(
            [path if isinstance(path, Source) else Path(path) for path in paths], selection.only, test
        )
    by = options.part(Breakdown).by
    return [replace(source, roles=options.part(Roles), dialect=options.part(Dialect), by=by) for source in sources]


def find_sources(paths: Sequence[Path | Source], only: Sequence[str] = (), test: Any = None) -> list[Source]:
    """List the datasets in these folders and files. NAME_train is paired with a NAME_test beside it.

    `only` selects datasets by name. `test` is a test part for the one dataset that there must then be.
    """
    as_given = [source for source in paths if isinstance(source, Source)]
    sources = _make_names_distinct([*as_given, *_pair_files([path for path in paths if isinstance(path, Path)])])
    if only:
        sources = _select_by_name(sources, only)
    if test is None:
        return sources
    if len(sources) != 1:
        raise InputError(f"--test goes with one training file, and there are {len(sources)}. Name just one.")
    return [replace(sources[0], test=test)]


def _pair_files(paths: Sequence[Path]) -> list[Source]:
    """Make a source of each file that is not another's test part. A file that is reached twice counts once."""
    file_by_real_path = {}
    for path in paths:
        for file in list_data_files(path):
            file_by_real_path[file.resolve()] = file
    sources = [Source(dataset_name(file), file, find_test_file(file)) for file in file_by_real_path.values()]
    test_files = {source.test.resolve() for source in sources if source.test is not None}
    return [source for source in sources if source.train.resolve() not in test_files]


def _make_names_distinct(sources: list[Source]) -> list[Source]:
    """Number the later datasets that share a name. Results are filed by name, and some file systems ignore case."""
    taken = {source.name.lower() for source in sources}
    seen = set()
    renamed = []
    for source in sources:
        name = source.name
        if name.lower() in seen:
            name = _next_free_name(name, taken)
            taken.add(name.lower())
            log.info("%s is called %s, since another dataset has its name.", source.train, name)
        seen.add(source.name.lower())
        renamed.append(replace(source, name=name))
    return renamed


def _next_free_name(name: str, taken: set[str]) -> str:
    number = 2
    while f"{name}-{number}".lower() in taken:
        number += 1
    return f"{name}-{number}"


def _select_by_name(sources: list[Source], wanted: Sequence[str]) -> list[Source]:
    names = [source.name for source in sources]
    for name in wanted:
        if name not in names:
            raise InputError(f"--only names no dataset here: {name}. {near_match(name, names)}")
    return [source for source in sources if source.name in wanted]
