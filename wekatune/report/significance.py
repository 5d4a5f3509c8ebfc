"""Significance tests across datasets, for any contenders that have one figure on each."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

from wekatune.core.errors import counted
from wekatune.metrics import statistics
from wekatune.report.render.blocks import Cell, Figure, Number, ReportTable, p_text
from wekatune.report.render.charts import RankDiagram
from wekatune.report.suite.ratios import tally_cell

Losses = Mapping[str, Sequence[float]]
"""By contender, then by dataset. Lower is better."""
_MOST_PAIRS_UNFOLDED = 6


def pairs_table(
    name: str, scope: str, losses: Losses, test: Callable[[str, str], float | None], note: str
) -> ReportTable:
    """A row for each pair of contenders. `test` gives the p for two of their names."""
    rows: list[list[Cell]] = []
    for first, second in combinations(losses, 2):
        tally = statistics.Tally.of(losses[first], losses[second])
        p = test(first, second)
        rows.append([first, second, tally_cell(tally), Number(p, "too few" if p is None else p_text(p))])
    columns = ["method", "against", "wins/ties/losses", "test"]
    folded = len(rows) > _MOST_PAIRS_UNFOLDED
    return ReportTable(f"{name}-pairs", f"Pairs on {scope}", columns, rows, notes=[note], folded=folded)


def wilcoxon_table(name: str, scope: str, losses: Losses, what_is_tested: str) -> ReportTable:
    def test(first: str, second: str) -> float | None:
        return statistics.wilcoxon(losses[first], losses[second])

    datasets = len(next(iter(losses.values())))
    if datasets < statistics.FEWEST_DATASETS:
        note = f"{counted(datasets, 'dataset')} are too few for a test, which needs {statistics.FEWEST_DATASETS}."
    else:
        note = f"Wilcoxon's signed-rank test on {what_is_tested}. Each p stands alone, uncorrected for the other pairs."
    return pairs_table(name, scope, losses, test, note)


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
