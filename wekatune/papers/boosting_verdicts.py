"""Sets the boosting paper's figures and claims beside what was measured on its data."""

from collections.abc import Sequence
from statistics import fmean

from wekatune.core.errors import counted
from wekatune.experiment.plan import BASELINE, METHOD, YARDSTICK
from wekatune.experiment.record import Result, Run
from wekatune.experiment.sweep_record import Sweep
from wekatune.metrics import statistics
from wekatune.papers import catalogue
from wekatune.papers.boosting_claims import RULES, boosting_claims
from wekatune.papers.catalogue import part_of_suite
from wekatune.papers.claims import Replication, claims_table, how_many_hold
from wekatune.papers.framing import READINGS, faithful_results
from wekatune.report.render.blocks import Block, Cell, Number, ReportTable, number, p_text
from wekatune.report.suite.ratios import Summary, errors, tally
from wekatune.search.method_file import load_method

_PRINTED_MEANS = {
    ("dev", BASELINE): 2.4,
    ("dev", METHOD): 0.9,
    ("eval", BASELINE): 2.1,
    ("eval", METHOD): 1.2,
}
_TOLERANCE = 0.0101  # the paper cuts off some figures where it rounds others
_MATCH_MARK = "="
_MOST_ROWS_UNFOLDED = 12
_MEANINGS = {"LB": "its baseline", "L5": "its method as described", "L5 printed": "a simpler form of that method"}
_INTRODUCTION = (
    'Kang and Michalak, "Enhanced version of AdaBoostM1 with J48 Tree learning method", boost J48 trees with '
    "resampling, and tune the weight threshold P and the number of rounds I. That is L5. L5 printed is a second "
    "reading, without resampling or the search over I. The baseline LB is AdaBoostM1 at its defaults. "
    "A ratio is a method's test error over that of Naive Bayes (NB), so lower is better."
)


def boosting_replication(runs: Sequence[Run], sweeps: Sequence[Sweep]) -> Replication | None:
    """None if the results have nothing to do with the study."""
    claims = boosting_claims(runs, sweeps)
    by_split = _beside_table_1(runs)
    tables = [
        _beside_table_3(runs),
        claims_table("paper-claims", "The boosting paper's claims", claims, RULES),
        by_split,
        _beside_table_2(runs),
        _effect_of_shuffling(runs),
    ]
    tables = [table for table in tables if table.rows]
    if not tables:
        return None
    verdict = f"The boosting study: {how_many_hold(claims)}."
    if by_split.rows:
        verdict += f" {_how_far_it_reproduces(by_split)}"
    first, *others = tables
    return Replication(verdict, [first, _INTRODUCTION, *others])


def headline(runs: Sequence[Run]) -> str | None:
    """Whether the paper's method beats its baseline, on as many of its splits as were run."""
    for name in reversed(READINGS):
        by_suite = {suite: list(faithful_results(runs, name, suite).values()) for suite in catalogue.SUITES}
        if results := [result for of_suite in by_suite.values() for result in of_suite]:
            heading = load_method(name).heading
            means = [_mean_ratios(of_suite, suite) for suite, of_suite in by_suite.items() if of_suite]
            ratios = f"Its error over Naive Bayes' error averages {', and '.join(means)}."
            return f"{_whether_it_beats(heading, results)} {ratios}"
    return None


def _whether_it_beats(heading: str, results: Sequence[Result]) -> str:
    wins, _, losses = tally(results, METHOD, BASELINE)
    p = statistics.wilcoxon(errors(results, METHOD), errors(results, BASELINE))
    is_shown = p is not None and p < statistics.LEVEL and wins > losses
    test = "too few for a test" if p is None else f"Wilcoxon, {p_text(p)}"
    return (
        f"{heading}, the paper's boosted trees, {'beats' if is_shown else 'is not shown to beat'} its baseline LB: "
        f"it is ahead on {wins} of {counted(len(results), 'dataset')} and behind on {losses} ({test})."
    )


