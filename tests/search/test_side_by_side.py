"""An AdaBoostM1 whose trees were grown side by side is the one that Weka builds alone."""

import asyncio
import os

import numpy as np
import pytest
from hypothesis import given, settings

from tests.backends.compiled.tables import learners, tables
from tests.support import invented, perform, run, split
from wekatune.backends.compiled import cache, coverage, tasks
from wekatune.backends.weka.learners import parse
from wekatune.core.dataset import Rows
from wekatune.core.task import Task
from wekatune.search.side_by_side import fit_side_by_side

TABLE_COUNT = int(os.environ.get("KERNEL_TABLES", 100))


@pytest.fixture(autouse=True)
def however_small(monkeypatch):
    monkeypatch.setattr(cache, "_in_use", True)
    monkeypatch.setattr(coverage, "WORTH_FORESEEING", 0)


def assert_is_wekas(dataset, text, **resources):
    """Gives how many tasks it took."""
    learner, rows = parse(text), Rows.of(dataset)
    train = rows.first(len(rows) * 4 // 5)
    [alone] = perform(Task(learner, train, rows, keep="model"))
    if alone.refusal:
        return 0
    fitted, progress = run(lambda runner: fit_side_by_side(runner, learner, train, rows, "model"), jobs=2, **resources)
    assert fitted.facts.text == alone.facts.text
    np.testing.assert_array_equal(fitted.probabilities, alone.probabilities)
    np.testing.assert_array_equal(fitted.predictor.probabilities(dataset), alone.probabilities)
    return progress.done


def test_random_tables(performed):
    @settings(max_examples=TABLE_COUNT)
    @given(tables(), learners().filter(lambda text: "AdaBoostM1" in text))
    def compare(dataset, learner):
        assert_is_wekas(dataset, learner)
        assembled.append(bool(performed and performed[-1].trees))
        performed.clear()

    assembled = []
    compare()
    print(f"{sum(assembled)} of {len(assembled)} models were assembled")
    assert np.mean(assembled) > 0.2


@pytest.mark.parametrize("learner", ["AdaBoostM1 -Q -P 90 -I 8 -W J48", "AdaBoostM1 -I 8 -W J48 -- -C 0.1"])
@pytest.mark.parametrize("name", ["soybean", "credit-g"])
def test_real_tables_take_a_task_for_each_tree_and_then_none(tmp_path, name, learner):
    assert assert_is_wekas(split(name).train, learner, out=tmp_path) == 1 + 8 + 1
    assert assert_is_wekas(split(name).train, learner, out=tmp_path) == 0


def test_the_fits_time_includes_its_trees():
    rows = Rows.of(invented(200, noise=1.5))

    async def fit(runner):
        fitted = await fit_side_by_side(runner, parse("AdaBoostM1 -Q -I 4 -W J48"), rows, rows, "model")
        return fitted.fit_seconds + fitted.predict_seconds, runner.usage.cpu_seconds

    (counted, spent), progress = run(fit, jobs=2)
    assert progress.done == 1 + 4 + 1
    assert counted == pytest.approx(spent)


@pytest.mark.parametrize(
    ("jobs", "other_tasks", "is_assembled"), [(2, 3, True), (2, 110, False), (8, 110, True), (1, 0, False)]
)
def test_only_idle_cores_are_worth_it(performed, jobs, other_tasks, is_assembled):
    rows = Rows.of(invented(200, noise=1.5))

    async def among_others(runner):
        others = asyncio.gather(
            *(runner.outcome(Task(parse(f"IBk -K {k + 1}"), rows, rows)) for k in range(other_tasks))
        )
        await asyncio.sleep(0)
        await fit_side_by_side(runner, parse("AdaBoostM1 -Q -I 4 -W J48"), rows, rows, "model")
        await others

    run(among_others, jobs=jobs)
    assert any(task.trees for task in performed) == is_assembled


def test_where_the_kernel_foresees_wrongly_weka_grows_them_in_turn(monkeypatch, performed):
    def wrongly(*arguments, rightly=tasks.ensemble.foresee):
        *rounds, last = rightly(*arguments)
        last.weighed_right[0] ^= True
        return [*rounds, last]

    monkeypatch.setattr(tasks.ensemble, "foresee", wrongly)
    assert assert_is_wekas(invented(200, noise=1.5), "AdaBoostM1 -Q -I 4 -W J48") == 1 + 4 + 1
    assert performed[-1].trees is None
