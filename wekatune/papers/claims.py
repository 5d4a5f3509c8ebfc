"""A paper's claims, and what became of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from wekatune.report.render.blocks import Block, Cell, ReportTable, number

_VERDICTS = {True: "holds", False: "does not hold", None: "not tested"}


@dataclass(frozen=True)
class Claim:
    text: str
    measured: str
    holds: bool | None
    """None if these results cannot tell."""
    firmness: float | None = None
    """The share of bootstrap resamples of the datasets that give the same verdict."""


@dataclass(frozen=True)
class Replication:
    verdict: str
    """The whole in two sentences."""
    blocks: list[Block]


def how_many_hold(claims: Sequence[Claim]) -> str:
    tested = [claim for claim in claims if claim.holds is not None]
    held = [claim for claim in tested if claim.holds]
    noun = "claims" if len(tested) == len(claims) else "tested claims"
    verb = "holds" if len(held) == 1 else "hold"
    return f"{len(held)} of its {len(tested)} {noun} {verb}"


def claims_table(name: str, title: str, claims: Sequence[Claim], notes: Sequence[str]) -> ReportTable:
    columns = ["claim", "measured", "verdict"]
    rows: list[list[Cell]] = [[claim.text, claim.measured, _VERDICTS[claim.holds]] for claim in claims]
    if any(claim.firmness for claim in claims):
        columns.append("firmness")
        for row, claim in zip(rows, claims, strict=True):
            row.append(number(claim.firmness, ".0%"))
    return ReportTable(name, title, columns, rows, notes=notes)