def _mean_ratios(results: Sequence[Result], suite: str) -> str:
    method, baseline = (number(Summary.of(results, position).mean, ".2f") for position in (METHOD, BASELINE))
    return f"{method} against LB's {baseline} on {counted(len(results), f'{catalogue.SUITES[suite]} dataset')}"


def beside_the_paper(run: Run, tuned: Run | None) -> list[Block]:
    """For the terminal. `tuned` is the run of `tune` that an `evaluate` follows."""
    by_split = _beside_table_1([run])
    means = _beside_table_3([tuned, run] if tuned else [run])
    blocks: list[Block] = [table for table in (by_split, means) if table.rows]
    if by_split.rows and not faithful_results([run], "l5-printed", "dev"):
        blocks.append("The paper's L5 column comes from a simpler form of its method. --method l5-printed gives it.")
    return blocks


def _how_far_it_reproduces(by_split: ReportTable) -> str:
    matches = dict(zip(by_split.columns, by_split.footer[0], strict=True))
    parts = [f"{matches[heading]} for {meaning}" for heading, meaning in _MEANINGS.items() if heading in matches]
    return f"Dataset by dataset, its printed results reproduce: {'; '.join(parts)}."


def _beside_table_1(runs: Sequence[Run]) -> ReportTable:
    """The ratio and the error on each development split."""
    by_reading = {name: results for name in READINGS if (results := faithful_results(runs, name, "dev"))}
    of_any_reading: dict[str, Result] = {}
    for results in by_reading.values():
        of_any_reading |= results
    paper_rows = [row for row in catalogue.shipped_rows("paper") if row["dataset"] in of_any_reading]

    columns: dict[str, Sequence[Cell]] = {"dataset": [row["dataset"] for row in paper_rows]}
    footer: list[Cell] = ["matches"]

    def add_printed(heading: str, learner: str) -> None:
        columns[heading] = [_printed_cell(row, learner) for row in paper_rows]
        footer.append("")

    def add_measured(heading: str, learner: str, results: dict[str, Result], position: int) -> None:
        cells = [_measured_cell(row, learner, results.get(row["dataset"]), position) for row in paper_rows]
        matches = sum(cell.text.endswith(_MATCH_MARK) for cell in cells)
        columns[heading] = cells
        footer.append(Number(None, f"{matches} of {len(cells)}"))

    add_printed("LB, paper", "lb")
    add_measured("LB", "lb", of_any_reading, BASELINE)
    add_printed("L5, paper", "l5")
    for name, results in by_reading.items():
        add_measured(load_method(name).heading, "l5", results, METHOD)

    notes = ["Cells give the ratio, then the error rate. = marks a match with the paper, within 0.01 in both."]
    notes += part_of_suite([result.known_as for result in of_any_reading.values()])
    rows = list(zip(*columns.values(), strict=True))
    title = "Each development split, beside the paper's Table 1"
    folded = len(rows) > _MOST_ROWS_UNFOLDED
    return ReportTable("paper-table1", title, list(columns), rows, [footer], notes, folded)


def _printed_figures(paper_row: dict[str, str], learner: str) -> tuple[float, float]:
    """The ratio and the error that the paper gives for `lb` or `l5`."""
    return float(paper_row[f"{learner}_ratio"]), float(paper_row[f"{learner}_error"])


def _printed_cell(paper_row: dict[str, str], learner: str) -> Number:
    ratio, error = _printed_figures(paper_row, learner)
    return Number(ratio, f"{ratio:.2f} ({error:.2f})")


def _measured_cell(paper_row: dict[str, str], learner: str, result: Result | None, position: int) -> Number:
    if result is None:
        return number(None)
    ratio = result.ratio(position)
    error = result.error(position)
    if ratio is None or error is None:
        return number(None)
    printed_ratio, printed_error = _printed_figures(paper_row, learner)
    matches = abs(ratio - printed_ratio) < _TOLERANCE and abs(error - printed_error) < _TOLERANCE
    mark = _MATCH_MARK if matches else "x"
    return Number(ratio, f"{ratio:.2f} ({error:.2f}) {mark}")


