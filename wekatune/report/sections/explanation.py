"""Which columns a model relies on."""

from wekatune.core.errors import counted
from wekatune.model.importance import Explanation
from wekatune.report.render.blocks import Cell, Figure, Table, number
from wekatune.report.render.charts import Bars, Panel, Panels
from wekatune.report.render.formats import Row
from wekatune.report.sections.verdict import metric_name

_BARS = 15


def importance_rows(explanation: Explanation) -> list[Row]:
    return [{"column": each.column, "importance": each.mean, "sd": each.sd} for each in explanation.importances]


def method_of(explanation: Explanation) -> str:
    return (
        f"A column's importance is by how much the {metric_name(explanation.metric)} gets worse when its cells are "
        f"shuffled among the rows: the mean of {counted(explanation.repeats, 'shuffle')} of "
        f"{counted(explanation.rows, 'row')}, with its standard deviation (sd). It shows what the model uses, not what "
        "causes the class. Columns that tell the same can stand in for each other, and then each looks unimportant."
    )


def importance_table(name: str, explanation: Explanation, *, folded: bool = False) -> Table:
    rows: list[list[Cell]] = [
        [each.column, number(each.mean, ".4f"), number(each.sd, ".4f")] for each in explanation.importances
    ]
    return Table(f"importance-{name}", "Importance of each column", ["column", "importance", "sd"], rows, folded=folded)


def effect_tables(name: str, explanation: Explanation) -> list[Table]:
    return [
        Table(
            f"effect-{name}-{effect.column}",
            f"Mean probability if every row had this {effect.column}",
            [effect.column, *effect.probabilities],
            [
                [value, *(number(each[at], ".1%") for each in effect.probabilities.values())]
                for at, value in enumerate(effect.values)
            ],
        )
        for effect in explanation.effects
    ]


def figures(name: str, explanation: Explanation) -> list[Figure]:
    bars = Bars(
        f"worsening of the {metric_name(explanation.metric)}",
        {each.column: (each.mean, each.sd) for each in explanation.importances[:_BARS]},
    )
    found = [
        Figure(
            f"importance-{name}", "The most important columns. A line spans one standard deviation to each side.", bars
        )
    ]
    if effects := explanation.effects:
        classes = {label for effect in effects for label in effect.probabilities}
        panels = [Panel(each.column, each.values, each.probabilities, each.is_ordered) for each in effects]
        axis = f"probability of {classes.pop()}" if len(classes) == 1 else "probability"
        caption = "The model's mean probability if every row had this value in the column, and all else stayed."
        found.append(Figure(f"effects-{name}", caption, Panels(axis, panels)))
    return found
