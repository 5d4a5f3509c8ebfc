"""How good one dataset's model is, in few words: what the terminal says, and the page repeats."""

from wekatune.experiment.plan import METHOD
from wekatune.experiment.record import ModelAnalysis, Result, Run, ThresholdGain
from wekatune.metrics.measure import Measure
from wekatune.metrics.registry import METRICS, recorded_measure
from wekatune.model.explanation import Explanation
from wekatune.report.model import confusion, single
from wekatune.report.model.subgroups import about_weak_subgroup
from wekatune.report.render.blocks import Block, score_cell

_MOST_COLUMNS_NAMED = 4
_LEAST_RELATIVE_IMPORTANCE = 0.1
"""A column goes unnamed with under this share of the first one's importance."""


def headline(run: Run, result: Result, analysis: ModelAnalysis) -> list[str]:
    """The model's score, beside that of always giving the same answer."""
    measure = run.plan.measure
    commonest = f"the commonest class in {'the training part' if result.estimate == 'test part' else 'all rows'}"
    always_commonest = f'Always answering "{result.labels[analysis.commonest]}", {commonest},'
    constant_score = score_cell(measure, analysis.constant[measure.name])
    if measure is METRICS["error"]:
        return [
            single.estimate(run, result),
            *single.about_dependence(result),
            f"{always_commonest} gets {constant_score} wrong.",
        ]

    constant_answers = f"{always_commonest} scores {constant_score}"
    if costs := analysis.constant_costs:
        cheapest = costs.index(min(costs))
        if cheapest != analysis.commonest:
            cost = score_cell(measure, costs[cheapest])
            constant_answers += f', and always answering "{result.labels[cheapest]}" {cost}'
    return [
        f"On {result.labelled_rows:,} rows of {result.dataset} that it had not seen, the model's {measure.title} is "
        f"{score_cell(measure, analysis.scores[measure.name])}.",
        f"That is {meaning(measure, result)}; {measure.direction}.",
        f"{constant_answers}.",
        single.estimate(run, result),
        *single.about_dependence(result),
    ]


def meaning(measure: Measure, result: Result) -> str:
    if measure.over_classes:
        return f"{measure.meaning} (here {single.class_scored(measure, result)})"
    return measure.meaning


def decision(run: Run, result: Result, analysis: ModelAnalysis) -> list[str]:
    """How the model answers, and what a threshold would gain."""
    sentences = []
    if analysis.decision.calibration:
        sentences.append("Its probabilities are calibrated.")
    if analysis.decision.rule:
        sentences.append(analysis.decision.rule.sentence(result.labels, analysis.positive))
    if analysis.gain:
        sentences.append(_threshold_advice(run, analysis.gain))
    return sentences


def _threshold_advice(run: Run, gain: ThresholdGain) -> str:
    flags = "--threshold auto"
    if gain.metric != run.plan.measure_name:
        flags = f"--metric {gain.metric}" if run.plan.method.is_automatic else f"--metric {gain.metric} {flags}"
    metric = recorded_measure(gain.metric)
    before = score_cell(metric, gain.without).text
    after = score_cell(metric, gain.chosen).text
    is_better = metric.loss(gain.chosen) < metric.loss(gain.without)
    if is_better and before != after:
        return f"On these rows, {flags} would take the {metric.title} from {before} to {after}."
    return f"On these rows, {flags} would gain nothing."


def leading_columns(explanation: Explanation | None) -> list[str]:
    importances = explanation.importances if explanation else []
    clear = [importance for importance in importances if importance.is_clear and importance.mean > 0]
    leading = [importance for importance in clear if importance.mean > _LEAST_RELATIVE_IMPORTANCE * clear[0].mean]
    return [importance.column for importance in leading[:_MOST_COLUMNS_NAMED]]


def relies_on(explanation: Explanation | None) -> str:
    if explanation is None:
        return "Which columns matter was not measured here; `wekatune explain` does it."
    columns = leading_columns(explanation)
    if not columns:
        return "No single column clearly matters to it."
    return f"It relies most on {', '.join(columns)}."


def terminal_blocks(run: Run, result: Result) -> list[Block]:
    assert result.search is not None
    saved_model = single.model_sentence(run, result, result.search)
    analysis = result.analysis
    if analysis is None or not result.entries[METHOD].confusion:
        return [single.estimate(run, result), saved_model]
    opening = headline(run, result, analysis) + decision(run, result, analysis)
    closing = [
        relies_on(analysis.explanation),
        *([about_weak_subgroup(analysis.weak_subgroup)] if analysis.weak_subgroup else []),
        single.baseline_errors(run, result),
        *(single.t_tests(run, result) if run.plan.resampling else []),
        saved_model,
    ]
    return [" ".join(opening), confusion.brief_table(run, result), " ".join(closing)]
