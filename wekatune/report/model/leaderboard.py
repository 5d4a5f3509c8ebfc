"""How each member of a blend fared on one dataset."""

from wekatune.experiment.record import Result, Run
from wekatune.metrics.measure import defined
from wekatune.report.render.blocks import Cell, ReportTable, number, score_cell
from wekatune.search.blend.method import Blend
from wekatune.search.choice import State, Trial


def leaderboard(run: Run, result: Result) -> ReportTable | None:
    search = result.search
    if not isinstance(run.plan.method, Blend) or search is None:
        return None
    metric = run.plan.method.choosing_metric(run.plan.search)
    total_votes = sum(search.votes.values())
    trainers = {member.name: member.trained_by for member in run.plan.method.members}

    def best_first(trial: Trial) -> tuple[bool, int, float]:
        is_unscored = trial.error is None
        return is_unscored, -search.votes.get(trial.name, 0), trial.loss(metric)

    rows: list[list[Cell]] = []
    for trial in sorted(search.trials, key=best_first):
        votes = search.votes.get(trial.name, 0)
        score = number(None) if trial.error is None else score_cell(metric, defined(trial.score))
        weight = number(votes / total_votes if votes else None, ".0%")
        seconds = number(trial.seconds, ".1f")
        rows.append([trial.name, score, seconds, weight, trainers[trial.name], _remark(trial, votes)])
    columns = ["member", metric.title, "seconds", "weight", "trained by", "remark"]
    title = f"Leaderboard: the members of the vote, as validated on training rows of {result.dataset}"
    notes = ["The weights are those that give the vote the best Brier score, so the best member need not weigh most."]
    if any(trainers[name] != "Weka" for name in search.votes):
        notes.append(
            "The saved model predicts the same in plain Weka, but no Weka command rebuilds what others trained."
        )
    return ReportTable(f"leaderboard-{run.name}-{run.command}-{result.dataset}", title, columns, rows, notes=notes)


def _remark(trial: Trial, votes: int) -> str:
    if trial.state is State.DROPPED:
        return f"Brier score clearly behind after {trial.dropped_after} folds"
    if not trial.complete:
        return trial.refusal or "left out for lack of time"
    if not votes:
        return "adds nothing to the others"
    if not trial.sample:
        return "cut short for lack of time" if trial.hurried else ""
    remark = f"on up to {trial.sample:,} rows"
    return f"{remark}, for lack of time" if trial.hurried else remark
