"""What `compare` shows: datasets by contenders with marks, then ranks and the tests across datasets."""

from statistics import fmean

from wekatune.core.errors import counted
from wekatune.core.learner import without_packages
from wekatune.experiment import statistics
from wekatune.experiment.run import TIME, Run
from wekatune.experiment.standings import Score, Standings, sign
from wekatune.report.render.blocks import Block, Cell, Figure, Number, Table, number
from wekatune.report.render.charts import Spreads
from wekatune.report.sections import ranking
from wekatune.report.sections.ratios import tally_cell
from wekatune.search.method import Method

_MARKS = {"better": " v", "worse": " *"}
_LONGEST_LABEL = 18


def labels(run: Run) -> dict[str, str]:
    """A short, distinct heading for each contender. A long name is cut to its first word and its number."""
    names = [each.name for each in run.plan.contenders]
    return {
        name: name if len(name) <= _LONGEST_LABEL else f"{name.split()[0][:_LONGEST_LABEL]} #{position}"
        for position, name in enumerate(names, start=1)
    }


def _shown(value: float | None, measure: str) -> Number:
    if value is not None and measure.endswith("error"):
        return number(100 * value, ".2f")
    return number(value, ".4f" if measure == TIME else ".3f")


def _measure(run: Run) -> str:
    measure = run.plan.measure
    unit = " in percent" if measure.endswith("error") else " in CPU seconds" if measure == TIME else ""
    return ("AUC" if measure == "auc" else measure.replace("-", " ")) + unit


def _cell(score: Score, measure: str) -> Number:
    spread = "" if score.sd is None else f" ± {_shown(score.sd, measure)}"
    # Where there is no mark, its room is kept, so that the figures line up.
    return Number(score.mean, f"{_shown(score.mean, measure)}{spread}{_MARKS.get(score.verdict or '', '  ')}")


def _method_of_scoring(run: Run) -> str:
    counts = {(max(result.folds.repeat), result.folds.repeat.count(1)) for result in run.results}
    sizes = " or ".join(
        f"{counted(repeats, 'repeat')} of {counted(folds, 'fold')}" for repeats, folds in sorted(counts)
    )
    grouped = f", keeping each {run.plan.group} together" if run.plan.group else ""
    ordered = f", in the order of {run.plan.time}" if run.plan.time else ""
    return sizes + grouped + ordered


def score_table(standings: Standings) -> Table:
    run, short = standings.run, labels(standings.run)
    first, *others = standings.scores
    rows: list[list[Cell]] = [
        [result.dataset, *(_cell(scores[at], run.plan.measure) for scores in standings.scores.values())]
        for at, result in enumerate(run.results)
    ]
    footer: list[list[Cell]] = [["wins/ties/losses", "", *(tally_cell(standings.tally(name)) for name in others)]]
    direction = "Lower" if sign(run.plan.measure) > 0 else "Higher"
    notes = [f"Mean ± standard deviation over {_method_of_scoring(run)}. {direction} is better."]
    if others:
        notes.append(
            f"v marks a win and * a loss against {short[first]}, by the corrected resampled t-test at the 5% level. "
            "A tie is a difference that chance could explain."
        )
    notes += [f"{short[c.name]} is {text}." for c in run.plan.contenders if (text := _spelled_out(c, short[c.name]))]
    for result in run.results:
        refused = [(c.name, e.refusal) for c, e in zip(run.plan.contenders, result.entries, strict=False) if e.refusal]
        notes += [f"{short[name]} has no score on {result.dataset}: {cause}" for name, cause in refused]
    notes += [f"{failure.dataset} failed: {failure.cause}" for failure in run.failures]
    title = f"{run.title}: {_measure(run)} by dataset and contender"
    return Table(f"{run.name}-scores", title, ["dataset", *short.values()], rows, footer if others else [], notes)


def _spelled_out(contender: Method, label: str) -> str:
    """What a label stands for, unless it says so itself."""
    if contender.is_outside:
        return "a method from outside Weka, whose times are by the clock"
    if contender.members:
        return "a vote of several learners, weighed inside each fold"
    learner = without_packages(contender.learner)
    if contender.grid:
        return f"{learner}, with {', '.join(contender.grid)} tuned inside each fold"
    return "" if learner == label else learner


