"""The staged engine's search: CVParameterSelection's choice, from far fewer fits."""

from wekatune.backends.weka.words import suited_to
from wekatune.core.dataset import Rows
from wekatune.core.errors import RefusedError
from wekatune.core.metrics import error, find_metric
from wekatune.execution.runner import Runner
from wekatune.search import grid
from wekatune.search.choice import Choice, Rules, State, Trial
from wekatune.search.method import Method
from wekatune.search.racing import race
from wekatune.search.validation import cross_validate


async def search_grid(runner: Runner, method: Method, rows: Rows, rules: Rules) -> Choice:
    learner, metric = method.parsed_learner(), find_metric(method.metric, rules.costs)
    settings = grid.settings(method.parsed_grid(), method.budget, rules.seed)
    folds = rules.resampling().cut(rows)
    if rules.race:
        trials = await race(runner, learner, settings, folds, metric)
    else:
        results = await cross_validate(runner, learner, settings, folds, lambda p: (error(p), metric.score(p)))
        trials = [
            Trial(grid.describe(setting), State.SCORED, *result)
            if isinstance(result, tuple)
            else Trial.unscored(grid.describe(setting), result)
            for setting, result in zip(settings, results, strict=True)
        ]
    losses = {at: metric.loss(trial.score or 0) for at, trial in enumerate(trials) if trial.complete}
    if not losses:
        cause = next((trial.refusal for trial in trials if trial.refusal), "time ran out")
        raise RefusedError(f"No setting of {learner.short} could be scored: {cause.rstrip('.')}.")
    best = min(losses, key=losses.__getitem__)  # the earliest wins a tie, as in Weka
    return Choice(suited_to(rows.dataset, learner.with_setting(settings[best])), trials[best], tuple(trials))
