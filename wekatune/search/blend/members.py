"""A blend's members: as a method file declares them, and as they are adapted to one dataset."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

import msgspec
import numpy as np

from wekatune.backends.weka import learners
from wekatune.backends.weka.stateless import is_stateless
from wekatune.backends.weka.words import with_text_filter
from wekatune.core.dataset import Dataset, Floats, column_of
from wekatune.core.learner import Learner, filtered
from wekatune.core.task import Outcome
from wekatune.search.choice import State

SAVED_MODEL_ROWS = 1.5
"""After a search on two thirds of a table, the saved model is fitted on this many times its rows."""
_MERGE = "weka.filters.unsupervised.attribute.MergeInfrequentNominalValues -S -N {least} -R {columns}"
_SAMPLE = "weka.filters.unsupervised.instance.ReservoirSample -Z {rows}"
_WORDS_A_TEXT = 1000
"""About as many as StringToWordVector keeps."""


class MemberSpec(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A member as a method file declares it."""

    name: str
    learner: str
    # The sizes of data at which it is left out.
    max_rows: int | None = None
    max_inputs: int | None = None
    """Numeric columns, plus the labels of the nominal ones."""
    max_cells: int | None = None
    """Rows times columns times classes."""
    min_rows: int | None = None
    # How it is adapted to the data.
    sample: Annotated[int, msgspec.Meta(ge=1)] | None = None
    """The most rows that it is fitted on."""
    labels: Annotated[int, msgspec.Meta(ge=2)] | None = None
    """The most labels of one column that it sees. The rarer ones are merged."""
    gamma: Annotated[float, msgspec.Meta(gt=0)] | None = None
    """An RBF kernel's option G becomes this, divided by the data's total variance."""
    growth: Annotated[float, msgspec.Meta(ge=1)] = 1.2
    """Its time grows with the rows to this power."""


@dataclass(eq=False)
class Member:
    """A member on one dataset, and how it has fared so far."""

    spec: MemberSpec
    on_all_rows: Learner
    sample: int | None
    hurried: bool = False
    """Whether the time limit made its sample smaller."""
    outcomes: list[Outcome] = field(default_factory=list)
    """By fold."""
    state: State = State.SCORED
    """In any other state it is out of the running."""
    refusal: str | None = None

    @property
    def learner(self) -> Learner:
        return filtered(_SAMPLE.format(rows=self.sample), self.on_all_rows) if self.sample else self.on_all_rows

    @property
    def is_running(self) -> bool:
        return self.state is State.SCORED

    def leave_out(self, state: State, cause: str | None = None) -> None:
        self.state = state
        self.refusal = cause

    def can_be_fitted_apart(self, dataset: Dataset) -> bool:
        """Whether it is the same alone as in Weka's Vote, which resamples weighted rows for some learners."""
        if not is_stateless(self.learner):
            return False
        return not dataset.weighted or learners.capabilities(self.learner)["row_weights"]


def adapt_members(specs: Sequence[MemberSpec], dataset: Dataset) -> list[Member]:
    variance = total_variance(dataset)
    return [_adapt(spec, dataset, variance) for spec in specs]


def _adapt(spec: MemberSpec, dataset: Dataset, variance: float) -> Member:
    learner = learners.parse(spec.learner)
    if spec.gamma:
        learner = learner.with_setting({"K.G": f"{spec.gamma / variance:.3g}"})
    learner = with_text_filter(learner, dataset)
    if spec.labels:
        learner = _with_rare_labels_merged(learner, dataset, spec.labels)
    needs_sample = spec.sample is not None and SAVED_MODEL_ROWS * len(dataset) > spec.sample
    member = Member(spec, learner, spec.sample if needs_sample else None)
    if cause := _wrong_size(spec, dataset):
        member.leave_out(State.UNTRIED, cause)
    elif cause := learners.refusal(learner, dataset):
        member.leave_out(State.REFUSED, cause)
    return member


def _wrong_size(spec: MemberSpec, dataset: Dataset) -> str | None:
    if spec.min_rows and len(dataset) < spec.min_rows:
        return f"only for {spec.min_rows:,} rows or more"
    limits = (
        ("rows", len(dataset), spec.max_rows),
        ("inputs", _inputs(dataset, spec.labels), spec.max_inputs),
        ("cells", len(dataset) * len(dataset.features) * len(dataset.labels), spec.max_cells),
    )
    for unit, size, limit in limits:
        if limit is not None and size > limit:
            return f"too slow with over {limit:,} {unit}"
    return None


def _inputs(dataset: Dataset, most_labels: int | None) -> int:
    """Like `Dataset.inputs`, once rare labels are merged and texts have become words."""
    widths = [len(dataset.attributes[column].labels or ()) or 1 for column in dataset.features]
    if most_labels:
        widths = [min(width, most_labels) for width in widths]
    return sum(widths) + _WORDS_A_TEXT * len(dataset.text_columns)


def total_variance(dataset: Dataset) -> float:
    """The sum of the inputs' variances as SMO sees them: numbers scaled from 0 to 1, and 0 or 1 for a label or word."""
    values = dataset.values.tocsc() if dataset.sparse else dataset.values
    total = 0.0
    for column in dataset.features:
        total += _variance(column_of(values, column), dataset.attributes[column].labels)
    for texts in dataset.texts_by_column.values():
        total += float(np.mean([len(set(re.findall(r"\w+", text))) for text in texts]))
    return total or 1.0


def _variance(values: Floats, labels: tuple[str, ...] | None) -> float:
    known = values[~np.isnan(values)]
    if not len(known) or known.min() == known.max():
        return 0.0
    if not labels:
        return float((known / np.ptp(known)).var())
    shares = np.bincount(known.astype(int)) / len(known)
    variance = float(shares @ (1 - shares))
    return variance / 2 if len(labels) == 2 else variance  # two labels make one input, not two


def _with_rare_labels_merged(learner: Learner, dataset: Dataset, most: int) -> Learner:
    """Otherwise a tree would have a branch for each label at each node, and a linear model an input for each."""
    crowded = [column for column in dataset.features if len(dataset.attributes[column].labels or ()) > most]
    if not crowded:
        return learner
    least = 1 + max(_rows_of_nth_commonest(dataset.column(column), most) for column in crowded)
    columns = ",".join(str(column + 1) for column in crowded)
    return filtered(_MERGE.format(least=max(least, 2), columns=columns), learner)


def _rows_of_nth_commonest(labels: Floats, n: int) -> int:
    counts = np.bincount(labels[~np.isnan(labels)].astype(int), minlength=n)
    return int(np.sort(counts)[-n])
