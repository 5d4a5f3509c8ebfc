"""A sweep's tables and curves."""

from collections.abc import Sequence

from wekatune.core.errors import counted
from wekatune.experiment.sweep_record import OptionCurve, Sweep
from wekatune.report.render.blocks import Block, Cell, Figure, ReportTable, count, number
from wekatune.report.render.charts import Lines


def sweep_blocks(sweep: Sweep, remarks: Sequence[str]) -> list[Block]:
    return [effect_table(sweep, remarks), *sweep_figures(sweep), value_table(sweep, folded=True)]


def terminal_blocks(sweep: Sweep, remarks: Sequence[str]) -> list[Block]:
    return [value_table(sweep), effect_table(sweep, remarks)]


def value_table(sweep: Sweep, *, folded: bool = False) -> ReportTable:
    any_refused = any(point.refusal for curve in sweep.curves for point in curve.points)
    columns = ["option", "value", "mean error"]
    if any_refused:
        columns.append("Weka's reason")
    rows = []
    for curve in sweep.curves:
        for point in curve.points:
            row: list[Cell] = [curve.option, point.value, number(point.mean, ".2%", "refused")]
            if any_refused:
                row.append(point.refusal or "")
            rows.append(row)
    title = f"{sweep.learner}: {sweep.search.folds}-fold error by value, over {counted(len(sweep.datasets), 'dataset')}"
    return ReportTable(f"sweep-{sweep.learner}", title, columns, rows, folded=folded)


def effect_table(sweep: Sweep, remarks: Sequence[str]) -> ReportTable:
    rows: list[list[Cell]] = []
    for rank, curve in enumerate(sweep.ranked, start=1):
        best, worst = _best_and_worst_value(curve)
        rows.append([count(rank), curve.option, number(_percent(curve.effect), ".2f", "refused"), best, worst])
    notes = ["The effect is the mean error at the worst value less that at the best, in percentage points."]
    notes += [f"{curve.option} was measured on Weka {curve.weka}." for curve in sweep.curves if curve.weka]
    notes += remarks
    notes += [f"{failure.dataset} failed: {failure.cause}" for failure in sweep.failures]
    columns = ["rank", "option", "effect", "best value", "worst value"]
    return ReportTable(f"effects-{sweep.learner}", f"Options of {sweep.learner} by effect", columns, rows, notes=notes)


def _best_and_worst_value(curve: OptionCurve) -> tuple[str, str]:
    if not curve.effect:
        return "-", "-"
    scored = [point for point in curve.points if point.mean is not None]
    scored.sort(key=lambda point: point.mean or 0)
    return scored[0].value, scored[-1].value


def sweep_figures(sweep: Sweep) -> list[Figure]:
    """All on one scale, so that an option that matters little looks flat."""
    errors = [100 * point.mean for curve in sweep.curves for point in curve.points if point.mean is not None]
    top = max(errors, default=0) * 1.1 or 1
    figures = []
    for curve in sweep.ranked:
        if curve.effect is None:
            continue
        chart = Lines(
            x_axis=curve.option,
            y_axis="mean error, %",
            x=[point.value for point in curve.points],
            series={sweep.learner: [_percent(point.mean) for point in curve.points]},
            y_range=(0, top),
        )
        caption = f"{curve.option}: an effect of {100 * curve.effect:.1f} points."
        figures.append(Figure(f"sweep-{sweep.learner}-{curve.option}", caption, chart))
    return figures


def _percent(share: float | None) -> float | None:
    return None if share is None else 100 * share
