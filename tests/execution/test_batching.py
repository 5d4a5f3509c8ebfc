import asyncio
from concurrent.futures import Future

import pytest

from tests.support import invented
from wekatune.backends.registry import WEKA
from wekatune.backends.weka.learners import parse
from wekatune.core.dataset import Rows
from wekatune.core.task import Outcome, Task
from wekatune.execution.batching import Batcher
from wekatune.execution.job import Job

ROWS = Rows.of(invented())


def batch_sizes(seconds_taken, count, cancelled=0, cores=2, waiting=10_000, **job_fields):
    job = Job(Task(parse("J48"), ROWS, ROWS), (WEKA,), backlog=waiting * ROWS.cells, **job_fields)
    sizes = []

    async def send_all():
        batcher = Batcher(lambda batch: sizes.append(len(batch)))
        if seconds_taken:
            batcher.note(job, [Outcome(fit_seconds=seconds_taken)])
        results = [Future() for _ in range(count)]
        for result in results:
            batcher.add(job, result, cores)
        for result in results[:cancelled]:
            result.cancel()
        await asyncio.sleep(0.02)

    asyncio.run(send_all())
    return sizes


@pytest.mark.parametrize(
    ("seconds_taken", "count", "sizes"),
    [(None, 2, [1, 1]), (5, 2, [1, 1]), (0.6, 7, [3, 3, 1]), (0.001, 60, [50, 10])],
)
def test_only_jobs_of_a_kind_that_was_short_travel_together(seconds_taken, count, sizes):
    assert batch_sizes(seconds_taken, count) == sizes


def test_batches_shrink_with_more_cores_and_less_work():
    assert batch_sizes(0.01, 10, cores=2, waiting=72) == [5, 5]
    assert batch_sizes(0.01, 3, cores=32, waiting=72) == [1, 1, 1]


def test_a_job_under_a_time_limit_goes_alone():
    assert batch_sizes(0.001, 2, seconds=60) == [1, 1]


def test_a_cancelled_job_is_not_sent():
    assert batch_sizes(0.001, 3, cancelled=1) == [2]
