from dataclasses import replace

import numpy as np
import pytest

from tests.support import composed, invented, split, tuned, with_values
from wekatune.core.dataset import as_sparse
from wekatune.core.errors import InputError, RefusedError
from wekatune.options.groups import SearchOptions

GRID = {"P": "40:100:30", "I": "2:8:3"}
AWKWARD = {
    "missing values": lambda: split("labor").train,
    "missing classes": lambda: with_values(invented(), (slice(0, 60, 7), 3), np.nan),
    "a class with one row": lambda: with_values(invented(classes=4), (slice(7, 60, 4), 3), 0),
    "boosting stops early": lambda: invented(noise=0.01),
    "sparse rows": lambda: replace(invented(), values=as_sparse(invented().values)),
}


@pytest.mark.parametrize("learner", ["AdaBoostM1 -Q -W J48", "AdaBoostM1 -W J48"])
@pytest.mark.parametrize("case", AWKWARD)
def test_staged_equals_stock(case, learner):
    dataset, method = AWKWARD[case](), composed(learner=learner, grid=GRID)
    stock = tuned(method, dataset, search=SearchOptions(folds=5, seed=7, engine="stock"))
    for jobs in (1, 3):
        staged = tuned(method, dataset, search=SearchOptions(folds=5, seed=7, engine="staged"), jobs=jobs)
        assert staged.choice.learner == stock.choice.learner
        assert staged.choice.best == stock.choice.best
        np.testing.assert_array_equal(staged.fitted.probabilities, stock.fitted.probabilities)
        assert len(staged.choice.trials) == 9


@pytest.mark.parametrize("values", ["0.1,0.2,0.5", "0.5,0.25", "0.01:0.1:0.01"])
def test_stock_refuses_values_that_its_steps_would_miss(values):
    with pytest.raises(InputError, match="equal rising steps"):
        tuned(composed(learner="J48", grid={"C": values}), invented(), search=SearchOptions(engine="stock"))


def test_a_rejected_setting_is_recorded_and_skipped():
    choice = tuned(composed(learner="REPTree", grid={"N": "1,3"}), invented()).choice
    assert choice.best.setting == {"N": "3"}
    assert "folds" in choice.trials[0].refusal
    assert not choice.partial
    with pytest.raises(RefusedError, match="No setting"):
        tuned(composed(learner="REPTree", grid={"N": "0,1"}), invented())


def test_the_time_limit_keeps_the_first_setting_and_marks_the_rest():
    fit = tuned(composed("l5"), invented(), time_limit=1e-6, jobs=1)
    assert fit.choice.partial
    assert fit.choice.best.setting["P"] == "10"
    assert len(fit.fitted.probabilities) == 60


@pytest.mark.parametrize(("values", "reached"), [([5, 50, 500_000_000], 2), ([4**power for power in range(1, 16)], 2)])
def test_the_time_limit_ends_a_staged_fit_and_keeps_its_finished_stages(tmp_path, values, reached):
    method = composed(learner="MultilayerPerceptron", grid={"N": values})
    search = SearchOptions(folds=2)
    choice = tuned(method, invented(), search=search, time_limit=2, out=tmp_path).choice
    assert choice.partial
    assert all(trial.complete for trial in choice.trials[:reached])
    at_once = tuned(method, invented(), search=search, time_limit=0, out=tmp_path).choice
    assert at_once.trials == choice.trials


def test_racing_is_deterministic_and_its_winner_is_scored_in_full():
    method, dataset = composed("l5", grid={"I": "2:10:4"}), split("vote").train
    full = {str(trial.setting): trial for trial in tuned(method, dataset).choice.trials}
    first, second = (tuned(method, dataset, search=SearchOptions(race=True), jobs=jobs).choice for jobs in (1, 4))
    assert first == second
    assert first.best == full[str(first.best.setting)]
    assert sum(trial.dropped_after is not None for trial in first.trials) > len(full) / 2
