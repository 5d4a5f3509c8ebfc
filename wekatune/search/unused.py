"""Warns of search options that the method gives nothing to do."""

from wekatune.core.errors import counted
from wekatune.core.metrics import find_metric
from wekatune.core.notices import no_effect
from wekatune.core.options import Options
from wekatune.search import grid
from wekatune.search.blending.contest import MOST_FOLDS
from wekatune.search.choice import Rules
from wekatune.search.method import Method


def warn_of_unused(method: Method, rules: Rules, options: Options) -> None:
    given = {"--race": rules.race, "--budget": method.budget, "--time-limit": options.time_limit is not None}
    if options.metric and rules.costs:
        no_effect("--metric", "a cost matrix chooses by mean cost")
    if options.threshold == "auto" and not find_metric(method.metric, rules.costs).of_labels:
        no_effect("--threshold auto", f"{method.metric} scores probabilities, whatever the threshold")
    if method.members:
        reasons = dict.fromkeys(["--race", "--budget"], f"{method.name} combines learners, and has no grid")
        if options.folds and rules.folds > MOST_FOLDS:
            no_effect(f"--folds above {MOST_FOLDS}", f"{method.name} uses no more")
    elif (size := grid.size(method.parsed_grid())) == 1:
        reasons = dict.fromkeys(given, "there is only one setting; --grid adds more")
    else:
        reasons = {"--budget": f"the grid has only {counted(size, 'setting')}"} if (method.budget or 0) >= size else {}
    for option, reason in reasons.items():
        if given[option]:
            no_effect(option, reason)
