"""How each member of a blend fared on one dataset."""

from wekatune.core.metrics import find_metric
from wekatune.experiment.run import Result, Run
from wekatune.experiment.scoring import defined
from wekatune.report.render.blocks import Cell, Number, Table, number
from wekatune.report.sections.verdict import metric_name, shown
from wekatune.search.choice import State, Trial

_NONE = Number(None, "-")


def leaderboard(run: Run, result: Result) -> Table | None:
    if not run.plan.method.blend or (search := result.search) is None:
        return None
    metric, total = find_metric(run.plan.method.metric, run.plan.rules.costs), sum(search.votes.values())

    def votes(trial: Trial) -> int:
        return search.votes.get(trial.setting["member"], 0)

    def standing(trial: Trial) -> tuple[bool, int, float]:
        return trial.error is None, -votes(trial), metric.loss(trial.score or 0)

    rows: list[list[Cell]] = [
        [
            trial.setting["member"],
            _NONE if trial.error is None else shown(metric.name, defined(trial.score or 0)),
            number(trial.seconds, ".1f"),
            number(votes(trial) / total or None, ".0%"),
            _remark(trial, votes(trial)),
        ]
        for trial in sorted(search.trials, key=standing)
    ]
    columns = ["member", metric_name(metric.name), "seconds", "weight", "remark"]
    title = f"Leaderboard: the members of the vote, as validated on training rows of {result.dataset}"
    note = "The weights are those that give the vote the best Brier score, so the best member need not weigh most."
    return Table(f"leaderboard-{run.name}-{run.command}-{result.dataset}", title, columns, rows, notes=[note])


def _remark(trial: Trial, votes: int) -> str:
    if trial.state is State.DROPPED:
        return f"Brier score clearly behind after {trial.dropped_after} folds"
    if not trial.complete:
        return trial.refusal or "left out for lack of time"
    if not votes:
        return "adds nothing to the others"
    return f"on up to {trial.sample:,} rows{', for lack of time' * trial.hurried}" if trial.sample else ""
