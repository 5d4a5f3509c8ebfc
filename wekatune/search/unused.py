"""Warns of search options that the method gives nothing to do."""

from wekatune.errors import counted, no_effect
from wekatune.search import grid
from wekatune.search.choice import Rules
from wekatune.search.method import Method
from wekatune.search.portfolio import MOST_FOLDS


def warn_of_unused(method: Method, rules: Rules, *, folds_given: bool, time_limited: bool) -> None:
    given = {"--race": rules.race, "--budget": method.budget, "--time-limit": time_limited}
    if method.members:
        reasons = dict.fromkeys(["--race", "--budget"], f"{method.name} combines learners, and has no grid")
        if folds_given and rules.folds > MOST_FOLDS:
            no_effect(f"--folds above {MOST_FOLDS}", f"{method.name} uses no more")
    elif (size := grid.size(method.parsed_grid())) == 1:
        reasons = dict.fromkeys(given, "there is only one setting; --grid adds more")
    else:
        reasons = {"--budget": f"the grid has only {counted(size, 'setting')}"} if (method.budget or 0) >= size else {}
    for option, reason in reasons.items():
        if given[option]:
            no_effect(option, reason)
