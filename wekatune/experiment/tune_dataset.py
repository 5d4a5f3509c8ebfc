"""`tune` and `evaluate` on one dataset: a method and its baseline, scored on rows that no search has seen."""

import asyncio
import math
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from wekatune.core.dataset import Fold, Rows
from wekatune.core.notices import log
from wekatune.core.task import Keep
from wekatune.data.splits import Split
from wekatune.execution.executors import beside_the_loop
from wekatune.experiment.analysis import analyse_model
from wekatune.experiment.contenders import ContenderFitter
from wekatune.experiment.plan import METHOD, Plan
from wekatune.experiment.record import Result, SearchSummary
from wekatune.experiment.scoring import ScoringFolds, independent_rows, result_of, score_entry
from wekatune.model.build import ModelBuilder, Trained
from wekatune.model.explanation import Explanation
from wekatune.model.leakage import warn_of_leakage
from wekatune.model.model import Model
from wekatune.model.prediction import POOR_PROBABILITIES
from wekatune.model.subgroups import breakdown
from wekatune.resampling import CrossValidation, HeldOutThird
from wekatune.search.kinds import AnyMethod, OutsideMethod

SMALL_TABLE_ROWS = 1000
"""Up to here, a third of the rows is too few to score on, and a search in each of several folds is affordable."""
_OWN_OUTER_FOLDS = 3
"""Each third is held out in turn. Five folds would take two thirds as long again."""


@dataclass(frozen=True)
class Tuned:
    """A result, with the bulky things that its record leaves out."""

    result: Result
    folds: ScoringFolds
    scored: list[list[Trained]]
    """By scored method, then by fold."""
    final: Trained
    """What the saved model is made of."""
    model: Model | None
    """A method from outside Weka leaves none."""


async def tune_on_dataset(fitter: ContenderFitter, split: Split, plan: Plan, *, analyse: bool) -> Tuned:
    """`analyse` looks closer at the model, for a page about this dataset alone."""
    if plan.reshuffle is not None:
        split = split.reshuffled(plan.reshuffle)
    folds = _scoring_folds(split, plan, is_hurried=fitter.context.runner.seconds_left < math.inf)
    method, *rivals = plan.scored_methods
    if isinstance(method, OutsideMethod):
        scored = await asyncio.gather(*(_fit_rival(fitter, each, folds) for each in plan.scored_methods))
        final = scored[METHOD][0]
        return Tuned(_result(folds, scored, final, plan), folds, scored, final, model=None)

    builder = ModelBuilder(fitter.context, method, plan.decision, split.schema, always_search=not plan.fixed)
    (by_fold, final, explanation), of_rivals = await asyncio.gather(
        _train_method(builder, folds, explain=analyse and not split.train.sparse),
        asyncio.gather(*(_fit_rival(fitter, rival, folds) for rival in rivals)),
    )
    scored = [by_fold, *of_rivals]
    result = _result(folds, scored, final, plan)

    predictions = folds.pooled_predictions(by_fold)
    model = builder.model(final, split.train, predictions, explanation)
    model = model.with_metadata(structure=split.structure, estimate=result.error_estimate)
    if split.by and predictions.total:
        rows = folds.scored_rows(by_fold)
        result = replace(result, breakdown=breakdown(rows, split.by, rows.rows.by, builder.metric))
    if analyse:
        warn_of_leakage(split.name, split.train)
    if analyse and predictions.total:
        if model.metadata.poor_probabilities:
            log.warning(POOR_PROBABILITIES)
        analysis = await analyse_model(fitter.context, plan, folds, by_fold, final.decision, explanation)
        result = replace(result, analysis=analysis)
    return Tuned(result, folds, scored, final, model)


