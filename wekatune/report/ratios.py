"""The study's three tables, for any run: ratios by dataset, the datasets' sizes, and the summary."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, geometric_mean, median

from wekatune.errors import counted
from wekatune.report import statistics
from wekatune.report.blocks import Cell, Figure, Number, Table, count, number
from wekatune.report.charts import Dots
from wekatune.study import catalogue
from wekatune.study.records import Result, Role, Run

SMOOTHING = "0.5 is added to both error counts, since a count can be 0"
_COMPARED: tuple[Role, ...] = ("baseline", "tuned")


@dataclass(frozen=True)
class Summary:
    """One learner's ratios over datasets."""

    ratios: dict[str, float]
    geometric_mean: float | None
    record: tuple[int, int, int]
    """Wins, ties and losses against Naive Bayes."""

    @classmethod
    def of(cls, results: Sequence[Result], role: Role) -> "Summary":
        ratios = {each.dataset: ratio for each in results if (ratio := each.ratio(role)) is not None}
        smoothed = [each.smoothed_ratio(role) for each in results if each.dataset in ratios]
        return cls(ratios, geometric_mean(smoothed) if smoothed else None, record(results, role, "nb"))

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


def record(results: Sequence[Result], role: Role, against: Role) -> tuple[int, int, int]:
    gaps = [round(each.wrong[role] - each.wrong[against], 9) for each in results if each.scored]
    return sum(gap < 0 for gap in gaps), gaps.count(0), sum(gap > 0 for gap in gaps)


def record_cell(found: tuple[int, int, int]) -> Number:
    return Number(found[0] - found[2], "/".join(map(str, found)))


def suite_name(run: Run) -> str:
    return "development" if run.stage == "tune" else "evaluation"


def ratio_table(run: Run, *, folded: bool = False) -> Table:
    options = [] if run.plan.method.members else list(run.plan.method.grid)
    rows = [
        [
            result.dataset + (" (partial)" if result.partial else ""),
            *map(count, (result.train_rows, result.test_rows, result.features)),
            number(result.error("nb"), ".1%"),
            *(_ratio_cell(result, role) for role in _COMPARED),
            *(_value_cell(result.best.setting[option]) for option in options),
        ]
        for result in run.results
    ]
    summaries = [Summary.of(run.results, role) for role in _COMPARED]
    lines = {
        "mean": [number(each.mean) for each in summaries],
        "median": [number(each.median) for each in summaries],
        "geometric mean": [number(each.geometric_mean) for each in summaries],
        "wins/ties/losses": [record_cell(each.record) for each in summaries],
    }
    several = sum(bool(result.scored) for result in run.results) > 1
    notes = ["Cells give errorC/errorNB, then the error rate. Below 1 is better than Naive Bayes."]
    if several:
        notes.append(f"Wins are against Naive Bayes. For the geometric mean, {SMOOTHING}.")
    return Table(
        f"table1-{run.name}-{run.stage}",
        f"Table 1. {run.title} on the {suite_name(run)} suite" if run.results[1:] else f"Table 1. {run.title}",
        ["dataset", "train", "test", "features", "NB error", *map(run.heading, _COMPARED), *options],
        rows,
        [[name, *[""] * 4, *cells, *[""] * len(options)] for name, cells in lines.items()] if several else [],
        notes + caveats(run),
        folded,
    )


def _ratio_cell(result: Result, role: Role) -> Number:
    if not result.scored:
        return Number(None, "no score")
    ratio = result.ratio(role)
    return Number(ratio, f"{number(ratio, '.2f', 'undefined')} ({result.error(role):.1%})")


def _value_cell(text: str) -> Cell:
    try:
        return Number(float(text), text)
    except ValueError:
        return text


def caveats(run: Run) -> list[str]:
    notes = []
    if undefined := sum(bool(each.scored) and each.ratio("tuned") is None for each in run.results):
        notes.append(f"{counted(undefined, 'dataset')} left out of the means: Naive Bayes makes no error there.")
    if unscored := sum(not each.scored for each in run.results):
        notes.append(f"{counted(unscored, 'dataset')} with no test labels got predictions and no score.")
    if run.results[1:] and (held := [each.dataset for each in run.results if each.estimate == "held-out third"]):
        notes.append(f"Scored on a held-out third, and then refitted on all rows: {', '.join(held)}.")
    if run.results[1:] and run.plan.outer_folds:
        notes.append(f"Scored by {run.plan.outer_folds}-fold nested cross-validation; the models use all rows.")
    if any(each.partial for each in run.results):
        notes.append("Partial: the time limit ended the search before every setting was scored.")
    notes += part_of_suite([each.study_split for each in run.results])
    return notes + [f"{failure.dataset} failed: {failure.cause}" for failure in run.failures]


def part_of_suite(study_splits: Sequence[str | None]) -> list[str]:
    suites = Counter(split.partition("/")[0] for split in set(study_splits) if split)
    return [
        f"This covers {found} of the {catalogue.suite_size(suite)} splits of the study's {catalogue.SUITES[suite]} "
        "suite; `wekatune data fetch` gets them all."
        for suite, found in sorted(suites.items())
        if found < catalogue.suite_size(suite)
    ]


def size_table(runs: Sequence[Run]) -> Table:
    both_suites = len({run.stage for run in runs}) > 1
    rows: dict[object, list[Cell]] = {
        (result.dataset, run.stage): [
            result.dataset,
            *[suite_name(run)] * both_suites,
            *map(count, (result.train_rows, result.test_rows, result.features, len(result.labels))),
            result.estimate,
        ]
        for run in runs
        for result in run.results
    }
    columns = ["dataset", *["suite"] * both_suites, "train", "test", "features", "classes", "scored on"]
    return Table("table2", "Table 2. The datasets", columns, list(rows.values()), folded=len(rows) > 12)


def summary_table(runs: Sequence[Run]) -> Table:
    rows: dict[tuple[object, ...], list[Cell]] = {}
    notes = [f"Wins/ties/losses are against Naive Bayes. For the geometric mean, {SMOOTHING}."]
    for run in sorted(runs, key=suite_name):
        for role in _COMPARED:
            summary, heading = Summary.of(run.results, role), run.heading(role)
            rows[run.stage, heading, *summary.ratios.items()] = [
                suite_name(run),
                heading,
                number(summary.mean),
                summary.interval,
                number(summary.median),
                number(summary.geometric_mean),
                record_cell(summary.record),
                count(len(summary.ratios)),
            ]
            notes += summary.carried(f"{heading} in {suite_name(run)}")
        notes += part_of_suite([each.study_split for each in run.results])
    columns = ["suite", "learner", "mean", "95% interval", "median", "geometric", "W/T/L", "datasets"]
    title = "Table 3. Summary of errorC/errorNB"
    return Table("table3", title, columns, list(rows.values()), notes=list(dict.fromkeys(notes)))


def ratio_figure(run: Run) -> Figure | None:
    results = sorted((each for each in run.results if each.scored), key=lambda each: each.smoothed_ratio("tuned"))
    if not results:
        return None
    series = {run.heading(role): [each.smoothed_ratio(role) for each in results] for role in reversed(_COMPARED)}
    suite = f" on the {suite_name(run)} suite" if results[1:] else ""
    return Figure(
        f"ratios-{run.name}-{run.stage}",
        f"Ratios{suite}. Left of the line is better than Naive Bayes. For the log axis, {SMOOTHING}.",
        Dots("error / Naive Bayes' error", [each.dataset for each in results], series),
    )
