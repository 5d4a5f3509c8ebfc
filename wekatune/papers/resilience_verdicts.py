"""Sets the resilience paper's slopes and claims beside ours, where all its stand-ins were profiled."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from wekatune.core.errors import counted
from wekatune.experiment import statistics
from wekatune.papers.claims import Replication, claims_table, how_many_hold
from wekatune.papers.resilience_claims import RULES, resilience_claims
from wekatune.papers.stand_ins import PUBLISHED, STAND_IN
from wekatune.report.render.blocks import Cell, Number, Table, number, p_text
from wekatune.resilience.profile import Profile
from wekatune.resilience.slopes import comparisons

Slopes = Mapping[str, float]


def resilience_replication(profiles: Sequence[Profile]) -> Replication | None:
    found = next((c for c in comparisons(profiles, "irrelevant") if set(STAND_IN.values()) <= c.curves.keys()), None)
    if found is None:
        return None
    ours = replace(found, curves={learner: found.curves[stand_in] for learner, stand_in in STAND_IN.items()})
    errors = {row.learner: row.error_slope for row in PUBLISHED}, ours.slopes("errors")
    milliseconds = {learner: 1000 * seconds for learner, seconds in ours.slopes("seconds").items()}
    times = {row.learner: row.time_slope for row in PUBLISHED}, milliseconds
    claims = resilience_claims(ours, profiles)
    return Replication(
        f"The resilience study: {how_many_hold(claims)} for Weka's nearest learners. Their order agrees with the "
        f"paper's at a rank correlation of {_correlation(*errors)} for error, and {_correlation(*times)} for time.",
        [
            'Hilario and Kalousis, "Quantifying the Resilience of Inductive Classification Algorithms", add random '
            "attributes until these are half of all. A learner's slope is how much its error or time rises with "
            "each percent of them; a tolerant learner has a low one. They measured other implementations, on 43 "
            f"datasets. Ours are Weka's nearest learners, on {counted(len(ours.datasets), 'dataset')}, "
            "so only the order can carry over.",
            claims_table("resilience-claims", "The resilience paper's claims", claims, RULES),
            _slope_table(errors, times),
        ],
    )


def _correlation(theirs: Slopes, ours: Slopes) -> str:
    from scipy.stats import spearmanr

    found = spearmanr([theirs[learner] for learner in STAND_IN], [ours[learner] for learner in STAND_IN])
    return f"{found.statistic:.2f} ({p_text(found.pvalue)})"


def _slope_table(errors: tuple[Slopes, Slopes], times: tuple[Slopes, Slopes]) -> Table:
    def cell(slopes: Slopes, learner: str, style: str) -> Number:
        return Number(slopes[learner], f"{number(slopes[learner], style)} ({statistics.ranks(slopes)[learner]})")

    rows: list[list[Cell]] = [
        [
            learner,
            STAND_IN[learner],
            *(cell(s, learner, ".3f") for s in errors),
            *(cell(s, learner, ".2f") for s in times),
        ]
        for learner in sorted(STAND_IN, key=errors[0].__getitem__)
    ]
    columns = ["paper's learner", "stand-in", "error, paper", "error, ours", "time, paper", "time, ours in ms"]
    return Table("resilience-paper", "Slopes and their ranks, beside the paper's", columns, rows)
