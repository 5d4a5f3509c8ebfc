"""Adapts a blend's members to one dataset and this machine, by the data's size alone."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from wekatune.backends.registry import NATIVE
from wekatune.backends.weka import learners, words
from wekatune.backends.weka.stateless import is_stateless
from wekatune.core.dataset import Dataset, Floats, column_of
from wekatune.core.learner import LIGHTGBM, Learner, join_words
from wekatune.core.notices import log
from wekatune.search.blend.members import SAVED_MODEL_ROWS, Adapted, Member, MemberSpec
from wekatune.search.choice import State

_MERGE = "weka.filters.unsupervised.attribute.MergeManyValues"


@dataclass(frozen=True)
class _Size:
    """A dataset's size, once its texts have become words."""

    dataset: Dataset
    words: int

    @property
    def cells(self) -> int:
        columns = len(self.dataset.features) + self.words
        return len(self.dataset) * columns * len(self.dataset.labels)

    def inputs(self, most_labels: int | None) -> int:
        widths = [len(self.dataset.attributes[column].labels or ()) or 1 for column in self.dataset.features]
        return sum(min(width, most_labels or width) for width in widths) + self.words


def adapt_members(specs: Sequence[MemberSpec], dataset: Dataset) -> list[Member]:
    """The members for this dataset on this machine, with those that cannot be used already left out."""
    size = _Size(dataset, words.count_words(dataset))
    lacks_lightgbm = any(spec.native is NATIVE[LIGHTGBM] for spec in specs) and _warn_unless_lightgbm_loads()
    members = []
    for spec in specs:
        if spec.stand_in and not lacks_lightgbm:
            continue
        needs_sample = spec.sample is not None and SAVED_MODEL_ROWS * len(dataset) > spec.sample
        member = Member(_adapt(spec, dataset), spec.sample if needs_sample else None)
        if cause := _wrong_size(spec, size):
            member.leave_out(State.UNTRIED, cause)
        elif lacks_lightgbm and spec.native is NATIVE[LIGHTGBM]:
            member.leave_out(State.UNTRIED, "LightGBM cannot load here")
        elif not spec.native and (cause := learners.refusal(member.adapted.on_sample(None), dataset)):
            member.leave_out(State.REFUSED, cause)
        members.append(member)
    return members


@cache
def _warn_unless_lightgbm_loads() -> bool:
    """Gives whether it warned. Once a process is enough."""
    failure = NATIVE[LIGHTGBM].load_failure()
    if failure:
        log.warning(
            "LightGBM cannot load (%s), so the method goes on without it, slower and less accurate. It needs OpenMP: "
            "run `brew install libomp` on macOS, or `sudo apt-get install libgomp1` on Debian.",
            failure,
        )
    return failure is not None


def _adapt(spec: MemberSpec, dataset: Dataset) -> Adapted:
    if spec.native:
        return Adapted(spec, spec.native.parse(spec.learner))
    core = learners.parse(spec.learner)
    if spec.gamma:
        core = core.with_setting({"K.G": f"{spec.gamma / total_variance(dataset):.3g}"})
    filters = _merging_rare_labels(dataset, spec.labels) if spec.labels else []
    if dataset.texts is None:
        return Adapted(spec, core, tuple(filters))
    if words.reads_text(core):
        return Adapted(spec, core, tuple(filters), rows_with_text=len(dataset))
    return Adapted(spec, core, (*filters, words.bag_of_words(dataset)))


def _wrong_size(spec: MemberSpec, size: _Size) -> str | None:
    rows = len(size.dataset)
    if spec.min_rows and rows < spec.min_rows:
        return f"only for {spec.min_rows:,} rows or more"
    limits = (
        ("rows", rows, spec.max_rows),
        ("inputs", size.inputs(spec.labels), spec.max_inputs),
        ("cells", size.cells, spec.max_cells),
        ("classes", len(size.dataset.labels), spec.max_classes),
    )
    for unit, count, limit in limits:
        if limit is not None and count > limit:
            return f"only for up to {limit:,} {unit}"
    return None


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


def _merging_rare_labels(dataset: Dataset, most: int) -> list[str]:
    """Otherwise a tree would have a branch for each label at each node, and a linear model an input for each.

    The labels to keep are named. A least count of rows would merge ever more of them in a fold or a sample.
    """
    merges = []
    for column in dataset.features:
        label_count = len(dataset.attributes[column].labels or ())
        if label_count > most:
            labels = dataset.column(column)
            counts = np.bincount(labels[~np.isnan(labels)].astype(int), minlength=label_count)
            commonest = np.argsort(-counts, kind="stable")[: most - 1]
            kept = [label for label in commonest if counts[label] > 1] or commonest[:1]
            merges += ["-F", f"{_MERGE} -C {column + 1} -L (rare) -R {_all_but(kept, label_count)}"]
    return [join_words(["weka.filters.MultiFilter", *merges])] if merges else []


def _all_but(kept: Iterable[int], count: int) -> str:
    """The other positions, as Weka writes a range: `1-3,5-9`."""
    bounds = [-1, *sorted(kept), count]
    return ",".join(f"{before + 2}-{after}" for before, after in pairwise(bounds) if after - before > 1)


def is_the_same_in_a_vote(learner: Learner, dataset: Dataset) -> bool:
    """Whether it is the same alone as fitted by Weka's Vote, which resamples weighted rows for some learners."""
    if not is_stateless(learner):
        return False
    return not dataset.weighted or learners.capabilities(learner)["row_weights"]
