"""Errors over Naive Bayes' error: by dataset, and summarised over datasets."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, geometric_mean, median

from wekatune.core.errors import counted
from wekatune.experiment.plan import BASELINE, METHOD, YARDSTICK
from wekatune.experiment.record import Result, Run
from wekatune.metrics import statistics
from wekatune.metrics.statistics import Tally
from wekatune.report.render.blocks import Cell, Figure, Number, ReportTable, count, number
from wekatune.report.render.charts import Dots
from wekatune.report.suite.suite_run import SuiteRun
from wekatune.search.grid.method import GridMethod

SMOOTHING = "0.5 is added to both error counts, since a count can be 0"
_COMPARED = (BASELINE, METHOD)
_MOST_ROWS_UNFOLDED = 12


@dataclass(frozen=True)
class Summary:
    """One learner's ratios over datasets."""

    ratios: dict[str, float]
    geometric_mean: float | None
    tally: Tally
    """Against Naive Bayes."""

    @classmethod
    def of(cls, results: Sequence[Result], position: int) -> "Summary":
        """`position` is the learner's among each result's entries. Datasets without a ratio are left out."""
        ratios = {result.dataset: ratio for result in results if (ratio := result.ratio(position)) is not None}
        smoothed = [result.smoothed_ratio(position) for result in results if result.dataset in ratios]
        return cls(ratios, geometric_mean(smoothed) if smoothed else None, tally(results, position, YARDSTICK))

    @property
    def mean(self) -> float | None:
        return fmean(self.ratios.values()) if self.ratios else None

    @property
    def median(self) -> float | None:
        return median(self.ratios.values()) if self.ratios else None

    @property
    def interval(self) -> Number:
        """The bootstrap interval of the mean."""
        interval = statistics.bootstrap_interval(list(self.ratios.values()))
        if interval is None:
            return Number(None, "too few")
        low, high = interval
        return Number(low, f"{low:.2f} to {high:.2f}")

    def outlier_notes(self, heading: str) -> list[str]:
        """A note, if one dataset moves the mean by much."""
        outlier = statistics.most_influential(self.ratios)
        if outlier is None:
            return []
        dataset, mean_without = outlier
        return [f"{dataset} carries the mean of {heading}: {self.mean:.2f} with it, {mean_without:.2f} without."]


def errors(results: Sequence[Result], position: int) -> list[float]:
    """One learner's error on each dataset that has a score."""
    return [error for result in results if (error := result.error(position)) is not None]


def tally(results: Sequence[Result], position: int, against: int) -> Tally:
    return Tally.of(errors(results, position), errors(results, against))


def tally_cell(tally: Tally) -> Number:
    return Number(tally.wins - tally.losses, f"{tally.wins}/{tally.ties}/{tally.losses}")


def ratio_table(suite_run: SuiteRun, *, folded: bool = False) -> ReportTable:
    """A row for each dataset: its size, the ratios of the baseline and the method, and the chosen setting."""
    run = suite_run.run
    options = list(run.plan.method.grid) if isinstance(run.plan.method, GridMethod) else []
    columns = ["dataset", "train", "test", "features", "NB error", run.heading(BASELINE), run.heading(METHOD), *options]
    rows = [_ratio_row(result, options) for result in run.results]

    footer = []
    notes = ["Cells give errorC/errorNB, then the error rate. Below 1 is better than Naive Bayes."]
    scored = [result for result in run.results if result.scored]
    if len(scored) > 1:
        footer = _ratio_footer(run, len(options))
        notes.append(f"Wins are against Naive Bayes. For the geometric mean, {SMOOTHING}.")
    notes += _caveats(suite_run)

    title = run.title + suite_run.where if suite_run.suite else f"{run.title} against Naive Bayes"
    return ReportTable(
        f"table1-{run.name}-{run.command}", suite_run.numbered(1, title), columns, rows, footer, notes, folded
    )


def _ratio_row(result: Result, options: Sequence[str]) -> list[Cell]:
    row: list[Cell] = [
        f"{result.dataset} (partial)" if result.partial else result.dataset,
        count(result.train_rows),
        count(result.test_rows),
        count(result.features),
        number(result.error(YARDSTICK), ".1%"),
        ratio_cell(result, BASELINE),
        ratio_cell(result, METHOD),
    ]
    if result.search:
        row += [_value_cell(result.search.best.setting[option]) for option in options]
    return row


def _ratio_footer(run: Run, option_count: int) -> list[list[Cell]]:
    summaries = [Summary.of(run.results, position) for position in _COMPARED]
    lines = {
        "mean": [number(summary.mean) for summary in summaries],
        "median": [number(summary.median) for summary in summaries],
        "geometric mean": [number(summary.geometric_mean) for summary in summaries],
        "wins/ties/losses": [tally_cell(summary.tally) for summary in summaries],
    }
    before_ratios = ["", "", "", ""]
    under_options = [""] * option_count
    return [[name, *before_ratios, *cells, *under_options] for name, cells in lines.items()]


