"""Judges the boosting paper's claims, each by a stated rule."""

from collections.abc import Iterator, Sequence

from wekatune.experiment.plan import BASELINE, METHOD
from wekatune.experiment.record import Run
from wekatune.experiment.sweep_record import OptionCurve, Sweep
from wekatune.metrics import statistics
from wekatune.metrics.statistics import Tally
from wekatune.papers import catalogue
from wekatune.papers.claims import Claim
from wekatune.papers.framing import READINGS, faithful_results
from wekatune.report.render.blocks import p_text
from wekatune.report.suite.ratios import tally
from wekatune.search.method_file import load_method

_J48_OPTIONS = {"C": "pruning confidence", "M": "rows in a leaf", "N": "pruning folds"}
_LEAST_EFFECT = 0.01
RULES = [
    "A claim about L5 holds if it does for either reading of the method.",
    "An option's effect is the mean error at its worst value less that at its best. It matters if the effect is "
    f"{100 * _LEAST_EFFECT:g} point or more, and more than chance: p is below 0.05, by Friedman's test.",
]


def boosting_claims(runs: Sequence[Run], sweeps: Sequence[Sweep]) -> list[Claim]:
    claims = list(_about_l5(runs))
    sweep = _fullest_sweep(sweeps)
    if sweep and len(sweep.curves) > 1:
        claims += _about_options(sweep)
    return claims


def _fullest_sweep(sweeps: Sequence[Sweep]) -> Sweep | None:
    """Of the sweeps of the paper's learner on the paper's data, the one with the most options and datasets."""
    [papers_learner] = load_method("l5").schemes
    candidates = []
    for sweep in sweeps:
        learner = sweep.learner.partition(" (")[0]  # what follows tells it from other sweeps of that learner
        if learner == papers_learner and all(sweep.known_as):
            candidates.append(sweep)
    return max(candidates, key=lambda sweep: (len(sweep.curves), len(sweep.datasets)), default=None)


def _about_l5(runs: Sequence[Run]) -> Iterator[Claim]:
    development_size = catalogue.suite_size("dev")
    development_losses: dict[str, int] = {}
    tallies: dict[str, Tally] = {}
    for name in READINGS:
        heading = load_method(name).heading
        development = list(faithful_results(runs, name, "dev").values())
        evaluation = list(faithful_results(runs, name, "eval").values())
        if len(development) == development_size:
            development_losses[heading] = tally(development, METHOD, BASELINE).losses
        if development or evaluation:
            tallies[heading] = tally(development + evaluation, METHOD, BASELINE)

    if development_losses:
        beaten = " and ".join(f"{heading} on {losses}" for heading, losses in development_losses.items())
        yield Claim(
            "LB beats L5 on only a couple of datasets (3 at most)",
            f"LB beats {beaten} of the {development_size} development splits",
            holds=min(development_losses.values()) <= 3,
        )
    if tallies:
        measured = "; ".join(
            f"{heading} wins {wins}, ties {ties} and loses {losses}"
            for heading, (wins, ties, losses) in tallies.items()
        )
        always_wins = any(each.ties == 0 and each.losses == 0 for each in tallies.values())
        yield Claim("L5 is always better than LB", measured, always_wins)


def _about_options(sweep: Sweep) -> Iterator[Claim]:
    curves = {curve.option: curve for curve in sweep.curves}
    if "P" in curves and curves["P"].effect is not None:
        yield _p_matters_most(curves["P"].effect, largest=sweep.ranked[0])
    if "I" in curves:
        yield _whether_it_matters("I matters", curves["I"], claimed=True)
    if resampling := _tally_of_values(curves.get("Q"), "on", "off"):
        decided = resampling.wins + resampling.losses
        holds = decided > 0 and resampling.wins >= 0.9 * decided
        yield Claim("Resampling is almost always better (9 times in 10)", _wins_and_losses(resampling), holds)
    if trees := _tally_of_values(curves.get("W"), "J48", "DecisionStump"):
        holds = trees.wins > trees.losses
        yield Claim("J48 is a better base learner than DecisionStump", _wins_and_losses(trees), holds)
    for option, meaning in _J48_OPTIONS.items():
        if curve := curves.get(f"base.{option}"):
            yield _whether_it_matters(f"J48's {option} ({meaning}) matters little", curve, claimed=False)


def _p_matters_most(effect: float, largest: OptionCurve) -> Claim:
    measured = f"an effect of {100 * effect:.1f} points"
    holds = largest.option == "P"
    if not holds:
        name = "the base learner" if largest.option == "W" else largest.option
        measured += f"; {name} has {100 * (largest.effect or 0):.1f}"
    return Claim("P matters most", measured, holds)


def _whether_it_matters(text: str, curve: OptionCurve, *, claimed: bool) -> Claim:
    """`claimed` is whether the paper says that the option matters."""
    if curve.effect is None:
        return Claim(text, f"Weka refuses every value: {curve.points[-1].refusal}", holds=None)
    measured = f"an effect of {100 * curve.effect:.1f} points"
    if curve.weka:
        measured += f" on Weka {curve.weka}"
    friedman = statistics.friedman(_errors_by_value(curve))
    if friedman is None:
        return Claim(text, f"{measured}, from too few datasets or values for a test", holds=None)
    matters = curve.effect >= _LEAST_EFFECT and friedman.p < statistics.LEVEL
    return Claim(text, f"{measured} ({p_text(friedman.p)})", holds=matters == claimed)


def _errors_by_value(curve: OptionCurve) -> dict[str, list[float]]:
    accepted = [point for point in curve.points if not point.refusal]
    return {point.value: [error or 0 for error in point.errors] for point in accepted}


def _tally_of_values(curve: OptionCurve | None, first: str, second: str) -> Tally | None:
    """How one value of the option fares against another, dataset by dataset. None unless both were scored."""
    errors = _errors_by_value(curve) if curve else {}
    if first in errors and second in errors:
        return Tally.of(errors[first], errors[second])
    return None


def _wins_and_losses(found: Tally) -> str:
    return f"better on {found.wins} datasets, worse on {found.losses}"
