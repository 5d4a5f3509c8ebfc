"""The top of a model's page: what it predicts, how well beside doing nothing, what drives it, and what to do."""

import numpy as np

from wekatune.core.errors import counted
from wekatune.experiment.plan import METHOD
from wekatune.experiment.record import ModelAnalysis, Result, Run
from wekatune.metrics.registry import COST
from wekatune.metrics.statistics import wilson_interval
from wekatune.report.model import verdict
from wekatune.report.model.commands import predict_command, rows_file
from wekatune.report.model.directions import directions
from wekatune.report.model.subgroups import about_weak_subgroup
from wekatune.report.render.blocks import Block, Bullets, Code, KeyFigure, KeyFigures, score_cell

_MOST_CLASSES_NAMED = 4
_FEW_ROWS = 100
_FEW_FOUND = 0.5
_NOTABLE_GAP = 0.05


def title(run: Run, result: Result, analysis: ModelAnalysis) -> str:
    return f"{result.dataset}: predicting {analysis.target or 'its class'} with {run.plan.method.heading}"


def first_screen(run: Run, result: Result, analysis: ModelAnalysis) -> list[Block]:
    drivers = directions(analysis.explanation, verdict.leading_columns(analysis.explanation), analysis.used)
    return [
        KeyFigures(_key_figures(run, result, analysis)),
        f"{_what_it_predicts(run, result, analysis)} {_how_well(run, result, analysis)}",
        Bullets("What drives it", drivers or [verdict.relies_on(analysis.explanation)]),
        Bullets("What to beware of", _cautions(run, result, analysis)),
        *_what_to_do(result, analysis),
    ]


def _key_figures(run: Run, result: Result, analysis: ModelAnalysis) -> list[KeyFigure]:
    always = f'always answering "{result.labels[analysis.commonest]}"'
    scores = analysis.scores
    figures = [KeyFigure(f"{scores['error']:.1%}", "wrong", f"{analysis.constant['error']:.1%} for {always}")]
    measure = run.plan.measure
    if measure.name not in ("error", "accuracy"):
        label, constant = _doing_nothing(run, analysis)
        beside = f'{score_cell(measure, constant)} for always answering "{result.labels[label]}"'
        figures.insert(0, KeyFigure(score_cell(measure, scores[measure.name]).text, measure.title, beside))
    if analysis.positive is None:
        if (missed := scores.get("balanced-error")) is not None:
            figures.append(KeyFigure(f"{1 - missed:.0%}", "of a class's rows found", "on average over the classes"))
        return figures

    positive = f'"{result.positive_label}"'
    recall, precision = _recall_and_precision(result, analysis.positive)
    if recall is not None:
        beside = "it never gives that answer" if precision is None else f"{precision:.0%} of those answers are right"
        figures.append(KeyFigure(f"{recall:.0%}", f"of {positive} found", beside))
    if curve := analysis.threshold_curve:
        rate = curve.hits_by_tenth[0] / (curve.total / 10)
        beside = f"{curve.hits[-1] / curve.total:.0%} among all rows"
        figures.append(KeyFigure(f"{rate:.0%}", f"{positive} in the tenth rated highest", beside))
    return figures


def _doing_nothing(run: Run, analysis: ModelAnalysis) -> tuple[int, float | None]:
    """The constant answer to measure the model against, and its score. With costs, it is the cheapest."""
    if costs := analysis.constant_costs:
        return costs.index(min(costs)), min(costs)
    return analysis.commonest, analysis.constant[run.plan.measure_name]


def _recall_and_precision(result: Result, label: int) -> tuple[float | None, float | None]:
    matrix = np.array(result.entries[METHOD].confusion)
    actual, picked = matrix[label].sum(), matrix[:, label].sum()
    return matrix[label, label] / actual if actual else None, matrix[label, label] / picked if picked else None


