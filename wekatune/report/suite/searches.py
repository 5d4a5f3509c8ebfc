"""What the searches saw: a heat map of each dataset's grid, or the members that an ensemble combined."""

from itertools import product

from wekatune.core.learner import without_packages
from wekatune.experiment.record import Result, Run, SearchSummary
from wekatune.metrics.measure import Measure
from wekatune.report.render.blocks import Cell, Figure, Number, ReportTable, count
from wekatune.report.render.charts import HeatMap, HeatMaps, shades
from wekatune.report.suite.suite_run import SuiteRun
from wekatune.search.blend.method import Ensemble

_MOST_VALUES = 30
_MOST_ROWS_UNFOLDED = 12


def heat_map(run: Run, result: Result) -> HeatMap | None:
    """The scores over the first two options that vary. Any others stay at the chosen setting."""
    search = result.search
    if search is None:
        return None
    axes = dict(list(_varied_options(search).items())[:2])
    if not axes or any(len(values) > _MOST_VALUES for values in axes.values()):
        return None

    # The settings of the map's cells, row by row.
    settings = [search.best.setting | dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    score_of_setting = {frozenset(trial.setting.items()): trial.score for trial in search.trials if trial.complete}
    scores = [score_of_setting.get(frozenset(setting.items())) for setting in settings]

    measure = run.plan.measure
    texts = [_score_text(score, measure) for score in scores]
    cell_shades = shades([None if score is None else measure.loss(score) for score in scores])

    labels = list(axes.values())
    columns = labels[1] if len(labels) > 1 else [""]
    width = len(columns)
    row_starts = range(0, len(settings), width)
    return HeatMap(
        title=result.dataset,
        rows=labels[0],
        columns=columns,
        texts=[texts[start : start + width] for start in row_starts],
        shades=[cell_shades[start : start + width] for start in row_starts],
        marked=divmod(settings.index(search.best.setting), width),
        corner=" \\ ".join(axes),
    )


def _varied_options(search: SearchSummary) -> dict[str, list[str]]:
    """The values that were tried, for each option that had more than one."""
    varied = {}
    for option in search.best.setting:
        values = list(dict.fromkeys(trial.setting[option] for trial in search.trials))
        if len(values) > 1:
            varied[option] = values
    return varied


def _score_text(score: float | None, measure: Measure) -> str:
    if score is None:
        return "-"
    return format(score, measure.format.in_text).removesuffix("%")  # the caption gives the unit


def grid_figure(suite_run: SuiteRun, *, folded: bool) -> Figure | None:
    run = suite_run.run
    if isinstance(run.plan.method, Ensemble):
        return None
    maps = [heat for result in run.results if (heat := heat_map(run, result))]
    if not maps:
        return None
    caption = (
        f"{run.title}{suite_run.where}: cross-validation {run.plan.measure.title_with_unit} for each setting. "
        "Lighter is better, and the choice is boxed. These figures chose the setting, so they flatter it."
    )
    return Figure(f"grids-{run.name}-{run.command}", caption, HeatMaps(maps), folded)


def votes_table(suite_run: SuiteRun) -> ReportTable | None:
    run = suite_run.run
    if not isinstance(run.plan.method, Ensemble):
        return None
    members = run.plan.method.members
    names = [member.name for member in members]
    rows: list[list[Cell]] = []
    for result in run.results:
        if result.search:
            votes = [_votes(result.search, name) for name in names]
            rows.append([result.dataset, *votes])

    learners = "; ".join(f"{member.name} is {without_packages(member.learner)}" for member in members)
    notes = [
        f"{learners}.",
        "A dash marks a member that was unfit for the data, clearly behind, too slow for its size, or out of time.",
    ]
    title = f"Votes that {run.title} gave each member"
    if suite_run.where:
        title += f" ({suite_run.suite})"
    folded = len(rows) > _MOST_ROWS_UNFOLDED
    return ReportTable(f"votes-{run.name}-{run.command}", title, ["dataset", *names], rows, notes=notes, folded=folded)


def _votes(search: SearchSummary, member: str) -> Number:
    scored = any(trial.complete and trial.name == member for trial in search.trials)
    return count(search.votes.get(member, 0) if scored else None)