async def _train_method(
    builder: ModelBuilder, folds: ScoringFolds, *, explain: bool
) -> tuple[list[Trained], Trained, Explanation | None]:
    """What is scored in each fold, what is saved, and what the former relies on."""
    keep: Keep = "model" if explain else "predictions"
    all_rows = Rows.of(folds.split.train)

    async def explanation_of(by_fold: list[Trained]) -> Explanation | None:
        return await beside_the_loop(lambda: builder.explain(by_fold, folds.folds)) if explain else None

    if folds.estimate == "test part":
        trained = await builder.train(*folds.folds[0])
        return [trained], trained, await explanation_of([trained])

    if folds.estimate == "held-out third":
        trained = await builder.train(*folds.folds[0], keep)
        final, explanation = await asyncio.gather(builder.refit(trained, all_rows), explanation_of([trained]))
        return [trained], final, explanation

    in_folds = [builder.train(train, test, keep) for train, test in folds.folds]
    *by_fold, final = await asyncio.gather(*in_folds, builder.train(all_rows, all_rows.first(0)))
    return by_fold, final, await explanation_of(by_fold)


async def _fit_rival(fitter: ContenderFitter, method: AnyMethod, folds: ScoringFolds) -> list[Trained]:
    split = folds.split
    numbered = folds.numbered
    # A baseline that refuses attribute weights, as LB does, must not stand in the method's way.
    if split.train.has_attribute_weights and method.refusal(split.train):
        log.warning("%s: %s cannot take attribute weights, so it is fitted without them.", split.name, method.heading)
        numbered = dict(zip(numbered, _without_attribute_weights(folds), strict=True))
    return await asyncio.gather(*(fitter.fit(method, fold, number) for number, fold in numbered.items()))


def _without_attribute_weights(folds: ScoringFolds) -> list[Fold]:
    plain = {part: part.without_attribute_weights() for part in (folds.split.train, folds.split.test) if part}
    return [
        (Rows(plain[train.dataset], train.index), Rows(plain[test.dataset], test.index)) for train, test in folds.folds
    ]


def _scoring_folds(split: Split, plan: Plan, *, is_hurried: bool) -> ScoringFolds:
    rows = Rows.of(split.train)
    if plan.resampling:
        return ScoringFolds(split, "nested cross-validation", [plan.resampling.cut(rows.labelled(), "--outer-folds")])
    if split.test is None:
        is_small = len(rows.labelled()) <= SMALL_TABLE_ROWS
        if plan.method.is_automatic and is_small and split.train.times is None and not is_hurried:
            folds = CrossValidation(_OWN_OUTER_FOLDS, seed=plan.search.seed).cut(rows.labelled(), "--outer-folds")
            nested = ScoringFolds(split, "nested cross-validation", [folds])
            nested.check_room_to_search(plan.method.search_folds(plan.search), "--folds")
            return nested
        return ScoringFolds(split, "held-out third", [HeldOutThird(plan.search.seed).cut(rows)])
    _warn_of_overlap(split)
    return ScoringFolds(split, "test part", [[(rows, Rows.of(split.test))]])


def _warn_of_overlap(split: Split) -> None:
    train, test = split.train, split.test
    assert test is not None
    if train.groups is not None and test.groups is not None:
        shared = np.intersect1d(train.groups, test.groups).size
        if shared:
            log.warning("%s: %d of the test part's groups are in the training part too.", split.name, shared)
    if train.times is not None and test.times is not None and test.times.min() < train.times.max():
        log.warning("%s: the test part has rows from before the end of the training part.", split.name)


def _result(folds: ScoringFolds, scored: list[list[Trained]], final: Trained, plan: Plan) -> Result:
    choice = final.fit.choice
    entries = [score_entry(folds, by_fold, plan) for by_fold in scored]
    if choice.partial:
        entries[METHOD] = replace(entries[METHOD], partial=True)
    model_rows = len(Rows.of(folds.split.train).labelled())
    return replace(
        result_of(folds, entries),
        search=SearchSummary.of(choice, model_rows),
        independent_rows=independent_rows(folds, folds.pooled_predictions(scored[METHOD])),
    )
