"""What `recommend` prints."""

from collections.abc import Sequence

from wekatune.core.errors import counted
from wekatune.report.render.blocks import Block, Cell, Number, Table, count, number
from wekatune.report.render.formats import Row
from wekatune.resilience.advice import Advice
from wekatune.resilience.traits import Traits
from wekatune.search.method import Method, built_in_names


def advice_rows(advice: Sequence[Advice]) -> list[Row]:
    return [
        {
            "rank": rank,
            "learner": each.record.method.learner or each.record.method.name,
            "mean_rank": each.mean_rank,
            "fit_seconds": each.fit_seconds,
            "readable": each.record.readable,
            "reason": each.reason,
        }
        for rank, each in enumerate(advice, start=1)
    ]


def advice_blocks(name: str, traits: Traits, advice: Sequence[Advice], unfit: dict[str, str]) -> list[Block]:
    measured = (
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
        "better. Your data filters the learners and sets the reasons and the times, which are rough.",
        *(f"{learner} cannot take this data: {cause}" for learner, cause in unfit.items()),
        'To measure one, run `wekatune tune FILE --learner "LEARNER"`; `--method auto` combines several.',
    ]
    return [
        measured,
        Table("advice", "Learners to try", ["rank", "learner", "mean rank", "one fit", "why"], rows, notes=notes),
    ]


def _as_typed(method: Method) -> str:
    """What `--learner` takes for it."""
    return method.name if method.name in built_in_names() else method.learner or method.name


def _duration(seconds: float) -> Number:
    size, unit = next((pair for pair in ((3600, "h"), (60, "min"), (1, "s")) if seconds >= pair[0]), (0.001, "ms"))
    return Number(seconds, f"{max(float(f'{seconds / size:.1g}'), 1):,.0f} {unit}")
