"""The one way from rows to a model. The commands, the functions and the estimator all come through here."""

import math
from contextlib import suppress
from dataclasses import dataclass, field

from wekatune.backends.native.backend import ROUNDS
from wekatune.core.dataset import Dataset, Floats, Rows
from wekatune.core.errors import RefusedError
from wekatune.core.task import Keep
from wekatune.data.schema import Schema
from wekatune.metrics.measure import Metric
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import brier
from wekatune.model.decision import Decision, fit_decision
from wekatune.model.drift import histograms
from wekatune.model.explanation import Explanation, explain
from wekatune.model.model import VERSION, Metadata, Model
from wekatune.options.groups import DecisionOptions
from wekatune.predictors.calibrated import Calibrated
from wekatune.predictors.trees import trees_a_round
from wekatune.search.blend.method import Blend
from wekatune.search.choice import Choice
from wekatune.search.context import SearchContext
from wekatune.search.fit import Fit, fit_choice
from wekatune.search.method import Method
from wekatune.search.tuning import fit_method, out_of_fold, tune_and_fit

# The CPU time that explaining may add to a search.
_EXPLAINING_SHARE = 0.05
_LEAST_EXPLAINING_SECONDS = 1.5


@dataclass(frozen=True, eq=False)
class Trained:
    """A fitted method, with the calibration and the decision rule that its training rows gave."""

    fit: Fit
    decision: Decision = field(default_factory=Decision)

    @property
    def probabilities(self) -> Floats:
        """For the test rows that it was built with."""
        return self.decision.calibrate(self.fit.fitted.probabilities)


@dataclass(frozen=True)
class ModelBuilder:
    context: SearchContext
    method: Method
    options: DecisionOptions
    schema: Schema
    always_search: bool = True
    """Whether to cross-validate even a single setting, for its score."""

    @property
    def metric(self) -> Metric:
        return self.method.choosing_metric(self.context.options)

    async def train(self, train: Rows, test: Rows, keep: Keep = "model") -> Trained:
        """Search, fit, calibrate and choose a rule, all on `train` alone. Then predict `test`."""
        search_and_fit = tune_and_fit if self.always_search else fit_method
        fit = await search_and_fit(self.context, self.method, train, test, keep)
        if not self.options.calibrate and self.options.threshold is None:
            return Trained(fit)
        predictions = await out_of_fold(self.context, fit.choice, train)
        return Trained(fit, fit_decision(predictions, self.options, self.metric, self.context.options.cost_matrix))

    async def refit(self, trained: Trained, rows: Rows) -> Trained:
        """The same learner, calibration and rule, fitted to other rows."""
        choice = trained.fit.choice
        fitted = await fit_choice(self.context.runner, choice, rows.labelled(), rows.first(0), "model")
        return Trained(Fit(choice, fitted, trained.fit.training_seconds), trained.decision)

    def explain(self, trained: Trained, unseen: Rows) -> Explanation | None:
        """Which columns the model relies on, as far as a little time can tell."""
        model = self._bare_model(trained, unseen.dataset)
        if isinstance(self.method, Blend) and self.context.runner.seconds_left == math.inf:
            most = _predictions_to_explain(trained.fit.choice, unseen.dataset)
            return explain(model, unseen.copy_out(), self.metric, most_predictions=most)
        seconds = max(_LEAST_EXPLAINING_SECONDS, _EXPLAINING_SHARE * trained.fit.training_seconds)
        return explain(model, unseen.copy_out(), self.metric, seconds=seconds)

    def model(
        self, trained: Trained, dataset: Dataset, unseen: Predictions | None, explanation: Explanation | None
    ) -> Model:
        """The model to save. It keeps a summary of its training data, and of what unseen rows showed of it."""
        importances = explanation.importances if explanation else []
        return self._bare_model(trained, dataset).with_metadata(
            histograms=histograms(dataset),
            importance={importance.column: importance.mean for importance in importances},
            poor_probabilities=not self.options.calibrate and _are_poor(unseen, dataset),
        )

    async def build_on_all_rows(self, dataset: Dataset) -> tuple[Trained, Model]:
        """Where the caller holds no rows out. One fold's model then stands in for this one, to be explained."""
        rows = Rows.of(dataset)
        trained = await self.train(rows, rows.first(0))
        explanation = None
        if not dataset.sparse:
            seen, unseen = self.context.folds(rows, most=3)[-1]
            with suppress(RefusedError):  # Weka may refuse fewer rows, which is no reason to lose the model
                explanation = self.explain(await self.refit(trained, seen), unseen)
        return trained, self.model(trained, dataset, trained.fit.choice.out_of_fold, explanation)

    def _bare_model(self, trained: Trained, dataset: Dataset) -> Model:
        predictor = trained.fit.fitted.predictor
        assert predictor is not None, "the model was not kept"
        if trained.decision.calibration:
            predictor = Calibrated(predictor, trained.decision.calibration)
        costs = self.context.options.cost_matrix
        metadata = Metadata(
            version=VERSION,
            schema=self.schema,
            positive=dataset.positive,
            decision=trained.decision,
            metric=self.method.metric,
            costs=None if costs is None else [list(row) for row in costs],
            learner=str(trained.fit.choice.learner),
            search_score=trained.fit.choice.best.score,
        )
        return Model(predictor, metadata)


def _predictions_to_explain(choice: Choice, dataset: Dataset) -> float:
    """About three seconds' worth for a blend. No clock decides, so that a run repeats exactly."""
    columns = len(dataset.features)
    microseconds = 0.0
    for learner in set(choice.voters or [choice.learner]):
        if learner.is_wekas:
            microseconds += 10 + len(dataset) * columns / 1000  # some compare a row with every training row
        else:
            trees = int(learner.option(ROUNDS)) * trees_a_round(len(dataset.labels))
            microseconds += (trees + columns) / 50
    return 3e6 / microseconds


def _are_poor(unseen: Predictions | None, training: Dataset) -> bool:
    """Whether the probabilities score no better than giving every row the classes' overall shares."""
    if unseen is None or not unseen.total:
        return False
    return brier(unseen) >= brier(unseen.constant(training.class_weights))
