"""Sentences about one dataset's result: the error, how it was estimated, and which model was saved."""

from statistics import stdev

from wekatune.core.errors import counted
from wekatune.experiment.plan import BASELINE, METHOD, YARDSTICK
from wekatune.experiment.record import Result, Run, SearchSummary
from wekatune.experiment.standings import score_of
from wekatune.metrics import statistics
from wekatune.metrics.measure import Measure
from wekatune.metrics.registry import METRICS
from wekatune.report.model.confusion import class_table, confusion_table
from wekatune.report.render.blocks import Block, number, p_text, score_cell
from wekatune.search.blend.method import Blend
from wekatune.search.method import Method


def estimate(run: Run, result: Result) -> str:
    """The method's error on rows that it had not seen, and how certain that is."""
    estimated = result.error_estimate
    if estimated is None:
        return f"The test rows of {result.dataset} have no labels, so there are predictions and no score."
    interval = f"95% interval {estimated.low:.1%} to {estimated.high:.1%}"
    if result.structure.group:
        interval += f", allowing for the groups of {result.structure.group}"

    fold_errors = [each for each in result.entries[METHOD].by_fold.get("error", []) if each is not None]
    if not fold_errors:
        rows = f"{result.labelled_rows:,} {_scored_rows(result)}"
        return f"{run.title} gets {estimated.error:.1%} of the {rows} of {result.dataset} wrong ({interval})."
    opening = f"{run.title} gets {estimated.error:.1%} of the {result.labelled_rows:,} rows of {result.dataset} wrong"
    if not run.plan.resampling:
        return f"{opening} ({interval}). Each row was predicted by a model that had not seen it."
    spread = f"from {min(fold_errors):.1%} to {max(fold_errors):.1%}"
    if len(fold_errors) > 1:
        spread = f"standard deviation {stdev(fold_errors):.1%}, {spread}"
    return f"{opening} in nested cross-validation ({len(fold_errors)} folds: {spread}; {interval})."


def _scored_rows(result: Result) -> str:
    if result.estimate == "test part":
        return "test rows"
    return "latest rows" if result.structure.time else "held-out rows"


def about_dependence(result: Result) -> list[str]:
    if result.dependence is None:
        return []
    return [f"Random folds would look too good, since {result.dependence.cause}: {result.dependence.evidence}."]


def baseline_errors(run: Run, result: Result) -> str:
    errors = (
        f"On the same rows, the baseline {run.heading(BASELINE)} gets {result.error(BASELINE):.1%} wrong "
        f"and Naive Bayes {result.error(YARDSTICK):.1%}."
    )
    measure = run.plan.measure
    scores = [result.entries[position].score for position in (BASELINE, YARDSTICK)]
    if measure.name in ("error", "accuracy") or None in scores:
        return errors
    return f"{errors} Their {measure.title} is {' and '.join(score_cell(measure, score).text for score in scores)}."


def details(run: Run, result: Result) -> list[Block]:
    blocks: list[Block] = []
    if result.scored:
        if run.plan.measure_name != "error":
            score = number(result.entries[METHOD].score, ".4f", "undefined")
            blocks.append(f"Its {run.plan.measure.title} on those rows is {score}.")
        blocks += t_tests(run, result)
        blocks += [confusion_table(run, result), class_table(run, result)]
    if result.search:
        blocks.append(model_sentence(run, result, result.search))
    return blocks


def t_tests(run: Run, result: Result) -> list[str]:
    """Where there are several folds: whether the method's error differs from the others' by more than chance."""
    positions = {run.heading(BASELINE): BASELINE, "Naive Bayes": YARDSTICK}
    corrected = statistics.holm([score_of(result, position, METRICS["error"]).p for position in positions.values()])
    parts = [f"{p_text(p)} against {name}" for name, p in zip(positions, corrected, strict=True) if p is not None]
    if not parts:
        return []
    return [f"The corrected resampled t-test gives {' and '.join(parts)}, with Holm's correction for the two."]


def class_scored(measure: Measure, result: Result) -> str:
    """For a measure of the positive class: which that is, or what is done without one."""
    assert measure.over_classes is not None
    return measure.over_classes.phrase if result.positive is None else f'of the class "{result.positive_label}"'


def model_sentence(run: Run, result: Result, search: SearchSummary) -> str:
    rows = counted(search.model_rows, "row")
    fitted = {
        "test part": f"was fitted on the {rows} of the training part only",
        "held-out third": f"was then refitted on all {rows}, the held-out ones included",
        "nested cross-validation": f"was then chosen and fitted on all {rows}",
        "cross-validation": f"was fitted on all {rows}",
    }[result.estimate]
    subject = f"The saved model, {_describe(run.plan.method, search)},"
    if not search.samples:
        return f"{subject} {fitted}."
    if len(search.samples) == len(search.votes):
        return f"{subject} learnt from only {_samples(search)} of the {rows}."
    return f"{subject} {fitted}. {len(search.samples)} of its learners saw only {_samples(search)} of them."


def _samples(search: SearchSummary) -> str:
    least, most = min(search.samples), max(search.samples)
    return f"a sample of {least:,}" if least == most else f"samples of {least:,} to {most:,}"


def _describe(method: Method, search: SearchSummary) -> str:
    if not search.votes:
        return search.learner
    if isinstance(method, Blend):  # a leaderboard names them
        return f"a vote of {counted(len(search.votes), 'learner')}"
    return "a vote of " + ", ".join(f"{member} (x{votes})" for member, votes in search.votes.items())
