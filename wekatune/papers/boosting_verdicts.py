"""Sets the boosting paper's figures and claims beside what was measured on its data."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from msgspec.structs import replace

from wekatune.experiment.run import BASELINE, METHOD, YARDSTICK, Result, Run
from wekatune.experiment.statistics import Tally
from wekatune.experiment.sweep import OptionCurve, Sweep
from wekatune.papers import catalogue
from wekatune.papers.catalogue import part_of_suite
from wekatune.report.render.blocks import Block, Cell, Number, Table, number
from wekatune.report.sections.ratios import Summary, tally
from wekatune.search.choice import Rules
from wekatune.search.method import Method, load_method

Claim = tuple[str, str, bool | None]
"""What was claimed, what was measured, and whether the claim holds, if that can be told."""

_PRINTED_MEANS = {
    ("dev", BASELINE): 2.4,
    ("dev", METHOD): 0.9,
    ("eval", BASELINE): 2.1,
    ("eval", METHOD): 1.2,
}
_METHODS = ("l5-printed", "l5")
_MATTERS = 0.01
_TOLERANCE = 0.0101  # the paper cuts off some figures where it rounds others


def claims_table(name: str, title: str, claims: Sequence[Claim], notes: Sequence[str] = ()) -> Table:
    verdicts = {True: "holds", False: "does not hold", None: "cannot be tested"}
    rows = [[claim, measured, verdicts[holds]] for claim, measured, holds in claims]
    return Table(name, title, ["claim", "measured", "verdict"], rows, notes=notes)


def _is(method: Method, name: str) -> bool:
    return replace(method, name="", title="") == replace(load_method(name), name="", title="")


def _results(runs: Sequence[Run], name: str, suite: str, *, reshuffled: bool = False) -> dict[str, Result]:
    """That method's results on the study's splits, from runs that kept to the study's rules."""
    return {
        result.known_as.partition("/")[2]: result
        for run in runs
        if _is(run.plan.method, name)
        and _is(run.plan.contenders[BASELINE], "lb")
        and not (run.plan.resampling or run.plan.group or run.plan.time)
        if replace(run.plan.rules, engine=Rules().engine) == Rules() and (run.plan.reshuffle is not None) == reshuffled
        for result in run.results
        if result.known_as and result.known_as.startswith(f"{suite}/") and not result.partial
    }


def replication(runs: Sequence[Run], sweeps: Sequence[Sweep]) -> list[Block]:
    claims = [*_result_claims(runs), *(claim for sweep in sweeps for claim in _sweep_claims(sweep))]
    notes = [f"An option matters if its best and worst value differ by {100 * _MATTERS:g} point of mean error or more."]
    tables = [
        claims_table("paper-claims", "The paper's claims", claims, notes if sweeps else []),
        _means(runs),
        _rows(runs),
        _sizes(runs),
        _sorted_files(runs),
    ]
    source = (
        'These splits are those of Kang and Michalak, "Enhanced version of AdaBoostM1 with J48 Tree learning method". '
        "L5 is the method that they describe. L5 printed leaves out resampling and the search over I."
    )
    found: list[Block] = [table for table in tables if table.rows]
    return [source, *found] if found else []


def _means(runs: Sequence[Run]) -> Table:
    rows: list[list[Cell]] = []
    for (suite, at), printed in _PRINTED_MEANS.items():
        for name in _METHODS:
            if results := list(_results(runs, name, suite).values()):
                mean, size = (
                    Summary.of(results, at).mean,
                    catalogue.suite_size(suite),
                )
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
    return Table("paper-table3", "The paper's Table 3: mean ratios", columns, rows)


