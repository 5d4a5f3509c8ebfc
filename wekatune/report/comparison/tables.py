"""What `compare` shows: datasets by contenders with marks, then ranks and the tests across datasets."""

from statistics import fmean

from wekatune.core.errors import counted
from wekatune.experiment.record import Run
from wekatune.experiment.standings import Score, Standings
from wekatune.metrics import statistics
from wekatune.metrics.measure import Measure
from wekatune.report import significance
from wekatune.report.render.blocks import Block, Cell, Figure, Number, ReportTable, number
from wekatune.report.render.charts import ErrorBars
from wekatune.report.suite.ratios import tally_cell

_MARKS = {"better": " v", "worse": " *"}  # as in Weka's Experimenter
_NO_MARK = "  "  # as wide as a mark, so that the figures line up
_LONGEST_HEADING = 18


def comparison_blocks(standings: Standings) -> list[Block]:
    blocks: list[Block | None] = [_score_table(standings), _rank_table(standings)]
    blocks += _tests_across_datasets(standings)
    if standings.ranked:
        blocks.append(_score_figure(standings))
    return [block for block in blocks if block]


def answer(standings: Standings) -> list[str]:
    """The sentences that open the page."""
    if not standings.complete:
        return ["No dataset has a score for every contender."]
    run = standings.run
    headings = _headings(run)
    ranks = statistics.mean_ranks(standings.losses)
    leaders = [name for name, rank in ranks.items() if rank == min(ranks.values())]

    where = counted(len(standings.complete), "dataset") if len(run.results) > 1 else run.results[0].dataset
    who = " and ".join(headings[name] for name in leaders)
    verb = "share" if len(leaders) > 1 else "has"
    sentences = [
        f"Of {counted(len(headings), 'contender')} on {where}, {who} {verb} the best rank by {run.plan.measure.title}."
    ]

    first = run.plan.contenders[0].name
    best = leaders[0]
    if best != first:
        tally = standings.tally(best)
        sentences.append(
            f"Against {headings[first]}, {headings[best]} is clearly better on {counted(tally.wins, 'dataset')}, "
            f"clearly worse on {tally.losses}, and within chance on {tally.ties}."
        )
    if friedman := statistics.friedman(standings.losses):
        sentences.append(significance.friedman_verdict(friedman))
    return sentences


def _headings(run: Run) -> dict[str, str]:
    """A short, distinct heading for each contender. A long name is cut to its first word and its number."""
    headings = {}
    for position, contender in enumerate(run.plan.contenders, start=1):
        heading = contender.name
        if len(heading) > _LONGEST_HEADING:
            first_word = heading.split()[0]
            heading = f"{first_word[:_LONGEST_HEADING]} #{position}"
        headings[contender.name] = heading
    return headings


def _score_table(standings: Standings) -> ReportTable:
    run = standings.run
    measure = run.plan.measure
    rows: list[list[Cell]] = []
    for position, result in enumerate(run.results):
        cells = [_marked_cell(scores[position], measure) for scores in standings.scores.values()]
        rows.append([result.dataset, *cells])

    footer: list[list[Cell]] = []
    _, *others = standings.scores
    if others:
        tallies = [tally_cell(standings.tally(name)) for name in others]
        footer.append(["wins/ties/losses", "", *tallies])

    title = f"{run.title}: {measure.title_with_unit} by dataset and contender"
    columns = ["dataset", *_headings(run).values()]
    return ReportTable(f"{run.name}-scores", title, columns, rows, footer, _score_notes(run))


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


def _score_notes(run: Run) -> list[str]:
    headings = _headings(run)
    contenders = run.plan.contenders
    notes = [f"Mean ± standard deviation over {_describe_folds(run)}. {run.plan.measure.direction.capitalize()}."]
    if len(contenders) > 1:
        notes.append(
            f"v marks a win and * a loss against {headings[contenders[0].name]}, by the corrected resampled t-test at "
            "the 5% level. A tie is a difference that chance could explain."
        )
    for contender in contenders:
        if contender.description != headings[contender.name]:
            notes.append(f"{headings[contender.name]} is {contender.description}.")
    for result in run.results:
        for contender, entry in zip(contenders, result.entries, strict=False):
            if entry.refusal:
                notes.append(f"{headings[contender.name]} has no score on {result.dataset}: {entry.refusal}")
    notes += [f"{failure.dataset} failed: {failure.cause}" for failure in run.failures]
    return notes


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
    headings = _headings(run)
    ranks = statistics.mean_ranks(standings.losses)
    rows: list[list[Cell]] = [
        [
            headings[name],
            number(ranks[name], ".2f"),
            _scaled(fmean(standings.means(name)), run.plan.measure),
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
    columns = ["contender", "mean rank", f"mean {run.plan.measure_name}", "error ratio to Naive Bayes", "training, s"]
    title = f"{run.title}: ranks over {counted(len(standings.complete), 'dataset')}"
    return ReportTable(f"{run.name}-ranks", title, columns, rows, notes=notes)


def _tests_across_datasets(standings: Standings) -> list[Block | None]:
    run = standings.run
    if len(run.results) < 2:
        return []
    if len(standings.complete) < statistics.FEWEST_DATASETS or len(standings.ranked) < 2:
        return [f"Tests across datasets need {statistics.FEWEST_DATASETS} of them, and two contenders."]
    headings = _headings(run)
    losses = {headings[name]: by_dataset for name, by_dataset in standings.losses.items()}
    scope = f"{counted(len(standings.complete), 'dataset')} ({run.title})"
    return [
        significance.wilcoxon_table(run.name, scope, losses, "the datasets' means"),
        significance.rank_figure(f"{run.name}-ranks", scope, losses),
    ]


def _score_figure(standings: Standings) -> Figure:
    run = standings.run
    measure = run.plan.measure
    headings = _headings(run)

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
    return Figure(f"{run.name}-scores", caption, chart)