def ratio_cell(result: Result, position: int) -> Number:
    if not result.scored:
        return Number(None, "no score")
    ratio = result.ratio(position)
    return Number(ratio, f"{number(ratio, '.2f', 'undefined')} ({result.error(position):.1%})")


def _value_cell(text: str) -> Cell:
    try:
        return Number(float(text), text)
    except ValueError:
        return text


def _caveats(suite_run: SuiteRun) -> list[str]:
    run = suite_run.run
    without_ratio = [result for result in run.results if result.scored and result.ratio(METHOD) is None]
    unscored = [result for result in run.results if not result.scored]
    held_out = [result.dataset for result in run.results if result.estimate == "held-out third"]

    notes = []
    if without_ratio:
        datasets = counted(len(without_ratio), "dataset")
        notes.append(f"{datasets} left out of the means: Naive Bayes makes no error there.")
    if unscored:
        notes.append(f"{counted(len(unscored), 'dataset')} with no test labels got predictions and no score.")
    if suite_run.several and held_out:
        notes.append(f"Scored on a held-out third, and then refitted on all rows: {', '.join(held_out)}.")
    if suite_run.several and run.plan.resampling:
        notes.append(f"Scored by {run.plan.resampling.folds}-fold nested cross-validation; the models use all rows.")
    if any(result.partial for result in run.results):
        notes.append("Partial: the time limit ended the search before every setting was scored.")
    notes += suite_run.remarks
    notes += [f"{failure.dataset} failed: {failure.cause}" for failure in run.failures]
    return notes


def size_table(suite_runs: Sequence[SuiteRun]) -> ReportTable:
    """A row for each dataset of each suite, however many runs had it."""
    results = {(result.dataset, each.suite): result for each in suite_runs for result in each.run.results}
    suites = {suite_run.suite for suite_run in suite_runs if suite_run.suite}
    names_the_suite = len(suites) > 1

    rows = []
    for (dataset, suite), result in results.items():
        row: list[Cell] = [dataset, suite] if names_the_suite else [dataset]
        row += [count(result.train_rows), count(result.test_rows), count(result.features), count(len(result.labels))]
        row.append(result.estimate)
        rows.append(row)
    columns = ["dataset", "suite"] if names_the_suite else ["dataset"]
    columns += ["train", "test", "features", "classes", "scored on"]
    title = suite_runs[-1].numbered(2, "The datasets")
    return ReportTable("table2", title, columns, rows, folded=len(rows) > _MOST_ROWS_UNFOLDED)


def summary_table(suite_runs: Sequence[SuiteRun]) -> ReportTable:
    """A row for each suite and learner, those of `tune` first."""
    rows: dict[object, list[Cell]] = {}
    notes = [f"Wins/ties/losses are against Naive Bayes. For the geometric mean, {SMOOTHING}."]
    for suite_run in sorted(suite_runs, key=lambda each: each.run.command != "tune"):
        run = suite_run.run
        suite = suite_run.suite or run.command
        for position in _COMPARED:
            heading = run.heading(position)
            summary = Summary.of(run.results, position)
            key = (suite, heading, tuple(summary.ratios.items()))  # a baseline that runs share gets one row
            rows[key] = [
                suite,
                heading,
                number(summary.mean),
                summary.interval,
                number(summary.median),
                number(summary.geometric_mean),
                tally_cell(summary.tally),
                count(len(summary.ratios)),
            ]
            notes += summary.outlier_notes(f"{heading} in {suite}")
        notes += suite_run.remarks
    columns = ["suite", "learner", "mean", "95% interval", "median", "geometric", "W/T/L", "datasets"]
    title = suite_runs[-1].numbered(3, "Summary of errorC/errorNB")
    return ReportTable("table3", title, columns, list(rows.values()), notes=list(dict.fromkeys(notes)))


def ratio_figure(suite_run: SuiteRun) -> Figure | None:
    run = suite_run.run
    results = [result for result in run.results if result.scored]
    if not results:
        return None
    results.sort(key=lambda result: result.smoothed_ratio(METHOD))
    series = {}
    for position in (METHOD, BASELINE):
        series[run.heading(position)] = [result.smoothed_ratio(position) for result in results]
    return Figure(
        f"ratios-{run.name}-{run.command}",
        f"Ratios{suite_run.where}. Left of the line is better than Naive Bayes. For the log axis, {SMOOTHING}.",
        Dots("error / Naive Bayes' error", [result.dataset for result in results], series),
    )
