"""What `recommend` prints."""

import math
from collections.abc import Sequence
from pathlib import Path

from wekatune.core.errors import counted
from wekatune.core.shell import command_line
from wekatune.options.groups import ComparisonDesign
from wekatune.report.render.blocks import Block, Cell, Code, Number, ReportTable, count, number
from wekatune.report.render.formats import Row
from wekatune.resilience.advice import Advice, Candidate
from wekatune.resilience.survey import Survey
from wekatune.search.grid.method import GridMethod
from wekatune.search.method import Method
from wekatune.search.method_file import built_in_names

_SECONDS_IN = {"h": 3600, "min": 60, "s": 1, "ms": 0.001}
_LANDMARK_NAMES = {
    "bayes": "Naive Bayes",
    "stump": "one question (DecisionStump)",
    "tree": "a single tree (J48)",
    "neighbour": "the nearest row (IBk)",
    "forest": "a small forest",
    "linear": "a straight boundary (Logistic)",
}
_MEANINGS = {"lb": "AdaBoostM1 over trees of one question", "rbf-network": "a radial basis function network"}
_TO_COMPARE = 3
_PATIENCE_SECONDS = 300
_RARE_PERCENT = 10


def advice_rows(advice: Advice) -> list[Row]:
    return [
        {
            "rank": rank,
            "learner": _learner_or_name(each.record.method),
            "mean_rank": each.expected_rank,
            "fit_seconds": each.fit_seconds,
            "readable": each.record.readable,
            "reason": each.reason,
        }
        for rank, each in enumerate(advice.candidates, start=1)
    ]


def advice_blocks(name: str, advice: Advice, data_words: Sequence[str | Path]) -> list[Block]:
    """`data_words` name the file on a command line, and say how to read it."""
    rows: list[list[Cell]] = [
        [
            count(rank),
            _as_typed(each.record.method),
            number(each.expected_rank, ".1f"),
            _duration(each.fit_seconds),
            each.reason,
        ]
        for rank, each in enumerate(advice.candidates, start=1)
    ]
    columns = ["", "learner", "expected rank", "one fit", "why"]
    return [
        _description(name, advice.survey),
        _landmarks(advice.survey),
        ReportTable("advice", "Learners to try", columns, rows, notes=_notes(advice)),
        *_comparison(advice.candidates[:_TO_COMPARE], advice.survey, data_words),
    ]


def _description(name: str, survey: Survey) -> str:
    traits = survey.traits
    text_count = len(survey.sample.text_columns)
    texts = f" {counted(text_count, 'text column')}," if text_count else ""
    return (
        f"{name} has {counted(traits.rows, 'labelled row')}, {traits.numeric - text_count} numeric and "
        f"{traits.nominal} nominal attributes,{texts} and {traits.classes} classes, the largest with "
        f"{traits.majority_share:.1%} of the rows. {traits.missing_share:.1%} of its cells are missing."
    )


def _landmarks(survey: Survey) -> str:
    measured = sorted((error, landmark) for landmark, error in survey.landmarks.items() if not math.isnan(error))
    if not measured:
        return "No quick learner could be scored on it, so the order below says little."
    sample = survey.sample
    errors = ", ".join(f"{_LANDMARK_NAMES[landmark]} {error:.1f}%" for error, landmark in measured)
    text = (
        f"On a sample of {counted(len(sample), 'row')} and {counted(len(sample.features), 'attribute')}, quick "
        f"learners have these errors: {errors}. Always answering the largest class has {survey.guessing_error:.1f}%."
    )
    if survey.clearly_beats_guessing(survey.lowest_error):
        return text
    text += " None clearly beats that, so the order below says little."
    if survey.guessing_error < _RARE_PERCENT:
        text += " With so rare a class, add --metric auc to the command at the end."
    return text


def _notes(advice: Advice) -> list[str]:
    notes = [
        "The expected rank is by error, and 1 is the best. A learner's usual rank is its mean on other datasets; "
        "`why` says what makes it better or worse here. The times are rough."
    ]
    for method in (candidate.record.method for candidate in advice.candidates):
        if _as_typed(method) != _learner_or_name(method):
            notes.append(f"{_as_typed(method)} is {_MEANINGS.get(method.name, method.description)}.")
    return notes + [f"{learner} cannot take this data: {cause}" for learner, cause in advice.refusals.items()]


def _comparison(candidates: Sequence[Candidate], survey: Survey, data_words: Sequence[str | Path]) -> list[Block]:
    words = ["wekatune", "compare", *data_words]
    for candidate in candidates:
        words += ["--learner", _as_typed(candidate.record.method)]
    usual = ComparisonDesign()
    folds = min(survey.traits.rows, usual.folds)
    if folds < usual.folds:
        words += ["--folds", str(folds)]

    invitation = "To settle it, measure the first ones on your data"
    seconds_a_repeat = folds * sum(candidate.fit_seconds for candidate in candidates)
    if seconds_a_repeat * usual.repeats > _PATIENCE_SECONDS:
        words += ["--repeats", "1"]
    if seconds_a_repeat > _PATIENCE_SECONDS:
        invitation += f". That may take {_duration(seconds_a_repeat)} on one core, unless you drop the slowest"
    return [f"{invitation}:", Code(command_line(words))]


def _as_typed(method: Method) -> str:
    """What `--learner` takes for it. A profile does not say where a method's file was, so that goes by its name."""
    if method.name in built_in_names():
        return method.name
    return f"{method.name}.toml" if method.tunes_itself else _learner_or_name(method)


def _learner_or_name(method: Method) -> str:
    return method.learner if isinstance(method, GridMethod) else method.name


def _duration(seconds: float) -> Number:
    """To one significant digit, in the largest unit that fits, and at least 1 ms."""
    unit = next((unit for unit, size in _SECONDS_IN.items() if seconds >= 0.95 * size), "ms")
    rounded = float(f"{seconds / _SECONDS_IN[unit]:.1g}")
    return Number(seconds, f"{max(rounded, 1):,.0f} {unit}")
