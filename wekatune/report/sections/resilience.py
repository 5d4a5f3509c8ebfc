"""Tables, curves and cards from learners' profiles."""

from collections.abc import Sequence

import numpy as np

from wekatune.core.errors import counted
from wekatune.experiment import statistics
from wekatune.report.render.blocks import Block, Card, Cell, Figure, Number, Table, count, number
from wekatune.report.render.charts import HeatMap, HeatMaps, Lines, shades
from wekatune.report.render.formats import Row
from wekatune.resilience.corruptions import CORRUPTIONS
from wekatune.resilience.profile import Curve, Profile
from wekatune.resilience.slopes import Comparison, comparisons, fitted_line, mean_curve, slope


def slope_rows(comparison: Comparison) -> list[Row]:
    errors, times = comparison.slopes("errors"), comparison.slopes("seconds")
    records: list[Row] = []
    for name in sorted(errors, key=errors.__getitem__):
        low, high = _interval(comparison, name, "errors") or (None, None)
        time_low, time_high = _interval(comparison, name, "seconds") or (None, None)
        records.append(
            {
                "learner": name,
                "corruption": comparison.corruption,
                "error_slope": errors[name],
                "error_rank": statistics.ranks(errors)[name],
                "time_slope": times[name],
                "time_rank": statistics.ranks(times)[name],
                "error_slope_low": low,
                "error_slope_high": high,
                "time_slope_low": time_low,
                "time_slope_high": time_high,
                "clean_error": mean_curve(comparison.curves[name], "errors")[0] / 100,
                "datasets": len(comparison.datasets),
            }
        )
    return records


def _interval(comparison: Comparison, name: str, measure: str) -> tuple[float, float] | None:
    return statistics.bootstrap_interval(comparison.dataset_slopes(name, measure))


def _interval_cell(found: tuple[float, float] | None, scale: float, style: str) -> Number:
    if found is None:
        return number(None, absent="too few")
    return Number(found[0], " to ".join(number(end * scale, style).text for end in found))


def growth_with_rows(levels: Sequence[int], curves: Sequence[Curve]) -> float:
    """The power of the row count that training time follows."""
    seconds = np.maximum(mean_curve(curves, "fit_seconds"), 1e-9)
    return slope(np.log(100 - np.array(levels)).tolist(), np.log(seconds).tolist())


def slope_table(comparison: Comparison, *, folded: bool = False) -> Table:
    errors, times = comparison.slopes("errors"), comparison.slopes("seconds")
    by_size = comparison.corruption == "size"
    rows: list[list[Cell]] = [
        [
            name,
            number(mean_curve(comparison.curves[name], "errors")[0] / 100, ".1%"),
            number(errors[name]),
            _interval_cell(_interval(comparison, name, "errors"), 1, ".3f"),
            count(statistics.ranks(errors)[name]),
            number(1000 * times[name], ".2f"),
            _interval_cell(_interval(comparison, name, "seconds"), 1000, ".2f"),
            count(statistics.ranks(times)[name]),
            *([number(growth_with_rows(comparison.levels, comparison.curves[name]), ".2f")] if by_size else []),
        ]
        for name in sorted(errors, key=errors.__getitem__)
    ]
    damage = CORRUPTIONS[comparison.corruption]
    note = f"Slopes are points of error and milliseconds of CPU time for each {damage.level_means}. "
    note += "Rank 1 is the lowest." + " Training time follows rows to the power of growth." * by_size
    if len(comparison.datasets) < statistics.FEWEST_DATASETS:
        note += f" An interval needs {statistics.FEWEST_DATASETS} datasets."
    return Table(
        f"slopes-{comparison.corruption}-{len(comparison.curves)}-learners-{len(comparison.datasets)}-datasets",
        f"Slopes with {damage.title}, over {counted(len(comparison.datasets), 'dataset')}",
        ["learner", "clean error", "error slope", "95% interval", "rank", "time slope", "95% interval", "rank"]
        + (["growth"] if by_size else []),
        rows,
        notes=[note],
        folded=folded,
    )


def for_the_terminal(found: Sequence[Comparison], profiles: Sequence[Profile]) -> list[Block]:
    blocks: list[Block] = []
    for comparison in found:
        blocks.append(slope_table(comparison))
        if comparison.corruption == "irrelevant" and (check := information_check(profiles)):
            blocks.append(check[0])
    return blocks


def information_check(profiles: Sequence[Profile]) -> tuple[str, Lines] | None:
    responses = [profile.resilience["irrelevant"] for profile in profiles if "irrelevant" in profile.resilience]
    if not responses:
        return None
    widest = max(responses, key=lambda response: len(response.attempted))
    bits = widest.mutual_information
    falls = bits[-1] < bits[0] and (np.diff(bits) <= 0).all()
    verdict = "It falls, as it must." if falls else "It does not fall throughout, so the check fails."
    text = (
        f"As a check: what the average attribute tells about the class (its mutual information) is {bits[0]:.3f} bits "
        f"in the clean data, and {bits[-1]:.3f} once {widest.levels[-1]}% of the attributes are irrelevant. {verdict}"
    )
    return text, Lines(
        CORRUPTIONS["irrelevant"].level_means,
        "bits",
        widest.levels,
        {"bits": list(bits)},
        y_range=(0, max(bits) * 1.1 or 1),
    )


