"""Tables, curves and cards from learners' profiles."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekatune.core.errors import counted
from wekatune.metrics import statistics
from wekatune.report.render.blocks import Block, Card, Cell, Figure, Number, ReportTable, count, number
from wekatune.report.render.charts import HeatMap, HeatMaps, Lines, shades
from wekatune.report.render.formats import Row
from wekatune.resilience.corruptions import CORRUPTIONS
from wekatune.resilience.profile import Curve, Profile
from wekatune.resilience.ranking import Ranking, rankings
from wekatune.resilience.slopes import Quantity, fitted_line, mean_curve, slope


def resilience(profiles: Sequence[Profile]) -> list[Block]:
    """The page's section: an overview, then each corruption's slopes and curves."""
    by_corruption = [found for corruption in CORRUPTIONS if (found := rankings(profiles, corruption))]
    blocks: list[Block] = []
    if by_corruption:
        blocks.append(_overview_figure([found[0] for found in by_corruption]))
    for widest, *narrower in by_corruption:
        blocks += [_slope_table(widest), _error_figure(widest), _time_figure(widest)]
        if widest.corruption == "irrelevant":
            blocks += [_mutual_information_figure(profiles), _size_table(widest, profiles)]
        blocks += [_slope_table(ranking, folded=True) for ranking in narrower]
    blocks.append(missed_table(profiles))
    return [block for block in blocks if not _is_empty_table(block)]


def _is_empty_table(block: Block) -> bool:
    return isinstance(block, ReportTable) and not block.rows


def terminal_blocks(widest: Sequence[Ranking], profiles: Sequence[Profile]) -> list[Block]:
    blocks: list[Block] = []
    for ranking in widest:
        blocks.append(_slope_table(ranking))
        if ranking.corruption == "irrelevant":
            blocks.append(_mutual_information_figure(profiles).caption)
    return blocks


@dataclass(frozen=True)
class _Slope:
    """One learner's slope in a ranking."""

    value: float
    rank: int
    interval: tuple[float, float] | None


def _slopes(ranking: Ranking, quantity: Quantity) -> dict[str, _Slope]:
    """By learner, the lowest slope first."""
    values = ranking.slopes(quantity)
    ranks = statistics.ranks(values)
    slopes = {}
    for learner in sorted(values, key=lambda learner: values[learner]):
        interval = statistics.bootstrap_interval(ranking.dataset_slopes(learner, quantity))
        slopes[learner] = _Slope(values[learner], ranks[learner], interval)
    return slopes


def _clean_error(ranking: Ranking, learner: str) -> float:
    return mean_curve(ranking.curves[learner], "errors")[0] / 100


def slope_rows(ranking: Ranking) -> list[Row]:
    time_slopes = _slopes(ranking, "seconds")
    rows: list[Row] = []
    for learner, error in _slopes(ranking, "errors").items():
        time = time_slopes[learner]
        error_low, error_high = error.interval or (None, None)
        time_low, time_high = time.interval or (None, None)
        row = {
            "learner": learner,
            "corruption": ranking.corruption,
            "error_slope": error.value,
            "error_rank": error.rank,
            "time_slope": time.value,
            "time_rank": time.rank,
            "error_slope_low": error_low,
            "error_slope_high": error_high,
            "time_slope_low": time_low,
            "time_slope_high": time_high,
            "clean_error": _clean_error(ranking, learner),
            "datasets": len(ranking.datasets),
        }
        rows.append(row)
    return rows


