"""Sets the methods that were tuned in one folder side by side, on the rows that all of them were scored on."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from wekatune.experiment import statistics
from wekatune.experiment.run import BASELINE, METHOD, YARDSTICK, Result, Run
from wekatune.report.render.blocks import Block, Cell, Table, number, p_text
from wekatune.report.sections import ranking, ratios
from wekatune.report.sections.contest import Contest


@dataclass(frozen=True)
class Rival:
    at: int
    results: list[Result]

    @property
    def errors(self) -> list[float]:
        return ratios.errors(self.results, self.at)

    @property
    def fold_errors(self) -> list[float | None]:
        """On its first dataset."""
        return self.results[0].entries[self.at].by_fold.get("error", [])

    @property
    def summary(self) -> ratios.Summary:
        return ratios.Summary.of(self.results, self.at)


def rivals(main: Run, runs: Sequence[Run]) -> dict[str, Rival]:
    """By heading: the main run's method, every other that shares rows with it, the baseline and Naive Bayes."""
    shared = {result.rows_digest for result in main.results if result.scored}
    others: list[Run] = []
    for run in reversed(runs):
        overlap = shared & {result.rows_digest for result in run.results}
        if run is not main and run.command == main.command and overlap:
            shared, others = overlap, [run, *others]
    order = list(dict.fromkeys(result.rows_digest for result in main.results if result.rows_digest in shared))
    found: dict[str, Rival] = {}
    for run, at in [*((run, METHOD) for run in (main, *others)), (main, BASELINE), (main, YARDSTICK)]:
        by_rows = {result.rows_digest: result for result in run.results}
        found.setdefault(run.heading(at), Rival(at, [by_rows[digest] for digest in order]))
    return found if order else {}


def _best_first(field: dict[str, Rival]) -> dict[str, Rival]:
    return dict(sorted(field.items(), key=lambda item: item[1].summary.mean or 0))


def means_table(contest: Contest, runs: Sequence[Run]) -> Table | None:
    main, name = contest.run, f"comparison-{contest.run.command}"
    if not (field := rivals(main, runs)):
        return None
    rows: list[list[Cell]] = [
        [heading, number(fmean(each.errors), ".1%"), number(each.summary.mean), each.summary.interval]
        for heading, each in _best_first(field).items()
    ]
    first, *more = field[main.title].results
    if not more:
        return Table(name, f"Methods on {first.dataset}", ["method", "error", "ratio"], [row[:3] for row in rows])
    title = f"Methods on the {contest.suite} suite ({1 + len(more)} datasets)"
    return Table(name, title, ["method", "mean error", "mean ratio", "95% interval"], rows)


def others_table(contest: Contest, runs: Sequence[Run]) -> Table | None:
    """The other methods by dataset."""
    main, field = contest.run, _best_first(rivals(contest.run, runs))
    others = {heading: each.results for heading, each in field.items() if each.at == METHOD and heading != main.title}
    rows: list[list[Cell]] = [
        [results[0].dataset, *(ratios.ratio_cell(result, METHOD) for result in results)]
        for results in zip(*others.values(), strict=True)
    ]
    title = f"The other methods{contest.where}: errorC/errorNB, then the error rate"
    return Table(f"others-{main.command}", title, ["dataset", *others], rows, folded=True) if rows else None


def tests(contest: Contest, runs: Sequence[Run]) -> list[Block | None]:
    """Whether the methods differ by more than chance."""
    main, name = contest.run, f"comparison-{contest.run.command}"
    if not (field := rivals(main, runs)):
        return []
    first, *more = field[main.title].results
    if not more:
        return [_pairs_on_one(name, first, _best_first(field))]
    scope = f"the {contest.suite} suite"
    return [
        ranking.wilcoxon_table(name, scope, {h: each.errors for h, each in _best_first(field).items()}, "error rates"),
        ranking.rank_figure(f"ranks-{main.command}", scope, {h: each.errors for h, each in field.items()}),
    ]


def _pairs_on_one(name: str, result: Result, field: dict[str, Rival]) -> Block:
    if not result.entries[METHOD].by_fold:
        return "One split of one dataset allows no test between methods. --outer-folds 10 gives one."

    def test(first: str, second: str) -> float | None:
        by_fold = field[first].fold_errors, field[second].fold_errors
        return statistics.corrected_t_test(*by_fold, result.folds.test_to_train)

    rows = ranking.pair_rows({heading: each.errors for heading, each in field.items()}, test)
    note = "The corrected resampled t-test, on the outer folds' error rates."
    return ranking.pairs_table(name, result.dataset, rows, note)


def against_baseline(run: Run) -> str:
    """One sentence on whether the method beats the baseline."""
    method, baseline = (ratios.errors(run.results, at) for at in (METHOD, BASELINE))
    if (p := statistics.wilcoxon(method, baseline)) is None:
        verdict = "these are too few datasets for a test"
    else:
        reach = "more than" if p < statistics.LEVEL else "within what"
        verdict = f"that is {reach} chance would explain (Wilcoxon, {p_text(p)})"
    tally = statistics.Tally.of(method, baseline)
    score = f"on {tally.wins} of {len(method)} datasets and loses on {tally.losses}"
    return f"{run.title} beats {run.heading(BASELINE)} {score}; {verdict}."