def _rows(runs: Sequence[Run]) -> Table:
    found = {name: results for name in _METHODS if (results := _results(runs, name, "dev"))}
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
    return Table("paper-table1", "The paper's Table 1", list(columns), rows, [["matches", *matches]], notes)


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
    results = {dataset: result for name in _METHODS for dataset, result in _results(runs, name, "eval").items()}
    printed = {row["dataset"]: "/".join(list(row.values())[1:]) for row in catalogue.table("paper-table2")}
    rows = []
    for dataset, result in results.items():
        ours = f"{result.train_rows}/{result.test_rows}/{result.features}"
        theirs = printed.get(dataset, "not listed")
        rows.append([dataset, theirs, ours, "reproduces" if ours == theirs else "differs"])
    title = "The paper's Table 2: training rows/test rows/features"
    return Table("paper-table2", title, ["dataset", "paper", "measured", "verdict"], rows, folded=True)


def _sorted_files(runs: Sequence[Run]) -> Table:
    name = next((name for name in _METHODS if _results(runs, name, "dev", reshuffled=True)), "l5")
    before, after = _results(runs, name, "dev"), _results(runs, name, "dev", reshuffled=True)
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
    notes = (
        [
            f"Shuffling before the split takes the mean error of {heading} from {means[4]:.1%} to {means[5]:.1%}: "
            f"{1 - means[5] / means[4]:.0%} of it came from the order of the files."
        ]
        if means and means[4]
        else []
    )
    footer: list[list[Cell]] = [["mean", *(number(mean, ".1%") for mean in means)]]
    return Table("sorted-files", "Test error with the files as they are, and shuffled", columns, rows, footer, notes)


def _result_claims(runs: Sequence[Run]) -> Iterator[Claim]:
    for name in _METHODS:
        heading = load_method(name).heading
        development = list(_results(runs, name, "dev").values())
        if len(development) == catalogue.suite_size("dev"):
            losses = tally(development, METHOD, BASELINE).losses
            measured = f"LB beats {heading} on {losses} of {len(development)} development splits"
            yield "LB beats L5 on only a couple of datasets (3 at most)", measured, losses <= 3
        if both := development + list(_results(runs, name, "eval").values()):
            wins, ties, losses = tally(both, METHOD, BASELINE)
            yield (
                "L5 is always better than LB",
                f"{heading} wins {wins}, ties {ties} and loses {losses}",
                wins == len(both),
            )


def _sweep_claims(sweep: Sweep) -> Iterator[Claim]:
    if (
        sweep.learner.partition(" (")[0] != load_method("l5").learner
        or not all(sweep.known_as)
        or len(sweep.curves) < 2
    ):
        return
    curves = {curve.option: curve for curve in sweep.curves}

    def judged(claim: str, option: str, holds: Callable[[float, int], bool]) -> Iterator[Claim]:
        if curve := curves.get(option):
            rank = sweep.ranked.index(curve) + 1
            if curve.effect is None:
                yield claim, f"Weka refuses every value: {curve.points[-1].refusal}", None
            else:
                yield claim, f"effect {100 * curve.effect:.1f} points, rank {rank}", holds(curve.effect, rank)

    yield from judged("P matters most", "P", lambda _, rank: rank == 1)
    yield from judged("I matters", "I", lambda effect, _: effect >= _MATTERS)
    if duel := _duel(curves.get("Q"), "on", "off"):
        yield (
            "Resampling is almost always better (9 times in 10)",
            _duel_text(*duel),
            duel[0] >= 0.9 * sum(duel) > 0,
        )
    if duel := _duel(curves.get("W"), "J48", "DecisionStump"):
        yield "J48 is a better base learner than DecisionStump", _duel_text(*duel), duel[0] > duel[1]
    for option in ("C", "M", "N"):
        yield from judged(f"J48's {option} matters little", f"base.{option}", lambda effect, _: effect < _MATTERS)


def _duel(curve: OptionCurve | None, first: str, second: str) -> tuple[int, int] | None:
    errors = {point.value: point.errors for point in curve.points if not point.refusal} if curve else {}
    if not {first, second} <= errors.keys():
        return None
    wins, _, losses = Tally.of(*([error or 0 for error in errors[value]] for value in (first, second)))
    return wins, losses


def _duel_text(better: int, worse: int) -> str:
    return f"better on {better} datasets, worse on {worse}"
