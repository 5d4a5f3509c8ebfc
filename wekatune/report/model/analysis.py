"""The page for one dataset, for someone who wants to act on its model and has never heard of the study."""

from wekatune.core.learner import without_packages
from wekatune.experiment.plan import BASELINE
from wekatune.experiment.record import ModelAnalysis, Result, Run
from wekatune.metrics.registry import METRICS
from wekatune.report.model import confusion, explanation, single, subgroups, verdict
from wekatune.report.model.rules import rule_blocks
from wekatune.report.model.thresholds import threshold_blocks
from wekatune.report.render.blocks import Block, Cell, Figure, ReportTable, score_cell
from wekatune.report.render.charts import ShareCurve
from wekatune.search.grid.method import GridMethod

_KINDS = {"numeric": "numbers", "nominal": "categories", "date": "dates or times", "text": "words"}
_CALIBRATING = "corrected by how the model did on training rows that it had not seen."
_MOST_COLUMNS_UNFOLDED = 15


def sections(run: Run, result: Result, analysis: ModelAnalysis) -> dict[str, list[Block]]:
    name = f"{run.name}-{run.command}"
    return {
        "What matters": _what_matters(name, analysis),
        "Rules of thumb": rule_blocks(name, analysis.rules, result.positive_label) if analysis.rules else [],
        "Picking out one class": threshold_blocks(name, run, result, analysis),
        "Where it is right and wrong": _mistakes(name, run, result, analysis),
        "Can its probabilities be trusted?": _probabilities(name, run, result, analysis),
        "Columns": [_columns(name, analysis)],
    }


def _columns(name: str, analysis: ModelAnalysis) -> ReportTable:
    rows = [[column, f"left out: {reason}"] for column, reason in analysis.left_out.items()]
    rows += [[column, f"used, as {_KINDS[kind]}"] for column, kind in analysis.used.items()]
    title = f"Columns used ({len(analysis.used)}) and left out ({len(analysis.left_out)})"
    folded = len(rows) > _MOST_COLUMNS_UNFOLDED
    return ReportTable(f"columns-{name}", title, ["column", "what became of it"], rows, folded=folded)


def _what_matters(name: str, analysis: ModelAnalysis) -> list[Block]:
    explained = analysis.explanation
    if explained is None:
        return [verdict.relies_on(None)]
    return [
        f"{verdict.relies_on(explained)} {explanation.how_it_is_measured(explained)}",
        *explanation.figures(name, explained),
        explanation.importance_table(name, explained, folded=True),
    ]


def _mistakes(name: str, run: Run, result: Result, analysis: ModelAnalysis) -> list[Block]:
    blocks: list[Block] = [
        " ".join([*verdict.headline(run, result, analysis), *verdict.decision(run, result, analysis)])
    ]
    if weak := analysis.weak_subgroup:
        blocks.append(f"{subgroups.about_weak_subgroup(weak)} {subgroups.how_it_was_found(weak)}")
    blocks += subgroups.breakdown_tables(run)
    if confusion.fits_a_narrow_page(result.labels):
        blocks += [
            "A confusion matrix counts the rows by their actual class (down) and the predicted one (across), so its "
            "diagonal has the right answers.",
            confusion.confusion_table(run, result),
        ]
    else:
        blocks += confusion.pair_tables(run, result)
    return [*blocks, confusion.class_table(run, result), _score_table(name, result, analysis)]


def _score_table(name: str, result: Result, analysis: ModelAnalysis) -> ReportTable:
    rows: list[list[Cell]] = [
        [
            metric.title,
            score_cell(metric, analysis.scores[metric.name]),
            score_cell(metric, analysis.constant[metric.name]),
            f"{metric.meaning.capitalize()}; {metric.direction}.",
        ]
        for metric in METRICS.values()
        if metric.name in analysis.scores  # a record has only the metrics of the version that made it
    ]
    columns = ["score", "the model", f"always {result.labels[analysis.commonest]}", "meaning"]
    return ReportTable(f"scores-{name}", "Every score", columns, rows)


def _probabilities(name: str, run: Run, result: Result, analysis: ModelAnalysis) -> list[Block]:
    brier = score_cell(METRICS["brier"], analysis.scores["brier"])
    constant_brier = score_cell(METRICS["brier"], analysis.constant["brier"])
    if analysis.decision.calibration:
        remedy = f"These have been calibrated: {_CALIBRATING}"
    elif run.plan.method.is_automatic:
        remedy = "Calibrating them was tried, and did not clearly help."
    else:
        remedy = f"With --calibrate, they are {_CALIBRATING}"
    text = (
        f"Probabilities are honest if, of the rows rated 80%, about 80% turn out so. {remedy} Their Brier score is "
        f"{brier}, against {constant_brier} for giving every row the classes' overall shares; lower is better."
    )

    subject = "its answer" if analysis.positive is None else result.labels[analysis.positive]
    chart = ShareCurve(
        x_axis=f"stated probability of {subject}",
        y_axis="how often it came true",
        points=analysis.calibration_curve,
        reference=("honest", 0, 1),
        marked=True,
    )
    caption = "Calibration plot: each dot is a group of rows with similar probabilities. Honest ones lie on the dashes."
    return [text, Figure(f"calibration-{name}", caption, chart)]


def other_methods(run: Run, result: Result) -> list[Block]:
    """Introduces the tables that set the method beside its baseline and Naive Bayes."""
    assert result.search is not None
    baseline = f"{run.heading(BASELINE)} ({_describe_baseline(run)})"
    return [
        f"{run.title} is the name of the method that made this model. "
        f"{single.model_sentence(run, result, result.search)}",
        f"Two simple methods were scored for comparison: {baseline}, and Naive Bayes (NB), which weighs each column on "
        f"its own. {single.baseline_errors(run, result)} A ratio below is a method's error over that of Naive Bayes "
        "(errorC/errorNB).",
        *single.t_tests(run, result),
    ]


def _describe_baseline(run: Run) -> str:
    baseline = run.plan.contenders[BASELINE]
    if baseline.name == "lb":
        return "boosted one-question rules"
    if isinstance(baseline, GridMethod):
        return without_packages(baseline.learner)
    return "a vote"
