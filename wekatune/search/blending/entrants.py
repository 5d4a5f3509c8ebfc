"""Suits a blend's members to one dataset."""

import re
from dataclasses import dataclass, field

import numpy as np

from wekatune.backends.weka import learners
from wekatune.backends.weka.fitting import filtered
from wekatune.backends.weka.words import suited_to
from wekatune.core.dataset import Dataset, column_of
from wekatune.core.learner import Learner
from wekatune.core.task import Outcome
from wekatune.search.choice import State
from wekatune.search.method import Member

_MERGE = "weka.filters.unsupervised.attribute.MergeInfrequentNominalValues -S -N {least} -R {columns}"
_SAMPLE = "weka.filters.unsupervised.instance.ReservoirSample -Z {rows}"
_WORDS_A_TEXT = 1000
"""About as many as StringToWordVector keeps."""


@dataclass(eq=False)
class Entrant:
    """A member, and how it has fared so far."""

    member: Member
    on_all_rows: Learner
    sample: int | None
    hurried: bool = False
    outcomes: list[Outcome] = field(default_factory=list)
    """By fold."""
    state: State = State.SCORED
    """Any other means that it is out."""
    refusal: str | None = None

    @property
    def learner(self) -> Learner:
        return filtered(_SAMPLE.format(rows=self.sample), self.on_all_rows) if self.sample else self.on_all_rows

    @property
    def is_in(self) -> bool:
        return self.state is State.SCORED

    def refuse(self, cause: str) -> None:
        self.state, self.refusal = State.REFUSED, cause


def entrants(members: tuple[Member, ...], dataset: Dataset) -> list[Entrant]:
    width, found = spread(dataset), []
    for member in members:
        learner = learners.parse(member.learner)
        if member.gamma:
            learner = learner.with_setting({"K.G": f"{member.gamma / width:.3g}"})
        learner = _with_fewer_labels(suited_to(dataset, learner), dataset, member.labels)
        # The saved model may be fitted on half as many rows again.
        found.append(
            Entrant(member, learner, member.sample if 1.5 * len(dataset) > (member.sample or np.inf) else None)
        )
        if cause := unsuited(member, dataset, _inputs(dataset, member.labels)):
            found[-1].state, found[-1].refusal = State.UNTRIED, cause
        elif cause := learners.refusal(learner, dataset):
            found[-1].refuse(cause)
    return found


def unsuited(member: Member, dataset: Dataset, inputs: int) -> str | None:
    if len(dataset) < (member.min_rows or 0):
        return f"only for {member.min_rows:,} rows or more"
    sizes = {
        "rows": (len(dataset), member.max_rows),
        "inputs": (inputs, member.max_inputs),
        "cells": (len(dataset) * len(dataset.features) * len(dataset.labels), member.max_cells),
    }
    for unit, (size, limit) in sizes.items():
        if limit is not None and size > limit:
            return f"too slow with over {limit:,} {unit}"
    return None


def _inputs(dataset: Dataset, most_labels: int | None) -> int:
    counts = (len(dataset.attributes[at].labels or ()) or 1 for at in dataset.features)
    return sum(min(count, most_labels or count) for count in counts) + _WORDS_A_TEXT * len(dataset.text_columns)


def spread(dataset: Dataset) -> float:
    """The variance of a row as SMO sees it: with numbers scaled from 0 to 1, and an input for each label or word."""
    total = 0.0
    columns = dataset.values.tocsc() if dataset.sparse else dataset.values
    for at in dataset.features:
        values, labels = column_of(columns, at), dataset.attributes[at].labels
        if not len(known := values[~np.isnan(values)]) or known.min() == known.max():
            continue
        if labels:
            shares = np.bincount(known.astype(int)) / len(known)
            total += float(shares @ (1 - shares)) / (2 if len(labels) == 2 else 1)
        else:
            total += (known / np.ptp(known)).var()
    for texts in () if dataset.texts is None else dataset.texts.T:
        total += np.mean([len(set(re.findall(r"\w+", text))) for text in texts])
    return float(total) or 1.0


def _with_fewer_labels(learner: Learner, dataset: Dataset, most: int | None) -> Learner:
    """A tree would have a branch for each label at each node, and a linear model an input."""
    crowded = [at for at in dataset.features if most and len(dataset.attributes[at].labels or ()) > most]
    if not crowded or not most:
        return learner
    columns = (np.nan_to_num(dataset.column(at), nan=-1).astype(int) + 1 for at in crowded)
    least = 1 + max(np.sort(np.bincount(codes, minlength=most + 1)[1:])[-most] for codes in columns)
    return filtered(_MERGE.format(least=max(least, 2), columns=",".join(str(at + 1) for at in crowded)), learner)
