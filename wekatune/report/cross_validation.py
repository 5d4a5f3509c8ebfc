"""What `cv` shows: the result screen of Weka's Explorer, in its order and with its words."""

from collections.abc import Sequence

from wekatune.core.errors import counted
from wekatune.experiment.plan import METHOD
from wekatune.experiment.record import Evaluation, Result, Run
from wekatune.metrics.registry import COST
from wekatune.report.model import single
from wekatune.report.model.confusion import numbered_matrix_table
from wekatune.report.model.leaderboard import leaderboard
from wekatune.report.render.blocks import Block, Cell, Code, Figure, Number, ReportTable, count, number
from wekatune.report.render.charts import Tree
from wekatune.report.render.formats import Row

_AVERAGE = "weighted average"
_HEADINGS = {
    "tp_rate": "TP rate",
    "fp_rate": "FP rate",
    "precision": "precision",
    "recall": "recall",
    "f1": "F-measure",
    "mcc": "MCC",
    "auc": "ROC area",
    "prc_area": "PRC area",
}
_UNDEFINED = "?"
_MOST_LEAVES_DRAWN = 40
_MOST_LEVELS_DRAWN = 10


def class_rows(run: Run) -> list[Row]:
    """One for each class, and one for their weighted average."""
    result, evaluation = _parts(run)
    return [
        {"class": label, **{score: values[position] for score, values in evaluation.by_class.items()}}
        for position, label in enumerate([*result.labels, _AVERAGE])
    ]


def screen(run: Run) -> list[Block]:
    """For the terminal, where the last lines are those that are seen."""
    return [*_model(run), *_figures(run), *_in_plain_weka(run)]


def sections(run: Run) -> dict[str, list[Block]]:
    return {
        "Warnings": list(run.warnings),
        "The cross-validation": _figures(run),
        "The model": [*_drawn_tree(run), *_model(run)],
        "In plain Weka": _in_plain_weka(run),
    }


def answer(run: Run) -> str:
    result, evaluation = _parts(run)
    summary = evaluation.summary
    estimate = result.error_estimate
    assert estimate is not None
    sizes = [sum(row) for row in result.entries[METHOD].confusion]
    commonest = result.labels[sizes.index(max(sizes))]
    return (
        f"{run.plan.method.heading} labels {summary.correct / summary.rows:.1%} of the {result.labelled_rows:,} rows "
        f"of {result.dataset} rightly in {len(result.folds.train)}-fold cross-validation. Its error is "
        f"{estimate.error:.1%} (95% interval {estimate.low:.1%} to {estimate.high:.1%}). Always answering "
        f'"{commonest}" would be right for {max(sizes) / summary.rows:.1%}.'
    )


def overview(runs: Sequence[Run]) -> ReportTable | None:
    """A row for each run of `cv`, the latest first."""
    rows: list[list[Cell]] = []
    for run in reversed(runs):
        _, evaluation = _parts(run)
        summary = evaluation.summary
        averages = [_score(evaluation.by_class[score][-1]) for score in ("f1", "mcc", "auc")]
        rows.append([run.title, number(summary.correct / summary.rows, ".2%"), _score(summary.kappa), *averages])
    columns = ["run", "correct", "kappa", "F-measure", "MCC", "ROC area"]
    note = "The last three are weighted averages over the classes. To test the differences, use `wekatune compare`."
    return (
        ReportTable("cross-validations", "Every cross-validation here", columns, rows, notes=[note]) if rows else None
    )


def _parts(run: Run) -> tuple[Result, Evaluation]:
    [result] = run.results
    assert result.evaluation is not None
    return result, result.evaluation


def _model(run: Run) -> list[Block]:
    result, evaluation = _parts(run)
    assert result.search is not None
    sentences = [single.model_sentence(run, result, result.search)]
    if run.plan.method.tunes_itself:
        sentences.append("Each fold made its own choice, from its training rows alone.")
    if evaluation.decision.calibration:
        sentences.append("Its probabilities are calibrated.")
    if evaluation.decision.rule:
        sentences.append(evaluation.decision.rule.sentence(result.labels, result.positive))
    if members := leaderboard(run, result):  # their texts would run to thousands of lines
        return [" ".join(sentences), members]
    blocks: list[Block] = [" ".join(sentences), Code("\n".join(evaluation.model_lines))]
    if evaluation.further_lines:
        blocks.append(f"The text file beside the model has {counted(evaluation.further_lines, 'more line')}.")
    return blocks


