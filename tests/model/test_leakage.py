import re
import shlex

import numpy as np
import pandas as pd
import pytest

from tests.support import FAULTS
from wekatune.data.splits import Source, load
from wekatune.model.leakage import warn_of_leakage

RANDOM = np.random.default_rng(0)
STATUS = RANDOM.choice(["stayed", "paused", "left"], 300, p=[0.5, 0.35, 0.15])
LEFT = STATUS == "left"
REASON = RANDOM.choice(["price", "service", "moved"], 300)


@pytest.mark.parametrize(
    ("cells", "leaks"),
    [
        (np.where(LEFT, REASON, None), True),
        (np.where(LEFT, None, REASON), True),
        (np.where(LEFT, REASON, "n.a."), True),
        (np.where(LEFT, RANDOM.normal(size=300), 0), True),
        (np.where(LEFT | (np.arange(300) % 5 == 0), REASON, None), False),
        (RANDOM.normal(size=300) + 9 * LEFT, False),  # as petal length sets one iris apart
    ],
)
def test_a_column_that_gives_one_class_of_three_away(caplog, cells, leaks):
    table = pd.DataFrame({"x": RANDOM.normal(size=300), "later": cells, "status": STATUS})
    warn_of_leakage("table", load(Source("table", table)).train)
    assert ('later alone all but gives the class "left" away' in caplog.text) is leaks


def test_the_advice_runs_as_printed(cli):
    pd.read_csv(FAULTS / "estimates/leak.csv").rename(columns={"cancel_reason": "why, left"}).to_csv(
        "a.csv", index=False
    )
    advice = re.search(r"leave it out with (.*)\.\n", cli("tune", "a.csv", "--learner", "J48").err)[1]
    assert "gives the class away" not in cli("tune", "a.csv", "--learner", "J48", *shlex.split(advice)).err
