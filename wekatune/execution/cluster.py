"""Runs tasks on a dask.distributed cluster."""

import asyncio
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from wekatune.backends.registry import WEKA
from wekatune.core.dataset import Dataset, Rows
from wekatune.core.errors import InputError, LostTaskError, WekatuneError
from wekatune.core.notices import log
from wekatune.core.task import Outcome
from wekatune.execution.batching import Batcher, Waiting
from wekatune.execution.garbage import freeze_modules_for_good
from wekatune.execution.job import Job

_CONNECT_SECONDS = 10
_POLL_SECONDS = 1
_WITHOUT_WORKERS_SECONDS = 30
_NO_SCHEDULER = "The cluster's scheduler no longer answers. Start it again and repeat the command to go on."
_BATCHES_A_THREAD = 3  # enough in the workers' queues to hide the trip to the scheduler
_NO_DATA = Dataset((), np.empty((0, 0)), np.empty(0), class_index=0)


class Cluster:
    def __init__(self, scheduler: Any) -> None:
        """Take a scheduler's address, or a client that stays the caller's to close."""
        self._owns_client = isinstance(scheduler, str)
        self._client = _connect(scheduler) if self._owns_client else scheduler
        self._datasets: dict[str, Any] = {}
        self._closed = threading.Event()
        self._waiting: set[Future[list[Outcome]]] = set()
        self._batcher = Batcher(self._send)
        self._lost: str | None = None
        """Why the cluster can do no more work."""
        try:
            self._check_workers()
            self._threads = sum(self._client.nthreads().values())
        except BaseException:
            self.close()
            raise
        threading.Thread(target=self._watch, daemon=True).start()

    def _check_workers(self) -> None:
        if not self._client.nthreads():
            log.warning("The cluster has no workers yet; waiting for one.")
            self._client.wait_for_workers(1)
        try:
            versions = self._client.run(_prepare_worker, on_error="return")
        except Exception as error:
            raise WekatuneError(f"The workers cannot run wekatune ({error}). Install it on each.") from error
        faults = []
        for worker, answer in sorted(versions.items()):
            if isinstance(answer, Exception):
                faults.append(f"{worker}: {answer}")
            elif answer != WEKA.version():
                faults.append(f"{worker}: {_mismatch(answer, WEKA.version())}")
        if faults:
            raise WekatuneError("Mend or stop these workers first.\n" + "\n".join(faults))

    def _watch(self) -> None:
        """Keep count of the workers' threads, and give up if none are left. Dask itself would wait for ever."""
        last_seen = time.monotonic()
        while not self._closed.wait(_POLL_SECONDS):
            try:
                threads = sum(self._client.nthreads().values())
            except Exception:  # Dask raises different kinds, depending on the moment at which the scheduler died
                self._give_up(_NO_SCHEDULER)
                return
            if threads:
                last_seen = time.monotonic()
            elif self._threads:
                log.warning("The cluster has no workers left; waiting %d s for one.", _WITHOUT_WORKERS_SECONDS)
            elif time.monotonic() > last_seen + _WITHOUT_WORKERS_SECONDS:
                self._give_up("The cluster has no workers left. Start one and repeat the command to go on.")
                return
            self._threads = threads

    @property
    def capacity(self) -> int:
        return _BATCHES_A_THREAD * self._batcher.usual_size * self.cores

    @property
    def cores(self) -> int:
        return int(max(self._threads, 1))

    async def perform(self, job: Job) -> list[Outcome]:
        result: Future[list[Outcome]] = Future()
        self._waiting.add(result)
        try:
            self._batcher.add(job, result, self.cores)
            outcomes = await asyncio.wrap_future(result)
        finally:
            self._waiting.discard(result)
        self._batcher.note(job, outcomes)
        return outcomes

    def _send(self, batch: list[Waiting]) -> None:
        if self._lost or self._client.status != "running":
            self._give_up(self._lost or _NO_SCHEDULER)
            return
        jobs, results = zip(*batch, strict=True)
        datasets = {rows.dataset.digest: rows.dataset for job in jobs for rows in (job.task.train, job.task.test)}
        on_the_cluster = map(self._on_the_cluster, datasets.values())
        remote = self._client.submit(_perform_remotely, _Parcel(jobs), *on_the_cluster, pure=False)
        remote.add_done_callback(lambda done: self._relay(done, results))

        def release_if_all_are_done(_: object) -> None:
            if all(result.done() for result in results):  # which may be because nobody waits for them any longer
                remote.release()

        for result in results:
            result.add_done_callback(release_if_all_are_done)

    def _relay(self, remote: Any, results: Sequence[Future[list[Outcome]]]) -> None:
        if all(result.done() for result in results):
            return
        try:
            answers = remote.result()
        except BaseException as error:
            if self._client.status != "running":
                self._give_up(_NO_SCHEDULER)
                return
            answers = [LostTaskError(f"The cluster lost a task ({error}). Repeat the command.")] * len(results)
        for result, answer in zip(results, answers, strict=True):
            with suppress(InvalidStateError):  # it was cancelled, or given up
                if isinstance(answer, WekatuneError):
                    result.set_exception(answer)
                else:
                    result.set_result(answer)

    def _give_up(self, cause: str) -> None:
        self._lost = cause
        for waiting in self._waiting.copy():
            with suppress(InvalidStateError):
                waiting.set_exception(WekatuneError(cause))

    def _on_the_cluster(self, dataset: Dataset) -> Any:
        """A future for the dataset. Unlike a scattered one, the scheduler can restore it when its worker dies."""
        if dataset.digest not in self._datasets:
            key = f"dataset-{dataset.digest}"
            self._datasets[dataset.digest] = self._client.submit(_identity, dataset, key=key)
        return self._datasets[dataset.digest]

    def close(self) -> None:
        self._closed.set()
        self._datasets.clear()
        if self._owns_client:
            self._client.close()