def rank_table(standings: Standings) -> Table | None:
    run, losses, short = standings.run, standings.losses, labels(standings.run)
    if not standings.complete:
        return None
    ranks = statistics.mean_ranks(losses)
    rows: list[list[Cell]] = [
        [
            short[name],
            number(ranks[name], ".2f"),
            _shown(sign(run.plan.measure) * fmean(losses[name]), run.plan.measure),
            number(standings.mean_ratio(name)),
            number(standings.mean_seconds(name), ".4f"),
        ]
        for name in sorted(ranks, key=ranks.__getitem__)
    ]
    notes = ["Rank 1 is the best on a dataset. The ratio is the error over Naive Bayes' error, averaged over datasets."]
    if left_out := [result.dataset for at, result in enumerate(run.results) if at not in standings.complete]:
        notes.append(f"Left out, since a contender has no score there: {', '.join(left_out)}.")
    if found := statistics.friedman(losses):
        notes.append(
            f"{ranking.friedman_verdict(found)} By Nemenyi's test, mean ranks differ if they are more than "
            f"{found.critical_difference:.2f} apart."
        )
    columns = ["contender", "mean rank", f"mean {run.plan.measure}", "error ratio to Naive Bayes", "training, s"]
    title = f"{run.title}: ranks over {counted(len(standings.complete), 'dataset')}"
    return Table(f"{run.name}-ranks", title, columns, rows, notes=notes)


def spread_figure(standings: Standings) -> Figure:
    run, short = standings.run, labels(standings.run)
    scale = 100 if run.plan.measure.endswith("error") else 1
    series = {
        short[name]: [None if s.mean is None else (scale * s.mean, scale * (s.sd or 0)) for s in standings.scores[name]]
        for name in standings.ranked
    }
    caption = f"{run.title}: mean {_measure(run)}, with one standard deviation over the folds to each side."
    return Figure(f"{run.name}-scores", caption, Spreads(_measure(run), [r.dataset for r in run.results], series))


def comparison_blocks(standings: Standings) -> list[Block]:
    run, short = standings.run, labels(standings.run)
    blocks: list[Block | None] = [score_table(standings), rank_table(standings)]
    if len(standings.complete) >= statistics.FEWEST_DATASETS and len(standings.ranked) > 1:
        losses = {short[name]: figures for name, figures in standings.losses.items()}
        scope = f"{counted(len(standings.complete), 'dataset')} ({run.title})"
        blocks.append(ranking.wilcoxon_table(run.name, scope, losses, "the datasets' means"))
        blocks.append(ranking.rank_figure(f"{run.name}-ranks", scope, losses))
    elif len(run.results) > 1:
        blocks.append(f"Tests across datasets need {statistics.FEWEST_DATASETS} of them, and two contenders.")
    return [block for block in (*blocks, spread_figure(standings) if standings.ranked else None) if block]


def answer(standings: Standings) -> list[str]:
    run, short = standings.run, labels(standings.run)
    if not standings.complete:
        return [f"No dataset has a {run.plan.measure} for every contender."]
    ranks = statistics.mean_ranks(standings.losses)
    leaders = [name for name, rank in ranks.items() if rank == min(ranks.values())]
    first, best = next(iter(short)), leaders[0]
    where = counted(len(standings.complete), "dataset") if len(run.results) > 1 else run.results[0].dataset
    sentences = [
        f"Of {counted(len(short), 'contender')} on {where}, {' and '.join(map(short.__getitem__, leaders))} "
        f"{'share' if len(leaders) > 1 else 'has'} the best rank by {run.plan.measure.replace('-', ' ')}."
    ]
    if best != first:
        tally = standings.tally(best)
        sentences.append(
            f"Against {short[first]}, {short[best]} is clearly better on {counted(tally.wins, 'dataset')}, "
            f"clearly worse on {tally.losses}, and within chance on {tally.ties}."
        )
    found = statistics.friedman(standings.losses)
    return [*sentences, ranking.friedman_verdict(found)] if found else sentences
