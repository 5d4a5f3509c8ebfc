"""What the searches saw: a heat map of each dataset's grid, or the members that a portfolio combined."""

from wekatune.learner import without_packages
from wekatune.report.blocks import Cell, Figure, Number, Table, count
from wekatune.report.charts import HeatMap, HeatMaps, shades
from wekatune.report.ratios import suite_name
from wekatune.search.metrics import find_metric
from wekatune.study.records import Result, Run

_MOST_VALUES = 30


def heat_map(run: Run, result: Result) -> HeatMap | None:
    """The first two options that vary. Any others stay at the chosen setting."""
    values = {path: list(dict.fromkeys(t.setting[path] for t in result.trials)) for path in result.best.setting}
    varied = [path for path in values if values[path][1:]][:2]
    if not varied or any(len(values[path]) > _MOST_VALUES for path in varied):
        return None
    down, across = varied[0], varied[1] if varied[1:] else None
    rows, columns = values[down], values[across] if across else [""]
    scores = {frozenset(trial.setting.items()): trial.score for trial in result.trials if trial.complete}
    cells = [
        scores.get(frozenset((result.best.setting | {down: row} | ({across: column} if across else {})).items()))
        for row in rows
        for column in columns
    ]
    loss = find_metric(run.plan.method.metric, run.plan.rules.costs).loss
    tones = shades([None if cell is None else loss(cell) for cell in cells])
    texts = ["-" if c is None else f"{100 * c:.1f}" if run.metric.endswith("error") else f"{c:.3f}" for c in cells]
    starts = range(0, len(cells), len(columns))
    return HeatMap(
        result.dataset,
        rows,
        columns,
        [texts[start : start + len(columns)] for start in starts],
        [tones[start : start + len(columns)] for start in starts],
        (rows.index(result.best.setting[down]), columns.index(result.best.setting[across]) if across else 0),
        " \\ ".join(varied),
    )


def grid_figure(run: Run, *, folded: bool) -> Figure | None:
    if run.plan.method.members or not (maps := [found for each in run.results if (found := heat_map(run, each))]):
        return None
    unit = " in percent" if run.metric.endswith("error") else ""
    suite = f" on the {suite_name(run)} suite" if run.results[1:] else ""
    caption = (
        f"{run.title}{suite}: cross-validation {run.metric}{unit} for each setting. Lighter is better, and the "
        "choice is boxed. These figures chose the setting, so they flatter it."
    )
    return Figure(f"grids-{run.name}-{run.stage}", caption, HeatMaps(maps), folded)


def votes_table(run: Run) -> Table | None:
    members = run.plan.method.members
    if not members:
        return None
    rows: list[list[Cell]] = [
        [result.dataset, *(_votes(result, member.name) for member in members)] for result in run.results
    ]
    notes = ["; ".join(f"{member.name} is {without_packages(member.learner)}" for member in members) + "."]
    notes.append("A dash marks a member that was unfit for the data, too slow for its size, or out of time.")
    title = f"Votes that {run.title} gave each member" + (f" ({suite_name(run)})" if rows[1:] else "")
    columns = ["dataset", *(member.name for member in members)]
    return Table(f"votes-{run.name}-{run.stage}", title, columns, rows, notes=notes, folded=len(rows) > 12)


def _votes(result: Result, member: str) -> Number:
    scored = any(trial.complete and trial.setting["member"] == member for trial in result.trials)
    return count(int(result.best.setting.get(member, 0)) if scored else None)
