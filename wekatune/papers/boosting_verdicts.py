"""Sets the boosting paper's figures and claims beside what was measured on its data."""

from collections.abc import Sequence
from statistics import fmean

from wekatune.experiment.run import BASELINE, METHOD, YARDSTICK, Result, Run
from wekatune.experiment.sweep import Sweep
from wekatune.papers import catalogue
from wekatune.papers.boosting_claims import RULES, boosting_claims
from wekatune.papers.catalogue import part_of_suite
from wekatune.papers.claims import Replication, claims_table, how_many_hold
from wekatune.papers.framing import READINGS, faithful_results
from wekatune.report.render.blocks import Cell, Number, Table, number
from wekatune.report.sections.ratios import Summary
from wekatune.search.method import load_method

_PRINTED_MEANS = {
    ("dev", BASELINE): 2.4,
    ("dev", METHOD): 0.9,
    ("eval", BASELINE): 2.1,
    ("eval", METHOD): 1.2,
}
_TOLERANCE = 0.0101  # the paper cuts off some figures where it rounds others
_SOURCE = (
    'Kang and Michalak, "Enhanced version of AdaBoostM1 with J48 Tree learning method", boost J48 trees with '
    "resampling, and tune the weight threshold P and the number of rounds I. That is L5. L5 printed is a second "
    "reading, without resampling or the search over I. The baseline LB is AdaBoostM1 at its defaults. "
    "A ratio is a method's test error over that of Naive Bayes (NB), so lower is better."
)


def boosting_replication(runs: Sequence[Run], sweeps: Sequence[Sweep]) -> Replication | None:
    claims, rows = boosting_claims(runs, sweeps), _rows(runs)
    judged = claims_table("paper-claims", "The boosting paper's claims", claims, RULES)
    if not (tables := [each for each in (judged, _means(runs), rows, _sizes(runs), _sorted_files(runs)) if each.rows]):
        return None
    return Replication(
        f"The boosting study: {how_many_hold(claims)}.{_how_far_it_reproduces(rows)}", [_SOURCE, *tables]
    )


def _how_far_it_reproduces(rows: Table) -> str:
    matches = dict(zip(rows.columns, rows.footer[0], strict=True))
    parts = {"LB": "its baseline", "L5": "its method as described", "L5 printed": "a simpler form of that method"}
    found = [f"{matches[heading]} for {what}" for heading, what in parts.items() if heading in matches]
    return f" Dataset by dataset, its printed results reproduce: {'; '.join(found)}." if rows.rows else ""


def _means(runs: Sequence[Run]) -> Table:
    rows: list[list[Cell]] = []
    for (suite, at), printed in _PRINTED_MEANS.items():
        for name in READINGS:
            if results := list(faithful_results(runs, name, suite).values()):
                mean, size = Summary.of(results, at).mean, catalogue.suite_size(suite)
                verdict = "reproduces" if round(mean or 0, 1) == printed else "differs"
                row: list[Cell] = [
                    catalogue.SUITES[suite],
                    load_method(name if at == METHOD else "lb").heading,
                    number(printed, ".1f"),
                    number(mean),
                    verdict if len(results) == size else f"none: {len(results)} of {size} splits",
                ]
                rows += [] if row in rows else [row]
    columns = ["suite", "learner", "paper", "measured", "verdict"]
    return Table("paper-table3", "Mean ratios, beside the paper's Table 3", columns, rows)


def _rows(runs: Sequence[Run]) -> Table:
    found = {name: results for name in READINGS if (results := faithful_results(runs, name, "dev"))}
    either = {dataset: result for results in found.values() for dataset, result in results.items()}
    papers = [paper for paper in catalogue.table("paper") if paper["dataset"] in either]
    columns: dict[str, list[Cell]] = {"dataset": [paper["dataset"] for paper in papers]}
    columns["LB, paper"] = [_printed(paper, "lb") for paper in papers]
    columns["LB"] = [_measured(paper, "lb", either[paper["dataset"]], BASELINE) for paper in papers]
    columns["L5, paper"] = [_printed(paper, "l5") for paper in papers]
    for name, results in found.items():
        columns[load_method(name).heading] = [_measured(p, "l5", results.get(p["dataset"]), METHOD) for p in papers]
    matches = [
        "" if "paper" in heading else Number(None, f"{sum(str(cell).endswith(' =') for cell in cells)} of {len(cells)}")
        for heading, cells in list(columns.items())[1:]
    ]
    notes = ["Cells give the ratio, then the error rate. = marks a match with the paper, within 0.01 in both."]
    notes += part_of_suite([each.known_as for each in either.values()])
    rows = list(zip(*columns.values(), strict=True))
    title = "Each development split, beside the paper's Table 1"
    return Table("paper-table1", title, list(columns), rows, [["matches", *matches]], notes, folded=len(rows) > 12)


def _printed(paper: dict[str, str], column: str) -> Number:
    ratio = float(paper[f"{column}_ratio"])
    return Number(ratio, f"{ratio:.2f} ({float(paper[f'{column}_error']):.2f})")


def _measured(paper: dict[str, str], column: str, result: Result | None, at: int) -> Number:
    ratio, error = (result.ratio(at), result.error(at)) if result else (None, None)
    if ratio is None or error is None:
        return number(None)
    gaps = ratio - float(paper[f"{column}_ratio"]), error - float(paper[f"{column}_error"])
    return Number(ratio, f"{ratio:.2f} ({error:.2f}) {'=' if max(map(abs, gaps)) < _TOLERANCE else 'x'}")


def _sizes(runs: Sequence[Run]) -> Table:
    results = {dataset: result for name in READINGS for dataset, result in faithful_results(runs, name, "eval").items()}
    printed = {row["dataset"]: "/".join(list(row.values())[1:]) for row in catalogue.table("paper-table2")}
    rows = []
    for dataset, result in results.items():
        ours = f"{result.train_rows}/{result.test_rows}/{result.features}"
        theirs = printed.get(dataset, "not listed")
        rows.append([dataset, theirs, ours, "reproduces" if ours == theirs else "differs"])
    title = "Training rows/test rows/features of each evaluation split, beside the paper's Table 2"
    return Table("paper-table2", title, ["dataset", "paper", "measured", "verdict"], rows, folded=True)


def _sorted_files(runs: Sequence[Run]) -> Table:
    name = next((name for name in READINGS if faithful_results(runs, name, "dev", reshuffled=True)), "l5")
    before, after = faithful_results(runs, name, "dev"), faithful_results(runs, name, "dev", reshuffled=True)
    entrants = (YARDSTICK, BASELINE, METHOD)
    errors = {
        dataset: [results[dataset].error(at) or 0 for at in entrants for results in (before, after)]
        for dataset in before
        if dataset in after
    }
    heading = load_method(name).heading
    columns = ["dataset", *(f"{who} {how}" for who in ("NB", "LB", heading) for how in ("as is", "shuffled"))]
    order = sorted(errors, key=lambda dataset: errors[dataset][5] - errors[dataset][4])
    rows: list[list[Cell]] = [[dataset, *(number(error, ".1%") for error in errors[dataset])] for dataset in order]
    means = [fmean(column) for column in zip(*errors.values(), strict=True)]
    title = "Test error with the files as they are, and shuffled before the split"
    if means and means[4]:
        title += f": {1 - means[5] / means[4]:.0%} of the error of {heading} comes from their order"
    footer: list[list[Cell]] = [["mean", *(number(mean, ".1%") for mean in means)]]
    return Table("sorted-files", title, columns, rows, footer, folded=len(rows) > 12)
