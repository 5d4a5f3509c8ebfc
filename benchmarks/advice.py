"""Tests `recommend` by leaving one dataset out: its ranking beside one from similar datasets only, and its times."""

from collections.abc import Iterator

import msgspec
import numpy as np
import pandas as pd
from msgspec.structs import replace

from benchmarks.common import ROOT, Figures
from wekatune.resilience.advice import clean_errors, mean_ranks
from wekatune.resilience.profile import Profile, load_profiles
from wekatune.resilience.track_record import TrackRecord, shipped_track_records

STUDY = ROOT / "reports/study"


def traits_table(profile: Profile) -> pd.DataFrame:
    """Return a row for each dataset, with the traits by which its distance to the others is measured."""
    traits = pd.DataFrame(msgspec.to_builtins(profile.datasets)).T
    traits["nominal"] = traits.nominal / (traits.nominal + traits.numeric)
    sizes = ["rows", "inputs", "classes"]
    traits[sizes] = np.log(traits[sizes])
    return traits.drop(columns="numeric")


def nearest_datasets(traits: pd.DataFrame, name: str, count: int) -> pd.Index:
    """Return the other datasets that are nearest to this one, by standardised traits."""
    others = traits.drop(name)
    differences = (others - traits.loc[name]) / others.std()
    squared_distances = (differences**2).sum(axis=1)
    return squared_distances.nsmallest(count).index


def ranking_quality(errors: pd.DataFrame, traits: pd.DataFrame, neighbours: int) -> Figures:
    """How well the learners' mean ranks on the nearest datasets predict their order on the one left out."""
    correlations = []
    excess_errors = []
    for name, true_errors in errors.iterrows():
        ranks = mean_ranks(errors.loc[nearest_datasets(traits, name, neighbours)])
        first_pick = ranks.idxmin()
        correlations.append(true_errors.corr(ranks, method="spearman"))
        excess_errors.append(true_errors[first_pick] - true_errors.min())
    return {
        "nearest datasets": neighbours,
        "rank correlation": mean_with_standard_error(correlations),
        "first pick's excess error, points": mean_with_standard_error(excess_errors),
    }


def mean_with_standard_error(values: list[float]) -> str:
    series = pd.Series(values)
    return f"{series.mean():.2f} ± {series.sem():.2f}"


def time_error_factors(profile: Profile) -> list[float]:
    """Return the factor by which each dataset's expected time is off, when the other datasets predict it."""
    response = profile.resilience["irrelevant"]
    folds = profile.search.folds
    factors = []
    for left_out in response.curves:
        other_curves = [curve for curve in response.curves if curve is not left_out]
        other_response = replace(response, curves=other_curves)
        record = TrackRecord.of(replace(profile, resilience={"irrelevant": other_response}))

        traits = profile.datasets[left_out.dataset]
        training_rows = traits.rows * (folds - 1) // folds
        expected = record.expected_seconds(replace(traits, rows=training_rows))
        measured = left_out.fit_seconds[0] / folds
        factors.append(max(expected / measured, measured / expected))
    return factors


def run() -> Iterator[Figures]:
    errors = clean_errors(shipped_track_records())
    profiles = [profile for profile in load_profiles(STUDY) if profile.name in errors.columns]
    traits = traits_table(profiles[0])
    all_others = len(errors) - 1  # as `recommend` ranks
    for neighbours in (all_others, 3, 5, 10):
        yield ranking_quality(errors, traits, neighbours)

    factors = [factor for profile in profiles for factor in time_error_factors(profile)]
    yield {"median factor by which times are off": np.median(factors)}
