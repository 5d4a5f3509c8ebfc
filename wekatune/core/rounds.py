"""A round of boosting, as the kernel foresees it: enough for Weka to grow that round's tree without the others."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wekatune.core.dataset import Flags, Floats, Ints


class Round(NamedTuple):
    rows: Ints
    """The tree's sample, as positions among the training rows and in Weka's order."""
    weights: Floats
    """Of each training row. It is empty where the sample was drawn, and each of its rows weighs 1."""
    counted_right: Flags
    """For each training row: whether it is right when the round's error is counted."""
    weighed_right: Flags
    """The same when the weights are updated. J48 breaks near-ties in another way there."""
    odds: float
    """Of the tree being right. NaN for the round at which boosting stops, whose tree is not kept."""


class GrownTree(NamedTuple):
    model: bytes
    odds: float


def pack(rounds: Sequence[Round]) -> bytes:
    file = io.BytesIO()
    for each in rounds:
        for field in each:
            np.save(file, field, allow_pickle=False)
    return file.getvalue()


def unpack(packed: bytes) -> list[Round]:
    file = io.BytesIO(packed)
    rounds = []
    while file.tell() < len(packed):
        rows, weights, counted_right, weighed_right, odds = (np.load(file) for _ in Round._fields)
        rounds.append(Round(rows, weights, counted_right, weighed_right, float(odds)))
    return rounds
