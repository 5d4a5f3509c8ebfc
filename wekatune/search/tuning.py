"""Chooses a method's learner on the training rows, and fits it."""

from dataclasses import replace

from wekatune.core.dataset import Rows
from wekatune.core.errors import InputError, RefusedError
from wekatune.core.task import Keep
from wekatune.metrics.predictions import Predictions
from wekatune.options.costs import check_costs_fit
from wekatune.search.choice import Choice
from wekatune.search.context import SearchContext
from wekatune.search.fit import Fit, fit_choice
from wekatune.search.grid import stock
from wekatune.search.grid.cross_validation import validations
from wekatune.search.kernel_check import search_with_kernel
from wekatune.search.method import Method


async def tune_and_fit(
    context: SearchContext, method: Method, train: Rows, test: Rows, keep: Keep = "predictions"
) -> Fit:
    """Search for the method's best learner on `train`, fit it to all of `train`, and predict `test`."""
    _check_data(context, method, train)
    runner = context.runner.metered()
    fit = await _search_and_fit(context.on(runner), method, train, test, keep)
    return replace(fit, training_seconds=runner.usage.cpu_seconds - fit.fitted.predict_seconds)


async def fit_method(
    context: SearchContext, method: Method, train: Rows, test: Rows, keep: Keep = "predictions"
) -> Fit:
    """Like `tune_and_fit`, but it cross-validates only where there is something to choose."""
    choice = method.only_choice(train.dataset, context.options.seed)
    if choice is None:
        if context.options.engine == "stock":  # a baseline may be a method that CVParameterSelection cannot search
            context = replace(context, options=replace(context.options, engine="staged"))
        return await tune_and_fit(context, method, train, test, keep)
    runner = context.runner.metered()
    fitted = await fit_choice(runner, choice, train, test, keep)
    return Fit(choice, fitted, runner.usage.cpu_seconds - fitted.predict_seconds)


async def out_of_fold(context: SearchContext, choice: Choice, train: Rows) -> Predictions:
    """The chosen learner's predictions for the training rows, each by a model that did not see the row."""
    if choice.out_of_fold:
        return choice.out_of_fold
    [result] = await validations(context.runner, choice.learner, [{}], context.folds(train))
    if not isinstance(result, Predictions):
        raise RefusedError(f"{choice.learner.short}: {result}")
    return result


async def _search_and_fit(context: SearchContext, method: Method, train: Rows, test: Rows, keep: Keep) -> Fit:
    if context.options.engine == "stock":
        return await stock.search_and_fit(context, method, train, test, keep)
    if context.options.engine == "compiled":
        fit = await search_with_kernel(context, method, train, test, keep)
        if fit is not None:
            return fit
    choice = await method.search(context, train)
    return Fit(choice, await fit_choice(context.runner, choice, train.labelled(), test, keep))


def _check_data(context: SearchContext, method: Method, train: Rows) -> None:
    check_costs_fit(context.options.cost_matrix, train.dataset.labels)
    if not train.labelled().weights.sum():
        raise InputError("No labelled training row has a weight above 0. Correct the weights.")
    if cause := method.refusal(train.copy_out(), context.options.seed):
        raise InputError(f"{method.name} cannot take this data ({cause}). Choose another --learner.")
