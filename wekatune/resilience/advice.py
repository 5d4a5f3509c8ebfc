"""Ranks learners for a new dataset from their track records, without fitting anything."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset
from wekatune.resilience.track_record import TrackRecord
from wekatune.resilience.traits import Traits

_ROWS_TO_CHECK = 5000
"""Weka judges from this many rows whether a learner can take the data."""
_MANY_IRRELEVANT = 0.2
_MANY_MISSING = 0.05


@dataclass(frozen=True)
class Advice:
    record: TrackRecord
    mean_rank: float
    fit_seconds: float
    reason: str


def clean_errors(records: Sequence[TrackRecord]) -> pd.DataFrame:
    """Error by dataset (rows) and learner (columns), with gaps where a learner missed a dataset."""
    return pd.DataFrame({record.name: record.errors for record in records})


def mean_ranks(errors: pd.DataFrame) -> pd.Series:
    """Each learner's mean rank. Where a dataset lacks some learners, its ranks are stretched to the full range."""
    ranks = errors.rank(axis=1)
    steps_to_last = (ranks.count(axis=1) - 1).clip(lower=1)
    from_0_to_1 = (ranks - 1).div(steps_to_last, axis=0)
    stretched = 1 + from_0_to_1 * (len(errors.columns) - 1)
    return stretched.mean()


def advise(
    dataset: Dataset, traits: Traits, records: Sequence[TrackRecord], *, readable: bool
) -> tuple[list[Advice], dict[str, str]]:
    """The learners in order of mean rank, and those that cannot take the data, with Weka's reason.

    Weighting the profiled datasets by their likeness to this one gave no better first pick: see benchmarks/advice.py.
    """
    errors = clean_errors(records)
    ranks = mean_ranks(errors)
    places = errors.rank(axis=1, method="min")
    sample = dataset.take(np.arange(min(len(dataset), _ROWS_TO_CHECK)))

    advice = []
    refusals = {}
    for record in records:
        if readable and not record.readable:
            continue
        if refusal := record.method.refusal(sample):
            refusals[record.name] = refusal
            continue
        own_places = places[record.name].dropna()
        reasons = [f"in the top three on {(own_places <= 3).sum()} of {len(own_places)} datasets"]
        reasons += _tolerances(record, records, traits)
        advice.append(Advice(record, ranks[record.name], record.expected_seconds(traits), "; ".join(reasons)))
    return sorted(advice, key=lambda each: each.mean_rank), refusals


def _tolerances(record: TrackRecord, records: Sequence[TrackRecord], traits: Traits) -> list[str]:
    """How the learner copes with this dataset's flaws, where its slope is not within a factor of 2 of the median."""
    flaws = {}
    if traits.irrelevant_share >= _MANY_IRRELEVANT:
        flaws["irrelevant"] = "irrelevant attributes"
    if traits.missing_share >= _MANY_MISSING:
        flaws["missing"] = "missing values"

    remarks = []
    for corruption, flaw in flaws.items():
        own = record.error_slopes.get(corruption)
        usual = pd.Series([each.error_slopes.get(corruption) for each in records], dtype=float).median()
        if own is None or usual / 2 <= own <= usual * 2:
            continue
        remarks.append(f"tolerates {flaw}" if own < usual else f"suffers from {flaw}")
    return remarks
