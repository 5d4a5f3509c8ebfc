"""Sets the methods that were tuned in one folder side by side, on the rows that all of them were scored on."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from wekatune.experiment.plan import BASELINE, METHOD, YARDSTICK
from wekatune.experiment.record import Result, Run
from wekatune.metrics import statistics
from wekatune.report import significance
from wekatune.report.render.blocks import Block, Cell, ReportTable, number, p_text
from wekatune.report.suite import ratios
from wekatune.report.suite.suite_run import SuiteRun


@dataclass(frozen=True)
class Rival:
    """One method's results on the shared rows."""

    position: int
    """Its place among each result's entries."""
    results: list[Result]

    @property
    def errors(self) -> list[float]:
        return ratios.errors(self.results, self.position)

    @property
    def fold_errors(self) -> list[float | None]:
        """On its first dataset."""
        return self.results[0].entries[self.position].by_fold.get("error", [])

    @property
    def summary(self) -> ratios.Summary:
        return ratios.Summary.of(self.results, self.position)


def rivals(main: Run, runs: Sequence[Run]) -> dict[str, Rival]:
    """By heading: the main run's method, every other that shares rows with it, the baseline and Naive Bayes."""
    others, digests = _sharing_rows(main, runs)
    if not digests:
        return {}
    methods = [(run, METHOD) for run in [main, *others]]
    methods += [(main, BASELINE), (main, YARDSTICK)]
    by_heading: dict[str, Rival] = {}
    for run, position in methods:
        by_digest = {result.rows_digest: result for result in run.results}
        rival = Rival(position, [by_digest[digest] for digest in digests])
        by_heading.setdefault(run.heading(position), rival)
    return by_heading


def _sharing_rows(main: Run, runs: Sequence[Run]) -> tuple[list[Run], list[str]]:
    """The other runs that can be set beside the main one, and the digests of the test rows that all of them have.

    Later runs have the first say: an earlier one is left out if it has none of the rows that those share.
    """
    shared = {result.rows_digest for result in main.results if result.scored}
    others: list[Run] = []
    for run in reversed(runs):
        overlap = shared & {result.rows_digest for result in run.results}
        if run is not main and run.command == main.command and overlap:
            shared = overlap
            others.insert(0, run)
    in_order = dict.fromkeys(result.rows_digest for result in main.results)
    return others, [digest for digest in in_order if digest in shared]


def _best_first(by_heading: dict[str, Rival]) -> dict[str, Rival]:
    headings = sorted(by_heading, key=lambda heading: by_heading[heading].summary.mean or 0)
    return {heading: by_heading[heading] for heading in headings}


def _errors(by_heading: dict[str, Rival]) -> dict[str, list[float]]:
    return {heading: rival.errors for heading, rival in by_heading.items()}


def means_table(suite_run: SuiteRun, runs: Sequence[Run]) -> ReportTable | None:
    main = suite_run.run
    methods = _best_first(rivals(main, runs))
    if not methods:
        return None
    shared = methods[main.title].results
    rows = []
    for heading, rival in methods.items():
        row: list[Cell] = [heading, number(fmean(rival.errors), ".1%"), number(rival.summary.mean)]
        if len(shared) > 1:
            row.append(rival.summary.interval)
        rows.append(row)

    if len(shared) > 1:
        title = f"Methods on the {suite_run.suite} suite ({len(shared)} datasets)"
        columns = ["method", "mean error", "mean ratio", "95% interval"]
    else:
        title = f"Methods on {shared[0].dataset}"
        columns = ["method", "error", "ratio"]
    return ReportTable(f"comparison-{main.command}", title, columns, rows)


def others_table(suite_run: SuiteRun, runs: Sequence[Run]) -> ReportTable | None:
    """The other runs' methods, by dataset."""
    main = suite_run.run
    others = {
        heading: rival.results
        for heading, rival in _best_first(rivals(main, runs)).items()
        if rival.position == METHOD and heading != main.title
    }
    if not others:
        return None
    rows: list[list[Cell]] = []
    for on_one_dataset in zip(*others.values(), strict=True):
        cells = [ratios.ratio_cell(result, METHOD) for result in on_one_dataset]
        rows.append([on_one_dataset[0].dataset, *cells])
    title = f"The other methods{suite_run.where}: errorC/errorNB, then the error rate"
    return ReportTable(f"others-{main.command}", title, ["dataset", *others], rows, folded=True)


def tests(suite_run: SuiteRun, runs: Sequence[Run]) -> list[Block | None]:
    """Whether the methods differ by more than chance."""
    main = suite_run.run
    methods = rivals(main, runs)
    if not methods:
        return []
    name = f"comparison-{main.command}"
    shared = methods[main.title].results
    if len(shared) == 1:
        return [_pairs_on_one_dataset(name, shared[0], _best_first(methods))]
    scope = f"the {suite_run.suite} suite"
    return [
        significance.wilcoxon_table(name, scope, _errors(_best_first(methods)), "error rates"),
        significance.rank_figure(f"ranks-{main.command}", scope, _errors(methods)),
    ]


def _pairs_on_one_dataset(name: str, result: Result, methods: dict[str, Rival]) -> Block:
    if not result.entries[METHOD].by_fold:
        return "One split of one dataset allows no test between methods. --outer-folds 10 gives one."

    def test(first: str, second: str) -> float | None:
        test_to_train = result.folds.test_to_train
        return statistics.corrected_t_test(methods[first].fold_errors, methods[second].fold_errors, test_to_train)

    note = "The corrected resampled t-test, on the outer folds' error rates."
    return significance.pairs_table(name, result.dataset, _errors(methods), test, note)


def against_baseline(run: Run) -> str:
    """One sentence on whether the method beats the baseline."""
    method_errors = ratios.errors(run.results, METHOD)
    baseline_errors = ratios.errors(run.results, BASELINE)
    p = statistics.wilcoxon(method_errors, baseline_errors)
    if p is None:
        verdict = "these are too few datasets for a test"
    elif p < statistics.LEVEL:
        verdict = f"that is more than chance would explain (Wilcoxon, {p_text(p)})"
    else:
        verdict = f"that is within what chance would explain (Wilcoxon, {p_text(p)})"
    tally = statistics.Tally.of(method_errors, baseline_errors)
    return (
        f"{run.title} beats {run.heading(BASELINE)} on {tally.wins} of {len(method_errors)} datasets "
        f"and loses on {tally.losses}; {verdict}."
    )
