import pytest

from benchmarks.own_time import time_in_this_process
from benchmarks.simulation import simulate
from tests.support import composed, split
from wekatune.core.dataset import Rows
from wekatune.options.groups import Resources, SearchOptions


def test_one_worker_does_the_tasks_in_turn_and_many_wait_only_for_the_search_and_the_refit(tmp_path):
    glass = split("glass")
    folds = [(Rows.of(glass.train), Rows.of(glass.test))]
    method = composed(learner="IBk", grid={"K": "1,3"})
    search = SearchOptions(folds=3)
    real = time_in_this_process(method, folds, search, Resources(out=tmp_path))

    alone = simulate(tmp_path, method, folds, search, workers=1)
    *searching, refit = alone.task_seconds
    assert len(searching) == 6  # two settings on three folds
    assert alone.seconds == pytest.approx(sum(searching) + refit)
    assert refit == pytest.approx(real.refit_seconds + real.fits[0].fitted.predict_seconds)

    side_by_side = simulate(tmp_path, method, folds, search, workers=6)
    assert side_by_side.seconds == pytest.approx(max(searching) + refit)