def _slope_table(ranking: Ranking, *, folded: bool = False) -> ReportTable:
    corruption = CORRUPTIONS[ranking.corruption]
    shows_growth = corruption.name == "size"
    time_slopes = _slopes(ranking, "seconds")
    rows = []
    for learner, error_slope in _slopes(ranking, "errors").items():
        row: list[Cell] = [learner, number(_clean_error(ranking, learner), ".1%")]
        row += _slope_cells(error_slope, scale=1, style=".3f")
        row += _slope_cells(time_slopes[learner], scale=1000, style=".2f")
        if shows_growth:
            row.append(number(_growth_with_rows(ranking.levels, ranking.curves[learner]), ".2f"))
        rows.append(row)

    columns = ["learner", "clean error", "error slope", "95% interval", "rank", "time slope", "95% interval", "rank"]
    note = (
        f"Slopes are points of error and milliseconds of CPU time for each {corruption.level_unit}. "
        "Rank 1 is the lowest."
    )
    if shows_growth:
        columns.append("growth")
        note += " Training time follows rows to the power of growth."
    if len(ranking.datasets) < statistics.FEWEST_DATASETS:
        note += f" An interval needs {statistics.FEWEST_DATASETS} datasets."

    name = f"slopes-{corruption.name}-{len(ranking.curves)}-learners-{len(ranking.datasets)}-datasets"
    title = f"Slopes with {corruption.title}, over {counted(len(ranking.datasets), 'dataset')}"
    return ReportTable(name, title, columns, rows, notes=[note], folded=folded)


def _slope_cells(measured: _Slope, scale: float, style: str) -> list[Cell]:
    """The slope, its interval and its rank."""
    if measured.interval is None:
        interval = Number(None, "too few")
    else:
        low, high = measured.interval
        interval = Number(low, f"{number(low * scale, style)} to {number(high * scale, style)}")
    return [number(measured.value * scale, style), interval, count(measured.rank)]


def _growth_with_rows(levels: Sequence[int], curves: Sequence[Curve]) -> float:
    """The power of the row count that training time follows: the slope on log-log axes."""
    percent_of_rows = 100 - np.array(levels)
    seconds = np.maximum(mean_curve(curves, "fit_seconds"), 1e-9)
    return slope(np.log(percent_of_rows).tolist(), np.log(seconds).tolist())


def _mutual_information_figure(profiles: Sequence[Profile]) -> Figure:
    """A check that the added attributes are irrelevant. Some profile must have been run with them."""
    responses = [profile.resilience["irrelevant"] for profile in profiles if "irrelevant" in profile.resilience]
    widest = max(responses, key=lambda response: len(response.attempted))
    bits = widest.mutual_information
    falls = bits[-1] < bits[0] and (np.diff(bits) <= 0).all()
    verdict = "It falls, as it must." if falls else "It does not fall throughout, so the check fails."
    caption = (
        f"As a check: what the average attribute tells about the class (its mutual information) is {bits[0]:.3f} bits "
        f"in the clean data, and {bits[-1]:.3f} once {widest.levels[-1]}% of the attributes are irrelevant. {verdict}"
    )
    top = max(bits) * 1.1 or 1
    chart = Lines(CORRUPTIONS["irrelevant"].level_unit, "bits", widest.levels, {"bits": list(bits)}, y_range=(0, top))
    return Figure("mutual-information", caption, chart)


def missed_table(profiles: Sequence[Profile]) -> ReportTable:
    rows = []
    for profile in profiles:
        for corruption, response in profile.resilience.items():
            datasets_by_cause = defaultdict(list)
            for dataset, cause in response.missed.items():
                datasets_by_cause[cause].append(dataset)
            for cause, datasets in datasets_by_cause.items():
                rows.append([profile.name, corruption, ", ".join(datasets), cause])
    note = "These datasets are left out of that ranking for every learner."
    return ReportTable("missed", "What was missed", ["learner", "corruption", "datasets", "cause"], rows, notes=[note])


def _error_figure(ranking: Ranking) -> Figure:
    caption = f"Error with {CORRUPTIONS[ranking.corruption].title}, and the fitted lines."
    return Figure(f"{ranking.corruption}-error", caption, _mean_lines(ranking, "errors", "mean error, %"))


