"""The page for one dataset, for someone who wants to act on its model and has never heard of the study."""

from wekatune.core.learner import without_packages
from wekatune.core.metrics import METRICS
from wekatune.experiment.run import BASELINE, METHOD, Insight, Result, Run
from wekatune.model.quality import SLIDER_STEPS, Tradeoff
from wekatune.report.render.blocks import Block, Cell, Figure, Slider, Table
from wekatune.report.render.charts import HeatMap, HeatMaps, ShareCurve
from wekatune.report.sections import explanation, single, verdict

_KINDS = {"numeric": "numbers", "nominal": "categories", "date": "dates or times", "text": "words"}
_MOST_CLASSES_IN_A_TABLE = 8


def sections(run: Run, result: Result, insight: Insight) -> dict[str, list[Block]]:
    name = f"{run.name}-{run.command}"
    return {
        "Warnings": list(run.warnings),
        "Columns": [_columns(name, insight)],
        "What matters": _what_matters(name, insight),
        "Where it is right and wrong": _mistakes(name, run, result, insight),
        "Picking out one class": _picking(name, run, result, insight, insight.tradeoff) if insight.tradeoff else [],
        "Can its probabilities be trusted?": _probabilities(name, result, insight),
    }


def _columns(name: str, insight: Insight) -> Table:
    rows = [[column, f"left out: {reason}"] for column, reason in insight.left_out.items()]
    rows += [[column, f"used, as {_KINDS[kind]}"] for column, kind in insight.used.items()]
    title = f"Columns used ({len(insight.used)}) and left out ({len(insight.left_out)})"
    return Table(f"columns-{name}", title, ["column", "what became of it"], rows, folded=len(rows) > 15)


def _what_matters(name: str, insight: Insight) -> list[Block]:
    if (found := insight.explanation) is None:
        return [verdict.relies_on(found)]
    return [
        f"{verdict.relies_on(found)} {explanation.method_of(found)}",
        *explanation.figures(name, found),
        explanation.importance_table(name, found, folded=True),
    ]


def _mistakes(name: str, run: Run, result: Result, insight: Insight) -> list[Block]:
    many = len(result.labels) > _MOST_CLASSES_IN_A_TABLE
    rows: list[list[Cell]] = [
        [
            verdict.metric_name(metric.name),
            *(verdict.shown(metric.name, scores[metric.name]) for scores in (insight.scores, insight.constant)),
            f"{metric.meaning.capitalize()}; {verdict.direction(metric)}.",
        ]
        for metric in METRICS.values()
    ]
    columns = ["score", "the model", f"always {result.labels[insight.commonest]}", "meaning"]
    matrix = single.confusion_table(run, result)
    return [
        "Everything here is measured on rows that were kept from the model while it learnt. A confusion matrix counts "
        "them by their actual class (down) and the predicted one (across), so its diagonal has the right answers.",
        _confusion_map(name, result) if many else matrix,
        single.class_table(run, result),
        Table(f"scores-{name}", "Every score", columns, rows),
    ]


def _confusion_map(name: str, result: Result) -> Figure:
    matrix = result.entries[METHOD].confusion
    labels = result.labels[: len(matrix)]
    texts = [[f"{cell:.4g}" if cell else "" for cell in row] for row in matrix]
    tones = [[(cell / sum(row)) ** 0.5 if cell else 0 for cell in row] for row in matrix]
    heat = HeatMap("Confusion matrix", labels, labels, texts, tones)
    return Figure(f"confusion-{name}", "The darker a cell, the larger its share of the actual class.", HeatMaps([heat]))


