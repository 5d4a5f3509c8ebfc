"""Chooses a method's learner on the training rows, and fits it."""

from dataclasses import replace

from msgspec import structs

from wekatune.backends.weka import learners
from wekatune.backends.weka.words import suited_to
from wekatune.core.dataset import Rows
from wekatune.core.errors import InputError, RefusedError
from wekatune.core.metrics import Predictions
from wekatune.core.task import Keep, Outcome
from wekatune.execution.runner import Runner
from wekatune.search import grid, stock
from wekatune.search.blending.contest import blend
from wekatune.search.choice import Choice, Rules, State, Trial
from wekatune.search.costs import check_costs
from wekatune.search.method import Method
from wekatune.search.portfolio import combine
from wekatune.search.refitting import fit, fit_and_check, fit_choice
from wekatune.search.staged import search_grid
from wekatune.search.validation import cross_validate


async def tune_and_fit(
    runner: Runner, method: Method, train: Rows, test: Rows, rules: Rules, keep: Keep = "predictions"
) -> tuple[Choice, Outcome]:
    """Search for the method's best learner on `train`, fit it to all of `train`, and predict `test`."""
    _check_data(method, train, rules)
    if rules.engine == "stock":
        stock.check_rows(method, train, rules)
        outcome = await fit(runner, stock.selector(method, rules), train, test, keep)
        return stock.read_choice(method, outcome), outcome
    search = search_grid if not method.members else blend if method.blend else combine
    if rules.engine == "compiled" and search is not combine and runner.trusts_kernel(train.dataset):
        choice = await search(quick := runner.with_kernel(), method, train, rules)
        if not quick.used_kernel:
            return choice, await fit_choice(runner, choice, train.labelled(), test, keep)
        if checked := await fit_and_check(runner, choice, train.labelled(), test, keep):
            return replace(choice, compiled=True), checked
    choice = await search(runner, method, train, rules)
    return choice, await fit_choice(runner, choice, train.labelled(), test, keep)


async def apply_method(
    runner: Runner, method: Method, train: Rows, test: Rows, rules: Rules, keep: Keep = "predictions"
) -> tuple[Choice, Outcome]:
    """Like `tune_and_fit`, without the cross-validation where there is nothing to choose."""
    if method.members or len(settings := grid.settings(method.parsed_grid(), method.budget, rules.seed)) > 1:
        rules = structs.replace(rules, engine="staged") if rules.engine == "stock" else rules  # it takes few methods
        return await tune_and_fit(runner, method, train, test, rules, keep)
    learner = suited_to(train.dataset, method.parsed_learner().with_setting(settings[0]))
    return Choice(learner, Trial(grid.describe(settings[0]), State.UNTRIED)), await fit(
        runner, learner, train, test, keep
    )


def _check_data(method: Method, train: Rows, rules: Rules) -> None:
    check_costs(rules.costs, train.dataset.labels)
    if not train.labelled().weights.sum():
        raise InputError("No labelled training row has a weight above 0. Correct the weights.")
    if method.learner:
        # A grid may replace the very option that is at fault, so one setting that can take the data is enough.
        learner, dataset = method.parsed_learner(), train.copy_out()
        tried = (learner.with_setting(each) for each in grid.settings(method.parsed_grid(), method.budget, rules.seed))
        causes = (learners.refusal(suited_to(dataset, each), dataset) for each in tried if not learners.refusal(each))
        if (cause := next(causes, None)) and all(causes):
            raise InputError(f"{method.name} cannot take this data ({cause}). Choose another --learner.")


async def out_of_fold(runner: Runner, choice: Choice, train: Rows, rules: Rules) -> Predictions:
    """The chosen learner's predictions for the training rows, each by a model that did not see it.

    These are the search's own tasks, so a store has them already.
    """
    if choice.out_of_fold:
        return choice.out_of_fold
    runner = runner.with_kernel() if choice.compiled else runner
    [found] = await cross_validate(runner, choice.learner, [{}], rules.resampling().cut(train), lambda p: p)
    if not isinstance(found, Predictions):
        raise RefusedError(f"{choice.learner.short}: {found}")
    return found
