import numpy as np
import pytest
import scikit_posthocs
from scipy import stats

from wekatune.backends.weka.jvm import java
from wekatune.metrics import rank_tests, statistics

RANDOM = np.random.default_rng(0)
ERRORS = {name: (RANDOM.random(14) + shift).tolist() for name, shift in zip("abcd", (0, 0.1, 0.5, 0.7), strict=True)}


def test_wilcoxon():
    assert statistics.wilcoxon(ERRORS["a"], ERRORS["c"]) == pytest.approx(
        stats.wilcoxon(ERRORS["a"], ERRORS["c"]).pvalue
    )
    assert statistics.wilcoxon([1, 2, 3, 4, 5, 6], [0] * 6) == 2 / 2**6
    assert statistics.wilcoxon([1] * 6, [1] * 6) == 1
    assert statistics.wilcoxon([1, 2, 3, 4, 5], [0] * 5) is None


@pytest.mark.parametrize("datasets", [6, 9, 14, 24, 50, 51, 200])
@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_rank_tests_equal_scipys_with_and_without_ties(datasets, decimals):
    losses = np.random.default_rng(datasets).normal([[0], [0.4], [0.5], [1]], size=(4, datasets)).round(decimals)
    differences = (losses[0] - losses[1]).round(decimals)
    assert rank_tests.signed_rank_p(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)
    assert rank_tests.friedman_p(losses) == pytest.approx(stats.friedmanchisquare(*losses).pvalue)


@pytest.mark.parametrize("count", [3, 7, 40, 500])
def test_the_quantile_of_a_range_equals_scipys(count):
    expected = stats.studentized_range.ppf(0.95, count, np.inf)
    assert rank_tests.normal_range_quantile(0.95, count) == pytest.approx(expected, abs=1e-5)


def test_friedman_and_nemenyi():
    found = statistics.friedman(ERRORS)
    assert found.p == pytest.approx(stats.friedmanchisquare(*ERRORS.values()).pvalue)
    assert found.critical_difference == pytest.approx(1.25, abs=0.005)  # Demsar 2006: 4 methods, 14 datasets
    ranks = np.array(list(found.ranks.values()))
    apart = np.abs(ranks[:, None] - ranks) > found.critical_difference
    assert apart.any()
    np.testing.assert_array_equal(
        apart, scikit_posthocs.posthoc_nemenyi_friedman(np.array(list(ERRORS.values())).T) < 0.05
    )
    assert statistics.friedman({name: errors[:4] for name, errors in ERRORS.items()}) is None


def test_the_corrected_t_test_is_the_experimenters():
    first, second = ERRORS["a"][:10], ERRORS["c"][:10]
    weka = java("weka.experiment.PairedStatsCorrected")(0.05, 1 / 9)
    weka.add(first, second)
    weka.calculateDerived()
    assert statistics.corrected_t_test(first, second, 1 / 9) == pytest.approx(weka.differencesProbability)


def test_intervals():
    expected = stats.bootstrap([ERRORS["a"]], np.mean, method="percentile", rng=0).confidence_interval
    assert statistics.bootstrap_interval(ERRORS["a"]) == pytest.approx(tuple(expected), abs=0.01)
    assert statistics.wilson_interval(3 / 40, 40) == pytest.approx(
        tuple(stats.binomtest(3, 40).proportion_ci(method="wilson"))
    )


def test_a_dataset_that_carries_the_mean_is_named():
    assert statistics.most_influential({"a": 1, "b": 1, "c": 10}) == ("c", 1)
    assert statistics.most_influential({"a": 1, "b": 1, "c": 1.1}) is None


def test_holms_values_are_those_of_statsmodels():
    from statsmodels.stats.multitest import multipletests

    p_values = [*np.random.default_rng(0).random(12) ** 4, 0.01, 0.01, 0.9, 0]
    *corrected, untested = statistics.holm([*p_values, None])
    assert corrected == pytest.approx(multipletests(p_values, method="holm")[1])
    assert untested is None
