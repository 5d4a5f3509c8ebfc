"""The little that advice needs of a profile. The package ships these for the study's learners."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from wekatune.resilience.profile import Profile
from wekatune.resilience.traits import Traits
from wekatune.search.kinds import AnyMethod

SHIPPED = Path(__file__).with_name("track-records.jsonl")
_DECIMALS = 4
# The bounds on a time law's terms. No learner is faster than linear in the rows, whatever small datasets suggest.
_LOWEST_TERMS = [-np.inf, 1, 0.5, 0]
_HIGHEST_TERMS = [np.inf, 2.5, 2.5, 2]
_USUAL_POWERS = [1.1, 0.7, 0.5]


class TrackRecord(msgspec.Struct, frozen=True):
    method: AnyMethod
    readable: bool
    time_law: list[float]
    """A power law for a fit's seconds: the logarithm of its factor, then the powers of rows, inputs and classes."""
    error_slopes: dict[str, float]
    """By corruption."""
    errors: dict[str, float]
    """On each clean dataset, in percent. A shipped record has none, since the known datasets tell more."""

    @classmethod
    def of(cls, profile: Profile) -> Self:
        slopes = {name: response.error_slope for name, response in profile.resilience.items()}
        return cls(
            method=profile.method,
            readable=profile.practicality.readable,
            time_law=[round(term, _DECIMALS) for term in _time_law(profile)],
            error_slopes={name: round(slope, _DECIMALS) for name, slope in slopes.items() if slope is not None},
            errors={curve.dataset: round(curve.errors[0], _DECIMALS) for curve in profile.curves},
        )

    @property
    def name(self) -> str:
        return self.method.heading

    def expected_seconds(self, traits: Traits) -> float:
        """One fit's CPU time."""
        return float(np.exp(np.dot(self.time_law, _log_sizes(traits))))


def track_records(profiles: Sequence[Profile]) -> list[TrackRecord]:
    """One for each learner that finished any dataset."""
    return [TrackRecord.of(profile) for profile in profiles if profile.curves]


def shipped_track_records() -> list[TrackRecord]:
    return msgspec.json.Decoder(TrackRecord).decode_lines(SHIPPED.read_bytes())


def _time_law(profile: Profile) -> list[float]:
    """Fit the power law to the times on the clean datasets, by least squares on the logarithms."""
    from scipy.optimize import lsq_linear

    folds = profile.search.folds
    seconds = {curve.dataset: max(curve.fit_seconds[0] / folds, 1e-6) for curve in profile.curves}
    sizes = [_log_sizes(profile.datasets[name], share_of_rows=1 - 1 / folds) for name in seconds]
    # A few datasets cannot settle three powers, so one more equation for each draws it towards a usual value.
    equations = [*sizes, *np.eye(4)[1:]]
    targets = [*np.log(list(seconds.values())), *_USUAL_POWERS]
    solution = lsq_linear(equations, targets, bounds=(_LOWEST_TERMS, _HIGHEST_TERMS))
    return [float(term) for term in solution.x]


def _log_sizes(traits: Traits, share_of_rows: float = 1) -> list[float]:
    return [1, *np.log([traits.rows * share_of_rows, traits.inputs, traits.classes])]