def _beside_table_2(runs: Sequence[Run]) -> ReportTable:
    """The size of each evaluation split."""
    results: dict[str, Result] = {}
    for name in READINGS:
        results |= faithful_results(runs, name, "eval")
    printed_sizes = {
        row["dataset"]: f"{row['train_rows']}/{row['test_rows']}/{row['features']}"
        for row in catalogue.shipped_rows("paper-table2")
    }
    rows = []
    for dataset, result in results.items():
        measured = f"{result.train_rows}/{result.test_rows}/{result.features}"
        printed = printed_sizes.get(dataset, "not listed")
        rows.append([dataset, printed, measured, "reproduces" if measured == printed else "differs"])
    title = "Training rows/test rows/features of each evaluation split, beside the paper's Table 2"
    return ReportTable("paper-table2", title, ["dataset", "paper", "measured", "verdict"], rows, folded=True)


def _beside_table_3(runs: Sequence[Run]) -> ReportTable:
    """The mean ratio on each suite."""
    rows: list[list[Cell]] = []
    for (suite, position), printed in _PRINTED_MEANS.items():
        for name in READINGS:
            results = list(faithful_results(runs, name, suite).values())
            if not results:
                continue
            heading = load_method(name if position == METHOD else "lb").heading
            mean = Summary.of(results, position).mean
            if len(results) != catalogue.suite_size(suite):
                verdict = f"only {len(results)} of {catalogue.suite_size(suite)} splits"
            elif round(mean or 0, 1) == printed:
                verdict = "reproduces"
            else:
                verdict = "differs"
            row: list[Cell] = [catalogue.SUITES[suite], heading, number(printed, ".1f"), number(mean), verdict]
            if row not in rows:  # both readings have the same baseline
                rows.append(row)
    columns = ["suite", "learner", "paper", "measured", "verdict"]
    note = "A ratio is a learner's test error over Naive Bayes' error. Lower is better."
    return ReportTable("paper-table3", "Mean ratios, beside the paper's Table 3", columns, rows, notes=[note])


def _effect_of_shuffling(runs: Sequence[Run]) -> ReportTable:
    """Some of the study's files are sorted, so that their test rows are unlike their training rows."""
    name = next((name for name in READINGS if faithful_results(runs, name, "dev", reshuffled=True)), "l5")
    heading = load_method(name).heading
    as_is = faithful_results(runs, name, "dev")
    shuffled = faithful_results(runs, name, "dev", reshuffled=True)

    def change_in_error(dataset: str) -> float:
        return (shuffled[dataset].error(METHOD) or 0) - (as_is[dataset].error(METHOD) or 0)

    datasets = sorted((dataset for dataset in as_is if dataset in shuffled), key=change_in_error)
    by_column: dict[str, dict[str, float]] = {}  # then by dataset
    for learner, position in (("NB", YARDSTICK), ("LB", BASELINE), (heading, METHOD)):
        for order, results in (("as is", as_is), ("shuffled", shuffled)):
            by_column[f"{learner} {order}"] = {dataset: results[dataset].error(position) or 0 for dataset in datasets}
    means = {column: fmean(by_dataset.values()) for column, by_dataset in by_column.items() if by_dataset}

    title = "Test error with the files as they are, and shuffled before the split"
    if mean_as_is := means.get(f"{heading} as is"):
        share = 1 - means[f"{heading} shuffled"] / mean_as_is
        title += f": {share:.0%} of the error of {heading} comes from their order"
    rows: list[list[Cell]] = []
    for dataset in datasets:
        cells = [number(by_dataset[dataset], ".1%") for by_dataset in by_column.values()]
        rows.append([dataset, *cells])
    footer: list[Cell] = ["mean", *(number(mean, ".1%") for mean in means.values())]
    folded = len(rows) > _MOST_ROWS_UNFOLDED
    return ReportTable("sorted-files", title, ["dataset", *by_column], rows, [footer], folded=folded)
