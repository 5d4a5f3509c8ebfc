"""What the searches saw: a heat map of each dataset's grid, or the members that a portfolio combined."""

from wekatune.core.learner import without_packages
from wekatune.core.metrics import find_metric
from wekatune.experiment.run import Result, Run, Search
from wekatune.report.render.blocks import Cell, Figure, Number, Table, count
from wekatune.report.render.charts import HeatMap, HeatMaps, shades
from wekatune.report.sections.contest import Contest

_MOST_VALUES = 30


def heat_map(run: Run, result: Result) -> HeatMap | None:
    """The first two options that vary. Any others stay at the chosen setting."""
    if (search := result.search) is None:
        return None
    values = {path: list(dict.fromkeys(t.setting[path] for t in search.trials)) for path in search.best.setting}
    varied = [path for path in values if len(values[path]) > 1][:2]
    if not varied or any(len(values[path]) > _MOST_VALUES for path in varied):
        return None
    down, across = varied[0], varied[1] if len(varied) > 1 else None
    rows, columns = values[down], values[across] if across else [""]
    scores = {frozenset(trial.setting.items()): trial.score for trial in search.trials if trial.complete}
    cells = [
        scores.get(frozenset((search.best.setting | {down: row} | ({across: column} if across else {})).items()))
        for row in rows
        for column in columns
    ]
    loss = find_metric(run.plan.method.metric, run.plan.rules.costs).loss
    tones = shades([None if cell is None else loss(cell) for cell in cells])
    texts = [
        "-" if c is None else f"{100 * c:.1f}" if run.plan.measure.endswith("error") else f"{c:.3f}" for c in cells
    ]
    starts = range(0, len(cells), len(columns))
    return HeatMap(
        result.dataset,
        rows,
        columns,
        [texts[start : start + len(columns)] for start in starts],
        [tones[start : start + len(columns)] for start in starts],
        (rows.index(search.best.setting[down]), columns.index(search.best.setting[across]) if across else 0),
        " \\ ".join(varied),
    )


def grid_figure(contest: Contest, *, folded: bool) -> Figure | None:
    run = contest.run
    if run.plan.method.members or not (maps := [found for each in run.results if (found := heat_map(run, each))]):
        return None
    unit = " in percent" if run.plan.measure.endswith("error") else ""
    caption = (
        f"{run.title}{contest.where}: cross-validation {run.plan.measure}{unit} for each setting. Lighter is "
        "better, and the choice is boxed. These figures chose the setting, so they flatter it."
    )
    return Figure(f"grids-{run.name}-{run.command}", caption, HeatMaps(maps), folded)


def votes_table(contest: Contest) -> Table | None:
    run = contest.run
    members = run.plan.method.members
    if not members:
        return None
    rows: list[list[Cell]] = [
        [result.dataset, *(_votes(result.search, member.name) for member in members)]
        for result in run.results
        if result.search
    ]
    notes = ["; ".join(f"{member.name} is {without_packages(member.learner)}" for member in members) + "."]
    notes.append(
        "A dash marks a member that was unfit for the data, clearly behind, too slow for its size, or out of time."
    )
    title = f"Votes that {run.title} gave each member" + (f" ({contest.suite})" if contest.where else "")
    columns = ["dataset", *(member.name for member in members)]
    return Table(f"votes-{run.name}-{run.command}", title, columns, rows, notes=notes, folded=len(rows) > 12)


def _votes(search: Search, member: str) -> Number:
    scored = any(trial.complete and trial.setting["member"] == member for trial in search.trials)
    return count(search.votes.get(member, 0) if scored else None)
