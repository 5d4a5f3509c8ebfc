"""Significance tests across datasets, for any contenders that have one figure on each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from wekatune.core.errors import counted
from wekatune.metrics import statistics
from wekatune.report.render.blocks import Block, Cell, Figure, Number, ReportTable, p_text
from wekatune.report.render.charts import RankDiagram
from wekatune.report.suite.ratios import tally_cell

Losses = Mapping[str, Sequence[float]]
"""By contender, then by dataset. Lower is better."""
_MOST_PAIRS_UNFOLDED = 6


def pairs_table(
    name: str, scope: str, losses: Losses, test: Callable[[str, str], float | None], note: str
) -> ReportTable:
    """A row for each pair of contenders. `test` gives the p for two of their names."""
    pairs = list(combinations(losses, 2))
    alone = [test(first, second) for first, second in pairs]
    rows: list[list[Cell]] = []
    for (first, second), p in zip(pairs, statistics.holm(alone), strict=True):
        tally = statistics.Tally.of(losses[first], losses[second])
        rows.append([first, second, tally_cell(tally), Number(p, "too few" if p is None else p_text(p))])
    tested = sum(p is not None for p in alone)
    if tested > 1:
        note += f" Each p is corrected for the {tested} pairs by Holm's method."
    columns = ["method", "against", "datasets ahead/level/behind", "test"]
    folded = len(rows) > _MOST_PAIRS_UNFOLDED
    return ReportTable(f"{name}-pairs", f"Pairs on {scope}", columns, rows, notes=[note], folded=folded)


def wilcoxon_table(name: str, scope: str, losses: Losses, what_is_tested: str) -> ReportTable:
    def test(first: str, second: str) -> float | None:
        return statistics.wilcoxon(losses[first], losses[second])

    datasets = len(next(iter(losses.values())))
    if datasets < statistics.FEWEST_DATASETS:
        note = f"{counted(datasets, 'dataset')} are too few for a test, which needs {statistics.FEWEST_DATASETS}."
    else:
        note = f"Wilcoxon's signed-rank test on {what_is_tested}."
    table = pairs_table(name, scope, losses, test, note)
    lowest = 2 ** (1 - datasets) * len(table.rows)  # where one contender is ahead on every dataset
    if datasets >= statistics.FEWEST_DATASETS and lowest > statistics.LEVEL:
        too_many = f"With {datasets} datasets and so many pairs, no corrected p can reach 0.05, whatever the results."
        return replace(table, notes=[*table.notes, too_many])
    return table


def in_brief(pairs: ReportTable) -> Block:
    """Only the pairs that differ."""
    p_values = [cell.value if isinstance(cell, Number) else None for *_, cell in pairs.rows]
    differing = [row for row, p in zip(pairs.rows, p_values, strict=True) if p is not None and p < statistics.LEVEL]
    if not differing:
        return " ".join([f"{pairs.title}: none of the {len(pairs.rows)} differs significantly.", *pairs.notes])
    return replace(pairs, rows=differing, notes=[*pairs.notes, "Only the pairs that differ significantly are shown."])


def friedman_verdict(friedman: statistics.Friedman) -> str:
    if friedman.p < statistics.LEVEL:
        verdict = "the methods differ"
    else:
        verdict = "no difference is shown, so read no more into it"
    return f"Friedman's test gives {p_text(friedman.p)}: {verdict}."


def rank_figure(name: str, scope: str, losses: Losses) -> Figure | None:
    friedman = statistics.friedman(losses)
    if friedman is None:
        return None
    caption = (
        f"Mean ranks on {scope}; 1 is best. {friedman_verdict(friedman)} "
        "A bar joins methods that Nemenyi's test cannot tell apart at the 5% level."
    )
    return Figure(name, caption, RankDiagram(friedman.ranks, friedman.critical_difference))
