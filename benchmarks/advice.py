"""Tests `recommend` on datasets and learners that it has not learnt from, and times it."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec.structs import replace

from benchmarks.commands import time_wekatune
from benchmarks.common import MORE_DATA, ROOT, Figures, new_folder
from benchmarks.datasets import invented_file, invented_numeric_table
from scripts.teach_recommend import measure
from wekatune.data.arff_output import arff_lines
from wekatune.data.splits import find_sources, load
from wekatune.resilience.profile import Profile, load_profiles
from wekatune.resilience.rank_model import RankModel, shares_ahead
from wekatune.resilience.survey import known_datasets
from wekatune.resilience.track_record import TrackRecord, shipped_track_records

STUDY = ROOT / "reports/study"
KNOWN_AS = {"SPECTF": "spectf-heart", "ozone-level-8hr": "ozone-eighthr", "bank-marketing-full": "bank-marketing"}
"""Further datasets that are known ones under another name."""
LARGER_ROWS = 5000


def without(known: pd.DataFrame, name: str) -> pd.DataFrame:
    return known.drop(KNOWN_AS.get(name, name), errors="ignore")


def predicted_ranks(known: pd.DataFrame, records: Sequence[TrackRecord], tested: pd.DataFrame) -> pd.DataFrame:
    ranks = {}
    for name, survey in tested.iterrows():
        model = RankModel(without(known, name), records, survey)
        ranks[name] = {record.name: model.by_features(record).rank for record in records}
    return pd.DataFrame(ranks).T


def quality(ranks: pd.DataFrame, errors: pd.DataFrame) -> pd.DataFrame:
    """By dataset. A learner that has no error on a dataset is left out there."""
    first_picks = ranks.where(errors.notna()).idxmin(axis="columns")
    excess = {name: errors.loc[name, pick] - errors.loc[name].min() for name, pick in first_picks.items()}
    correlation = errors.corrwith(ranks, axis="columns", method="spearman")
    return pd.DataFrame({"correlation": correlation, "first pick above the best": excess})


def with_standard_errors(values: pd.DataFrame, suffix: str = "") -> Figures:
    return {name + suffix: f"{values[name].mean():.3f} ± {values[name].sem():.3f}" for name in values}


def rankings(title: str, tested: pd.DataFrame) -> Iterator[Figures]:
    known, records = known_datasets(), shipped_track_records()
    without_landmarks = known.copy()
    without_landmarks["landmark"] = 0.0
    ranks = {
        "recommend": predicted_ranks(known, records, tested),
        "no slopes": predicted_ranks(known, [replace(record, error_slopes={}) for record in records], tested),
        "no landmarks": predicted_ranks(without_landmarks, records, tested),
        "one order": pd.DataFrame(
            {name: shares_ahead(without(known, name)["error"]).mean() for name in tested.index}
        ).T,
    }
    ours = quality(ranks["recommend"], tested["error"])
    for name, predicted in ranks.items():
        found = quality(predicted, tested["error"])
        differences = with_standard_errors(ours - found, ", recommend's minus this")
        yield {"datasets": f"{len(tested)} {title}", "by": name, **with_standard_errors(found), **differences}


def other_datasets() -> Path:
    folder = new_folder()
    known = known_datasets().index
    for file in MORE_DATA.glob("*.arff"):
        if KNOWN_AS.get(file.stem, file.stem) not in known:
            shutil.copy(file, folder)
    return folder


def larger_datasets() -> Path:
    folder = new_folder()
    for source in find_sources([MORE_DATA / "large"]):
        dataset = load(source).joined()
        part = dataset.take(np.random.default_rng(1).permutation(len(dataset))[:LARGER_ROWS])
        (folder / f"{source.name}.arff").write_text("".join(arff_lines(part, source.name)))
    return folder


def places_off_for_own_learners(records: Sequence[TrackRecord]) -> pd.Series:
    """Each quick learner in turn stands in for a user's own. The model knows neither it nor the dataset."""
    known = known_datasets()
    true_ranks = 0.5 + (len(records) - 1) * shares_ahead(known["error"])
    places_off = {}
    for name, survey in known.iterrows():
        tried = [record for record in records if pd.notna(survey["trial", record.name] + survey["error", record.name])]
        models = (RankModel(known.drop(name), [each for each in records if each != own], survey) for own in tried)
        ranks = pd.Series({own.name: model.by_trial(own).rank for own, model in zip(tried, models, strict=True)})
        places_off[name] = (ranks - true_ranks.loc[name]).abs().mean()
    return pd.Series(places_off)


def own_learners() -> Figures:
    records = shipped_track_records()
    known = known_datasets()
    from_the_middle = (len(records) - 1) * (shares_ahead(known["error"]) - 0.5).where(known["trial"].notna()).abs()
    places_off = {
        "places off for an own learner": places_off_for_own_learners(records),
        "with no slopes": places_off_for_own_learners([replace(record, error_slopes={}) for record in records]),
        "if put in the middle": from_the_middle.mean(axis="columns"),
    }
    return with_standard_errors(pd.DataFrame(places_off))


def whole_commands() -> Iterator[Figures]:
    wide = new_folder() / "wide.csv"
    invented_numeric_table(1000, 2000).to_csv(wide, index=False)
    tables = {
        "churn": ROOT / "examples/churn.csv",
        "letter": MORE_DATA / "letter.arff",
        "100,000 rows": invented_file(100_000),
        "a million rows": invented_file(1_000_000),
        "2,000 columns": wide,
    }
    for name, file in tables.items():
        yield {"table": name, **time_wekatune("recommend", file).usage}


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
    yield from whole_commands()
    yield from rankings("known", known_datasets())
    yield from rankings("other", measure(other_datasets()))
    yield from rankings("larger", measure(larger_datasets(), folds=3))
    yield own_learners()

    shipped = [record.name for record in shipped_track_records()]
    profiles = [profile for profile in load_profiles(STUDY) if profile.name in shipped]
    factors = [factor for profile in profiles for factor in time_error_factors(profile)]
    yield {"median factor by which times are off": np.median(factors)}