def _picking(name: str, run: Run, result: Result, insight: Insight, found: Tradeoff) -> list[Block]:
    label, points = result.labels[found.label], list(zip(found.hits, found.alarms, strict=True))
    positives, others = points[-1]
    total, share, two = positives + others, positives / (positives + others), len(result.labels) == 2
    roc = [(0.0, 0.0), *((alarms / others, hits / positives) for hits, alarms in points)]
    precision = [(hits / positives, hits / (hits + alarms)) for hits, alarms in points if hits + alarms]
    precision.insert(0, (0.0, precision[0][1]))
    gains = [(0.0, 0.0), *(((hits + alarms) / total, hits / positives) for hits, alarms in points)]
    finding, chance = f"share of {label} found", "picking at random"
    order = [found.label, 1 - found.label]
    costs = [run.plan.rules.costs[a][p] for a in order for p in order] if run.plan.rules.costs and two else []
    counts = list(zip(found.thresholds, found.hits, found.alarms, strict=True))
    chosen = (
        "" if insight.positive is not None else f" This is about {label}, the rarest class; --positive names another."
    )
    return [
        f"The model gives each row a probability of being {label}, and rows that reach a threshold are picked. A lower "
        f"threshold finds more of them, and picks more others by mistake.{chosen}",
        Figure(
            f"roc-{name}",
            "ROC curve: what each threshold finds against its false alarms. The nearer the top left, the better.",
            ShareCurve("share of the other rows picked by mistake", finding, roc, (chance, 0, 1)),
        ),
        Figure(
            f"precision-{name}",
            "Precision-recall curve: the more is found (recall), the less pure the picked rows are (precision).",
            ShareCurve(finding, "share of picked rows that are right", precision, (chance, share, share)),
        ),
        Figure(
            f"gains-{name}",
            "Gains chart: how much is found by acting on only the rows rated highest.",
            ShareCurve("share of all rows picked", finding, gains, (chance, 0, 1)),
        ),
        "Move the threshold to see what it does on these rows; --threshold builds it into the model. A threshold "
        "chosen here fits these very rows a little better than it will fit new ones.",
        Slider(
            label,
            result.labels[order[1]] if two else "another",
            _threshold(insight, costs),
            SLIDER_STEPS,
            counts,
            costs,
        ),
    ]


def _threshold(insight: Insight, costs: list[float]) -> float:
    """The model's own, as far as one number says it."""
    rule = insight.decision.rule
    if rule and rule.threshold is not None:
        return rule.threshold
    if rule and costs:
        hit, miss, alarm, refusal = costs
        return (alarm - refusal) / (alarm - refusal + miss - hit or 1)
    return 0.5


def _probabilities(name: str, result: Result, insight: Insight) -> list[Block]:
    about = "its answer" if insight.positive is None else result.labels[insight.positive]
    brier, constant = (verdict.shown("brier", each["brier"]) for each in (insight.scores, insight.constant))
    advice = "These have been calibrated, which" if insight.decision.calibration else "Calibration (--calibrate)"
    return [
        f"Probabilities are honest if, of the rows rated 80%, about 80% turn out so. {advice} corrects them by how the "
        f"model did on training rows that it had not seen. Their Brier score is {brier}, against {constant} for giving "
        "every row the classes' overall shares; lower is better.",
        Figure(
            f"calibration-{name}",
            "Calibration plot: each dot is a group of rows with similar probabilities. Honest ones lie on the dashes.",
            ShareCurve(
                f"stated probability of {about}", "how often it came true", insight.reliability, ("honest", 0, 1), True
            ),
        ),
    ]


def other_methods(run: Run, result: Result) -> list[Block]:
    """Introduces the tables that set the method beside its baseline and Naive Bayes."""
    assert result.search is not None
    baseline = run.plan.contenders[BASELINE]
    what = "boosted one-question rules" if baseline.name == "lb" else without_packages(baseline.learner) or "a vote"
    return [
        f"{run.title} is the name of the method that made this model. {single.model_sentence(result, result.search)}",
        f"Two simple methods were scored for comparison: {run.heading(BASELINE)} ({what}), and Naive Bayes (NB), which "
        f"weighs each column on its own. {single.rivals(run, result)} A ratio below is a method's error over that of "
        "Naive Bayes (errorC/errorNB).",
        *single.tests(run, result),
    ]
