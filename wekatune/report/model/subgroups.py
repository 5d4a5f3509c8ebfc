"""A model's scores for each value of a column, and the subgroup that it fails."""

from collections.abc import Sequence

from wekatune.core.shell import command_line
from wekatune.data.segments import MISSING
from wekatune.experiment.record import Run
from wekatune.metrics.registry import recorded_measure
from wekatune.model.subgroups import Breakdown, Rate, WeakSubgroup
from wekatune.report.render.blocks import Cell, Number, ReportTable, count, number, score_cell
from wekatune.report.render.formats import Row

_MOST_ROWS = 50
_MOST_ROWS_UNFOLDED = 25
_SHOWN_ANYWAY = ("error", "precision", "recall")


def breakdown_rows(breakdown: Breakdown) -> list[Row]:
    rows: list[Row] = []
    for subgroup in breakdown.subgroups:
        wrong = int(subgroup.wrong) if subgroup.wrong.is_integer() else subgroup.wrong
        row = {"value": subgroup.value, "rows": subgroup.rows, "wrong": wrong, **_columns("error", subgroup.error)}
        if breakdown.positive is not None:
            row["positive_share"] = subgroup.positive_share
            row |= _columns("recall", subgroup.recall) | _columns("precision", subgroup.precision)
        if breakdown.metric not in _SHOWN_ANYWAY:
            row[breakdown.metric.replace("-", "_")] = subgroup.score
        rows.append(row)
    return rows


def _columns(name: str, rate: Rate | None) -> dict[str, object]:
    figures = (rate.value, rate.low, rate.high) if rate else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), figures, strict=True))


def rate_cell(rate: Rate | None) -> Number:
    if rate is None:
        return number(None)
    return Number(rate.value, f"{rate.value:.0%} ({100 * rate.low:.0f} to {100 * rate.high:.0f})")


def breakdown_table(name: str, breakdown: Breakdown, dataset: str = "") -> ReportTable:
    metric = recorded_measure(breakdown.metric)
    columns = [breakdown.column, "rows", "wrong"]
    notes = ["In brackets is each figure's 95% interval. Where two overlap widely, chance may explain the gap."]
    if breakdown.positive is not None:
        columns += [f"truly {breakdown.positive}", "recall", "precision"]
        notes.append(f'Recall: how many "{breakdown.positive}" are found. Precision: how often that answer is right.')
    if metric.name not in _SHOWN_ANYWAY:
        columns.append(metric.title)

    largest = sorted(breakdown.subgroups, key=lambda subgroup: -subgroup.rows)[:_MOST_ROWS]
    if len(largest) < len(breakdown.subgroups):
        notes.append(f"Only the {_MOST_ROWS} values with the most rows are shown. `score --format csv` has more.")
    rows = []
    for subgroup in (each for each in breakdown.subgroups if each in largest):
        row: list[Cell] = [subgroup.value, count(subgroup.rows), rate_cell(subgroup.error)]
        if breakdown.positive is not None:
            row += [number(subgroup.positive_share, ".0%"), rate_cell(subgroup.recall), rate_cell(subgroup.precision)]
        if metric.name not in _SHOWN_ANYWAY:
            row.append(score_cell(metric, subgroup.score))
        rows.append(row)
    title = f"Scores by {breakdown.column}" + (f" on {dataset}" if dataset else "")
    return ReportTable(f"by-{name}", title, columns, rows, notes=notes, folded=len(rows) > _MOST_ROWS_UNFOLDED)


def breakdown_tables(run: Run) -> Sequence[ReportTable]:
    return [
        breakdown_table(f"{run.name}-{run.command}-{result.dataset}", result.breakdown, result.dataset)
        for result in run.results
        if result.breakdown
    ]


def about_weak_subgroup(weak: WeakSubgroup) -> str:
    value = "missing" if weak.value == MISSING else weak.value
    return (
        f"It is wrong more often where {weak.column} is {value}: for {weak.error:.0%} of those {weak.rows:,} rows, "
        f"against {weak.error_elsewhere:.0%} of the others."
    )


def how_it_was_found(weak: WeakSubgroup) -> str:
    return (
        f"That gap is beyond chance, even allowing for the {weak.looked_at} subgroups that were looked at. "
        f"{command_line(['--by', weak.column])} gives the scores for each value."
    )
