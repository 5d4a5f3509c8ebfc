"""The stock engine: Weka's own CVParameterSelection, as one task. The other engines are tested against it."""

import math

from wekatune.core.dataset import Dataset, Rows
from wekatune.core.errors import InputError
from wekatune.core.learner import PARAMETER_SELECTION, Learner, Value
from wekatune.core.task import Keep, ModelFacts
from wekatune.options.groups import SearchOptions
from wekatune.search.choice import Choice, State, Trial
from wekatune.search.context import SearchContext
from wekatune.search.fit import Fit, fit_learner
from wekatune.search.grid import axes
from wekatune.search.grid.method import GridMethod
from wekatune.search.method import Method


def check_method(method: Method, options: SearchOptions) -> None:
    """Refuse, before any work, a method that CVParameterSelection cannot search."""
    _selector(_as_grid(method), options)


def as_wekas_learner(method: Method, options: SearchOptions, rows: Rows) -> Learner | None:
    """The one learner with which plain Weka does what the method does on these rows, if there is one."""
    if not isinstance(method, GridMethod):
        return None
    if choice := method.only_choice(rows.dataset, options.seed):
        return choice.learner
    try:
        _check_dataset(method, rows.dataset)
        return _selector(method, options)
    except InputError:
        return None


async def search_and_fit(context: SearchContext, method: Method, train: Rows, test: Rows, keep: Keep) -> Fit:
    grid_method = _as_grid(method)
    _check_rows(context, grid_method, train)
    fit = await fit_learner(context.runner, _selector(grid_method, context.options), train, test, keep)
    return Fit(_read_choice(grid_method, fit.facts), fit)


def _cannot(what: str) -> InputError:
    return InputError(f"--engine stock is Weka's CVParameterSelection, which cannot {what}. Drop --engine.")


def _as_grid(method: Method) -> GridMethod:
    if not isinstance(method, GridMethod):
        raise _cannot("combine learners")
    return method


def _selector(method: GridMethod, options: SearchOptions) -> Learner:
    if method.metric != "error" or options.cost_matrix:
        raise _cannot("choose by anything but error")
    if options.race or method.budget:
        raise _cannot("skip settings")
    grid = method.parsed_grid
    constant = {path: values[0] for path, values in grid.items() if len(values) == 1}
    ranges = [("P", _as_range(path, values)) for path, values in grid.items() if len(values) > 1]
    folds = [("S", str(options.seed)), ("X", str(options.folds))]
    return Learner(PARAMETER_SELECTION, (*ranges, *folds), method.parsed_learner.with_setting(constant))


def _check_dataset(method: GridMethod, dataset: Dataset) -> None:
    if dataset.texts is not None and not method.reads_text:
        raise _cannot("make words into features inside its folds")
    if dataset.weighted:
        raise _cannot("take rows with weights")
    if dataset.has_attribute_weights:
        raise _cannot("take attributes with weights")
    if dataset.is_structured:
        raise _cannot("keep groups together or rows in time order")


def _check_rows(context: SearchContext, method: GridMethod, rows: Rows) -> None:
    _check_dataset(method, rows.dataset)
    if context.given_folds:
        raise _cannot("take folds that it did not make")
    context.folds(rows)  # refuses too few rows, with a clearer message than Weka's


def _as_range(path: str, values: tuple[Value, ...]) -> str:
    """The values as CVParameterSelection's -P takes them: the option, the first, the last and their count."""
    if "." in path:
        raise _cannot(f"reach an inner option such as {path}")
    try:
        wanted = [float(axes.as_typed(value)) for value in values]
    except ValueError:
        raise _cannot(f"vary {path}, whose values are not numbers") from None
    # Weka adds up its step, and rounding can carry the sum past the last value.
    step = (wanted[-1] - wanted[0]) / (len(wanted) - 1)
    visited = [wanted[0]]
    for _ in wanted[1:]:
        visited.append(visited[-1] + step)
    if step <= 0 or visited[-1] > wanted[-1] or not all(map(math.isclose, visited, wanted)):
        raise _cannot(f"reach these values of {path} in equal rising steps")
    return f"{path} {values[0]} {values[-1]} {len(values)}"


def _read_choice(method: GridMethod, facts: ModelFacts) -> Choice:
    setting = {path: _chosen_value(path, values, facts.options) for path, values in method.parsed_grid.items()}
    learner = method.parsed_learner.with_setting(setting)
    if facts.cv_error is None or facts.cv_error < 0:  # Weka gives -99 where there was nothing to choose
        return Choice.untried(learner, axes.describe(setting))
    return Choice(learner, Trial(axes.describe(setting), State.SCORED, facts.cv_error, facts.cv_error))


def _chosen_value(path: str, values: tuple[Value, ...], words: list[str]) -> Value:
    if len(values) == 1:
        return values[0]
    chosen = float(words[words.index(f"-{path}") + 1])
    return next(value for value in values if math.isclose(float(value), chosen))
