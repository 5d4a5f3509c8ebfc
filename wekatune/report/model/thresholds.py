"""What each threshold on one class's probability would do: the lift by tenths, a slider, and three curves."""

from wekatune.experiment.record import ModelAnalysis, Result, Run
from wekatune.metrics.curves import SLIDER_STEPS, ThresholdCurve
from wekatune.report.model.commands import predict_command
from wekatune.report.render.blocks import Block, Cell, Figure, ReportTable, Slider, count, number
from wekatune.report.render.charts import ShareCurve

_CHANCE = "picking at random"


def threshold_blocks(name: str, run: Run, result: Result, analysis: ModelAnalysis) -> list[Block]:
    curve = analysis.threshold_curve
    if curve is None:
        return []
    label = result.labels[curve.label]
    introduction = (
        f"The model gives each row a probability of being {label}, and rows that reach a threshold are picked. A lower "
        "threshold finds more of them, and picks more others by mistake."
    )
    if analysis.positive is None:
        introduction += f" This is about {label}, the rarest class among the scored rows; --positive names another."
    return [
        introduction,
        _lift_table(name, label, curve),
        "Move the threshold to see what it does on these rows. A threshold chosen here fits these very rows a little "
        "better than it will fit new ones.",
        _slider(run, result, analysis, curve),
        *_figures(name, label, curve),
    ]


def _lift_table(name: str, label: str, curve: ThresholdCurve) -> ReportTable:
    in_a_tenth = curve.total / 10
    positives = curve.hits[-1]
    rows: list[list[Cell]] = []
    found = 0.0
    for tenth, hits in enumerate(curve.hits_by_tenth, start=1):
        found += hits
        lift = hits / positives * 10
        rates = [number(hits / in_a_tenth, ".0%"), number(lift, ".1f"), number(found / positives, ".0%")]
        rows.append([count(tenth), count(round(tenth * in_a_tenth) - round((tenth - 1) * in_a_tenth)), *rates])
    note = (
        f"Tenth 1 has the rows rated highest. Lift is how many times as common {label} is there as among all rows, "
        f"where it is {positives / curve.total:.0%}. The last column is what you find by acting down to that tenth."
    )
    columns = ["tenth", "rows", f"truly {label}", "lift", f"share of {label} found"]
    return ReportTable(f"lift-{name}", "Lift, by tenths of the rows", columns, rows, notes=[note])


def _figures(name: str, label: str, curve: ThresholdCurve) -> list[Figure]:
    # The lowest threshold picks every row.
    positives = curve.hits[-1]
    negatives = curve.alarms[-1]
    total = positives + negatives

    roc = [(0.0, 0.0)]
    gains = [(0.0, 0.0)]
    precision_recall = []
    for true_positives, false_positives in zip(curve.hits, curve.alarms, strict=True):
        picked = true_positives + false_positives
        recall = true_positives / positives
        roc.append((false_positives / negatives, recall))
        gains.append((picked / total, recall))
        if picked:
            precision_recall.append((recall, true_positives / picked))
    _, first_precision = precision_recall[0]
    precision_recall.insert(0, (0.0, first_precision))

    recall_axis = f"share of {label} found"
    diagonal = (_CHANCE, 0, 1)
    prevalence = (_CHANCE, positives / total, positives / total)
    return [
        Figure(
            f"roc-{name}",
            "ROC curve: what each threshold finds against its false alarms. The nearer the top left, the better.",
            ShareCurve("share of the other rows picked by mistake", recall_axis, roc, diagonal),
        ),
        Figure(
            f"precision-{name}",
            "Precision-recall curve: the more is found (recall), the less pure the picked rows are (precision).",
            ShareCurve(recall_axis, "share of picked rows that are right", precision_recall, prevalence),
        ),
        Figure(
            f"gains-{name}",
            "Gains chart: how much is found by acting on only the rows rated highest.",
            ShareCurve("share of all rows picked", recall_axis, gains, diagonal),
        ),
    ]


def _slider(run: Run, result: Result, analysis: ModelAnalysis, curve: ThresholdCurve) -> Slider:
    others = "another"
    costs = []
    if len(result.labels) == 2:
        positive = curve.label
        negative = 1 - positive
        others = result.labels[negative]
        if matrix := run.plan.search.cost_matrix:
            costs = [matrix[actual][predicted] for actual in (positive, negative) for predicted in (positive, negative)]
    of_class = ["--positive", result.labels[curve.label]] if analysis.positive is None else []
    return Slider(
        positive=result.labels[curve.label],
        others=others,
        saved=analysis.decision.threshold(curve.label, len(result.labels)),
        command=predict_command(result, analysis, [*of_class, "--threshold"]),
        steps=SLIDER_STEPS,
        counts=list(zip(curve.thresholds, curve.hits, curve.alarms, strict=True)),
        costs=costs,
    )
