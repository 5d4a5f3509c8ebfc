"""How good one dataset's model is, in few words: the opening of its page, and what the terminal says."""

from itertools import takewhile

from wekatune.core.metrics import Metric, find_metric
from wekatune.experiment.run import METHOD, Insight, Result, Run
from wekatune.model.importance import Explanation
from wekatune.report.render.blocks import Block, Cell, Number, Table, number
from wekatune.report.sections import single

_NAMES = {"auc": "AUC", "f1": "F1 score", "brier": "Brier score", "cost": "mean cost"}
_MOST_CLASSES = 4
_SLIGHT = 0.1
"""A column goes unnamed with under this share of the first one's importance."""


def metric_name(metric: str) -> str:
    return _NAMES.get(metric, metric.replace("-", " "))


def shown(metric: str, score: float | None) -> Number:
    return number(score, ".1%" if metric.endswith("error") else ".3f", "undefined")


def direction(metric: Metric) -> str:
    return f"{'higher' if metric.higher_is_better else 'lower'} is better"


def headline(run: Run, result: Result, insight: Insight) -> list[str]:
    measure, commonest = run.plan.measure, result.labels[insight.commonest]
    always = f'Always answering "{commonest}", the commonest class,'
    if measure == "error":
        return [single.estimate(run, result), f"{always} gets {shown(measure, insight.constant[measure])} wrong."]
    metric = find_metric(measure, run.plan.rules.costs)
    constants = f"{always} scores {shown(measure, insight.constant[measure])}"
    if (costs := insight.constant_costs) and (cheapest := costs.index(min(costs))) != insight.commonest:
        constants += f', and always answering "{result.labels[cheapest]}" {shown(measure, costs[cheapest])}'
    averaged = ", averaged over the classes" * (measure in ("f1", "average-precision") and insight.positive is None)
    return [
        f"On {result.labelled_rows:,} rows of {result.dataset} that it had not seen, the model's "
        f"{metric_name(measure)} is {shown(measure, insight.scores[measure])}. "
        f"That is {metric.meaning}{averaged}; {direction(metric)}.",
        f"{constants}.",
        single.estimate(run, result),
    ]


def decision(run: Run, result: Result, insight: Insight) -> list[str]:
    """How the model answers, and what a threshold would gain."""
    sentences = ["Its probabilities are calibrated."] * bool(insight.decision.calibration)
    if rule := insight.decision.rule:
        sentences.append(rule.sentence(result.labels, insight.positive))
    if gain := insight.gain:
        flags = "--threshold auto" if gain.metric == run.plan.measure else f"--metric {gain.metric} --threshold auto"
        before, after = (shown(gain.metric, score) for score in (gain.without, gain.chosen))
        effect = f"take the {metric_name(gain.metric)} from {before} to {after}"
        loss = find_metric(gain.metric, run.plan.rules.costs).loss
        helps = loss(gain.chosen) < loss(gain.without) and str(before) != str(after)
        sentences.append(f"On these rows, {flags} would {effect if helps else 'gain nothing'}.")
    return sentences


def relies_on(explanation: Explanation | None) -> str:
    if explanation is None:
        return "Which columns matter was not measured here; `wekatune explain` does it."
    leading = explanation.importances[:4]
    clear = takewhile(lambda each: each.mean > max(each.sd, _SLIGHT * leading[0].mean), leading)
    found = [each.column for each in clear]
    return f"It relies most on {', '.join(found)}." if found else "No single column clearly matters to it."


def _mistakes(run: Run, result: Result) -> Table:
    by_class = single.class_table(run, result)
    if len(by_class.rows) > _MOST_CLASSES:
        hardest = sorted(
            by_class.rows, key=lambda row: 2 if (recall := getattr(row[3], "value", None)) is None else recall
        )
        return Table(by_class.name, "The classes that are found least often", by_class.columns, hardest[:_MOST_CLASSES])
    matrix = single.confusion_table(run, result)
    rows: list[list[Cell]] = [[*counts, *rates[2:]] for counts, rates in zip(matrix.rows, by_class.rows, strict=True)]
    return Table(matrix.name, matrix.title, [*matrix.columns, *by_class.columns[2:]], rows)


def for_the_terminal(run: Run, result: Result) -> list[Block]:
    assert result.search is not None
    model = single.model_sentence(result, result.search)
    if (insight := result.insight) is None or not result.entries[METHOD].confusion:
        return [single.estimate(run, result), model]
    said = [*headline(run, result, insight), *decision(run, result, insight)]
    after = [relies_on(insight.explanation), single.rivals(run, result), *single.tests(run, result), model]
    return [" ".join(said), _mistakes(run, result), " ".join(after)]
