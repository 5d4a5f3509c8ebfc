"""Sets the resilience paper's slopes and claims beside ours, where all its stand-ins were profiled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from wekatune.core.errors import counted
from wekatune.metrics import statistics
from wekatune.papers.claims import Replication, claims_table, how_many_hold
from wekatune.papers.resilience_claims import RULES, resilience_claims
from wekatune.papers.stand_ins import PUBLISHED, STAND_IN
from wekatune.report.render.blocks import Cell, Number, ReportTable, number, p_text
from wekatune.resilience.profile import Profile
from wekatune.resilience.ranking import Ranking, rankings


@dataclass(frozen=True)
class _Slopes:
    """Both go by the paper's names for the learners."""

    published: Mapping[str, float]
    measured: Mapping[str, float]


def resilience_replication(profiles: Sequence[Profile]) -> Replication | None:
    ranking = ranking_of_stand_ins(profiles)
    if ranking is None:
        return None
    errors = _Slopes(
        published={row.learner: row.error_slope for row in PUBLISHED},
        measured=ranking.slopes("errors"),
    )
    times = _Slopes(
        published={row.learner: row.time_slope for row in PUBLISHED},
        measured={learner: 1000 * seconds for learner, seconds in ranking.slopes("seconds").items()},
    )
    claims = resilience_claims(ranking, profiles)

    verdict = (
        f"The resilience study: {how_many_hold(claims)} for Weka's nearest learners. Their order agrees with the "
        f"paper's at a rank correlation of {_correlation(errors)} for error, and {_correlation(times)} for time."
    )
    introduction = (
        'Hilario and Kalousis, "Quantifying the Resilience of Inductive Classification Algorithms", add random '
        "attributes until these are half of all. A learner's slope is how much its error or time rises with "
        "each percent of them; a tolerant learner has a low one. They measured other implementations, on 43 "
        f"datasets. Ours are Weka's nearest learners, on {counted(len(ranking.datasets), 'dataset')}, "
        "so only the order can carry over."
    )
    judged = claims_table("resilience-claims", "The resilience paper's claims", claims, RULES)
    return Replication(verdict, [introduction, judged, _slope_table(errors, times)])


def ranking_of_stand_ins(profiles: Sequence[Profile]) -> Ranking | None:
    """The widest ranking that has every stand-in, cut down to those and under the paper's names."""
    for ranking in rankings(profiles, "irrelevant"):
        if all(stand_in in ranking.curves for stand_in in STAND_IN.values()):
            curves = {learner: ranking.curves[stand_in] for learner, stand_in in STAND_IN.items()}
            return replace(ranking, curves=curves)
    return None


def _correlation(slopes: _Slopes) -> str:
    from scipy.stats import spearmanr

    published = [slopes.published[learner] for learner in STAND_IN]
    measured = [slopes.measured[learner] for learner in STAND_IN]
    spearman = spearmanr(published, measured)
    return f"{spearman.statistic:.2f} ({p_text(spearman.pvalue)})"


def _slope_table(errors: _Slopes, times: _Slopes) -> ReportTable:
    rows: list[list[Cell]] = [
        [
            learner,
            STAND_IN[learner],
            _slope_with_rank(errors.published, learner, ".3f"),
            _slope_with_rank(errors.measured, learner, ".3f"),
            _slope_with_rank(times.published, learner, ".2f"),
            _slope_with_rank(times.measured, learner, ".2f"),
        ]
        for learner in sorted(STAND_IN, key=lambda learner: errors.published[learner])
    ]
    columns = ["paper's learner", "stand-in", "error, paper", "error, ours", "time, paper", "time, ours in ms"]
    return ReportTable("resilience-paper", "Slopes and their ranks, beside the paper's", columns, rows)


def _slope_with_rank(slopes: Mapping[str, float], learner: str, style: str) -> Number:
    rank = statistics.ranks(slopes)[learner]
    return Number(slopes[learner], f"{number(slopes[learner], style)} ({rank})")
