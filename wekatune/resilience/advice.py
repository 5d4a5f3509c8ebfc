"""Ranks the shipped learners, and any that the user has profiled, for one dataset."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from msgspec.structs import replace

from wekatune.core.dataset import Dataset
from wekatune.core.errors import counted
from wekatune.resilience.rank_model import Prediction, RankModel, shares_ahead
from wekatune.resilience.reasons import reasons
from wekatune.resilience.sample import telling_rows
from wekatune.resilience.survey import Survey, known_datasets, survey
from wekatune.resilience.track_record import TrackRecord, shipped_track_records

_SECONDS_FOR_FITS = 4.0


@dataclass(frozen=True)
class Candidate:
    record: TrackRecord
    expected_rank: float
    fit_seconds: float
    reason: str


@dataclass(frozen=True)
class Advice:
    survey: Survey
    candidates: list[Candidate]
    """The most promising first."""
    refusals: dict[str, str]
    """The learners that cannot take the data, with Weka's reason."""


def advise(dataset: Dataset, profiled: Sequence[TrackRecord] = (), *, readable: bool = False) -> Advice:
    """`profiled` are the user's own records. Those of a shipped learner serve only as rivals of the others."""
    shipped = shipped_track_records()
    own = _others(profiled, shipped)
    wanted = [record for record in [*shipped, *own] if record.readable or not readable]
    part = telling_rows(dataset)
    refusals = {record.name: cause for record in wanted if (cause := record.method.refusal(part))}
    able = [record for record in wanted if record.name not in refusals]

    found = survey(dataset, [record for record in able if record in own], _SECONDS_FOR_FITS)
    refusals |= found.refusals
    model = RankModel(known_datasets(), shipped, found.as_row())
    candidates = []
    for record in able:
        if record.name in refusals:
            continue
        if record in own:
            prediction, basis = _place_own(record, profiled, found, model)
        else:
            prediction = model.by_features(record)
            basis = f"usual rank {prediction.start:.1f}"
        reason = "; ".join([basis, *reasons(prediction, model.features, found)])
        candidates.append((prediction.rank, record, reason))

    in_order = [
        Candidate(record, float(np.clip(rank, 1, len(shipped))), record.expected_seconds(found.traits), reason)
        for rank, record, reason in sorted(candidates, key=lambda candidate: candidate[0])
    ]
    return Advice(found, in_order, refusals)


def _others(profiled: Sequence[TrackRecord], shipped: Sequence[TrackRecord]) -> list[TrackRecord]:
    """One record for each method that is not shipped, whatever it is called."""
    seen = [replace(record.method, name="", title="") for record in shipped]
    others = []
    for record in profiled:
        method = replace(record.method, name="", title="")
        if method not in seen:
            seen.append(method)
            others.append(record)
    return others


def _place_own(
    record: TrackRecord, profiled: Sequence[TrackRecord], found: Survey, model: RankModel
) -> tuple[Prediction, str]:
    """By its trial on the sample, or else by how it did beside the learners that were profiled with it."""
    error = found.trials[record.name]
    if not math.isnan(error) and pd.Series(found.landmarks).count() > 1:
        basis = f"{error:.1f}% wrong on the sample, where the best quick learner has {found.lowest_error:.1f}%"
        return model.by_trial(record), basis

    errors = pd.DataFrame({each.name: each.errors for each in profiled}).dropna(subset=record.name)
    prediction = model.by_standing(record, shares_ahead(errors)[record.name].mean())
    rivals = errors.drop(columns=record.name).dropna(how="all")
    if rivals.empty:
        return prediction, "too slow to try here, and profiled alone, so it is put in the middle"
    wins = rivals.gt(errors[record.name][rivals.index], axis="index").to_numpy().sum()
    meetings = counted(rivals.count().sum(), "comparison")
    return prediction, f"too slow to try here; when profiled beside others, it won {wins} of {meetings}"
