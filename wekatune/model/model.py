"""A model: a predictor, with all that is needed to read new rows and to label them."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from wekatune.core.dataset import Dataset, Floats, Ints
from wekatune.core.errors import InputError, listed
from wekatune.data.schema import Schema
from wekatune.data.splits import find_class
from wekatune.metrics.measure import Metric
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import find_metric
from wekatune.model.decision import Decision, DecisionRule
from wekatune.model.drift import DriftWatch, Histogram
from wekatune.model.training_rows import TrainingRows
from wekatune.options.groups import NewDecision, Structure
from wekatune.predictors.protocol import Predictor

VERSION = 3


class ErrorEstimate(msgspec.Struct, frozen=True):
    """The error on rows that no search had seen, with its 95 % interval."""

    error: float
    low: float
    high: float


class Metadata(msgspec.Struct, frozen=True, omit_defaults=True):
    """All that wekatune knows of a model beyond Weka's part. It is stored in the model's file."""

    version: int
    schema: Schema
    positive: int | None = None
    decision: Decision = Decision()
    metric: str = "error"
    costs: list[list[float]] | None = None
    poor_probabilities: bool = False
    """Whether they scored no better than the classes' overall shares."""
    histograms: dict[str, Histogram] = msgspec.field(default={}, name="reference")
    """Of the training rows, by column."""
    importance: dict[str, float] = {}
    learner: str = ""
    search_score: float | None = None
    structure: Structure = msgspec.field(default_factory=Structure)
    rows_a_group: float = 1.0
    training_rows: TrainingRows | None = None
    estimate: ErrorEstimate | None = None


@dataclass(frozen=True, eq=False)
class Model:
    predictor: Predictor
    """It includes any calibration."""
    metadata: Metadata

    @property
    def schema(self) -> Schema:
        return self.metadata.schema

    @property
    def metric(self) -> Metric:
        """What it was tuned for."""
        return find_metric(self.metadata.metric, self.metadata.costs)

    def probabilities(self, dataset: Dataset) -> Floats:
        return self.predictor.probabilities(dataset)

    def labels(self, probabilities: Floats) -> Ints:
        return self.metadata.decision.labels(probabilities)

    def predictions(self, probabilities: Floats, classes: Floats, weights: Floats) -> Predictions:
        """For scoring. If the model names no positive class and there are two, it is the rarer among these rows."""
        predictions = Predictions.of(probabilities, classes, weights, self.metadata.positive)
        if predictions.positive is None and predictions.class_count == 2:
            second_is_rarer = np.mean(predictions.actual == 1) <= 0.5
            predictions = replace(predictions, positive=1 if second_is_rarer else 0)
        return self.metadata.decision.with_labels(predictions)

    def drift_watch(self, *, of_class: bool) -> DriftWatch:
        """New rows are expected to be later, so their dates and times are not watched."""
        metadata = self.metadata
        unwatched = {field.name for field in self.schema.fields if field.kind == "date" and not field.is_time_of_day}
        unwatched |= {metadata.structure.time or "", "" if of_class else self.schema.target.name}
        watched = {name: histogram for name, histogram in metadata.histograms.items() if name not in unwatched}
        return DriftWatch(watched, metadata.rows_a_group)

    def with_metadata(self, **changes: object) -> "Model":
        return Model(self.predictor, msgspec.structs.replace(self.metadata, **changes))

    def class_of_interest(self, flag: str) -> int:
        """`flag` is what needs it."""
        if self.metadata.positive is None:
            classes = listed(self.schema.target.labels, most=10)
            raise InputError(f"{flag} needs the class of interest. Name it with --positive: the classes are {classes}.")
        return self.metadata.positive

    def deciding_by(self, options: NewDecision) -> "Model":
        """The same probabilities, with another class of interest or a threshold in place of its own rule."""
        labels = self.schema.target.labels
        model = self if options.positive is None else self.with_metadata(positive=find_class(options.positive, labels))
        rule = self.metadata.decision.rule
        if options.threshold is not None:
            rule = DecisionRule.at_threshold(options.threshold, model.class_of_interest("--threshold"), len(labels))
        elif rule and model.metadata.positive != self.metadata.positive and rule.kind == "threshold":
            rule = DecisionRule("least cost", rule.costs)  # it answers as before, but its threshold was another class's
        return model.with_metadata(decision=Decision(self.metadata.decision.calibration, rule))

    def without_rule(self) -> "Model":
        return self.with_metadata(decision=Decision(self.metadata.decision.calibration))
