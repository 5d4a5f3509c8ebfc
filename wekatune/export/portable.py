"""A model as the plain numbers that every writer needs. It knows nothing of how the model was fitted or stored."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from wekatune.core.dataset import Floats
from wekatune.core.errors import InputError, listed
from wekatune.data import labels, numbers
from wekatune.data.schema import Field
from wekatune.data.table import Column
from wekatune.model.decision import Decision
from wekatune.model.model import Model
from wekatune.predictors.calibrated import Calibrated
from wekatune.predictors.encoding import ClassShares, width
from wekatune.predictors.linear import Linear
from wekatune.predictors.trees import BoostedTrees, Trees
from wekatune.predictors.vote import Vote

_BOOLEANS = ("true", "True", "TRUE", "false", "False", "FALSE", "0", "1", "0.0", "1.0")


class Input(NamedTuple):
    """One number that a member gets."""

    column: int
    by_label: Floats | None
    """For a nominal column, its value for each label. A numeric column's is the number itself."""


@dataclass(frozen=True)
class TreesMember:
    weight: float
    inputs: list[Input]
    trees: Trees


@dataclass(frozen=True)
class LinearMember:
    """Its arrays have a score for each class but the last, whose score is 0."""

    weight: float
    intercepts: Floats
    slopes: dict[int, Floats]
    """By numeric column."""
    fill_values: Floats
    """By column: what stands in for a missing number."""
    by_label: dict[int, Floats]
    """By nominal column: a row for each label, and a last one for a missing label."""


@dataclass(frozen=True)
class Portable:
    """The members' softmax probabilities are averaged by their weights, calibrated, and turned into a label."""

    columns: dict[int, Field]
    """By their positions in the schema."""
    missing_numbers: list[float]
    """Those that the user said stand for a missing value."""
    target: Field
    members: list[TreesMember | LinearMember]
    decision: Decision

    def conversions(self, *, reads_dates: bool) -> dict[str, str]:
        """What to give for each column that wekatune would have converted, by its name."""
        wanted = {field.name: _wanted(field, reads_dates) for field in self.columns.values()}
        return {name: form for name, form in wanted.items() if form}


def as_portable(model: Model, source: object) -> Portable:
    schema = model.schema
    columns = {position: field for position, field in enumerate(schema.fields) if position != schema.class_index}
    predictor = model.predictor.base if isinstance(model.predictor, Calibrated) else model.predictor
    voters = predictor.voters if isinstance(predictor, Vote) else [predictor]
    if texts := [field.name for field in columns.values() if field.kind == "text"]:
        raise InputError(
            f"{source}: it reads the words of {listed(texts)}, which cannot be exported. Tune again with "
            "--method portable, and leave that out with --ignore."
        )

    members: list[TreesMember | LinearMember] = []
    for voter, votes in Counter(voters).items():
        weight = votes / len(voters)
        if isinstance(voter, BoostedTrees):
            members.append(TreesMember(weight, _inputs(columns, voter.shares), voter.trees))
        elif isinstance(voter, Linear):
            members.append(_linear_member(weight, voter, columns))
        else:
            raise InputError(f"{source}: it holds a learner that only Weka can run. Tune again with --method portable.")
    return Portable(columns, schema.missing_numbers, schema.target, members, model.metadata.decision)


def _inputs(columns: dict[int, Field], shares: ClassShares) -> list[Input]:
    """In the order of `predictors.encoding.encode`."""
    inputs = []
    for position, field in columns.items():
        if field.kind == "nominal":
            table = shares[position] if position in shares else _indicators(field)
            inputs += [Input(position, by_label) for by_label in table.T]
        else:
            inputs.append(Input(position, None))
    return inputs


def _indicators(field: Field) -> Floats:
    """A row for each label, and a column for each input. Two labels make one input."""
    count = len(field.labels)
    return np.eye(count) if width(field.attribute) > 1 else np.arange(count, dtype=np.float64)[:, None]


def _linear_member(weight: float, linear: Linear, columns: dict[int, Field]) -> LinearMember:
    slopes = {}
    by_label = {}
    start = 0
    for position, field in columns.items():
        coefficients = linear.coefficients[start : start + width(field.attribute)]
        start += len(coefficients)
        if field.kind == "nominal":
            scores = coefficients if len(coefficients) > 1 else _indicators(field) @ coefficients
            by_label[position] = np.vstack([scores, scores[int(linear.fill_values[position])]])
        else:
            slopes[position] = coefficients[0]
    return LinearMember(weight, linear.intercepts, slopes, linear.fill_values, by_label)


def spellings(field: Field) -> dict[str, int]:
    """The label that each text stands for. A database may give 007 as 7 or 7.0, and TRUE as true or 1."""
    codes = [code for code in map(numbers.to_number, field.labels) if np.isfinite(code)]
    as_numbers = [text for code in codes for text in (repr(code), repr(code).removesuffix(".0"))]
    texts = list(dict.fromkeys([*field.labels, "", *as_numbers, *_BOOLEANS]))
    positions = labels.read(Column(field.name, pd.Series(texts, dtype=object)), field.labels, ".")
    found = {text: int(position) for text, position in zip(texts, positions, strict=True) if not np.isnan(position)}
    return found | {label: position for position, label in enumerate(field.labels) if label}


def _wanted(field: Field, reads_dates: bool) -> str | None:
    if field.is_time_of_day:
        return "milliseconds since midnight"
    if field.kind == "date":
        as_date = "a date or a text such as 2024-12-31 13:05, in UTC, or as " if reads_dates else ""
        return f"{as_date}milliseconds since 1970-01-01 00:00 UTC"
    if field.unit == "%":
        return "a fraction, such as 0.05 for 5%"
    if field.unit == numbers.ABBREVIATED:
        return "the number in full, such as 1500 for 1.5K"
    return f"a plain number, without {field.unit} or separators" if field.unit else None
