"""Leaves one dataset out to test `recommend`'s plain ranking against one weighted by likeness."""

import msgspec
import numpy as np
import pandas as pd

from wekatune.resilience.advice import clean_errors, expected_seconds, mean_ranks, shipped_profiles


def by_likeness(errors: pd.DataFrame, traits: pd.DataFrame, new: pd.Series, neighbours: int) -> pd.Series:
    """The mean rank on the datasets nearest to the new one, by standardised traits."""
    distances = (((traits - new) / traits.std()) ** 2).sum(axis=1)
    return mean_ranks(errors.loc[distances.nsmallest(neighbours).index]).fillna(mean_ranks(errors))


def time_misses(profiles: list) -> list[float]:
    """The factor by which each expected time is off, with that dataset left out."""
    factors = []
    for profile in profiles:
        response = profile.resilience["irrelevant"]
        for left_out in response.curves:
            others = msgspec.structs.replace(response, curves=[c for c in response.curves if c is not left_out])
            blind = msgspec.structs.replace(profile, resilience={"irrelevant": others})
            ratio = expected_seconds(blind, profile.datasets[left_out.dataset]) / left_out.fit_seconds[0] * 10
            factors.append(max(ratio, 1 / ratio))
    return factors


def run() -> pd.DataFrame:
    profiles = shipped_profiles()
    errors = clean_errors(profiles)
    traits = pd.DataFrame({name: msgspec.to_builtins(each) for p in profiles for name, each in p.datasets.items()}).T
    traits = traits.assign(nominal=traits.nominal / (traits.nominal + traits.numeric)).drop(columns="numeric")
    traits[["rows", "inputs", "classes"]] = np.log(traits[["rows", "inputs", "classes"]])
    scores = []
    for name, truth in errors.iterrows():
        rest, truth = errors.drop(name), truth.dropna()
        rankings = {"mean rank": mean_ranks(rest)} | {
            f"{count} nearest": by_likeness(rest, traits.drop(name), traits.loc[name], count) for count in (3, 5, 10)
        }
        for ranking, ranks in rankings.items():
            regret = truth[ranks[truth.index].idxmin()] - truth.min()
            scores.append((ranking, truth.corr(ranks, method="spearman"), regret))
    print(f"Expected times are off by a factor of {np.median(time_misses(profiles)):.1f} at the median.")
    columns = ["ranking", "rank correlation", "first pick's excess error, points"]
    grouped = pd.DataFrame(scores, columns=columns).groupby("ranking", sort=False)
    return grouped.mean().round(2).astype(str) + " ± " + grouped.sem().round(2).astype(str)
