"""What a person wants to know about one dataset."""

from statistics import stdev

import numpy as np

from wekatune.core.errors import counted
from wekatune.experiment import statistics
from wekatune.experiment.run import BASELINE, METHOD, YARDSTICK, Result, Run, Search
from wekatune.experiment.standings import score_of
from wekatune.report.render.blocks import Block, Cell, Table, count, number, p_text


def estimate(run: Run, result: Result) -> str:
    if (error := result.error(METHOD)) is None:
        return f"The test rows of {result.dataset} have no labels, so there are predictions and no score."
    if folds := [each for each in result.entries[METHOD].by_fold.get("error", []) if each is not None]:
        spread = f"standard deviation {stdev(folds):.1%}, " if len(folds) > 1 else ""
        return (
            f"{run.title} gets {error:.1%} of {result.dataset} wrong in nested cross-validation "
            f"({len(folds)} folds: {spread}from {min(folds):.1%} to {max(folds):.1%})."
        )
    low, high = statistics.wilson_interval(error, result.independent_rows or result.labelled_rows)
    part = "test rows" if result.estimate == "test part" else "latest rows" if run.plan.time else "held-out rows"
    grouped = f", allowing for the groups of {run.plan.group}" if run.plan.group else ""
    return (
        f"{run.title} gets {error:.1%} of the {result.labelled_rows:,} {part} of {result.dataset} wrong "
        f"(95% interval {low:.1%} to {high:.1%}{grouped})."
    )


def rivals(run: Run, result: Result) -> str:
    baseline, nb = result.error(BASELINE), result.error(YARDSTICK)
    return f"On the same rows, the baseline {run.heading(BASELINE)} gets {baseline:.1%} wrong and Naive Bayes {nb:.1%}."


def details(run: Run, result: Result) -> list[Block]:
    blocks: list[Block] = []
    if result.scored:
        if run.plan.measure != "error":
            score = number(result.entries[METHOD].score, ".4f", "undefined")
            blocks.append(f"Its {run.plan.measure} on those rows is {score}.")
        blocks += tests(run, result)
        blocks += [confusion_table(run, result), class_table(run, result)]
    return [*blocks, model_sentence(result, result.search)] if result.search else blocks


def tests(run: Run, result: Result) -> list[str]:
    """Where there are several folds: whether the method's error differs from the others' by more than chance."""
    by_rival = {run.heading(BASELINE): BASELINE, "Naive Bayes": YARDSTICK}
    found = [
        f"{p_text(p)} against {name}"
        for name, at in by_rival.items()
        if (p := score_of(result, at, "error").p) is not None
    ]
    return [f"The corrected resampled t-test gives {' and '.join(found)}."] if found else []


def model_sentence(result: Result, search: Search) -> str:
    rows = counted(search.model_rows, "row")
    fitted = {
        "test part": f"was fitted on the {rows} of the training part only",
        "held-out third": f"was then refitted on all {rows}, the held-out ones included",
        "nested cross-validation": f"was then chosen and fitted on all {rows}",
    }[result.estimate]
    return f"The saved model, {described(search)}, {fitted}."


def described(search: Search) -> str:
    if not search.votes:
        return search.learner
    if any(trial.seconds is not None for trial in search.trials):  # a leaderboard names them
        return f"a vote of {counted(len(search.votes), 'learner')}"
    return "a vote of " + ", ".join(f"{member} (x{votes})" for member, votes in search.votes.items())


def confusion_table(run: Run, result: Result) -> Table:
    labels = result.labels[: len(result.entries[METHOD].confusion)]
    rows: list[list[Cell]] = [
        [label, *(number(cell, ".6g") for cell in row)]
        for label, row in zip(labels, result.entries[METHOD].confusion, strict=True)
    ]
    name, title = f"confusion-{run.name}-{result.dataset}", f"Confusion matrix of {result.dataset}"
    return Table(name, title, ["actual \\ predicted", *labels], rows)


def class_table(run: Run, result: Result) -> Table:
    matrix = np.array(result.entries[METHOD].confusion)
    rows: list[list[Cell]] = [
        [
            label,
            count(round(actual, 4)),
            number(right / predicted if predicted else None, ".1%"),
            number(right / actual if actual else None, ".1%"),
        ]
        for label, right, actual, predicted in zip(
            result.labels, matrix.diagonal(), matrix.sum(1), matrix.sum(0), strict=False
        )
    ]
    note = "Precision: how often a prediction of the class is right. Recall: how many of its rows are found."
    columns = ["class", "rows", "precision", "recall"]
    return Table(f"classes-{run.name}-{result.dataset}", "By class", columns, rows, notes=[note])
