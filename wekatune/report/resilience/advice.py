"""What `recommend` prints."""

import math
from collections.abc import Sequence

from wekatune.core.errors import counted
from wekatune.core.shell import command_line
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
    "stump": "one question",
    "tree": "a single tree",
    "neighbour": "the nearest row",
    "forest": "a small forest",
    "linear": "a straight boundary",
}
_TO_COMPARE = 3
_SECONDS_FOR_TEN_REPEATS = 3
"""Where one fit of each takes longer than this, `compare`'s usual hundred would take over five minutes."""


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


def advice_blocks(name: str, advice: Advice, data_words: Sequence[str]) -> list[Block]:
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
    notes = [
        "The expected rank is by error, and is predicted from other datasets. The last column gives a learner's usual "
        "rank on those, and what moves it up or down here. The times are rough."
    ]
    notes += [f"{learner} cannot take this data: {cause}" for learner, cause in advice.refusals.items()]
    table = ReportTable(
        "advice", "Learners to try", ["", "learner", "expected rank", "one fit", "why"], rows, notes=notes
    )
    return [
        _description(name, advice.survey),
        table,
        "To settle it, measure the most promising ones on your data:",
        Code(_comparison(advice.candidates[:_TO_COMPARE], data_words)),
    ]


def _description(name: str, survey: Survey) -> str:
    traits = survey.traits
    sentences = [
        f"{name} has {counted(traits.rows, 'labelled row')}, {traits.numeric} numeric and {traits.nominal} nominal "
        f"attributes, and {traits.classes} classes, the largest with {traits.majority_share:.0%} of the rows.",
        f"{traits.missing_share:.1%} of its cells are missing, and {traits.irrelevant_share:.0%} of its attributes "
        "look irrelevant on their own.",
    ]
    measured = sorted((error, landmark) for landmark, error in survey.landmarks.items() if not math.isnan(error))
    if measured:
        errors = ", ".join(f"{_LANDMARK_NAMES[landmark]} {error:.1f}%" for error, landmark in measured)
        sentences.append(f"Quick learners' errors on {counted(survey.sample_rows, 'row')}: {errors}.")
    return " ".join(sentences)


def _comparison(candidates: Sequence[Candidate], data_words: Sequence[str]) -> str:
    words = ["wekatune", "compare", *data_words]
    for candidate in candidates:
        words += ["--learner", _as_typed(candidate.record.method)]
    if sum(candidate.fit_seconds for candidate in candidates) > _SECONDS_FOR_TEN_REPEATS:
        words += ["--repeats", "1"]
    return command_line(words)


def _as_typed(method: Method) -> str:
    """What `--learner` takes for it. A profile does not say where a method's file was, so that goes by its name."""
    if method.name in built_in_names():
        return method.name
    return f"{method.name}.toml" if method.tunes_itself else _learner_or_name(method)


def _learner_or_name(method: Method) -> str:
    return method.learner if isinstance(method, GridMethod) else method.name


def _duration(seconds: float) -> Number:
    """To one significant digit, in the largest unit that fits, and at least 1 ms."""
    unit = next((unit for unit, size in _SECONDS_IN.items() if seconds >= size), "ms")
    rounded = float(f"{seconds / _SECONDS_IN[unit]:.1g}")
    return Number(seconds, f"{max(rounded, 1):,.0f} {unit}")
