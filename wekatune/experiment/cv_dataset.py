"""`cv` on one dataset: one method on the folds of Weka's Explorer, and its model of all rows."""

import asyncio
from dataclasses import replace

from msgspec import structs

from wekatune.core.dataset import Rows
from wekatune.data.splits import Split
from wekatune.experiment.plan import Plan
from wekatune.experiment.record import Evaluation, SearchSummary
from wekatune.experiment.scoring import ScoringFolds, independent_rows, result_of, score_entry
from wekatune.experiment.tune_dataset import Tuned
from wekatune.metrics import evaluation
from wekatune.model.build import ModelBuilder, Trained
from wekatune.options.costs import check_costs_fit
from wekatune.search.context import SearchContext
from wekatune.search.kernel_check import with_checked_kernel

_MOST_LINES = 400
"""Of a model's text, in a record and so on the screen. The file beside the model has the rest."""


async def cross_validate(context: SearchContext, split: Split, plan: Plan) -> Tuned:
    assert plan.resampling is not None
    check_costs_fit(plan.search.cost_matrix, split.train.labels)
    split = split.as_one_part()
    rows = Rows.of(split.train)
    folds = ScoringFolds(split, "cross-validation", plan.resampling.by_repeat(rows))
    if plan.method.tunes_itself:
        folds.check_room_to_search(plan.method.search_folds(plan.search), "--search-folds")

    builder = ModelBuilder(context, plan.method, plan.decision, split.schema, always_search=False)
    final, by_fold = await asyncio.gather(builder.train(rows, rows.first(0)), _train_in_folds(builder, folds))

    predictions = folds.pooled_predictions(by_fold)
    result = structs.replace(
        result_of(folds, [score_entry(folds, by_fold, plan)]),
        search=SearchSummary.of(final.fit.choice, len(rows.labelled())),
        independent_rows=independent_rows(folds, predictions),
        evaluation=_evaluation(folds, by_fold, final),
    )
    model = builder.model(final, split.train, predictions, explanation=None)
    model = model.with_metadata(structure=split.structure, estimate=result.error_estimate)
    return Tuned(result, folds, [by_fold], final, model)


async def _train_in_folds(builder: ModelBuilder, folds: ScoringFolds) -> list[Trained]:
    """A method that searches brings the kernel in by itself."""
    context = builder.context
    choice = builder.method.only_choice(folds.split.train, context.options.seed)
    if choice and context.options.engine == "compiled":
        runner = await with_checked_kernel(context.runner, choice.learner, folds.folds[0])
        builder = replace(builder, context=context.on(runner))
    return await asyncio.gather(*(builder.train(train, test, keep="predictions") for train, test in folds.folds))


def _evaluation(folds: ScoringFolds, by_fold: list[Trained], final: Trained) -> Evaluation:
    dataset = folds.split.train
    training_class_weights = [train.class_weights for train, _ in folds.folds]
    lines = final.fit.fitted.facts.text.strip().splitlines()
    return Evaluation(
        summary=evaluation.summary(folds.predictions(by_fold), training_class_weights),
        by_class=evaluation.detailed_accuracy(folds.pooled_predictions(by_fold)),
        unlabelled_rows=len(dataset) - len(Rows.of(dataset).labelled()),
        decision=final.decision,
        model_lines=lines[:_MOST_LINES],
        further_lines=max(len(lines) - _MOST_LINES, 0),
        tree=final.fit.fitted.tree() if len(lines) <= _MOST_LINES else None,
    )
