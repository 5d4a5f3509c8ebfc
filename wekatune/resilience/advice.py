"""Ranks learners for a new dataset from their track records, without fitting anything."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wekatune.backends.weka import learners
from wekatune.backends.weka.words import suited_to
from wekatune.core.dataset import Dataset
from wekatune.resilience.track_record import TrackRecord
from wekatune.resilience.traits import Traits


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
    """Where a dataset lacks some learners, its ranks are stretched to the full range."""
    ranks = errors.rank(axis=1)
    return (1 + (ranks - 1).div((ranks.count(axis=1) - 1).clip(lower=1), axis=0) * (errors.shape[1] - 1)).mean()


def advise(
    dataset: Dataset, traits: Traits, records: Sequence[TrackRecord], *, readable: bool
) -> tuple[list[Advice], dict[str, str]]:
    """The learners in order of mean rank, and those that cannot take the data, with Weka's reason.

    Weighting the profiled datasets by their likeness to this one gave no better first pick: see benchmarks/advice.py.
    """
    errors = clean_errors(records)
    ranks, sample = mean_ranks(errors), dataset.take(np.arange(min(len(dataset), 5000)))
    advice, unfit = [], {}
    for record in records:
        if readable and not record.readable:
            continue
        learner = record.method.learner and suited_to(sample, record.method.parsed_learner())
        if learner and (refusal := learners.refusal(learner, sample)):
            unfit[record.name] = refusal
            continue
        places = errors.rank(axis=1, method="min")[record.name].dropna()
        reasons = [f"in the top three on {(places <= 3).sum()} of {len(places)} datasets"]
        reasons += _tolerances(record, records, traits)
        advice.append(Advice(record, ranks[record.name], record.expected_seconds(traits), "; ".join(reasons)))
    return sorted(advice, key=lambda each: each.mean_rank), unfit


def _tolerances(record: TrackRecord, records: Sequence[TrackRecord], traits: Traits) -> list[str]:
    """How the learner stands with the troubles that this dataset has, if far from the usual slope."""
    troubles = {
        "irrelevant": ("irrelevant attributes", traits.irrelevant_share >= 0.2),
        "missing": ("missing values", traits.missing_share >= 0.05),
    }
    found = []
    for corruption, (trouble, present) in troubles.items():
        own = record.error_slopes.get(corruption)
        usual = pd.Series([each.error_slopes.get(corruption) for each in records], dtype=float).median()
        if present and own is not None and not usual / 2 <= own <= usual * 2:
            found.append(f"{'tolerates' if own < usual else 'suffers from'} {trouble}")
    return found
