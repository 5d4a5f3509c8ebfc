"""Checksums of a model's training rows, by which `score` notices that it is given those very rows."""

from typing import Self

import msgspec
import numpy as np

from wekatune.core.dataset import Dataset, Ints, Rows
from wekatune.data.structure import row_checksums
from wekatune.metrics.statistics import wilson_interval

_MOST_KEPT = 10_000
_STORED_AS = "<u4"
_NOTABLE_SHARE = 0.1


class TrainingRows(msgspec.Struct, frozen=True):
    lowest: bytes
    """The lowest checksums. They stand for a random sample of the rows, and for the same one in any other file."""
    total: int
    """The sum of all, which tells the whole table in any order."""
    twin_share: float
    """Of the rows that equal one in another group. So many new rows will match by chance."""

    @classmethod
    def of(cls, dataset: Dataset) -> Self | None:
        if dataset.sparse:
            return None
        labelled = Rows.of(dataset).labelled().copy_out()
        checksums = _checksums(labelled)
        groups = np.arange(len(labelled)) if labelled.groups is None else labelled.groups
        _, first_rows, kind_of_row = np.unique(checksums, return_index=True, return_inverse=True)
        with_twins = kind_of_row[groups != groups[first_rows][kind_of_row]]
        lowest = checksums[first_rows][:_MOST_KEPT].astype(_STORED_AS)
        return cls(lowest.tobytes(), int(checksums.sum()), float(np.isin(kind_of_row, with_twins).mean()))

    def share_in(self, dataset: Dataset) -> float:
        """The share of its labelled rows that training had too. It is 0 unless that is clearly above chance."""
        checksums = _checksums(Rows.of(dataset).labelled().copy_out())
        if checksums.sum() == self.total:
            return 1.0
        lowest = np.frombuffer(self.lowest, _STORED_AS)
        comparable = checksums[checksums <= lowest[-1]] if len(lowest) == _MOST_KEPT else checksums
        if not len(comparable):
            return 0.0
        share = float(np.isin(comparable, lowest).mean())
        at_least, _ = wilson_interval(share, len(comparable))
        return share if at_least > self.twin_share + _NOTABLE_SHARE else 0.0


def _checksums(dataset: Dataset) -> Ints:
    """They are cut to 32 bits, to keep the model small."""
    return row_checksums(dataset, range(len(dataset.attributes))) % 2**32
