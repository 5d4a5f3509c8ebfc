"""One contract for every executor, and then what is each one's own."""

import asyncio
import math
import subprocess
import sys
import threading
import time
from contextlib import closing

import numpy as np
import pytest
from distributed import Client

from tests.support import PROGRAM, composed, invented, perform, run, shipped, split, tuned
from wekatune.backends.registry import WEKA
from wekatune.backends.weka.learners import parse
from wekatune.core.dataset import Rows
from wekatune.core.errors import InputError, OutOfHeapError, WekatuneError
from wekatune.core.task import Outcome, Task
from wekatune.execution.event_loop import complete
from wekatune.execution.executors import Threads
from wekatune.execution.runner import Runner
from wekatune.execution.store import Store

TRAIN, TEST = Rows.of(invented()), Rows.of(invented(seed=1))


def tasks():
    return [
        Task(parse("AdaBoostM1 -Q -W J48"), TRAIN, TEST, stages=(1, 3, 9)),
        Task(parse("J48"), TRAIN, TEST, keep="model"),
        Task(parse("J48"), TRAIN.take(np.arange(30, 0, -1)), TRAIN, keep="size"),
        Task(parse("LinearRegression"), TRAIN, TEST),
    ]


@pytest.mark.parametrize("executor", ["one thread", "threads", "processes", "address", "client"])
def test_every_executor_gives_the_same_outcomes(executor, request):
    resources = {
        "one thread": {"jobs": 1},
        "threads": {"jobs": 3},
        "processes": {"jobs": 2, "task_cap": 60},
    }.get(executor)
    if resources is None:
        cluster = request.getfixturevalue("cluster")
        cluster.add_workers(2)
        resources = {"scheduler": getattr(cluster, executor)}

    async def run_all(runner):
        return await asyncio.gather(*map(runner.outcomes, tasks()))

    for task, outcomes in zip(tasks(), run(run_all, **resources)[0], strict=True):
        for found, expected in zip(outcomes, perform(task), strict=True):
            np.testing.assert_array_equal(found.probabilities, expected.probabilities)
            assert (found.refusal, found.facts, bool(found.model)) == (
                expected.refusal,
                expected.facts,
                bool(expected.model),
            )
    assert outcomes[0].refusal


def test_a_capped_task_is_ended_remembered_and_followed_by_others(tmp_path):
    async def endless_then_quick(runner):
        endless = await runner.outcome(Task(parse("MultilayerPerceptron -N 1000000000"), TRAIN, TEST))
        return endless.refusal, (await runner.outcome(tasks()[1])).refusal

    for expected_runs in (2, 0):
        refusals, progress = run(endless_then_quick, out=tmp_path, jobs=1, task_cap=4)
        assert refusals == ("a task took more than 4 s", None)
        assert progress.done == expected_runs


def test_after_one_fold_outlasts_the_cap_the_others_are_not_started(tmp_path):
    class Slow(Threads):
        started = 0

        async def perform(self, job):
            Slow.started += 1
            await asyncio.sleep(0)
            raise TimeoutError

    def cross_validate(row_counts):
        async def work(runner):
            return await asyncio.gather(*(runner.outcome(Task(parse("J48"), TRAIN.first(n), TEST)) for n in row_counts))

        with closing(Store(tmp_path / "store")) as store:
            outcomes = complete(work(Runner(Slow(1), [WEKA], store, task_cap=5)))
        assert {outcome.refusal for outcome in outcomes} == {"a task took more than 5 s"}
        return Slow.started

    assert cross_validate([50, 49, 50]) == 1
    assert cross_validate([50, 51]) == 1  # also when it is resumed
    assert cross_validate([50, 30]) == 2  # fewer rows may be quick enough


def test_workers_may_die_and_join(cluster):
    cluster.add_workers(2)
    method, dataset = composed("l5"), split("vote").train

    def disturb(progress):
        if progress.done == 10:
            cluster.workers[0].kill()
            cluster.workers[0].wait()
        if progress.done == 30:
            cluster.start_worker()
        if progress.done == 50:
            cluster.workers[1].kill()

    disturbed = tuned(method, dataset, scheduler=cluster.address, listener=disturb)
    assert [worker.poll() is None for worker in cluster.workers] == [False, False, True]
    calm = tuned(method, dataset)
    assert disturbed.choice == calm.choice
    np.testing.assert_array_equal(disturbed.fitted.probabilities, calm.fitted.probabilities)


def test_unfit_workers_are_reported_before_any_work(cluster, tmp_path):
    cluster.add_workers(1)
    cluster.add_workers(1, JAVA_HOME=str(tmp_path))
    with pytest.raises(WekatuneError, match=r"127\.0\.0\.1.*No Java"):
        run(None, scheduler=cluster.client)

    def claim_another_version():
        from wekatune.backends.weka import jvm

        jvm.java("weka.core.Version").VERSION = "3.8.0"

    cluster.client.run(claim_another_version, on_error="ignore")
    with pytest.raises(WekatuneError, match=r"has Weka 3\.8\.0"):
        run(None, scheduler=cluster.client)


