"""Tests across datasets, for any contenders that have one figure on each."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

from wekatune.core.errors import counted
from wekatune.experiment import statistics
from wekatune.report.render.blocks import Cell, Figure, Number, Table, p_text
from wekatune.report.render.charts import RankDiagram
from wekatune.report.sections.ratios import tally_cell

Losses = Mapping[str, Sequence[float]]
"""By contender, then by dataset. Lower is better."""


def pair_rows(losses: Losses, test: Callable[[str, str], float | None]) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for first, second in combinations(losses, 2):
        p, tally = test(first, second), statistics.Tally.of(losses[first], losses[second])
        rows.append([first, second, tally_cell(tally), Number(p, "too few" if p is None else p_text(p))])
    return rows


def pairs_table(name: str, scope: str, rows: list[list[Cell]], note: str) -> Table:
    columns = ["method", "against", "wins/ties/losses", "test"]
    return Table(f"{name}-pairs", f"Pairs on {scope}", columns, rows, notes=[note], folded=len(rows) > 6)


def wilcoxon_table(name: str, scope: str, losses: Losses, figures: str) -> Table:
    datasets = len(next(iter(losses.values())))
    note = f"Wilcoxon's signed-rank test on {figures}. Each p stands alone, uncorrected for the other pairs."
    if datasets < statistics.FEWEST_DATASETS:
        note = f"{counted(datasets, 'dataset')} are too few for a test, which needs {statistics.FEWEST_DATASETS}."
    return pairs_table(name, scope, pair_rows(losses, lambda a, b: statistics.wilcoxon(losses[a], losses[b])), note)


def friedman_verdict(found: statistics.Friedman) -> str:
    verdict = "the methods differ" if found.p < statistics.LEVEL else "no difference is shown, so read no more into it"
    return f"Friedman's test gives {p_text(found.p)}: {verdict}."


def rank_figure(name: str, scope: str, losses: Losses) -> Figure | None:
    if (found := statistics.friedman(losses)) is None:
        return None
    caption = (
        f"Mean ranks on {scope}; 1 is best. {friedman_verdict(found)} "
        "A bar joins methods that Nemenyi's test cannot tell apart at the 5% level."
    )
    return Figure(name, caption, RankDiagram(found.ranks, found.critical_difference))
