"""Errors over Naive Bayes' error: by dataset, and summarised over datasets."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, geometric_mean, median

from wekatune.core.errors import counted
from wekatune.experiment import statistics
from wekatune.experiment.run import BASELINE, METHOD, YARDSTICK, Result
from wekatune.experiment.statistics import Tally
from wekatune.report.render.blocks import Cell, Figure, Number, Table, count, number
from wekatune.report.render.charts import Dots
from wekatune.report.sections.contest import Contest

SMOOTHING = "0.5 is added to both error counts, since a count can be 0"
_COMPARED = (BASELINE, METHOD)


@dataclass(frozen=True)
class Summary:
    """One learner's ratios over datasets."""

    ratios: dict[str, float]
    geometric_mean: float | None
    tally: Tally
    """Against Naive Bayes."""

    @classmethod
    def of(cls, results: Sequence[Result], at: int) -> "Summary":
        ratios = {each.dataset: ratio for each in results if (ratio := each.ratio(at)) is not None}
        smoothed = [each.smoothed_ratio(at) for each in results if each.dataset in ratios]
        return cls(ratios, geometric_mean(smoothed) if smoothed else None, tally(results, at, YARDSTICK))

    @property
    def mean(self) -> float | None:
        return fmean(self.ratios.values()) if self.ratios else None

    @property
    def median(self) -> float | None:
        return median(self.ratios.values()) if self.ratios else None

    @property
    def interval(self) -> Number:
        found = statistics.bootstrap_interval(list(self.ratios.values()))
        return Number(found[0], f"{found[0]:.2f} to {found[1]:.2f}") if found else number(None, absent="too few")

    def carried(self, heading: str) -> list[str]:
        found = statistics.carrier(self.ratios)
        return (
            [f"{found[0]} carries the mean of {heading}: {self.mean:.2f} with it, {found[1]:.2f} without."]
            if found
            else []
        )


def errors(results: Sequence[Result], at: int) -> list[float]:
    return [error for result in results if (error := result.error(at)) is not None]


def tally(results: Sequence[Result], at: int, against: int) -> Tally:
    return Tally.of(errors(results, at), errors(results, against))


def tally_cell(found: Tally) -> Number:
    return Number(found.wins - found.losses, "/".join(map(str, found)))


def ratio_table(contest: Contest, *, folded: bool = False) -> Table:
    run = contest.run
    options = list(run.plan.method.grid)
    rows = [
        [
            result.dataset + (" (partial)" if result.partial else ""),
            *map(count, (result.train_rows, result.test_rows, result.features)),
            number(result.error(YARDSTICK), ".1%"),
            *(ratio_cell(result, at) for at in _COMPARED),
            *(_value_cell(result.search.best.setting[option]) for option in options if result.search),
        ]
        for result in run.results
    ]
    summaries = [Summary.of(run.results, at) for at in _COMPARED]
    lines = {
        "mean": [number(each.mean) for each in summaries],
        "median": [number(each.median) for each in summaries],
        "geometric mean": [number(each.geometric_mean) for each in summaries],
        "wins/ties/losses": [tally_cell(each.tally) for each in summaries],
    }
    several = sum(bool(result.scored) for result in run.results) > 1
    notes = ["Cells give errorC/errorNB, then the error rate. Below 1 is better than Naive Bayes."]
    if several:
        notes.append(f"Wins are against Naive Bayes. For the geometric mean, {SMOOTHING}.")
    return Table(
        f"table1-{run.name}-{run.command}",
        contest.numbered(1, run.title + contest.where if contest.suite else f"{run.title} against Naive Bayes"),
        ["dataset", "train", "test", "features", "NB error", *map(run.heading, _COMPARED), *options],
        rows,
        [[name, *[""] * 4, *cells, *[""] * len(options)] for name, cells in lines.items()] if several else [],
        notes + caveats(contest),
        folded,
    )


def ratio_cell(result: Result, at: int) -> Number:
    if not result.scored:
        return Number(None, "no score")
    ratio = result.ratio(at)
    return Number(ratio, f"{number(ratio, '.2f', 'undefined')} ({result.error(at):.1%})")


def _value_cell(text: str) -> Cell:
    try:
        return Number(float(text), text)
    except ValueError:
        return text


def caveats(contest: Contest) -> list[str]:
    run, notes = contest.run, []
    if undefined := sum(bool(each.scored) and each.ratio(METHOD) is None for each in run.results):
        notes.append(f"{counted(undefined, 'dataset')} left out of the means: Naive Bayes makes no error there.")
    if unscored := sum(not each.scored for each in run.results):
        notes.append(f"{counted(unscored, 'dataset')} with no test labels got predictions and no score.")
    if contest.several and (held := [each.dataset for each in run.results if each.estimate == "held-out third"]):
        notes.append(f"Scored on a held-out third, and then refitted on all rows: {', '.join(held)}.")
    if contest.several and run.plan.resampling:
        notes.append(f"Scored by {run.plan.resampling.folds}-fold nested cross-validation; the models use all rows.")
    if any(each.partial for each in run.results):
        notes.append("Partial: the time limit ended the search before every setting was scored.")
    return [*notes, *contest.remarks] + [f"{failure.dataset} failed: {failure.cause}" for failure in run.failures]


def size_table(contests: Sequence[Contest]) -> Table:
    both_suites = len({contest.suite for contest in contests} - {""}) > 1
    rows: dict[object, list[Cell]] = {
        (result.dataset, contest.suite): [
            result.dataset,
            *[contest.suite] * both_suites,
            *map(count, (result.train_rows, result.test_rows, result.features, len(result.labels))),
            result.estimate,
        ]
        for contest in contests
        for result in contest.run.results
    }
    columns = ["dataset", *["suite"] * both_suites, "train", "test", "features", "classes", "scored on"]
    title = contests[-1].numbered(2, "The datasets")
    return Table("table2", title, columns, list(rows.values()), folded=len(rows) > 12)


def summary_table(contests: Sequence[Contest]) -> Table:
    rows: dict[tuple[object, ...], list[Cell]] = {}
    notes = [f"Wins/ties/losses are against Naive Bayes. For the geometric mean, {SMOOTHING}."]
    for contest in sorted(contests, key=lambda contest: contest.run.command != "tune"):
        suite = contest.suite or contest.run.command
        for at in _COMPARED:
            summary, heading = Summary.of(contest.run.results, at), contest.run.heading(at)
            rows[suite, heading, *summary.ratios.items()] = [
                suite,
                heading,
                number(summary.mean),
                summary.interval,
                number(summary.median),
                number(summary.geometric_mean),
                tally_cell(summary.tally),
                count(len(summary.ratios)),
            ]
            notes += summary.carried(f"{heading} in {suite}")
        notes += contest.remarks
    columns = ["suite", "learner", "mean", "95% interval", "median", "geometric", "W/T/L", "datasets"]
    title = contests[-1].numbered(3, "Summary of errorC/errorNB")
    return Table("table3", title, columns, list(rows.values()), notes=list(dict.fromkeys(notes)))


def ratio_figure(contest: Contest) -> Figure | None:
    run = contest.run
    results = sorted((each for each in run.results if each.scored), key=lambda each: each.smoothed_ratio(METHOD))
    if not results:
        return None
    series = {run.heading(at): [each.smoothed_ratio(at) for each in results] for at in reversed(_COMPARED)}
    return Figure(
        f"ratios-{run.name}-{run.command}",
        f"Ratios{contest.where}. Left of the line is better than Naive Bayes. For the log axis, {SMOOTHING}.",
        Dots("error / Naive Bayes' error", [each.dataset for each in results], series),
    )
