"""The stock engine: Weka's own CVParameterSelection, as one task. It is the oracle for the staged one."""

import math

from wekatune.backends.weka.fitting import PARAMETER_SELECTION
from wekatune.core.dataset import Rows
from wekatune.core.errors import InputError
from wekatune.core.learner import Learner, Value
from wekatune.core.task import Outcome
from wekatune.search import grid
from wekatune.search.choice import Choice, Rules, State, Trial
from wekatune.search.method import Method


def _cannot(what: str) -> InputError:
    return InputError(f"--engine stock is Weka's CVParameterSelection, which cannot {what}. Drop --engine.")


def selector(method: Method, rules: Rules) -> Learner:
    if method.members:
        raise _cannot("combine learners")
    if method.metric != "error" or rules.costs:
        raise _cannot("choose by anything but error")
    if rules.race or method.budget:
        raise _cannot("skip settings")
    axes = method.parsed_grid()
    constant = {path: values[0] for path, values in axes.items() if len(values) == 1}
    ranges = [("P", _as_range(path, values)) for path, values in axes.items() if len(values) > 1]
    options = (*ranges, ("S", str(rules.seed)), ("X", str(rules.folds)))
    return Learner(PARAMETER_SELECTION, options, method.parsed_learner().with_setting(constant))


def check_rows(method: Method, rows: Rows, rules: Rules) -> None:
    if rows.dataset.texts is not None and not method.reads_text:
        raise _cannot("make words into features inside its folds")
    if rows.dataset.weighted:
        raise _cannot("take rows with weights")
    if rows.dataset.has_attribute_weights:
        raise _cannot("take attributes with weights")
    if rows.dataset.is_structured:
        raise _cannot("keep groups together or rows in time order")
    rules.resampling().cut(rows)  # refuses too few rows, in our words


def _as_range(path: str, values: tuple[Value, ...]) -> str:
    if "." in path:
        raise _cannot(f"reach an inner option such as {path}")
    try:
        wanted = [float(grid.shown(value)) for value in values]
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


def read_choice(method: Method, outcome: Outcome) -> Choice:
    words, setting = outcome.facts.options, grid.Setting()
    for path, values in method.parsed_grid().items():
        setting[path] = values[0]
        if len(values) > 1:
            chosen = float(words[words.index(f"-{path}") + 1])
            setting[path] = next(value for value in values if math.isclose(float(value), chosen))
    error = outcome.facts.cv_error
    best = Trial(grid.describe(setting), State.SCORED, error, error)
    if error is None or error < 0:  # Weka's -99: there was nothing to choose
        best = Trial(best.setting, State.UNTRIED)
    return Choice(method.parsed_learner().with_setting(setting), best)
