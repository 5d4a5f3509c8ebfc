"""`tune` and `evaluate` on one dataset: a method and its baseline, scored on rows that no search has seen."""

import asyncio
import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from wekatune.backends.weka import learners
from wekatune.core.dataset import Fold, Rows
from wekatune.core.metrics import Predictions, find_metric
from wekatune.core.notices import log
from wekatune.core.task import Keep
from wekatune.data.splits import Split
from wekatune.experiment.fitting import Fit, Fitter
from wekatune.experiment.run import METHOD, Plan, Result, Search
from wekatune.experiment.scoring import Cut, result_of, scored_entry
from wekatune.model import quality, reference, saved
from wekatune.model.decision import decide
from wekatune.resampling import HeldOutThird
from wekatune.search.choice import State, Trial
from wekatune.search.method import Method
from wekatune.search.refitting import fit_choice
from wekatune.search.tuning import out_of_fold


@dataclass(frozen=True)
class Tuned:
    """A result with the bulky things that its record leaves out."""

    result: Result
    cut: Cut
    fits: list[list[Fit]]
    """By entrant, then by fold."""
    final: Fit
    """The fit whose model is saved."""
    plan: Plan

    @cached_property
    def predictions(self) -> Predictions:
        """The method's, over all folds."""
        return Predictions.joined(self.cut.predictions(self.fits[METHOD]))

    @property
    def poor_probabilities(self) -> bool:
        judged = self.predictions.total and not self.plan.calibrate
        return bool(judged and quality.is_poor(self.predictions, self.cut.split.train.class_weights))

    @cached_property
    def note(self) -> saved.Note:
        split, insight = self.cut.split, self.result.insight
        importances = insight.explanation.importances if insight and insight.explanation else []
        return saved.Note(
            saved.VERSION,
            split.schema,
            split.train.positive,
            self.final.decision,
            self.plan.method.metric,
            self.plan.rules.costs,
            self.poor_probabilities,
            reference.summarise(split.train),
            {each.column: each.mean for each in importances},
            str(self.final.choice.learner) if self.final.choice else "",
            self.final.choice.best.score if self.final.choice else None,
        )

    @property
    def model_file(self) -> bytes:
        return saved.model_file(self.final.outcome.model or b"", self.note)


async def tune_dataset(fitter: Fitter, split: Split, plan: Plan) -> Tuned:
    if plan.reshuffle is not None:
        split = split.reshuffled(plan.reshuffle)
    cut = _cut(split, plan)
    everything = Rows.of(split.train), Rows(split.train, np.arange(0))

    async def on_each_fold(at: int, method: Method) -> list[Fit]:
        if at != METHOD:
            suited = _suiting(method, split)
            return await asyncio.gather(*(fitter.fit(method, suited(fold)) for fold in cut.folds))
        # The model that was scored is explained later, and a blend is too slow to be fitted again for that.
        keep: Keep = "model" if cut.estimate == "test part" or (method.blend and not plan.resampling) else "predictions"
        return await asyncio.gather(*(_fit_and_decide(fitter, plan, fold, keep) for fold in cut.folds))

    scoring = asyncio.gather(*(on_each_fold(at, method) for at, method in enumerate(plan.entrants)))
    if cut.estimate == "nested cross-validation":
        searching = _fit_and_decide(fitter, plan, everything, "model")
        fits, final = await asyncio.gather(scoring, searching)
    else:
        fits = await scoring
        [final] = fits[METHOD]
        if cut.estimate == "held-out third" and final.choice:
            outcome = await fit_choice(fitter.runner, final.choice, everything[0].labelled(), everything[1], "model")
            final = Fit(outcome, final.choice, outcome.fit_seconds, final.decision)

    entries = [scored_entry(cut, each, plan) for each in fits]
    if final.choice and final.choice.partial:
        entries[METHOD] = replace(entries[METHOD], partial=True)
    search = _search(final, plan.method, len(everything[0].labelled()))
    return Tuned(result_of(cut, entries, search, fits[METHOD]), cut, fits, final, plan)


async def _fit_and_decide(fitter: Fitter, plan: Plan, fold: Fold, keep: Keep) -> Fit:
    """The calibration and the threshold come from the fold's training rows alone."""
    found = await fitter.fit(plan.method, fold, always_search=not plan.fixed, keep=keep)
    if not found.choice or not (plan.calibrate or plan.threshold is not None):
        return found
    predictions = await out_of_fold(fitter.runner, found.choice, fold[0], plan.rules)
    metric = find_metric(plan.measure, plan.rules.costs)
    decision = decide(predictions, plan.calibrate, plan.threshold, metric, plan.rules.costs)
    return dataclasses.replace(found, decision=decision)


def _cut(split: Split, plan: Plan) -> Cut:
    rows = Rows.of(split.train)
    if plan.resampling:
        return Cut(split, "nested cross-validation", [plan.resampling.cut(rows.labelled(), "--outer-folds")])
    if split.test is None:
        return Cut(split, "held-out third", [HeldOutThird(plan.rules.seed).cut(rows)])
    train, test = split.train, split.test
    if (
        train.groups is not None
        and test.groups is not None
        and (shared := np.intersect1d(train.groups, test.groups).size)
    ):
        log.warning("%s: %d of the test part's groups are in the training part too.", split.name, shared)
    if train.times is not None and test.times is not None and test.times.min() < train.times.max():
        log.warning("%s: the test part has rows from before the end of the training part.", split.name)
    return Cut(split, "test part", [[(rows, Rows.of(test))]])


def _suiting(baseline: Method, split: Split) -> Callable[[Fold], Fold]:
    """A baseline that refuses attribute weights, as LB does, must not stand in the method's way."""
    weighted = split.train.has_attribute_weights
    if not (weighted and baseline.learner and learners.refusal(baseline.parsed_learner(), split.train)):
        return lambda fold: fold
    log.warning("%s: %s cannot take attribute weights, so it is fitted without them.", split.name, baseline.heading)
    plain = {part: part.without_attribute_weights() for part in (split.train, split.test) if part}
    return lambda fold: (Rows(plain[fold[0].dataset], fold[0].index), Rows(plain[fold[1].dataset], fold[1].index))


def _search(final: Fit, method: Method, rows: int) -> Search:
    if (choice := final.choice) is None:
        return Search(method.name, Trial({}, State.UNTRIED), rows)
    return Search(choice.learner.short, choice.best, rows, list(choice.trials), choice.votes)
