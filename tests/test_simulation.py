import pytest

from benchmarks.contest import here
from benchmarks.simulation import simulate
from tests.support import split
from wekatune.core.dataset import Rows
from wekatune.search.choice import Rules
from wekatune.search.method import compose


def test_one_worker_does_the_tasks_in_turn_and_many_wait_only_for_the_search_and_the_refit(tmp_path):
    glass, method = split("glass"), compose(learner="IBk", axes={"K": "1,3"})
    work = method, [(Rows.of(glass.train), Rows.of(glass.test))], Rules(folds=3)
    here(*work, out=tmp_path)
    alone, tasks = simulate(tmp_path, *work, workers=1)
    assert (len(tasks), alone) == (7, pytest.approx(sum(tasks)))
    assert simulate(tmp_path, *work, workers=6)[0] == pytest.approx(max(tasks[:-1]) + tasks[-1])
