"""A sweep's tables and curves."""

from collections.abc import Sequence

from wekatune.core.errors import counted
from wekatune.experiment.sweep import Sweep
from wekatune.report.render.blocks import Block, Cell, Figure, Table, count, number
from wekatune.report.render.charts import Lines


def sweep_blocks(sweep: Sweep, remarks: Sequence[str]) -> list[Block]:
    return [effect_table(sweep, remarks), *sweep_figures(sweep), value_table(sweep, folded=True)]


def value_table(sweep: Sweep, *, folded: bool = False) -> Table:
    rows: list[list[Cell]] = [
        [curve.option, point.value, number(point.mean, ".2%", "refused"), point.refusal or ""]
        for curve in sweep.curves
        for point in curve.points
    ]
    title = f"{sweep.learner}: {sweep.rules.folds}-fold error by value, over {counted(len(sweep.datasets), 'dataset')}"
    width = 4 if any(row[3] for row in rows) else 3
    columns = ["option", "value", "mean error", "Weka's reason"][:width]
    return Table(f"sweep-{sweep.learner}", title, columns, [row[:width] for row in rows], folded=folded)


def effect_table(sweep: Sweep, remarks: Sequence[str]) -> Table:
    rows: list[list[Cell]] = []
    for rank, curve in enumerate(sweep.ranked, start=1):
        scored = sorted((point for point in curve.points if point.mean is not None), key=lambda p: p.mean or 0)
        ends = [scored[0].value, scored[-1].value] if curve.effect else ["-", "-"]
        rows.append([count(rank), curve.option, number(curve.effect and 100 * curve.effect, ".2f", "refused"), *ends])
    notes = ["The effect is the mean error at the worst value less that at the best, in percentage points."]
    notes += [f"{curve.option} was measured on Weka {curve.weka}." for curve in sweep.curves if curve.weka]
    notes += [*remarks] + [f"{each.dataset} failed: {each.cause}" for each in sweep.failures]
    columns = ["rank", "option", "effect", "best value", "worst value"]
    return Table(f"effects-{sweep.learner}", f"Options of {sweep.learner} by effect", columns, rows, notes=notes)


def sweep_figures(sweep: Sweep) -> list[Figure]:
    """All on one scale, so that an option that matters little looks flat."""
    means = [100 * point.mean for curve in sweep.curves for point in curve.points if point.mean is not None]
    if not means:
        return []
    return [
        Figure(
            f"sweep-{sweep.learner}-{curve.option}",
            f"{curve.option}: an effect of {100 * curve.effect:.1f} points.",
            Lines(
                curve.option,
                "mean error, %",
                [point.value for point in curve.points],
                {sweep.learner: [None if point.mean is None else 100 * point.mean for point in curve.points]},
                y_range=(0, max(means) * 1.1 or 1),
            ),
        )
        for curve in sweep.ranked
        if curve.effect is not None
    ]
