"""Which columns a model relies on (permutation importance), and how (partial dependence)."""

from wekatune.core.errors import counted
from wekatune.metrics.registry import recorded_measure
from wekatune.model.explanation import Explanation
from wekatune.report.render.blocks import Block, Cell, Figure, ReportTable, number
from wekatune.report.render.charts import Bars, Panel, Panels
from wekatune.report.render.formats import Row

_MOST_BARS = 15


def importance_rows(explanation: Explanation) -> list[Row]:
    return [{"column": each.column, "importance": each.mean, "sd": each.sd} for each in explanation.importances]


def how_it_is_measured(explanation: Explanation) -> str:
    return (
        f"A column's importance is by how much the {recorded_measure(explanation.metric).title} gets worse when its "
        f"cells are shuffled among the rows: the mean of {counted(explanation.repeats, 'shuffle')} of "
        f"{counted(explanation.rows, 'row')}, with its standard deviation (sd). It shows what the model uses, not what "
        "causes the class. Columns that tell the same can stand in for each other, and then each looks unimportant."
    )


def importance_table(name: str, explanation: Explanation, *, folded: bool = False) -> ReportTable:
    rows: list[list[Cell]] = [
        [each.column, number(each.mean, ".4f"), number(each.sd, ".4f")] for each in explanation.importances
    ]
    return ReportTable(
        f"importance-{name}", "Importance of each column", ["column", "importance", "sd"], rows, folded=folded
    )


def _partial_dependence_tables(name: str, explanation: Explanation) -> list[ReportTable]:
    tables = []
    for effect in explanation.effects:
        rows: list[list[Cell]] = []
        for position, value in enumerate(effect.values):
            cells = [number(by_value[position], ".1%") for by_value in effect.probabilities.values()]
            rows.append([value, *cells])
        title = f"Mean probability if every row had this {effect.column}"
        tables.append(
            ReportTable(f"effect-{name}-{effect.column}", title, [effect.column, *effect.probabilities], rows)
        )
    return tables


def terminal_blocks(name: str, explanation: Explanation) -> list[Block]:
    return [
        importance_table(name, explanation),
        how_it_is_measured(explanation),
        *_partial_dependence_tables(name, explanation),
    ]


def figures(name: str, explanation: Explanation) -> list[Figure]:
    if explanation.effects:
        return [_importance_figure(name, explanation), _partial_dependence_figure(name, explanation)]
    return [_importance_figure(name, explanation)]


def _importance_figure(name: str, explanation: Explanation) -> Figure:
    axis = f"worsening of the {recorded_measure(explanation.metric).title}"
    bars = {each.column: (each.mean, each.sd) for each in explanation.importances[:_MOST_BARS]}
    caption = "The most important columns. A line spans one standard deviation to each side."
    return Figure(f"importance-{name}", caption, Bars(axis, bars))


def _partial_dependence_figure(name: str, explanation: Explanation) -> Figure:
    effects = explanation.effects
    panels = [Panel(effect.column, effect.values, effect.probabilities, effect.positions) for effect in effects]
    classes = {label for effect in effects for label in effect.probabilities}
    axis = f"probability of {classes.pop()}" if len(classes) == 1 else "probability"
    caption = "The model's mean probability if every row had this value in the column, and all else stayed."
    return Figure(f"effects-{name}", caption, Panels(axis, panels))
