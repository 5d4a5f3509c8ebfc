"""Judges the boosting paper's claims, each by a stated rule."""

from collections.abc import Iterator, Sequence

from wekatune.experiment import statistics
from wekatune.experiment.run import BASELINE, METHOD, Run
from wekatune.experiment.statistics import Tally
from wekatune.experiment.sweep import OptionCurve, Sweep
from wekatune.papers import catalogue
from wekatune.papers.claims import Claim
from wekatune.papers.framing import READINGS, faithful_results
from wekatune.report.render.blocks import p_text
from wekatune.report.sections.ratios import tally
from wekatune.search.method import load_method

_LEAST_EFFECT = 0.01
RULES = [
    "A claim about L5 holds if it does for either reading of the method.",
    "An option's effect is the mean error at its worst value less that at its best. It matters if the effect is "
    f"{100 * _LEAST_EFFECT:g} point or more, and more than chance: p is below 0.05, by Friedman's test.",
]


def boosting_claims(runs: Sequence[Run], sweeps: Sequence[Sweep]) -> list[Claim]:
    learner = load_method("l5").learner
    papers = [each for each in sweeps if each.learner.partition(" (")[0] == learner and all(each.known_as)]
    fullest = max(papers, key=lambda sweep: (len(sweep.curves), len(sweep.datasets)), default=None)
    return [*_about_l5(runs), *(_about_options(fullest) if fullest and len(fullest.curves) > 1 else ())]


def _about_l5(runs: Sequence[Run]) -> Iterator[Claim]:
    losses: dict[str, int] = {}
    overall: dict[str, Tally] = {}
    for name in READINGS:
        development, evaluation = (list(faithful_results(runs, name, suite).values()) for suite in ("dev", "eval"))
        if len(development) == catalogue.suite_size("dev"):
            losses[load_method(name).heading] = tally(development, METHOD, BASELINE).losses
        if development or evaluation:
            overall[load_method(name).heading] = tally(development + evaluation, METHOD, BASELINE)
    if losses:
        beaten = " and ".join(f"{heading} on {count}" for heading, count in losses.items())
        measured = f"LB beats {beaten} of the {catalogue.suite_size('dev')} development splits"
        yield Claim("LB beats L5 on only a couple of datasets (3 at most)", measured, min(losses.values()) <= 3)
    if overall:
        measured = "; ".join(f"{h} wins {t.wins}, ties {t.ties} and loses {t.losses}" for h, t in overall.items())
        yield Claim("L5 is always better than LB", measured, any(t.wins == sum(t) for t in overall.values()))


def _about_options(sweep: Sweep) -> Iterator[Claim]:
    curves = {curve.option: curve for curve in sweep.curves}
    if (threshold := curves.get("P")) and threshold.effect is not None:
        largest = sweep.ranked[0]
        name = "the base learner" if largest.option == "W" else largest.option
        rival = "" if largest is threshold else f"; {name} has {100 * (largest.effect or 0):.1f}"
        yield Claim("P matters most", f"an effect of {100 * threshold.effect:.1f} points{rival}", largest is threshold)
    if "I" in curves:
        yield _matters("I matters", curves["I"], claimed=True)
    if duel := _duel(curves.get("Q"), "on", "off"):
        holds = duel.wins >= 0.9 * (duel.wins + duel.losses) > 0
        yield Claim("Resampling is almost always better (9 times in 10)", _duel_text(duel), holds)
    if duel := _duel(curves.get("W"), "J48", "DecisionStump"):
        yield Claim("J48 is a better base learner than DecisionStump", _duel_text(duel), duel.wins > duel.losses)
    for option, meaning in (("C", "pruning confidence"), ("M", "rows in a leaf"), ("N", "pruning folds")):
        if curve := curves.get(f"base.{option}"):
            yield _matters(f"J48's {option} ({meaning}) matters little", curve, claimed=False)


def _errors_by_value(curve: OptionCurve) -> dict[str, list[float]]:
    return {point.value: [error or 0 for error in point.errors] for point in curve.points if not point.refusal}


def _matters(text: str, curve: OptionCurve, *, claimed: bool) -> Claim:
    if curve.effect is None:
        return Claim(text, f"Weka refuses every value: {curve.points[-1].refusal}", None)
    measured = f"an effect of {100 * curve.effect:.1f} points" + (f" on Weka {curve.weka}" if curve.weka else "")
    if (test := statistics.friedman(_errors_by_value(curve))) is None:
        return Claim(text, f"{measured}, from too few datasets or values for a test", None)
    matters = curve.effect >= _LEAST_EFFECT and test.p < statistics.LEVEL
    return Claim(text, f"{measured} ({p_text(test.p)})", matters == claimed)


def _duel(curve: OptionCurve | None, first: str, second: str) -> Tally | None:
    errors = _errors_by_value(curve) if curve else {}
    return Tally.of(errors[first], errors[second]) if {first, second} <= errors.keys() else None


def _duel_text(duel: Tally) -> str:
    return f"better on {duel.wins} datasets, worse on {duel.losses}"