def missed_table(profiles: Sequence[Profile]) -> Table:
    rows = []
    for profile in profiles:
        for corruption, response in profile.resilience.items():
            for cause in dict.fromkeys(response.missed.values()):
                datasets = ", ".join(name for name, found in response.missed.items() if found == cause)
                rows.append([profile.name, corruption, datasets, cause])
    note = "These datasets are left out of that ranking for every learner."
    return Table("missed", "What was missed", ["learner", "corruption", "datasets", "cause"], rows, notes=[note])


def curve_figure(comparison: Comparison, measure: str) -> Figure:
    means = {name: mean_curve(curves, measure) for name, curves in comparison.curves.items()}
    means = dict(sorted(means.items(), key=lambda item: item[0].lower()))
    fits = {name: fitted_line(comparison.levels, curve) for name, curve in means.items()}
    what, axis = ("error", "mean error, %") if measure == "errors" else ("time", "mean CPU seconds")
    damage = CORRUPTIONS[comparison.corruption]
    series: dict[str, list[float | None]] = {name: list(curve) for name, curve in means.items()}
    return Figure(
        f"{comparison.corruption}-{what}",
        f"{what.capitalize()} with {damage.title}, and the fitted lines{', on a log axis' * (what == 'time')}.",
        Lines(damage.level_means, axis, comparison.levels, series, fits, log_y=what == "time"),
    )


def overview_figure(widest: Sequence[Comparison]) -> Figure:
    slopes = [comparison.slopes("errors") for comparison in widest]
    names = sorted(
        {name for found in slopes for name in found}, key=lambda n: (-sum(n in f for f in slopes), n.lower())
    )
    columns = [[found.get(name) for name in names] for found in slopes]
    texts = [[number(column[row]).text for column in columns] for row in range(len(names))]
    tones = [list(row) for row in zip(*map(shades, columns), strict=True)]
    heat = HeatMap("Error slopes", names, [comparison.corruption for comparison in widest], texts, tones)
    return Figure(
        "slopes",
        "Error slopes by learner and corruption. In each column, darker is more sensitive.",
        HeatMaps([heat]),
    )


def size_table(comparison: Comparison, profiles: Sequence[Profile]) -> Table:
    units = {profile.name: profile.efficiency.structure_unit for profile in profiles}
    rows: list[list[Cell]] = [
        [name, units[name] or "", *(number(size, ".1f") for size in mean_curve(curves, "structure"))]
        for name, curves in comparison.curves.items()
        if all(curve.structure for curve in curves)
    ]
    columns = ["learner", "unit", *(f"{level}%" for level in comparison.levels)]
    title = f"Model size with {CORRUPTIONS[comparison.corruption].title}"
    return Table(f"sizes-{comparison.corruption}", title, columns, rows)


def card(profile: Profile) -> Card:
    can, cost, use = profile.representation, profile.efficiency, profile.practicality
    takes = [
        name.replace("_", " ")
        for name, able in can.capabilities.items()
        if able and name not in ("incremental", "binary_class")
    ]
    slopes = [f"{name} {number(response.error_slope)}" for name, response in profile.resilience.items()]
    fit_ms, predict_ms = 1000 * (cost.fit_seconds or 0), 1000 * (cost.predict_seconds or 0)
    facts = {
        "Takes": ", ".join(takes),
        "Learns row by row": "yes" if can.capabilities["incremental"] else "no",
        "Bias, variance": f"{number(can.bias)}, {number(can.variance)}",
        "CPU time a fold": f"{fit_ms:,.1f} ms to fit, {predict_ms:,.1f} ms to predict",
        "Model": f"{(cost.model_bytes or 0) / 1000:,.0f} kB, {'readable' if use.readable else 'not readable'}",
        "Error slopes": ", ".join(slopes),
        "Options": f"{len(use.options)}" + ("; tunes itself" if use.tunes_itself else ""),
        "Measured on": counted(len(profile.checksums), "dataset"),
    }
    return Card(profile.name, list(facts.items()))


def resilience(profiles: Sequence[Profile]) -> list[Block]:
    groups = [found for name in CORRUPTIONS if (found := comparisons(profiles, name))]
    blocks: list[Block] = [overview_figure([group[0] for group in groups])] if groups else []
    for widest, *narrower in groups:
        blocks += [slope_table(widest), curve_figure(widest, "errors"), curve_figure(widest, "seconds")]
        if widest.corruption == "irrelevant" and (check := information_check(profiles)):
            blocks += [Figure("mutual-information", *check), size_table(widest, profiles)]
        blocks += [slope_table(each, folded=True) for each in narrower]
    blocks.append(missed_table(profiles))
    return [block for block in blocks if not isinstance(block, Table) or block.rows]
