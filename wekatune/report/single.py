"""What a person wants to know about one dataset."""

from statistics import stdev

import numpy as np

from wekatune.errors import counted
from wekatune.report import statistics
from wekatune.report.blocks import Block, Cell, Table, count, number, p_text
from wekatune.study.records import Result, Role, Run

_RIVALS: tuple[Role, ...] = ("baseline", "nb")


def estimate(run: Run, result: Result) -> str:
    if (error := result.error("tuned")) is None:
        return f"The test rows of {result.dataset} have no labels, so there are predictions and no score."
    if folds := result.fold_errors.get("tuned"):
        spread = f"standard deviation {stdev(folds):.1%}, " if folds[1:] else ""
        return (
            f"{run.title} gets {error:.1%} of {result.dataset} wrong in nested cross-validation "
            f"({len(folds)} folds: {spread}from {min(folds):.1%} to {max(folds):.1%})."
        )
    low, high = statistics.wilson_interval(error, result.labelled_rows)
    part = "test rows" if result.estimate == "test part" else "held-out rows"
    return (
        f"{run.title} gets {error:.1%} of the {result.labelled_rows:,} {part} of {result.dataset} wrong "
        f"(95% interval {low:.1%} to {high:.1%})."
    )


def rivals(run: Run, result: Result) -> str:
    baseline, nb = result.error("baseline"), result.error("nb")
    return f"On the same rows, {run.heading('baseline')} gets {baseline:.1%} wrong and Naive Bayes {nb:.1%}."


def details(run: Run, result: Result) -> list[Block]:
    blocks: list[Block] = []
    if result.scored:
        if run.metric != "error":
            blocks.append(f"Its {run.metric} on those rows is {number(result.test_score, '.4f', 'undefined')}.")
        if result.fold_errors.get("tuned", [])[1:]:
            tests = (
                f"{p_text(statistics.corrected_t_test(result.fold_errors['tuned'], result.fold_errors[role]))} "
                f"against {run.heading(role)}"
                for role in _RIVALS
            )
            blocks.append(f"The corrected resampled t-test gives {' and '.join(tests)}.")
        blocks += [confusion_table(run, result), class_table(run, result)]
    return [*blocks, model_sentence(run, result)]


def model_sentence(run: Run, result: Result) -> str:
    rows = counted(result.model_rows, "row")
    fitted = {
        "test part": f"was fitted on the {rows} of the training part only",
        "held-out third": f"was then refitted on all {rows}, the held-out ones included",
        "nested cross-validation": f"was then chosen and fitted on all {rows}",
    }[result.estimate]
    return f"The saved model, {described(run, result)}, {fitted}."


def described(run: Run, result: Result) -> str:
    if not run.plan.method.members:
        return result.learner
    return "a vote of " + ", ".join(f"{member} (x{votes})" for member, votes in result.best.setting.items())


def confusion_table(run: Run, result: Result) -> Table:
    labels = result.labels[: len(result.confusion)]
    rows: list[list[Cell]] = [
        [label, *(number(cell, ".6g") for cell in row)] for label, row in zip(labels, result.confusion, strict=True)
    ]
    name, title = f"confusion-{run.name}-{result.dataset}", f"Confusion matrix of {result.dataset}"
    return Table(name, title, ["actual \\ predicted", *labels], rows)


def class_table(run: Run, result: Result) -> Table:
    matrix = np.array(result.confusion)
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
