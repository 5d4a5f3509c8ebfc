"""Puts a runner together from what the user grants: cores or a cluster, time, and a folder."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from threadpoolctl import threadpool_limits

from wekatune.backends.registry import DEFAULT_BACKENDS
from wekatune.core.errors import InputError, counted
from wekatune.core.folder import OutputFolder
from wekatune.core.notices import log, no_effect
from wekatune.execution import machine
from wekatune.execution.cluster import Cluster
from wekatune.execution.executors import Processes, Threads
from wekatune.execution.garbage import modules_frozen
from wekatune.execution.job import Executor
from wekatune.execution.progress import Listener
from wekatune.execution.runner import Runner
from wekatune.execution.store import FILE_NAME, Store
from wekatune.options.groups import Resources


@contextmanager
def open_runner(resources: Resources, listener: Listener | None = None) -> Iterator[Runner]:
    _check(resources)
    with ExitStack() as stack:
        stack.enter_context(modules_frozen())
        # Tasks run side by side already. Threads inside them would compete, and their count would change sums.
        stack.enter_context(threadpool_limits(1, "blas"))
        store = None
        if resources.out:
            OutputFolder(resources.out)  # so that no work is done for a folder that cannot take it
            store = stack.enter_context(closing(Store(resources.out / FILE_NAME)))
        executor = stack.enter_context(closing(_executor(resources)))
        runner = Runner(
            executor,
            DEFAULT_BACKENDS,
            store,
            fresh=resources.fresh,
            time_limit=resources.time_limit,
            task_cap=resources.task_cap,
            listener=listener,
        )
        yield runner
        if runner.progress.reused:
            log.info("Ran %s; %d came from the store.", counted(runner.progress.done, "task"), runner.progress.reused)


def _check(resources: Resources) -> None:
    on_a_cluster = resources.client or resources.scheduler
    if on_a_cluster and resources.task_cap:
        raise InputError("A cluster cannot end a running task. Drop --task-cap or --scheduler.")
    if resources.client and resources.scheduler:
        no_effect("--scheduler", "--client names the cluster")
    if on_a_cluster and resources.jobs:
        no_effect("--jobs", "the cluster's workers have their own threads")
    if resources.fresh and not resources.out:
        no_effect("--fresh", "without --out there is no store")


def _executor(resources: Resources) -> Executor:
    if cluster := resources.client or resources.scheduler:
        return Cluster(cluster)
    jobs = resources.jobs or machine.usable_cores()
    return Processes(jobs, resources.task_cap) if resources.task_cap else Threads(jobs)
