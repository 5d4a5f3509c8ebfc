"""The one way to get a task done: from the store if it is there, otherwise from an executor.

Searches are coroutines that await `Runner.run`. However many run side by side, they share one queue.
"""

import asyncio
import copy
import heapq
import itertools
import math
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from wekatune.backends.compiled import cache, coverage
from wekatune.backends.weka import jvm
from wekatune.core.dataset import Dataset
from wekatune.core.errors import OutOfHeapError, counted
from wekatune.core.notices import log
from wekatune.core.task import Outcome, Task, task_seconds
from wekatune.execution.executors import Executor
from wekatune.execution.keys import distrust_key, key_for, outcome_keys
from wekatune.execution.store import Store

Result = TypeVar("Result")
_WEKA = ""
"""In place of a kernel's version."""
_LAST_ROUND_SECONDS = 1.0
"""How long past the time limit a staged task may take to hand in the stages that it has reached."""


@dataclass
class Progress:
    done: int = 0
    reused: int = 0
    compiled: int = 0
    """Of the tasks done or reused, those that the kernel answered."""
    planned_effort: int = 0
    done_effort: int = 0
    planned_steps: int = 0
    """Work that reveals its tasks bit by bit counts its own steps, which then measure the progress."""
    done_steps: int = 0

    @property
    def backends(self) -> dict[str, float]:
        """The share of the tasks that each did, now or for the store."""
        compiled = self.compiled / (self.done + self.reused or 1)
        return {"weka": 1 - compiled, "compiled": compiled}

    @property
    def share(self) -> float:
        if self.planned_steps:
            return self.done_steps / self.planned_steps
        return self.done_effort / (self.planned_effort or 1)


@dataclass
class _Tally:
    seconds: float = 0.0