def _drawn_tree(run: Run) -> list[Block]:
    _, evaluation = _parts(run)
    tree = evaluation.tree
    if tree is None or not tree.children:
        return []
    if tree.leaves > _MOST_LEAVES_DRAWN or tree.depth > _MOST_LEVELS_DRAWN:
        return [f"With {tree.leaves} leaves and {tree.depth} levels, the tree is too large to draw."]
    caption = (
        "Read from the left: follow the branch that fits a row to its answer. J48 gives in brackets a leaf's training "
        "rows and, after a slash, how many of those it gets wrong."
    )
    return [Figure(f"tree-{run.name}", caption, Tree(tree))]


def _figures(run: Run) -> list[Block]:
    result, _ = _parts(run)
    matrix = numbered_matrix_table(f"confusion-{run.name}", result.labels, result.entries[METHOD].confusion)
    return [summary_table(run), _class_table(run), matrix]


def summary_table(run: Run) -> ReportTable:
    result, evaluation = _parts(run)
    summary = evaluation.summary

    def with_share(weight: float) -> list[Cell]:
        return [count(round(weight, 4)), _percent(weight / summary.rows)]

    rows: dict[str, list[Cell]] = {
        "Correctly classified instances": with_share(summary.correct),
        "Incorrectly classified instances": with_share(summary.incorrect),
    }
    if summary.unclassified:
        rows["Unclassified instances"] = with_share(summary.unclassified)
    rows["Kappa statistic"] = [_score(summary.kappa, ".4f"), ""]
    if run.plan.measure is COST:
        rows["Average cost"] = [_score(result.entries[METHOD].score, ".4f"), ""]
    rows["Mean absolute error"] = [_score(summary.mean_absolute_error, ".4f"), ""]
    rows["Root mean squared error"] = [_score(summary.root_mean_squared_error, ".4f"), ""]
    rows["Relative absolute error"] = ["", _percent(summary.relative_absolute_error)]
    rows["Root relative squared error"] = ["", _percent(summary.root_relative_squared_error)]
    rows["Total number of instances"] = [count(round(summary.rows, 4)), ""]
    if evaluation.unlabelled_rows:
        rows["Ignored, since they have no class"] = [count(evaluation.unlabelled_rows), ""]

    lines = [[name, *cells] for name, cells in rows.items()]
    notes = ["The earliest rows are only learnt from, so they are not counted."] if result.structure.time else []
    return ReportTable(f"summary-{run.name}", _design(run, result), ["summary", "value", "percent"], lines, notes=notes)


def _design(run: Run, result: Result) -> str:
    assert run.plan.resampling is not None
    folds = f"{len(result.folds.train)}-fold cross-validation"
    if result.structure.time:
        return f"{folds}, in the order of {result.structure.time}"
    if result.structure.group:
        return f"{folds}, keeping each {result.structure.group} together"
    return f"Stratified {folds}, seed {run.plan.resampling.seed}"


def _class_table(run: Run) -> ReportTable:
    result, evaluation = _parts(run)
    lines: list[list[Cell]] = [
        [label, *(_score(evaluation.by_class[score][position]) for score in _HEADINGS)]
        for position, label in enumerate([*result.labels, _AVERAGE])
    ]
    *by_class, average = lines
    notes = []
    if any(str(cell) == _UNDEFINED for line in lines for cell in line[1:]):
        notes.append(
            f"{_UNDEFINED} is a score that is undefined, as for a class that is never predicted or never occurs."
        )
    columns = ["class", *_HEADINGS.values()]
    title = "Detailed accuracy by class"
    return ReportTable(f"classes-{run.name}", title, columns, by_class, [average], notes, is_linked=True)


def _score(value: float | None, style: str = ".3f") -> Number:
    """A half is rounded up, as Weka does: 63 of 80 is 0.788, though the nearest float lies just below 0.7875."""
    return number(None if value is None else value * (1 + 1e-12), style, _UNDEFINED)


def _percent(share: float | None) -> Number:
    return _score(share, ".4%")


def _in_plain_weka(run: Run) -> list[Block]:
    result, evaluation = _parts(run)
    weka = result.in_plain_weka
    if weka is None:
        return []
    if weka.command is None:
        return [f"No Weka command repeats this method on these folds. Its rows, for plain Weka, are in {weka.arff}."]
    sentence = f"Plain Weka gives the same figures on {weka.arff}"
    if run.plan.measure is COST:
        sentence += ", though without the cost"
    if evaluation.unlabelled_rows:
        sentence += ", but for the two areas, where it counts rows without a class as negatives"
    if evaluation.summary.kappa is None:
        sentence += ", but a kappa of 1 where no row is classified"
    return [f"{sentence}:", Code(weka.command)]
