"""The one way from rows to a model. The commands, the functions and the estimator all come through here."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from wekatune.core.dataset import Dataset, Floats, Fold, Rows
from wekatune.core.errors import RefusedError
from wekatune.core.task import Keep
from wekatune.data.schema import Schema
from wekatune.metrics.measure import Metric
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import brier
from wekatune.model.decision import Decision, fit_decision
from wekatune.model.drift import histograms, rows_a_group
from wekatune.model.explanation import GREATEST_OVERRUN, Explanation, explain
from wekatune.model.model import VERSION, Metadata, Model
from wekatune.model.prediction_cost import seconds_a_prediction
from wekatune.model.training_rows import TrainingRows
from wekatune.model.unseen import UnseenRows
from wekatune.options.groups import DecisionOptions
from wekatune.predictors.calibrated import Calibrated
from wekatune.search import kernel_check
from wekatune.search.context import SearchContext
from wekatune.search.fit import Fit
from wekatune.search.method import Method
from wekatune.search.tuning import fit_method, out_of_fold, tune_and_fit

_EXPLAINING_SECONDS = 3.0
_SECONDS_FOR_THE_PAGE = 4.0


@dataclass(frozen=True, eq=False)
class Trained:
    """A fitted method, with the calibration and the decision rule that its training rows gave."""

    fit: Fit
    decision: Decision = field(default_factory=Decision)

    @property
    def probabilities(self) -> Floats:
        """For the test rows that it was built with."""
        return self.decision.calibrate(self.fit.fitted.probabilities)


async def with_decision(
    context: SearchContext, method: Method, options: DecisionOptions, fit: Fit, train: Rows
) -> Trained:
    """The fit, with any calibration and rule that the options or the method itself call for."""
    if not (options.calibrate or options.threshold is not None or method.is_automatic):
        return Trained(fit)
    predictions = await out_of_fold(context, fit.choice, train)
    metric = method.choosing_metric(context.options)
    costs = context.options.cost_matrix
    return Trained(fit, fit_decision(predictions, options, metric, costs, automatic=method.is_automatic))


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
        return await with_decision(self.context, self.method, self.options, fit, train)

    async def refit(self, trained: Trained, rows: Rows) -> Trained:
        """The same learner, calibration and rule, fitted to other rows."""
        choice = trained.fit.choice
        fitted = await kernel_check.refit(self.context, choice, rows)
        return Trained(Fit(choice, fitted, trained.fit.training_seconds), trained.decision)

    def explain(self, by_fold: Sequence[Trained], folds: Sequence[Fold]) -> Explanation | None:
        """Which columns the models rely on in their own test rows, as far as a little time can tell."""
        models = [self._bare_model(trained, test.dataset) for trained, (_, test) in zip(by_fold, folds, strict=True)]
        unseen = UnseenRows.of([(model, test) for model, (_, test) in zip(models, folds, strict=True)])
        training = folds[0][0].copy_out()
        seconds = np.mean([seconds_a_prediction(trained.fit.choice, training) for trained in by_fold])
        time_left = max(self.context.runner.seconds_left - _SECONDS_FOR_THE_PAGE, 0)
        allowed = min(_EXPLAINING_SECONDS, time_left / GREATEST_OVERRUN / 2)  # the cost may be twice the guess
        return explain(unseen, self.metric, most_predictions=allowed / float(seconds))

    def model(
        self, trained: Trained, dataset: Dataset, unseen: Predictions | None, explanation: Explanation | None
    ) -> Model:
        """The model to save. It keeps a summary of its training data, and of what unseen rows showed of it."""
        importances = explanation.importances if explanation else []
        could_be_calibrated = not (self.options.calibrate or self.method.is_automatic)
        return self._bare_model(trained, dataset).with_metadata(
            histograms=histograms(dataset),
            importance={importance.column: importance.mean for importance in importances},
            poor_probabilities=could_be_calibrated and _are_poor(unseen, dataset),
            rows_a_group=rows_a_group(dataset.groups),
            training_rows=TrainingRows.of(dataset),
        )

    async def build_on_all_rows(self, dataset: Dataset) -> tuple[Trained, Model]:
        """Where the caller holds no rows out. One fold's model then stands in for this one, to be explained."""
        rows = Rows.of(dataset)
        trained = await self.train(rows, rows.first(0))
        explanation = None
        if not dataset.sparse:
            seen, unseen = self.context.folds(rows, most=3)[-1]
            with suppress(RefusedError):  # Weka may refuse fewer rows, which is no reason to lose the model
                explanation = self.explain([await self.refit(trained, seen)], [(seen, unseen)])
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


def _are_poor(unseen: Predictions | None, training: Dataset) -> bool:
    """Whether the probabilities score no better than giving every row the classes' overall shares."""
    if unseen is None or not unseen.total:
        return False
    return brier(unseen) >= brier(unseen.constant(training.class_weights))
