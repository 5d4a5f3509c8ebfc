"""What `recommend` prints."""

from collections.abc import Sequence

from wekatune.core.errors import counted
from wekatune.report.render.blocks import Block, Cell, Number, ReportTable, count, number
from wekatune.report.render.formats import Row
from wekatune.resilience.advice import Advice
from wekatune.resilience.traits import Traits
from wekatune.search.grid.method import GridMethod
from wekatune.search.method import Method
from wekatune.search.method_file import built_in_names

_SECONDS_IN = {"h": 3600, "min": 60, "s": 1, "ms": 0.001}


def advice_rows(advice: Sequence[Advice]) -> list[Row]:
    return [
        {
            "rank": rank,
            "learner": _learner_or_name(each.record.method),
            "mean_rank": each.mean_rank,
            "fit_seconds": each.fit_seconds,
            "readable": each.record.readable,
            "reason": each.reason,
        }
        for rank, each in enumerate(advice, start=1)
    ]


def advice_blocks(name: str, traits: Traits, advice: Sequence[Advice], refusals: dict[str, str]) -> list[Block]:
    description = (
        f"{name} has {counted(traits.rows, 'labelled row')}, {traits.numeric} numeric and {traits.nominal} nominal "
        f"attributes, and {traits.classes} classes, the largest with {traits.majority_share:.0%} of the rows. "
        f"{traits.missing_share:.1%} of its cells are missing. An attribute tells {traits.mutual_information:.3f} "
        f"bits about the class on average, and {traits.irrelevant_share:.0%} of them look irrelevant on their own."
    )
    rows: list[list[Cell]] = [
        [
            count(rank),
            _as_typed(each.record.method),
            number(each.mean_rank, ".1f"),
            _duration(each.fit_seconds),
            each.reason,
        ]
        for rank, each in enumerate(advice, start=1)
    ]
    notes = [
        "The order is the learners' mean rank on the profiled datasets; favouring datasets like yours did no "
        "better. Your data filters the learners and sets the reasons and the times, which are rough."
    ]
    notes += [f"{learner} cannot take this data: {cause}" for learner, cause in refusals.items()]
    notes.append('To measure one, run `wekatune tune FILE --learner "LEARNER"`; `--method auto` combines several.')
    columns = ["rank", "learner", "mean rank", "one fit", "why"]
    return [description, ReportTable("advice", "Learners to try", columns, rows, notes=notes)]


def _as_typed(method: Method) -> str:
    """What `--learner` takes for it."""
    return method.name if method.name in built_in_names() else _learner_or_name(method)


def _learner_or_name(method: Method) -> str:
    return method.learner if isinstance(method, GridMethod) else method.name


def _duration(seconds: float) -> Number:
    """To one significant digit, in the largest unit that fits, and at least 1 ms."""
    unit = next((unit for unit, size in _SECONDS_IN.items() if seconds >= size), "ms")
    rounded = float(f"{seconds / _SECONDS_IN[unit]:.1g}")
    return Number(seconds, f"{max(rounded, 1):,.0f} {unit}")
