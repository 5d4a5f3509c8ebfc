"""Fits a contender on one fold of a dataset, in Weka or outside it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from wekatune.core.dataset import Fold
from wekatune.core.learner import Learner
from wekatune.experiment.outside import FoldNumber, Outsider
from wekatune.model.build import Trained, with_decision
from wekatune.options.groups import DecisionOptions
from wekatune.search.choice import Choice
from wekatune.search.context import SearchContext
from wekatune.search.fit import Fit, Fitted
from wekatune.search.kinds import AnyMethod, OutsideMethod
from wekatune.search.tuning import fit_method


@dataclass(frozen=True)
class ContenderFitter:
    """For contenders that are only scored, and leave no model."""

    context: SearchContext
    dataset: str
    outsiders: Mapping[str, Outsider] = field(default_factory=dict)

    async def fit(self, method: AnyMethod, fold: Fold, number: FoldNumber) -> Trained:
        fold = method.filtered(fold)
        if isinstance(method, OutsideMethod):
            outcome = await self.outsiders[method.given_as or method.name].predict(self.dataset, number, fold)
            fitted = Fitted(outcome.probabilities, outcome.predict_seconds, outcome.facts)
            return Trained(Fit(Choice.untried(Learner(method.name), {}), fitted, outcome.fit_seconds))
        fit = await fit_method(self.context, method, *fold)
        trained = await with_decision(self.context, method, DecisionOptions(), fit, fold[0])
        # Nothing needs the search's own predictions, which over a hundred folds would fill the memory.
        return replace(trained, fit=replace(fit, choice=replace(fit.choice, out_of_fold=None)))