def _time_figure(ranking: Ranking) -> Figure:
    caption = f"Time with {CORRUPTIONS[ranking.corruption].title}, and the fitted lines, on a log axis."
    chart = _mean_lines(ranking, "seconds", "mean CPU seconds", log_y=True)
    return Figure(f"{ranking.corruption}-time", caption, chart)


def _mean_lines(ranking: Ranking, quantity: Quantity, y_axis: str, *, log_y: bool = False) -> Lines:
    series: dict[str, list[float | None]] = {}
    fits = {}
    for learner in sorted(ranking.curves, key=str.lower):
        means = mean_curve(ranking.curves[learner], quantity)
        series[learner] = list(means)
        fits[learner] = fitted_line(ranking.levels, means)
    return Lines(CORRUPTIONS[ranking.corruption].level_unit, y_axis, ranking.levels, series, fits, log_y=log_y)


def _overview_figure(widest: Sequence[Ranking]) -> Figure:
    """A heat map with a row for each learner and a column for each corruption."""
    slopes_by_corruption = [ranking.slopes("errors") for ranking in widest]
    filled_cells = Counter(learner for slopes in slopes_by_corruption for learner in slopes)
    learners = sorted(filled_cells, key=lambda learner: (-filled_cells[learner], learner.lower()))

    columns = [[slopes.get(learner) for learner in learners] for slopes in slopes_by_corruption]
    shaded_columns = [shades(column) for column in columns]
    rows = range(len(learners))
    heat = HeatMap(
        title="Error slopes",
        rows=learners,
        columns=[ranking.corruption for ranking in widest],
        texts=[[number(column[row]).text for column in columns] for row in rows],
        shades=[[column[row] for column in shaded_columns] for row in rows],
    )
    caption = "Error slopes by learner and corruption. In each column, darker is more sensitive."
    return Figure("slopes", caption, HeatMaps([heat]))


def _size_table(ranking: Ranking, profiles: Sequence[Profile]) -> ReportTable:
    units = {profile.name: profile.efficiency.structure_unit for profile in profiles}
    rows: list[list[Cell]] = []
    for learner, curves in ranking.curves.items():
        if all(curve.structure for curve in curves):
            sizes = [number(size, ".1f") for size in mean_curve(curves, "structure")]
            rows.append([learner, units[learner] or "", *sizes])
    levels = [f"{level}%" for level in ranking.levels]
    title = f"Model size with {CORRUPTIONS[ranking.corruption].title}"
    return ReportTable(f"sizes-{ranking.corruption}", title, ["learner", "unit", *levels], rows)


def card(profile: Profile) -> Card:
    representation = profile.representation
    efficiency = profile.efficiency
    practicality = profile.practicality

    kinds_of_data = [
        capability.replace("_", " ")
        for capability, has_it in representation.capabilities.items()
        if has_it and capability not in ("incremental", "binary_class")
    ]
    slopes = [f"{corruption} {number(response.error_slope)}" for corruption, response in profile.resilience.items()]
    fit_ms = 1000 * (efficiency.fit_seconds or 0)
    predict_ms = 1000 * (efficiency.predict_seconds or 0)
    kilobytes = (efficiency.model_bytes or 0) / 1000
    readable = "readable" if practicality.readable else "not readable"
    options = str(len(practicality.options))
    if practicality.tunes_itself:
        options += "; tunes itself"

    facts = [
        ("Takes", ", ".join(kinds_of_data)),
        ("Learns row by row", "yes" if representation.capabilities["incremental"] else "no"),
        ("Bias, variance", f"{number(representation.bias)}, {number(representation.variance)}"),
        ("CPU time a fold", f"{fit_ms:,.1f} ms to fit, {predict_ms:,.1f} ms to predict"),
        ("Model", f"{kilobytes:,.0f} kB, {readable}"),
        ("Error slopes", ", ".join(slopes)),
        ("Options", options),
        ("Measured on", counted(len(profile.checksums), "dataset")),
    ]
    return Card(profile.name, facts)
