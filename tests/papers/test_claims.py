"""The rules behind the verdicts, on the committed study's records with figures planted in them."""

import numpy as np
import pytest
from msgspec.structs import replace

from tests.support import STUDY
from wekatune.experiment.sweep_record import SWEEPS, OptionCurve, Point, merged_sweeps
from wekatune.papers.boosting_claims import boosting_claims
from wekatune.papers.resilience_claims import resilience_claims
from wekatune.papers.resilience_verdicts import ranking_of_stand_ins
from wekatune.resilience.profile import load_profiles

DATASETS = np.arange(24)


def starting(claims, words):
    [claim] = [claim for claim in claims if claim.text.startswith(words)]
    return claim


@pytest.mark.parametrize(
    ("gaps", "matters"),
    [
        pytest.param(np.full(24, 0.02), True, id="large and steady"),
        pytest.param(np.full(24, 0.002), False, id="steady but small"),
        pytest.param(np.where(DATASETS % 2, 0.05, -0.01), False, id="large but by chance"),
    ],
)
def test_an_option_matters_if_its_effect_is_large_and_more_than_chance(gaps, matters):
    [sweep] = merged_sweeps(SWEEPS.load(STUDY))
    points = [Point(str(step), (0.2 + step * gaps).tolist(), None) for step in range(3)]
    claims = boosting_claims([], [replace(sweep, curves=[OptionCurve(each, points) for each in ("I", "base.M")])])
    assert starting(claims, "I matters").holds == matters
    assert starting(claims, "J48's M").holds != matters  # the paper says that it matters little


def test_n_is_judged_on_the_weka_that_can_run_it():
    stored = SWEEPS.load(STUDY)
    assert "3.9.6" in starting(boosting_claims([], merged_sweeps(stored)), "J48's N").measured
    newer_only = [sweep for sweep in stored if sweep.provenance.weka == "3.9.7"]
    assert starting(boosting_claims([], newer_only), "J48's N").holds is None


def resilience_claim(profiles, words):
    return starting(resilience_claims(ranking_of_stand_ins(profiles), profiles), words)


def with_curves(profiles, name, measure, by_dataset):
    """`by_dataset` gives each dataset's rise from one level to the next."""

    def planted(profile):
        response = profile.resilience["irrelevant"]
        rises = zip(response.curves, by_dataset, strict=False)
        curves = [replace(curve, **{measure: (50 + rise * np.arange(6)).tolist()}) for curve, rise in rises]
        return replace(profile, resilience={"irrelevant": replace(response, curves=curves)})

    return [planted(profile) if profile.name.startswith(name) else profile for profile in profiles]


def test_a_verdict_that_rests_on_one_dataset_is_not_firm():
    profiles = load_profiles(STUDY)
    everywhere = with_curves(profiles, "NaiveBayes", "errors", np.full(24, -9))
    claim = resilience_claim(everywhere, "Naive Bayes is the most")
    assert claim.holds
    assert claim.firmness == 1

    on_the_first_only = with_curves(profiles, "NaiveBayes", "errors", np.where(DATASETS == 0, -900, 9))
    claim = resilience_claim(on_the_first_only, "Naive Bayes is the most")
    chance_that_a_resample_has_it = 1 - (23 / 24) ** 24
    assert claim.holds
    assert claim.firmness == pytest.approx(chance_that_a_resample_has_it, abs=0.05)


@pytest.mark.parametrize(("steep_on", "holds"), [(13, True), (12, False)])
def test_a_network_must_slow_down_on_most_datasets_however_steep_its_mean_slope(steep_on, holds):
    rises = np.where(steep_on > DATASETS, 9000, -9)
    profiles = with_curves(load_profiles(STUDY), "rbf-network", "fit_seconds", rises)
    assert resilience_claim(profiles, "The networks slow").holds is holds


def test_only_a_tuned_network_can_show_that_its_hidden_layer_grows():
    profiles = load_profiles(STUDY)
    for rise, holds in ((10, True), (5, False)):
        planted = with_curves(profiles, "tuned", "structure", [rise] * 8)
        assert resilience_claim(planted, "The MLP").holds is holds
    untuned = [profile for profile in profiles if not profile.method.tunes_itself]
    assert resilience_claim(untuned, "The MLP").holds is None