class _Parcel:
    """Jobs without their datasets, which travel apart and only once.

    It is no dataclass, since Dask would search one field by field for futures.
    """

    def __init__(self, jobs: Sequence[Job]) -> None:
        self.versions = [job.versions for job in jobs]
        self._digests = [(job.task.train.dataset.digest, job.task.test.dataset.digest) for job in jobs]
        self._jobs = [_with_datasets(job, _NO_DATA, _NO_DATA) for job in jobs]

    def unpack(self, datasets: Sequence[Dataset]) -> list[Job]:
        by_digest = {dataset.digest: dataset for dataset in datasets}
        pairs = zip(self._jobs, self._digests, strict=True)
        return [_with_datasets(job, by_digest[train], by_digest[test]) for job, (train, test) in pairs]


def _with_datasets(job: Job, train: Dataset, test: Dataset) -> Job:
    task = replace(job.task, train=Rows(train, job.task.train.index), test=Rows(test, job.task.test.index))
    return replace(job, task=task)


def _prepare_worker() -> str:
    """Start the JVM, and give its Weka's version."""
    freeze_modules_for_good()
    return WEKA.version()


def _perform_remotely(parcel: _Parcel, *datasets: Dataset) -> list[list[Outcome] | WekatuneError]:
    return list(map(_perform_one, parcel.unpack(datasets), parcel.versions))


def _perform_one(job: Job, versions: list[str]) -> list[Outcome] | WekatuneError:
    """An error is returned, so that the batch's other jobs keep their outcomes."""
    try:
        for found, wanted in zip(job.versions, versions, strict=True):
            if found != wanted:
                raise WekatuneError(f"A worker {_mismatch(found, wanted)}")
        return job.perform()
    except WekatuneError as error:
        return error


def _identity(dataset: Dataset) -> Dataset:
    return dataset


def _mismatch(found: str, wanted: str) -> str:
    return f"has {found}, not {wanted}. Install the same wekatune, python-weka-wrapper3 and Weka packages everywhere."


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Run `pip install 'wekatune[cluster]'`.") from error
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"--scheduler {address}: no scheduler answers there. Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error
