"""Predicts each learner's rank on a dataset, by ridge regressions that are fitted to the known datasets at each run.

They rank as well as randomised trees do, and a sum of terms can say what counted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from wekatune.resilience.track_record import TrackRecord

_CORRUPTIONS = {"irrelevant": "irrelevant", "smallness": "size"}
"""The features that measure a flaw of the data, each with the corruption by which profiles imitate it."""
_PENALTY = 10


@dataclass(frozen=True)
class Prediction:
    start: float
    """The learner's rank before the dataset's features are counted."""
    effects: pd.Series
    """The places that each feature adds to that."""
    through_slopes: pd.Series
    """The part of those that follows from the learner's slopes."""

    @property
    def rank(self) -> float:
        return float(self.start + self.effects.sum())


class RankModel:
    """Ranks learners for one dataset. A rank is a place among the known learners, whose `records` are given."""

    def __init__(self, known: pd.DataFrame, records: Sequence[TrackRecord], survey: pd.Series) -> None:
        self._count = len(records)
        self._survey = survey.to_frame().T
        known_features = _features(known)
        self.features = _standardised(_features(self._survey), known_features).iloc[0]
        self._known_slopes = _slopes(records)

        inputs = _standardised(known_features, known_features)
        ranks = 0.5 + self._count * shares_ahead(known["error"][[record.name for record in records]])
        slopes = _standardised(self._known_slopes, self._known_slopes)
        exposures = pd.concat({name: inputs[slopes.columns] * slopes.loc[name] for name in ranks})

        # What a slope says about a flaw holds for any learner. The other regressions explain what it leaves.
        self._slope_weights = _Ridge.fit(exposures, (ranks - ranks.mean()).unstack()).weights
        rest = ranks.unstack() - exposures @ self._slope_weights
        self._by_features = {name: _Ridge.fit(inputs, rest[name]) for name in ranks}
        self._by_trial = _Ridge.fit(pd.concat({name: _trial_features(known, name) for name in ranks}), rest)

    def by_features(self, record: TrackRecord) -> Prediction:
        """For a known learner."""
        regression = self._by_features[record.name]
        through_slopes = self._through_slopes(record)
        return Prediction(regression.intercept, self.features * regression.weights + through_slopes, through_slopes)

    def by_trial(self, record: TrackRecord) -> Prediction:
        """For any learner whose error on the sample is in the survey."""
        trial = _trial_features(self._survey, record.name).iloc[0]
        through_slopes = self._through_slopes(record)
        return Prediction(self._by_trial.intercept + trial @ self._by_trial.weights, through_slopes, through_slopes)

    def by_standing(self, record: TrackRecord, share_ahead: float) -> Prediction:
        """For any learner, by the mean share of its rivals that were ahead of it where it was profiled."""
        through_slopes = self._through_slopes(record)
        return Prediction(0.5 + self._count * share_ahead, through_slopes, through_slopes)

    def _through_slopes(self, record: TrackRecord) -> pd.Series:
        slopes = _standardised(_slopes([record]), self._known_slopes).iloc[0]
        return (self.features * slopes * self._slope_weights).fillna(0)


def shares_ahead(errors: pd.DataFrame) -> pd.DataFrame:
    """For each cell, the share of its row that has a lower error. A tie counts half, as does the cell itself."""
    return (errors.rank(axis="columns") - 0.5).div(errors.count(axis="columns"), axis="index")


def _features(surveys: pd.DataFrame) -> pd.DataFrame:
    """A landmark counts by its place among the others, so that an easy and a hard dataset can be alike.

    The share of missing cells is no feature, since the known datasets have almost none to learn from.
    """
    traits, landmarks = surveys["trait"], surveys["landmark"]
    return shares_ahead(landmarks).assign(
        difficulty=landmarks.min(axis="columns"),
        smallness=-np.log(traits["rows"]),
        inputs=np.log(traits["inputs"]),
        classes=np.log(traits["classes"]),
        nominal=traits["nominal"] / (traits["nominal"] + traits["numeric"]),
        majority=traits["majority_share"],
        irrelevant=traits["irrelevant_share"],
    )


def _trial_features(surveys: pd.DataFrame, name: str) -> pd.DataFrame:
    """A learner's error on the sample beside the landmarks': how many of them it trails, and by how much."""
    lags = surveys["landmark"].rsub(surveys["trial"][name], axis="index")
    spread = surveys["landmark"].std(axis="columns") + 1  # a point more, since the landmarks may all be equal
    return pd.DataFrame({"trails": np.sign(lags).mean(axis="columns"), "lag": lags.median(axis="columns") / spread})


def _slopes(records: Sequence[TrackRecord]) -> pd.DataFrame:
    rows = [[record.error_slopes.get(corruption) for corruption in _CORRUPTIONS.values()] for record in records]
    return pd.DataFrame(rows, [record.name for record in records], list(_CORRUPTIONS), dtype=float)


def _standardised(values: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """In standard deviations from the known values' mean. Nothing is extrapolated, and a gap counts as the mean."""
    within_range = np.clip(values[known.columns].to_numpy(), known.min().to_numpy(), known.max().to_numpy())
    return ((pd.DataFrame(within_range, values.index, known.columns) - known.mean()) / known.std()).fillna(0)


@dataclass(frozen=True)
class _Ridge:
    """scikit-learn has this, but importing it would take longer than all the fits."""

    intercept: float
    weights: pd.Series

    @classmethod
    def fit(cls, inputs: pd.DataFrame, target: pd.Series) -> Self:
        """Rows with a gap are left out."""
        x, y = inputs.to_numpy(), target.to_numpy()
        is_whole = ~np.isnan(x.sum(axis=1) + y)
        x, y = x[is_whole], y[is_whole]
        centred = x - x.mean(axis=0)
        weights = np.linalg.solve(centred.T @ centred + _PENALTY * np.eye(x.shape[1]), centred.T @ y)
        return cls(y.mean() - x.mean(axis=0) @ weights, pd.Series(weights, inputs.columns))
