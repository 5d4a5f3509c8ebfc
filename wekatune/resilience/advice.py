"""Ranks learners for a new dataset from their measured profiles, without fitting anything."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from wekatune.backends.weka import learners
from wekatune.backends.weka.words import suited_to
from wekatune.core.dataset import Dataset
from wekatune.resilience.profile import Profile, load_profiles
from wekatune.resilience.traits import Traits

SHIPPED = Path(__file__).parent
"""The folder whose profiles/ ships with the package."""


@dataclass(frozen=True)
class Advice:
    profile: Profile
    mean_rank: float
    fit_seconds: float
    reason: str


def shipped_profiles() -> list[Profile]:
    return load_profiles(SHIPPED)


def clean_errors(profiles: Sequence[Profile]) -> pd.DataFrame:
    """Error by dataset (rows) and learner (columns), with gaps where a learner missed a dataset."""
    return pd.DataFrame(
        {p.name: {c.dataset: c.errors[0] for r in p.resilience.values() for c in r.curves} for p in profiles}
    )


def mean_ranks(errors: pd.DataFrame) -> pd.Series:
    """Where a dataset lacks some learners, its ranks are stretched to the full range."""
    ranks = errors.rank(axis=1)
    return (1 + (ranks - 1).div((ranks.count(axis=1) - 1).clip(lower=1), axis=0) * (errors.shape[1] - 1)).mean()


def advise(
    dataset: Dataset, traits: Traits, profiles: Sequence[Profile], *, readable: bool
) -> tuple[list[Advice], dict[str, str]]:
    """The learners in order of mean rank, and those that cannot take the data, with Weka's reason.

    Weighting the profiled datasets by their likeness to this one did no better: see benchmarks/advice.py.
    """
    errors = clean_errors(profiles)
    ranks, sample = mean_ranks(errors), dataset.take(np.arange(min(len(dataset), 5000)))
    advice, unfit = [], {}
    for profile in profiles:
        if profile.name not in ranks.dropna() or (readable and not profile.practicality.readable):
            continue
        learner = profile.method.learner and suited_to(sample, profile.method.parsed_learner())
        if learner and (refusal := learners.refusal(learner, sample)):
            unfit[profile.name] = refusal
            continue
        places = errors.rank(axis=1, method="min")[profile.name].dropna()
        reasons = [f"in the top three on {(places <= 3).sum()} of {len(places)} datasets"]
        reasons += _tolerances(profile, profiles, traits)
        advice.append(Advice(profile, ranks[profile.name], expected_seconds(profile, traits), "; ".join(reasons)))
    return sorted(advice, key=lambda each: each.mean_rank), unfit


def _tolerances(profile: Profile, profiles: Sequence[Profile], traits: Traits) -> list[str]:
    """How the learner stands with the troubles that this dataset has, if far from the usual slope."""
    troubles = {
        "irrelevant": ("irrelevant attributes", traits.irrelevant_share >= 0.2),
        "missing": ("missing values", traits.missing_share >= 0.05),
    }
    found = []
    for corruption, (trouble, present) in troubles.items():
        slopes = {p.name: p.resilience[corruption].error_slope for p in profiles if corruption in p.resilience}
        own, usual = slopes.get(profile.name), pd.Series(slopes, dtype=float).median()
        if present and own is not None and not usual / 2 <= own <= usual * 2:
            found.append(f"{'tolerates' if own < usual else 'suffers from'} {trouble}")
    return found


def expected_seconds(profile: Profile, traits: Traits) -> float:
    """One fit's CPU time, from a power law in rows, inputs and classes fitted to the measured times.

    No learner can be faster than linear in the rows, whatever small datasets suggest.
    """
    from scipy.optimize import lsq_linear

    def sizes(of: Traits, share: float = 1) -> list[float]:
        return [1, *np.log([of.rows * share, of.inputs, of.classes])]

    seconds = {c.dataset: c.fit_seconds[0] / profile.rules.folds for r in profile.resilience.values() for c in r.curves}
    known = [sizes(profile.datasets[name], 1 - 1 / profile.rules.folds) for name in seconds]
    bounds = [-np.inf, 1, 0.5, 0], [np.inf, 2.5, 2.5, 2]
    law = lsq_linear(known, np.log(np.maximum(list(seconds.values()), 1e-6)), bounds).x
    return float(np.exp(law @ sizes(traits)))
