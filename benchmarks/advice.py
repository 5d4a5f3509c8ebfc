"""Leaves one dataset out to test `recommend`'s plain ranking against one weighted by likeness, and its times."""

from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from msgspec.structs import replace

from benchmarks.measure import Figures
from wekatune.resilience.advice import clean_errors, mean_ranks
from wekatune.resilience.profile import Profile, load_profiles
from wekatune.resilience.track_record import TrackRecord, shipped_track_records

STUDY = Path(__file__).parents[1] / "reports/study"


def by_likeness(errors: pd.DataFrame, traits: pd.DataFrame, new: pd.Series, neighbours: int) -> pd.Series:
    """The mean rank on the datasets nearest to the new one, by standardised traits."""
    distances = (((traits - new) / traits.std()) ** 2).sum(axis=1)
    return mean_ranks(errors.loc[distances.nsmallest(neighbours).index])


def time_misses(profile: Profile) -> list[float]:
    """The factor by which each expected time is off, with that dataset left out."""
    response, factors = profile.resilience["irrelevant"], []
    for left_out in response.curves:
        others = replace(response, curves=[curve for curve in response.curves if curve is not left_out])
        blind = TrackRecord.of(replace(profile, resilience={"irrelevant": others}))
        traits, folds = profile.datasets[left_out.dataset], profile.rules.folds
        expected = blind.expected_seconds(replace(traits, rows=traits.rows * (folds - 1) // folds))
        ratio = expected / (left_out.fit_seconds[0] / folds)
        factors.append(max(ratio, 1 / ratio))
    return factors


def run() -> Figures:
    errors = clean_errors(shipped_track_records())
    profiles = [profile for profile in load_profiles(STUDY) if profile.name in errors]
    traits = pd.DataFrame(msgspec.to_builtins(profiles[0].datasets)).T
    traits = traits.assign(nominal=traits.nominal / (traits.nominal + traits.numeric)).drop(columns="numeric")
    traits[["rows", "inputs", "classes"]] = np.log(traits[["rows", "inputs", "classes"]])
    for neighbours in (len(errors) - 1, 3, 5, 10):
        scores = []
        for name, truth in errors.iterrows():
            ranks = by_likeness(errors.drop(name), traits.drop(name), traits.loc[name], neighbours)
            scores.append((truth.corr(ranks, method="spearman"), truth[ranks.idxmin()] - truth.min()))
        table = pd.DataFrame(scores, columns=["rank correlation", "first pick's excess error, points"])
        yield {"nearest datasets": neighbours} | {c: f"{table[c].mean():.2f} ± {table[c].sem():.2f}" for c in table}
    yield {"median factor by which times are off": np.median([f for each in profiles for f in time_misses(each)])}
