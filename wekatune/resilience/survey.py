"""What `recommend` finds out about a dataset, and the table of the datasets that it learns from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import pandas as pd
from msgspec.structs import replace

from wekatune.core.dataset import Dataset
from wekatune.resilience.landmarks import LANDMARKS, sample_errors
from wekatune.resilience.sample import small_sample
from wekatune.resilience.track_record import TrackRecord
from wekatune.resilience.traits import Traits, count_traits, measure_traits
from wekatune.search.compose import method_for

KNOWN_DATASETS = Path(__file__).with_name("known-datasets.csv")


@dataclass(frozen=True)
class Survey:
    traits: Traits
    sample: Dataset
    landmarks: dict[str, float]
    """Errors on the sample, in percent. NaN stands for one that could not be measured."""
    trials: dict[str, float]
    """The same for further learners."""
    refusals: dict[str, str]
    """Why Weka could not fit some of those."""

    @property
    def guessing_error(self) -> float:
        """On the sample, of always answering its largest class."""
        weights = self.sample.class_weights
        return float(100 * (1 - weights.max() / weights.sum()))

    @property
    def lowest_error(self) -> float:
        return float(pd.Series(self.landmarks).min())

    def clearly_beats_guessing(self, error: float) -> bool:
        """By over two standard errors."""
        guessing = self.guessing_error
        return error < guessing - 2 * math.sqrt(guessing * (100 - guessing) / len(self.sample))

    def as_row(self) -> pd.Series:
        """In the layout of `known_datasets`."""
        parts = {"trait": msgspec.to_builtins(self.traits), "landmark": self.landmarks, "trial": self.trials}
        return pd.Series({(part, name): value for part, values in parts.items() for name, value in values.items()})


def survey(dataset: Dataset, to_try: Sequence[TrackRecord] = (), seconds: float | None = None) -> Survey:
    """Whatever takes more than counting is measured on a sample. The fits end after `seconds`."""
    sample = small_sample(dataset)
    of_sample = measure_traits(sample)
    quickest_first = sorted(to_try, key=lambda record: record.expected_seconds(of_sample))
    methods = [*map(method_for, LANDMARKS.values()), *(record.method for record in quickest_first)]
    results = sample_errors(sample, methods, seconds)
    of_landmarks = dict(zip(LANDMARKS, results, strict=False))
    of_trials = dict(zip((record.name for record in quickest_first), results[len(LANDMARKS) :], strict=True))
    return Survey(
        traits=replace(of_sample, **count_traits(dataset)),
        sample=sample,
        landmarks=_errors(of_landmarks),
        trials=_errors(of_trials),
        refusals={name: result for name, result in of_trials.items() if isinstance(result, str)},
    )


def _errors(results: dict[str, float | str]) -> dict[str, float]:
    return {name: math.nan if isinstance(result, str) else result for name, result in results.items()}


def known_datasets() -> pd.DataFrame:
    """A row for each: its survey, and under `error` each shipped learner's error in a full cross-validation."""
    return pd.read_csv(KNOWN_DATASETS, header=[0, 1], index_col=0)