def _what_it_predicts(run: Run, result: Result, analysis: ModelAnalysis) -> str:
    target = analysis.target or "the class"
    labels = [f'"{label}"' for label in result.labels]
    what = f"whether {target} is {', '.join(labels[:-1])} or {labels[-1]}"
    if len(labels) > _MOST_CLASSES_NAMED:
        what = f"{target}, which has {len(labels)} classes"
    text = f"From {counted(len(analysis.used), 'column')}, the model predicts {what}"
    costs = run.plan.search.cost_matrix
    if costs and len(costs) == 2 and analysis.positive is not None:
        positive, negative = analysis.positive, 1 - analysis.positive
        return (
            f"{text}, where missing a {labels[positive]} costs {costs[positive][negative]:g} and a false alarm "
            f"{costs[negative][positive]:g}."
        )
    return f"{text}, at the costs that you gave." if costs else f"{text}."


def _how_well(run: Run, result: Result, analysis: ModelAnalysis) -> str:
    estimate = result.error_estimate
    assert estimate is not None
    rows = "later rows" if result.structure.time else "rows"
    text = (
        f"Tried on {result.labelled_rows:,} {rows} that it had not seen, it got {estimate.error:.1%} wrong, so expect "
        f"{estimate.low:.0%} to {estimate.high:.0%} on new ones"
    )
    measure = run.plan.measure
    if measure.name in ("error", "accuracy"):
        return f"{text}."
    if measure is COST:
        return f"{text}; it makes cheap mistakes on purpose to avoid costly ones, so judge it by its cost."
    return f"{text}; its {measure.title} is {verdict.meaning(measure, result)}, and {measure.direction}."


def _cautions(run: Run, result: Result, analysis: ModelAnalysis) -> list[str]:
    cautions = [warning.removeprefix(f"{result.dataset}: ") for warning in run.warnings]
    cautions = [caution[0].upper() + caution[1:] if caution.startswith("the ") else caution for caution in cautions]
    estimate = result.error_estimate
    constant = analysis.constant["error"]
    by_error = run.plan.measure_name in ("error", "accuracy")
    if by_error and estimate and constant is not None and estimate.error <= constant <= estimate.high:
        cautions.append(f'Its answers are not clearly better than always "{result.labels[analysis.commonest]}".')
    if analysis.weak_subgroup:
        cautions.append(about_weak_subgroup(analysis.weak_subgroup))
    if analysis.positive is not None:
        recall, _ = _recall_and_precision(result, analysis.positive)
        if recall is not None and recall < _FEW_FOUND:
            cautions.append(
                f'Its answers miss most "{result.positive_label}" rows. To find more, rank the rows by their '
                "probability, or lower the threshold."
            )
    cautions += _about_its_chances(result, analysis)
    if result.dependence:
        kept_apart = "on later rows" if result.dependence.kind == "time" else "on rows that are new in that respect"
        cautions.append(f"In this table {result.dependence.cause}, so the model was tried {kept_apart}.")
    if result.labelled_rows < _FEW_ROWS:
        cautions.append(f"Only {result.labelled_rows} rows were scored, so every figure here is rough.")
    return [*cautions, "It shows what tends to occur together, and not what causes what."]


def _about_its_chances(result: Result, analysis: ModelAnalysis) -> list[str]:
    """Where they are clearly too high or too low on average, as after a change over time."""
    curve = analysis.threshold_curve
    if curve is None or analysis.mean_chance is None:
        return []
    real = curve.hits[-1] / curve.total
    low, high = wilson_interval(real, result.independent_rows or result.labelled_rows)
    if low <= analysis.mean_chance <= high or abs(analysis.mean_chance - real) < _NOTABLE_GAP:
        return []
    return [
        f'Its chances of "{result.positive_label}" run too {"low" if analysis.mean_chance < real else "high"}: they '
        f"average {analysis.mean_chance:.0%}, where {real:.0%} of the rows turned out so."
    ]


def _what_to_do(result: Result, analysis: ModelAnalysis) -> list[Block]:
    if analysis.positive is None:
        step = "Label new rows, each with its probabilities."
        flags = ["--probabilities", "--out", "labels.xlsx"]
    else:
        step = f'List the tenth of the rows that is most likely to be "{result.positive_label}".'
        flags = ["--top", "10%", "--reasons", "--out", "list.xlsx"]
    step += f" Put the file of your new rows in place of {rows_file(analysis)}."
    return [Bullets("What to do next", [step]), Code(predict_command(result, analysis, flags))]
