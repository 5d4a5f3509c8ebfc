"""The rules behind the verdicts, on the committed study's records with figures planted in them."""

import numpy as np
import pytest
from msgspec.structs import replace

from tests.support import STUDY
from wekatune.experiment.sweep import OptionCurve, Point, as_shown, load_sweeps
from wekatune.papers.boosting_claims import boosting_claims
from wekatune.papers.resilience_verdicts import resilience_replication
from wekatune.resilience.profile import load_profiles

DATASETS = np.arange(24)


def starting(claims, words):
    return next(claim for claim in claims if claim.text.startswith(words))


@pytest.mark.parametrize(
    ("gaps", "matters"),
    [
        pytest.param(np.full(24, 0.02), True, id="large and steady"),
        pytest.param(np.full(24, 0.002), False, id="steady but small"),
        pytest.param(np.where(DATASETS % 2, 0.05, -0.01), False, id="large but by chance"),
    ],
)
def test_an_option_matters_if_its_effect_is_large_and_more_than_chance(gaps, matters):
    [sweep] = as_shown(load_sweeps(STUDY))
    points = [Point(str(step), (0.2 + step * gaps).tolist(), None) for step in range(3)]
    claims = boosting_claims([], [replace(sweep, curves=[OptionCurve(each, points) for each in ("I", "base.M")])])
    assert (starting(claims, "I matters").holds, starting(claims, "J48's M").holds) == (matters, not matters)


def test_n_is_judged_on_the_weka_that_can_run_it():
    stored = load_sweeps(STUDY)
    assert "on Weka 3.9.6" in starting(boosting_claims([], as_shown(stored)), "J48's N").measured
    newer_only = [sweep for sweep in stored if sweep.provenance.weka == "3.9.7"]
    assert starting(boosting_claims([], newer_only), "J48's N").holds is None


def resilience_row(profiles, words):
    _, claims, _ = resilience_replication(profiles).blocks
    return next([str(cell) for cell in row[2:]] for row in claims.rows if row[0].startswith(words))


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
    assert resilience_row(everywhere, "Naive Bayes is the most") == ["holds", "100%"]
    on_one = with_curves(profiles, "NaiveBayes", "errors", np.where(DATASETS, 9, -900))
    verdict, firmness = resilience_row(on_one, "Naive Bayes is the most")
    assert (verdict, int(firmness[:-1])) == ("holds", pytest.approx(100 * (1 - (23 / 24) ** 24), abs=5))


@pytest.mark.parametrize(("steep_on", "verdict"), [(13, "holds"), (12, "does not hold")])
def test_a_network_must_slow_down_on_most_datasets_however_steep_its_mean_slope(steep_on, verdict):
    rises = np.where(steep_on > DATASETS, 9000, -9)
    profiles = with_curves(load_profiles(STUDY), "rbf-network", "fit_seconds", rises)
    assert resilience_row(profiles, "The networks slow")[0] == verdict


def test_only_a_tuned_network_can_show_that_its_hidden_layer_grows():
    profiles = load_profiles(STUDY)
    for rise, verdict in ((10, "holds"), (5, "does not hold")):
        assert resilience_row(with_curves(profiles, "tuned", "structure", [rise] * 8), "The MLP")[0] == verdict
    assert resilience_row([each for each in profiles if not each.method.grid], "The MLP")[0] == "not tested"
