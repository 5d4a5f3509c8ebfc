"""Sets the methods in a folder side by side, on the rows that all of them were scored on."""

from collections.abc import Sequence
from dataclasses import dataclass

from wekatune.errors import counted
from wekatune.report import statistics
from wekatune.report.blocks import Block, Cell, Figure, Number, Table, number, p_text
from wekatune.report.charts import RankDiagram
from wekatune.report.ratios import Summary, record_cell, suite_name
from wekatune.study.records import Result, Role, Run


@dataclass(frozen=True)
class Contender:
    role: Role
    results: list[Result]

    @property
    def errors(self) -> list[float]:
        return [result.error(self.role) or 0 for result in self.results]

    @property
    def summary(self) -> Summary:
        return Summary.of(self.results, self.role)


def contenders(main: Run, runs: Sequence[Run]) -> dict[str, Contender]:
    """By heading: the main run's method, every other that shares rows with it, the baseline and Naive Bayes."""
    shared = {result.rows_digest for result in main.results if result.scored}
    rivals: list[Run] = []
    for run in reversed(runs):
        overlap = shared & {result.rows_digest for result in run.results}
        if run is not main and run.stage == main.stage and overlap:
            shared, rivals = overlap, [run, *rivals]
    order = list(dict.fromkeys(result.rows_digest for result in main.results if result.rows_digest in shared))
    entries: list[tuple[Run, Role]] = [(run, "tuned") for run in (main, *rivals)]
    found: dict[str, Contender] = {}
    for run, role in [*entries, (main, "baseline"), (main, "nb")]:
        by_rows = {result.rows_digest: result for result in run.results}
        found.setdefault(run.heading(role), Contender(role, [by_rows[digest] for digest in order]))
    return found if order else {}


def paired_p(first: Contender, second: Contender) -> float | None:
    if len(first.results) > 1:
        return statistics.wilcoxon(first.errors, second.errors)
    folds = [each.results[0].fold_errors.get(each.role, []) for each in (first, second)]
    return statistics.corrected_t_test(*folds) if folds[0][1:] else None


def comparison(main: Run, runs: Sequence[Run]) -> list[Block]:
    field = contenders(main, runs)
    if not field:
        return []
    datasets = len(field[main.title].results)
    name, scope = (
        f"comparison-{main.stage}",
        f"the {suite_name(main)} suite" if datasets > 1 else field[main.title].results[0].dataset,
    )
    ranked = statistics.friedman({heading: each.errors for heading, each in field.items()})
    rows: list[list[Cell]] = [
        [
            heading,
            number(sum(each.errors) / datasets, ".1%"),
            number(each.summary.mean),
            each.summary.interval,
        ]
        for heading, each in sorted(field.items(), key=lambda item: item[1].summary.mean or 0)
    ]
    title = f"Methods on {scope}" + (f" ({datasets} datasets)" if datasets > 1 else "")
    width = 4 if datasets > 1 else 3
    columns = ["method", "mean error", "mean ratio", "95% interval"] if datasets > 1 else ["method", "error", "ratio"]
    blocks: list[Block] = [
        Table(name, title, columns, [row[:width] for row in rows]),
        _pairs(name, scope, field),
    ]
    if ranked is None:
        return blocks
    verdict = "the methods differ" if ranked.p < statistics.LEVEL else "no difference is shown, so read no more into it"
    caption = (
        f"Mean ranks on {scope}; 1 is best. Friedman's test gives {p_text(ranked.p)}: {verdict}. "
        "A bar joins methods that Nemenyi's test cannot tell apart at the 5% level."
    )
    return [
        *blocks,
        Figure(f"ranks-{main.stage}", caption, RankDiagram(ranked.ranks, ranked.critical_difference)),
    ]


def _pairs(name: str, scope: str, field: dict[str, Contender]) -> Block:
    headings = sorted(field, key=lambda heading: field[heading].summary.mean or 0)
    rows: list[list[Cell]] = []
    for position, first in enumerate(headings):
        for second in headings[position + 1 :]:
            gaps = [round(a - b, 12) for a, b in zip(field[first].errors, field[second].errors, strict=True)]
            found = sum(gap < 0 for gap in gaps), gaps.count(0), sum(gap > 0 for gap in gaps)
            p = paired_p(field[first], field[second])
            rows.append([first, second, record_cell(found), Number(p, "too few" if p is None else p_text(p))])
    datasets = len(field[headings[0]].results)
    if datasets >= statistics.FEWEST_DATASETS:
        note = "Wilcoxon's signed-rank test on error rates. Each p stands alone, uncorrected for the other pairs."
    elif datasets > 1:
        note = f"{counted(datasets, 'dataset')} are too few for a test, which needs {statistics.FEWEST_DATASETS}."
    else:
        note = "The corrected resampled t-test, on the outer folds' error rates."
        if not field[headings[0]].results[0].fold_errors:
            return "One split of one dataset allows no test between methods. --outer-folds 10 gives one."
    columns = ["method", "against", "wins/ties/losses", "test"]
    return Table(f"{name}-pairs", f"Pairs on {scope}", columns, rows, notes=[note], folded=len(rows) > 6)


def against_baseline(run: Run) -> str:
    """One sentence on whether the method beats the baseline."""
    results = [result for result in run.results if result.scored]
    tuned, baseline = Contender("tuned", results), Contender("baseline", results)
    wins = sum(a < b - 1e-12 for a, b in zip(tuned.errors, baseline.errors, strict=True))
    losses = sum(a > b + 1e-12 for a, b in zip(tuned.errors, baseline.errors, strict=True))
    if (p := statistics.wilcoxon(tuned.errors, baseline.errors)) is None:
        verdict = "these are too few datasets for a test"
    else:
        reach = "more than" if p < statistics.LEVEL else "within what"
        verdict = f"that is {reach} chance would explain (Wilcoxon, {p_text(p)})"
    score = f"on {wins} of {len(results)} datasets and loses on {losses}"
    return f"{run.title} beats {run.heading('baseline')} {score}; {verdict}."
