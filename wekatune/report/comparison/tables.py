"""What `compare` shows: datasets by contenders with marks, then ranks and the tests across datasets."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import TypeGuard

from msgspec import structs

from wekatune.core.errors import counted, listed
from wekatune.core.files import plain_name
from wekatune.core.learner import without_packages
from wekatune.experiment.record import Run
from wekatune.experiment.standings import Score, Standings
from wekatune.metrics import statistics
from wekatune.metrics.measure import Measure
from wekatune.report import significance
from wekatune.report.comparison.headings import headings_of
from wekatune.report.model.single import class_scored
from wekatune.report.render.blocks import Block, Cell, Figure, Number, ReportTable, number
from wekatune.report.render.charts import ErrorBars
from wekatune.report.suite.ratios import tally_cell
from wekatune.search.kinds import AnyMethod

_MARKS = {"better": " v", "worse": " *"}  # as in Weka's Experimenter
_NO_MARK = "  "  # as wide as a mark, so that the figures line up
_TALLY = "wins/ties/losses"
_MOST_NAMED = 8
_MOST_ACROSS = 6


def comparison_blocks(run: Run, *, brief: bool = False) -> list[Block]:
    """The tables and charts of each measure in turn. `brief` leaves a long table of pairs to the page."""
    blocks = [block for standings in Standings.by_measure(run) for block in _blocks(standings) if block]
    return [significance.in_brief(block) if brief and _is_folded(block) else block for block in blocks]


def _is_folded(block: Block) -> TypeGuard[ReportTable]:
    return isinstance(block, ReportTable) and block.folded


def _blocks(standings: Standings) -> list[Block | None]:
    blocks = [_score_table(standings), _rank_table(standings), *_tests_across_datasets(standings)]
    return [*blocks, _score_figure(standings)] if standings.ranked else blocks


def _is_first(standings: Standings) -> bool:
    return standings.measure == standings.run.plan.measure


def _stem(standings: Standings) -> str:
    """What its files' names start with."""
    run = standings.run
    return run.name if _is_first(standings) else f"{run.name}_{standings.measure.name}"


def _score_table(standings: Standings) -> ReportTable:
    run = standings.run
    measure = standings.measure
    _, *others = standings.scores
    datasets = [result.dataset for result in run.results]
    cells: list[list[Cell]] = [[_marked_cell(score, measure) for score in row] for row in standings.scores.values()]
    headings = list(headings_of(run.plan.contenders).values())
    tallies: list[Cell] = ["", *(tally_cell(standings.tally(name)) for name in others)]

    footer: list[list[Cell]] = []
    if len(headings) > max(len(datasets), _MOST_ACROSS):  # then they go down the page
        columns = ["contender", *datasets, _TALLY]
        rows = [[heading, *row, tally] for heading, row, tally in zip(headings, cells, tallies, strict=True)]
    else:
        columns = ["dataset", *headings]
        rows = [list(row) for row in zip(datasets, *cells, strict=True)]
        footer = [[_TALLY, *tallies]] if others else []

    title = f"{run.title}: {measure.title_with_unit} by dataset and contender"
    stem = plain_name(run.name)
    further_files = {
        "unrounded, with p": f"{stem}.csv",
        "each fold": f"{stem}-folds.csv",
        "for the Experimenter": f"{stem}-folds.arff",
    }
    name = f"{_stem(standings)}-scores"
    notes = _score_notes(standings)
    return ReportTable(name, title, columns, rows, footer, notes, is_linked=True, further_files=further_files)


def _scaled(score: float | None, measure: Measure) -> Number:
    """The score in the unit that the table's title gives."""
    if score is None:
        return number(None)
    return number(measure.format.scale * score, measure.format.in_table)


def _marked_cell(score: Score, measure: Measure) -> Number:
    text = _scaled(score.mean, measure).text
    if score.sd is not None:
        text += f" ± {_scaled(score.sd, measure)}"
    text += _MARKS.get(score.verdict or "", _NO_MARK)
    return Number(score.mean, text)


def _score_notes(standings: Standings) -> list[str]:
    run = standings.run
    headings = headings_of(run.plan.contenders)
    contenders = run.plan.contenders
    notes = [f"Mean ± standard deviation over {_describe_folds(run)}. {standings.measure.direction.capitalize()}."]
    notes += [*_about_the_class(standings), *_about_undefined_folds(standings, headings)]
    is_tested = any(score.verdict for scores in standings.scores.values() for score in scores)
    if len(contenders) > 1 and not is_tested:
        notes.append(f"Nothing could be tested against {headings[contenders[0].name]}, for lack of scores in common.")
    elif is_tested:
        notes.append(
            f"v marks a significant win and * a loss against {headings[contenders[0].name]}, by the corrected "
            "resampled t-test at the 5% level. A tie is a difference that chance could explain. As in Weka's "
            "Experimenter, each test stands alone, with no correction for the others."
        )
    for result in run.results:
        for contender, entry in zip(contenders, result.entries, strict=False):
            if unclassified := result.about_unclassified(entry, headings[contender.name]):
                notes.append(unclassified)
    if not _is_first(standings):  # the first table's notes hold for this one too
        return notes
    notes += _legend(contenders, headings)
    for result in run.results:
        for contender, entry in zip(contenders, result.entries, strict=False):
            if entry.refusal:
                notes.append(f"{headings[contender.name]} has no score on {result.dataset}: {entry.refusal}")
    notes += [f"{failure.dataset} failed: {failure.cause}" for failure in run.failures]
    return notes