class Runner:
    """Hands out the executor's slots, keeps the time limit, and saves each outcome as it arrives."""

    def __init__(
        self,
        executor: Executor,
        store: Store | None = None,
        *,
        fresh: bool = False,
        time_limit: float | None = None,
        task_cap: float | None = None,
        listener: Callable[[Progress], None] = lambda progress: None,
    ) -> None:
        self.progress = Progress()
        self._executor, self._store, self._listener = executor, store, listener
        self._fresh, self._task_cap = fresh, task_cap
        self._deadline = math.inf if time_limit is None else time.monotonic() + time_limit
        self._series = ""
        self._weka = jvm.weka_version()
        self._kernels = [_WEKA]
        """Whose outcomes will do, by preference."""
        self._answered_by: set[str] = set()
        self._claims: list[None] = []
        self._distrusted: set[bytes] = set()
        self._computed: set[bytes] = set()
        self._cpu, self._backlog = _Tally(), _Tally()
        self._slots = _Slots(lambda: executor.capacity)
        self._in_flight: dict[tuple[bytes, ...], asyncio.Future[list[Outcome]]] = {}

    @property
    def cpu_seconds(self) -> float:
        """The CPU time of the tasks asked for, whenever they were run."""
        return self._cpu.seconds

    @property
    def used_kernel(self) -> bool:
        """Since `with_kernel`."""
        return bool(self._answered_by - {_WEKA})

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    async def claim_cores(self) -> float:
        """For a search that suits its work to the time limit: its share, beside the others that start with it."""
        self._claims.append(None)
        await asyncio.sleep(0)
        return self._executor.cores / len(self._claims)

    def ending_within(self, seconds: float) -> "Runner":
        """A runner whose time limit may come sooner."""
        twin = copy.copy(self)
        twin._deadline = min(self._deadline, time.monotonic() + seconds)
        return twin

    def metered(self, series: str = "") -> "Runner":
        """A runner on the same queue and store, which counts the `cpu_seconds` of one series of tasks."""
        twin = copy.copy(self)
        twin._cpu, twin._series = _Tally(), series
        return twin

    def uncounted(self) -> "Runner":
        """A runner on the same queue and store, whose tasks do not show in the progress."""
        twin = copy.copy(self)
        twin.progress, twin._listener = Progress(), lambda progress: None
        return twin

    def with_kernel(self, *, alone: bool = False) -> "Runner":
        """A runner that lets the compiled kernel answer. `alone`, it does not take Weka's outcomes from the store."""
        twin = copy.copy(self)
        twin._answered_by, twin._kernels = set(), [cache.version()] if alone else [_WEKA, cache.version()]
        return twin

    def trusts_kernel(self, dataset: Dataset) -> bool:
        key = distrust_key(cache.version(), dataset)
        return key not in self._distrusted and not (self._store and self._store.get(key))

    def distrust_kernel(self, dataset: Dataset) -> None:
        """For good, if there is a store."""
        self._distrusted.add(key := distrust_key(cache.version(), dataset))
        if self._store:
            self._store.put({key: Outcome()})

    async def one(self, task: Task) -> Outcome:
        [outcome] = await self.run(task)
        assert outcome is not None
        return outcome

    async def run(self, task: Task, turn: int = 0) -> list[Outcome | None]:
        """The task's outcomes, with None for any that the time limit cut off.

        Lower turns go first. Only the first outcome of a task in turn 0 outlives the limit.
        """
        keys = outcome_keys(replace(task, series=self._series), self._weka)
        kernels = self._kernels if self._kernels != [_WEKA] and coverage.covers(task) else [_WEKA]
        found = self._recall(keys, kernels)
        missing = [position for position, outcome in enumerate(found) if outcome is None]
        if missing:
            wanted, rest = tuple(keys[position] for position in missing), task.only(missing)
            if kernels != [_WEKA]:
                rest = replace(rest, backlog=coverage.weka_seconds(rest))
            computed = await self._shared(rest, wanted, turn, needed=not turn and not found[0])
            for position, outcome in zip(missing, computed, strict=False):
                found[position] = outcome
        elif not self._computed.issuperset(keys):
            self.progress.reused += 1
            self.progress.compiled += any(outcome and outcome.kernel for outcome in found)
        if outcomes := [outcome for outcome in found if outcome]:
            self._cpu.seconds += task_seconds(outcomes)
            self._answered_by.update(outcome.kernel for outcome in outcomes)
        return found

    def _recall(self, keys: list[bytes], kernels: list[str]) -> list[Outcome | None]:
        if self._store is None or self._fresh:
            return [None] * len(keys)
        places = [
            [key_for(kernel, key) for kernel in kernels] + [self._capped(key)] * bool(self._task_cap) for key in keys
        ]
        stored = self._store.get_many([place for each in places for place in each])
        return [next((stored[place] for place in each if place in stored), None) for each in places]

    def _capped(self, key: bytes) -> bytes:
        """Outlasting a cap is remembered for that cap only."""
        return key + f"cap {self._task_cap or 0:g}".encode()

    def _shared(self, task: Task, keys: tuple[bytes, ...], turn: int, *, needed: bool) -> asyncio.Future[list[Outcome]]:
        """Searches that want the same task at the same time wait for one run of it."""
        limited = not needed and self._deadline < math.inf
        identity = (*keys, b"limited" * limited, b"compiled" * bool(task.backlog))
        if identity not in self._in_flight:
            self._backlog.seconds += task.backlog
            self._in_flight[identity] = asyncio.ensure_future(self._compute(task, keys, turn, limited))
            self._in_flight[identity].add_done_callback(lambda _: self._in_flight.pop(identity))
        return self._in_flight[identity]

    async def _compute(self, task: Task, keys: tuple[bytes, ...], turn: int, limited: bool) -> list[Outcome]:
        patience = self.seconds_left + (_LAST_ROUND_SECONDS if task.stages[1:] else 0)
        self.progress.planned_effort += task.effort
        try:
            async with asyncio.timeout(patience if limited else None) as limit:
                outcomes = await self._execute(task, turn, limited)
        except TimeoutError:
            if limit.expired():
                return []
            outcomes = [Outcome(refusal=f"a task took more than {self._task_cap:g} s")] * len(keys)
            keys = tuple(map(self._capped, keys))
        finally:
            self.progress.done_effort += task.effort
            self._backlog.seconds -= task.backlog
        if outcomes:
            self._computed.update(keys)
            self.progress.done += 1
            self.progress.compiled += bool(outcomes[0].kernel)
            if self._store:
                self._store.put({key_for(each.kernel, key): each for key, each in zip(keys, outcomes, strict=False)})
            self._listener(self.progress)
            log.debug("Finished task %s", keys[0].hex())
        return outcomes

    async def _execute(self, task: Task, turn: int, limited: bool) -> list[Outcome]:
        while True:
            async with self._slots.taken(priority=(turn, -task.effort)) as width:
                if limited and self.seconds_left <= 0:
                    return []
                # Alone, the kernel is being checked, which is worth loading it for.
                least = 0 if _WEKA in self._kernels else cache.WORTH_LOADING
                backlog = task.backlog and max(self._backlog.seconds, least)
                try:
                    return await self._executor.run(replace(task, seconds=self.seconds_left, backlog=backlog))
                except OutOfHeapError:
                    if width == 1:
                        raise
                    if width // 2 < self._slots.width:
                        self._slots.ceiling = width // 2
                        log.warning("Java's heap ran out; going on with %s.", counted(width // 2, "thread"))


class _Slots:
    """A semaphore that serves the lowest priority first, and whose width may change."""

    def __init__(self, capacity: Callable[[], int]) -> None:
        self.ceiling: int | None = None
        self._capacity = capacity
        self._taken = 0
        self._waiting: list[tuple[tuple[int, int], int, asyncio.Future[int]]] = []
        self._arrivals = itertools.count()

    @property
    def width(self) -> int:
        return self.ceiling or self._capacity()

    @asynccontextmanager
    async def taken(self, priority: tuple[int, int]) -> AsyncIterator[int]:
        """Hold a slot. Gives the width at the time of entry."""
        admitted: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (priority, next(self._arrivals), admitted))
        self._admit()
        try:
            yield await admitted
        finally:
            if not admitted.cancelled():
                self._taken -= 1
            self._admit()

    def _admit(self) -> None:
        while self._waiting and self._taken < self.width:
            *_, admitted = heapq.heappop(self._waiting)
            if not admitted.cancelled():
                self._taken += 1
                admitted.set_result(self.width)


def complete(work: Coroutine[Any, Any, Result]) -> Result:
    """Run a coroutine to its end from ordinary code, also where a loop is running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _complete_on_thread(work)
    return asyncio.run(work)


def _complete_on_thread(work: Coroutine[Any, Any, Result]) -> Result:
    loop = asyncio.new_event_loop()
    job = loop.create_task(work)

    def drive() -> Result:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.get_loop().run_until_complete(job)

    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(drive).result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(job.cancel)
            raise
