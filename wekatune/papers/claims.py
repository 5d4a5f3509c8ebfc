"""A paper's claims, and what became of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from wekatune.report.render.blocks import Block, Cell, Table, number

_VERDICTS = {True: "holds", False: "does not hold", None: "not tested"}


@dataclass(frozen=True)
class Claim:
    text: str
    measured: str
    holds: bool | None
    """None if these results cannot tell."""
    firmness: float | None = None
    """The share of resamples of the datasets that give the same verdict."""


@dataclass(frozen=True)
class Replication:
    verdict: str
    """The whole in two sentences."""
    blocks: list[Block]


def how_many_hold(claims: Sequence[Claim]) -> str:
    held, tested = sum(bool(each.holds) for each in claims), sum(each.holds is not None for each in claims)
    untested = "" if tested == len(claims) else " tested"
    return f"{held} of its {tested}{untested} claims {'holds' if held == 1 else 'hold'}"


def claims_table(name: str, title: str, claims: Sequence[Claim], notes: Sequence[str]) -> Table:
    rows: list[list[Cell]] = [
        [each.text, each.measured, _VERDICTS[each.holds], number(each.firmness, ".0%")] for each in claims
    ]
    width = 4 if any(each.firmness for each in claims) else 3
    columns = ["claim", "measured", "verdict", "firmness"][:width]
    return Table(name, title, columns, [row[:width] for row in rows], notes=notes)