def _legend(contenders: Sequence[AnyMethod], headings: dict[str, str]) -> list[str]:
    """What each heading stands for, with each learner and each filter once."""
    learners = {}
    filters = {}
    for contender in contenders:
        heading = headings[contender.name]
        if contender.filter:
            heading, _, filter_name = heading.rpartition(" + ")
            filters[filter_name] = f"the filter {without_packages(contender.filter)}, fitted inside each fold"
        learners[heading] = structs.replace(contender, filter="").description
    return [f"{name} is {meaning}." for name, meaning in [*learners.items(), *filters.items()] if name != meaning]


def _about_the_class(standings: Standings) -> list[str]:
    measure = standings.measure
    if not measure.over_classes:
        return []
    datasets: dict[str, list[str]] = defaultdict(list)
    for result in standings.run.results:
        datasets[class_scored(measure, result)].append(result.dataset)
    if len(datasets) == 1:
        return [f"The {measure.title} is {next(iter(datasets))}."]
    parts = [f"{scored} on {listed(names)}" for scored, names in datasets.items()]
    return [f"The {measure.title} is {'; '.join(parts)}."]


def _about_undefined_folds(standings: Standings, headings: dict[str, str]) -> list[str]:
    gaps = [
        (score.folds_left_out, f"{headings[name]} on {result.dataset}")
        for name, scores in standings.scores.items()
        for result, score in zip(standings.run.results, scores, strict=True)
        if score.folds_left_out
    ]
    if not gaps:
        return []
    if not standings.ranked:
        return [
            f"The {standings.measure.title} is undefined in every fold, as when a fold has rows of only one class. "
            "Take fewer --folds, or use `wekatune cv`, which scores all folds' rows together."
        ]
    largest_first = [f"{folds} for {whose}" for folds, whose in sorted(gaps, key=lambda gap: -gap[0])]
    return [
        f"As in the Experimenter, a fold is left out where the {standings.measure.title} of the contender or of the "
        f"first one is undefined, as when a class is never predicted. That can flatter the mean. Folds left out: "
        f"{listed(largest_first, _MOST_NAMED)}."
    ]


def _describe_folds(run: Run) -> str:
    designs = set()  # a small dataset may have had fewer folds than the others
    for result in run.results:
        repeats = max(result.folds.repeat)
        folds = result.folds.repeat.count(1)
        designs.add((repeats, folds))
    text = " or ".join(
        f"{counted(repeats, 'repeat')} of {counted(folds, 'fold')}" for repeats, folds in sorted(designs)
    )
    if run.plan.structure.group:
        text += f", keeping each {run.plan.structure.group} together"
    if run.plan.structure.time:
        text += f", in the order of {run.plan.structure.time}"
    return text


def _rank_table(standings: Standings) -> ReportTable | None:
    if not standings.complete:
        return None
    run = standings.run
    headings = headings_of(run.plan.contenders)
    ranks = statistics.mean_ranks(standings.losses)
    rows: list[list[Cell]] = [
        [
            headings[name],
            number(ranks[name], ".2f"),
            _scaled(fmean(standings.means(name)), standings.measure),
            number(standings.mean_ratio(name)),
            number(standings.mean_seconds(name), ".4f"),
        ]
        for name in sorted(ranks, key=lambda name: ranks[name])
    ]

    notes = ["Rank 1 is the best on a dataset. The ratio is the error over Naive Bayes' error, averaged over datasets."]
    left_out = [result.dataset for position, result in enumerate(run.results) if position not in standings.complete]
    if left_out:
        notes.append(f"Left out, since a contender has no score there: {', '.join(left_out)}.")
    if friedman := statistics.friedman(standings.losses):
        notes.append(
            f"{significance.friedman_verdict(friedman)} By Nemenyi's test, mean ranks differ if they are more than "
            f"{friedman.critical_difference:.2f} apart."
        )
    columns = ["contender", "mean rank", f"mean {standings.measure.name}", "error ratio to Naive Bayes", "training, s"]
    title = f"{run.title}: ranks over {counted(len(standings.complete), 'dataset')}, by {standings.measure.title}"
    return ReportTable(f"{_stem(standings)}-ranks", title, columns, rows, notes=notes, is_linked=True)


def _tests_across_datasets(standings: Standings) -> list[Block | None]:
    run = standings.run
    if len(run.results) < 2:
        return []
    if len(standings.complete) < statistics.FEWEST_DATASETS or len(standings.ranked) < 2:
        needs = f"Tests across datasets need {statistics.FEWEST_DATASETS} of them, and two contenders."
        return [needs] if _is_first(standings) or len(run.results) >= statistics.FEWEST_DATASETS else []
    headings = headings_of(run.plan.contenders)
    losses = {headings[name]: by_dataset for name, by_dataset in standings.losses.items()}
    scope = f"{counted(len(standings.complete), 'dataset')} ({run.title}, {standings.measure.title})"
    pairs = significance.wilcoxon_table(_stem(standings), scope, losses, "the datasets' means")
    return [replace(pairs, is_linked=True), significance.rank_figure(f"{_stem(standings)}-ranks", scope, losses)]


def _score_figure(standings: Standings) -> Figure:
    run = standings.run
    measure = standings.measure
    headings = headings_of(run.plan.contenders)

    def mean_and_deviation(score: Score) -> tuple[float, float] | None:
        if score.mean is None:
            return None
        return measure.format.scale * score.mean, measure.format.scale * (score.sd or 0)

    series = {
        headings[name]: [mean_and_deviation(score) for score in standings.scores[name]] for name in standings.ranked
    }
    chart = ErrorBars(measure.title_with_unit, [result.dataset for result in run.results], series)
    caption = (
        f"{run.title}: {measure.title_with_unit}, as the mean over the folds with one standard deviation to each side."
    )
    return Figure(f"{_stem(standings)}-scores", caption, chart)
