import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import wekatune
from tests.support import FAULTS, invented
from wekatune.data.arff_output import write_arff

HEAVY = FAULTS / "estimates/weights.arff"


def interval(done):
    return tuple(map(float, re.search(r"interval ([\d.]+)% to ([\d.]+)%", " ".join(done.out.split())).groups()))


def test_a_few_heavy_rows_widen_the_interval(cli):
    first, second = (interval(cli("tune", HEAVY, "--learner", "Logistic", "--seed", seed)) for seed in (5, 6))
    assert max(first[0], second[0]) < min(first[1], second[1])
    Path("new.arff").write_text(re.sub(r"^-?\d", "0", HEAVY.read_text().replace(".", ".1"), flags=re.MULTILINE))
    low, high = interval(cli("score", "reports/latest/models/weights.model", "new.arff"))
    assert high - low > 30


def test_in_python_slight_weights_are_scaled_up():
    rows = invented()
    X, y = rows.values[:, :2], rows.classes
    plain, slight = (wekatune.WekaTuneClassifier("J48").fit(X, y, weights) for weights in (None, np.full(60, 1 / 60)))
    np.testing.assert_allclose(slight.predict_proba(X), plain.predict_proba(X))


@pytest.mark.parametrize(("weight", "warned"), [(1 / 60, True), (0.9, False)])
def test_arffs_weights_stand_with_a_warning_where_they_starve_the_learner(cli, weight, warned):
    write_arff(Path("a.arff"), replace(invented(), weights=np.full(60, weight)), "a")
    done = cli("tune", "a.arff", "--learner", "J48")
    assert ("add up to only 1." in done.err) is warned
    assert ("for every test row" in done.err) is warned
