"""Tunes a method on all rows and makes its model, where no rows are held out."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from wekatune.core.dataset import Rows
from wekatune.core.errors import RefusedError
from wekatune.core.metrics import find_metric
from wekatune.core.options import Options
from wekatune.data.schema import Schema
from wekatune.execution.runner import Runner
from wekatune.model import reference
from wekatune.model.decision import Decision, decide
from wekatune.model.importance import explain
from wekatune.model.saved import VERSION, Model, Note, model_file
from wekatune.search.choice import Choice, Rules
from wekatune.search.method import Method
from wekatune.search.refitting import fit_choice
from wekatune.search.tuning import out_of_fold, tune_and_fit

_SHARE_OF_TIME, _LEAST_SECONDS = 0.05, 1.5  # of CPU time, which a search spreads over cores


@dataclass(frozen=True)
class Fitted:
    choice: Choice
    model_file: bytes


def explaining_seconds(training_seconds: float) -> float:
    """The time that measuring importance may add to a search."""
    return max(_LEAST_SECONDS, _SHARE_OF_TIME * training_seconds)


async def fit_model(
    runner: Runner, method: Method, rows: Rows, rules: Rules, options: Options, schema: Schema
) -> Fitted:
    nothing, metric = rows.take(np.arange(0)), find_metric(method.metric, rules.costs)
    choice, outcome = await tune_and_fit(runner, method, rows, nothing, rules, "model")
    decision = Decision()
    if options.calibrate or options.threshold is not None:
        predictions = await out_of_fold(runner, choice, rows, rules)
        decision = decide(predictions, options.calibrate, options.threshold, metric, rules.costs)
    summary = reference.summarise(rows.dataset)
    note = Note(
        VERSION,
        schema,
        rows.dataset.positive,
        decision,
        method.metric,
        rules.costs,
        reference=summary,
        learner=str(choice.learner),
        search_score=choice.best.score,
    )
    if not rows.dataset.sparse:
        train, test = rules.resampling(most_folds=3).cut(rows)[-1]
        with suppress(RefusedError):  # on fewer rows, which is no reason to lose the model
            apart = Model(
                model_file((await fit_choice(runner, choice, train, nothing, "model")).model or b"", note),
                trusted=True,
            )
            if found := explain(apart, test.copy_out(), metric, seconds=explaining_seconds(runner.cpu_seconds)):
                note = replace(note, importance={each.column: each.mean for each in found.importances})
    return Fitted(choice, model_file(outcome.model or b"", note))