def test_a_cluster_without_workers_is_given_up(cluster, monkeypatch, caplog):
    monkeypatch.setattr("wekatune.execution.cluster._WITHOUT_WORKERS_SECONDS", 2)
    cluster.add_workers(1)
    with pytest.raises(WekatuneError, match="no workers left"):
        tuned(composed("l5"), invented(), scheduler=cluster.address, listener=lambda _: cluster.workers[0].kill())
    assert "waiting 2 s" in caplog.text


def test_a_dead_scheduler_gets_one_line(tmp_path):
    address_file, dask = tmp_path / "scheduler.json", [sys.executable, "-m", "dask"]
    flags = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", address_file]
    scheduler = subprocess.Popen([*dask, "scheduler", "--port", "0", *flags], cwd=tmp_path)
    worker = subprocess.Popen([*dask, "worker", "--nthreads", "1", "--no-nanny", *flags], cwd=tmp_path)
    try:
        with Client(scheduler_file=str(address_file), set_as_default=False) as client:
            client.wait_for_workers(1, timeout=90)
            command = [*PROGRAM, "tune", shipped("soybean"), shipped("vote"), "--scheduler", client.scheduler.address]
        process = subprocess.Popen([*command, "--quiet", "--out", tmp_path], stderr=subprocess.PIPE, text=True)
        while process.poll() is None and sum(file.stat().st_size for file in tmp_path.glob("store.*")) < 100_000:
            time.sleep(0.1)
        scheduler.kill()
        _, log = process.communicate(timeout=90)
    finally:
        for each in (scheduler, worker):
            each.kill()
            each.wait()
    assert (process.returncode, log.count("\n")) == (1, 1), log
    assert "scheduler no longer answers" in log


def test_a_malformed_address():
    with pytest.raises(InputError, match="dask scheduler"):
        run(None, scheduler="tcp://127.0.0.1:notaport")


class Cramped:
    """Stands in for a heap that holds `room` tasks at a time."""

    capacity = cores = 8

    def __init__(self, room):
        self.room = room
        self.running = 0

    async def perform(self, job):
        self.running += 1
        await asyncio.sleep(0.001)
        crowded = self.running > self.room
        self.running -= 1
        if crowded:
            raise OutOfHeapError("full")
        return job.perform()


def test_a_full_heap_is_retried_with_fewer_threads_before_it_fails(caplog):
    async def run_many(runner):
        return await asyncio.gather(*(runner.outcome(Task(parse(f"IBk -K {k}"), TRAIN, TEST)) for k in range(1, 13)))

    assert [len(each.probabilities) for each in complete(run_many(Runner(Cramped(room=1), [WEKA])))] == [60] * 12
    assert "going on with 1 thread" in caplog.text
    with pytest.raises(OutOfHeapError):
        complete(run_many(Runner(Cramped(room=0), [WEKA])))


class Counting:
    """A job that notes how many run at once. Some wait until they are let go, whatever they are told."""

    def __init__(self, running, seconds=math.inf, let_go=None):
        self.running, self.seconds, self.let_go = running, seconds, let_go
        self.started = threading.Event()

    def perform(self, stop):
        self.started.set()
        if self.let_go:
            self.let_go.wait()
            return []
        self.running.append(self)
        time.sleep(0.002)
        self.at_once = len(self.running)
        self.running.remove(self)
        return [Outcome(fit_seconds=0.002)]


@pytest.mark.parametrize(("seconds", "takes_ahead"), [(math.inf, True), (60, False)])
def test_threads_take_short_jobs_ahead_and_replace_one_that_is_stuck(seconds, takes_ahead):
    running, let_go = [], threading.Event()
    jobs = [Counting(running, seconds) for _ in range(60)]

    async def work(threads):
        for stuck in (Counting(running, let_go=let_go), Counting(running, let_go=let_go)):
            waiting = asyncio.ensure_future(threads.perform(stuck))
            await asyncio.to_thread(stuck.started.wait)
            waiting.cancel()
        await asyncio.gather(*map(threads.perform, jobs[:30]))
        let_go.set()
        await asyncio.sleep(0.2)
        await asyncio.gather(*map(threads.perform, jobs[30:]))

    with closing(Threads(2)) as threads:
        complete(work(threads))
    assert max(job.at_once for job in jobs) == 2
    assert (threads.capacity > 2) == takes_ahead


def test_no_idle_thread_outlives_its_runner():
    async def run_all(runner):
        return await asyncio.gather(*map(runner.outcomes, tasks()))

    before = set(threading.enumerate())
    run(run_all, jobs=2)
    assert set(threading.enumerate()) <= before
