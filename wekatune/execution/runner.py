"""The one way to get a task done: from the store if it is there, otherwise from an executor.

Searches are coroutines that await `Runner.outcomes`. However many run side by side, they share one queue.
"""

import asyncio
import copy
import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from wekatune.backends.protocol import Backend
from wekatune.core.errors import OutOfHeapError, counted
from wekatune.core.notices import log
from wekatune.core.task import Outcome, Task, task_seconds
from wekatune.execution.job import Executor, Job
from wekatune.execution.progress import Listener, Progress
from wekatune.execution.slots import Priority, Slots
from wekatune.execution.store import Marks, Store

_LAST_ROUND_SECONDS = 1.0
"""How long past the time limit a staged task may take to hand in the stages that it has reached."""


@dataclass
class Usage:
    """What the tasks that were asked for took, whether they ran now or an earlier run stored them."""

    backends: set[str] = field(default_factory=set)
    _seconds: list[float] = field(default_factory=list)

    def add(self, outcomes: list[Outcome]) -> None:
        self._seconds.append(task_seconds(outcomes))
        self.backends.update(outcome.backend for outcome in outcomes)

    @property
    def cpu_seconds(self) -> float:
        """An exact sum, so that a repeat from the store prints the same digits in whatever order the tasks ended."""
        return math.fsum(self._seconds)


@dataclass(frozen=True)
class _Request:
    """A task, with the back ends that take it and each one's keys for its outcomes."""

    task: Task
    backends: tuple[Backend, ...]
    keys: dict[str, list[bytes]]

    @classmethod
    def of(cls, task: Task, backends: Sequence[Backend]) -> "_Request":
        takers = tuple(backend for backend in backends if backend.takes(task))
        return cls(task, takers, {backend.name: backend.keys(task) for backend in takers})

    @property
    def authority(self) -> str:
        """The last back end, for which the others stand in."""
        return self.backends[-1].name

    @property
    def identity(self) -> tuple[bytes, ...]:
        return tuple(self.keys[self.authority])

    def only(self, positions: list[int]) -> "_Request":
        keys = {name: [keys[position] for position in positions] for name, keys in self.keys.items()}
        return _Request(self.task.only(positions), self.backends, keys)


@dataclass
class _Work:
    """What a runner and all its views know of the work in hand."""

    in_flight: dict[object, asyncio.Future[list[Outcome]]] = field(default_factory=dict)
    backlog: Counter[tuple[Backend, ...]] = field(default_factory=Counter)
    """The effort of the tasks in flight, by the back ends that take them."""
    performed: set[bytes] = field(default_factory=set)
    """The keys of the outcomes that this command computed, and which so do not count as reused."""
    planning_searches: int = 0
    over_cap: list[Task] = field(default_factory=list)
    """The tasks that outlast the cap."""


class Runner:
    """Hands out the executor's slots, keeps the time limit, and saves each outcome as it arrives.

    The methods that return a runner give a view of this one: it shares the queue and the store.
    """

    def __init__(
        self,
        executor: Executor,
        backends: Sequence[Backend],
        store: Store | None = None,
        *,
        fresh: bool = False,
        time_limit: float | None = None,
        task_cap: float | None = None,
        listener: Listener | None = None,
    ) -> None:
        self.backends = tuple(backends)
        self.progress = Progress()
        self.usage = Usage()
        self.marks = Marks(store)
        self._executor = executor
        self._store = store
        self._fresh = fresh
        self._deadline = math.inf if time_limit is None else time.monotonic() + time_limit
        self._task_cap = task_cap
        self._listener = listener
        self._series = ""
        self._seconds_a_task = math.inf
        self._meters: tuple[Usage, ...] = (self.usage,)
        self._slots = Slots(lambda: executor.capacity)
        self._work = _Work()

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    @property
    def effort_for_each_other_core(self) -> float:
        """The work in hand that would keep the other cores busy, if one began a further task now."""
        other_cores = self._executor.cores - 1
        return self._work.backlog.total() / other_cores if other_cores else math.inf

    async def share_of_cores(self) -> float:
        """For a search that plans its work by the time limit. It shares with the others that start beside it."""
        self._work.planning_searches += 1
        await asyncio.sleep(0)  # lets those others register too
        return self._executor.cores / self._work.planning_searches

    def using(self, *backends: Backend) -> "Runner":
        """A view whose tasks go to these back ends, in this order."""
        view = copy.copy(self)
        view.backends = backends
        return view

    def ending_within(self, seconds: float) -> "Runner":
        """A view whose time limit may come sooner."""
        view = copy.copy(self)
        view._deadline = min(self._deadline, time.monotonic() + seconds)
        return view

    def rationed(self, seconds: float) -> "Runner":
        """A view in which a task with stages starts no further round after this long."""
        view = copy.copy(self)
        view._seconds_a_task = seconds
        return view

    def metered(self) -> "Runner":
        """A view whose `usage` starts at nothing. Its tasks still count towards this runner's."""
        view = copy.copy(self)
        view.usage = Usage()
        view._meters = (*self._meters, view.usage)
        return view

    def in_series(self, series: str) -> "Runner":
        """A view for tasks whose times are compared. See `Task.series`."""
        view = copy.copy(self)
        view._series = series
        return view

    def uncounted(self) -> "Runner":
        """A view whose tasks do not show in the progress."""
        view = copy.copy(self)
        view.progress = Progress()
        view._listener = None
        return view

    def has_stored(self, task: Task) -> bool:
        if self._store is None or self._fresh:
            return False
        by_outcome = list(zip(*(keys for _, keys in self._places(self._request(task))), strict=True))
        stored = self._store.among([key for keys in by_outcome for key in keys])
        return all(stored.intersection(keys) for keys in by_outcome)

    async def outcome(self, task: Task) -> Outcome:
        """For a task without stages, which is finished whatever the time limit."""
        [outcome] = await self.outcomes(task)
        assert outcome is not None
        return outcome

    async def outcomes(self, task: Task, turn: int = 0) -> list[Outcome | None]:
        """The task's outcomes, with None for any that the time limit cut off or that every back end declined.

        Lower turns go first. Only the first outcome of a task in turn 0 outlives the time limit.
        """
        request = self._request(task)
        outcomes = self._recall(request)
        if self._task_cap and any(outcome and outcome.refusal == self._over_cap for outcome in outcomes):
            self._work.over_cap.append(task)
        missing = [position for position, outcome in enumerate(outcomes) if outcome is None]
        if missing:
            must_finish = turn == 0 and outcomes[0] is None
            performed = await self._join_or_start(request.only(missing), turn, must_finish)
            for position, outcome in zip(missing, performed, strict=False):
                outcomes[position] = outcome
        known = [outcome for outcome in outcomes if outcome]
        if not missing and not self._work.performed.issuperset(request.identity):
            self.progress.reused += 1
            self.progress.by_backend[known[0].backend] += 1
        if known:
            self._meter(known)
        return outcomes

    def _request(self, task: Task) -> _Request:
        return _Request.of(replace(task, series=self._series), self.backends)

    def _meter(self, outcomes: list[Outcome]) -> None:
        for meter in self._meters:
            meter.add(outcomes)

    def _recall(self, request: _Request) -> list[Outcome | None]:
        outcomes: list[Outcome | None] = [None] * len(request.identity)
        if self._store is None or self._fresh:
            return outcomes
        places = self._places(request)
        stored = self._store.get_many([key for _, keys in places for key in keys])
        for backend, keys in places:
            for position, key in enumerate(keys):
                if outcomes[position] is None and key in stored:
                    outcomes[position] = replace(stored[key], backend=backend)
        return outcomes

    def _places(self, request: _Request) -> list[tuple[str, list[bytes]]]:
        """Where to look in the store. The authority's outcomes are preferred to those of a stand-in."""
        places = list(reversed(request.keys.items()))
        if self._task_cap:
            places.append((request.authority, self._keys_under_cap(request)))
        return places

    @property
    def _over_cap(self) -> str:
        return f"a task took more than {self._task_cap:g} s"

    def _keys_under_cap(self, request: _Request) -> list[bytes]:
        """That a task outlasted a cap is remembered for that cap only."""
        return [key + f"cap {self._task_cap:g}".encode() for key in request.identity]

    def _join_or_start(self, request: _Request, turn: int, must_finish: bool) -> asyncio.Future[list[Outcome]]:
        """Searches that want the same task at the same time wait for one performance of it."""
        is_limited = not must_finish and self._deadline < math.inf
        identity = (request.identity, request.backends, is_limited)
        if identity not in self._work.in_flight:
            self._work.backlog[request.backends] += request.task.effort
            future = asyncio.ensure_future(self._perform_and_save(request, turn, is_limited))
            future.add_done_callback(lambda _: self._work.in_flight.pop(identity))
            self._work.in_flight[identity] = future
        return self._work.in_flight[identity]

    async def _perform_and_save(self, request: _Request, turn: int, is_limited: bool) -> list[Outcome]:
        task = request.task
        grace = _LAST_ROUND_SECONDS if len(task.stages) > 1 else 0
        self.progress.planned_effort += task.effort
        try:
            async with asyncio.timeout(self.seconds_left + grace if is_limited else None) as time_limit:
                outcomes = await self._perform(request, turn, is_limited)
            keys = request.keys[outcomes[0].backend] if outcomes else []
        except TimeoutError:
            if time_limit.expired():
                return []
            self._work.over_cap.append(task)
            over_cap = Outcome(refusal=self._over_cap, backend=request.authority)
            keys = self._keys_under_cap(request)
            outcomes = [over_cap] * len(keys)
        finally:
            self.progress.done_effort += task.effort
            self._work.backlog[request.backends] -= task.effort
        if outcomes:
            self._save(request, dict(zip(keys, outcomes, strict=False)))
        return outcomes

    async def _perform(self, request: _Request, turn: int, is_limited: bool) -> list[Outcome]:
        """Where Java's heap runs out, it tries again with half as many tasks at a time."""
        while True:
            async with self._slots.hold(self._priority(request.task, turn)) as width:
                if is_limited and self.seconds_left <= 0:
                    return []
                if any(request.task.is_as_much_work_as(ended) for ended in self._work.over_cap):
                    raise TimeoutError  # or each further fold would waste a whole cap
                seconds = min(self.seconds_left, self._seconds_a_task)
                job = Job(request.task, request.backends, seconds, self._work.backlog[request.backends])
                try:
                    return await self._executor.perform(job)
                except OutOfHeapError:
                    fewer = min(width, self._executor.cores) // 2  # the others only waited
                    if not fewer:
                        raise
                    if fewer < self._slots.width:
                        self._slots.ceiling = fewer
                        log.warning("Java's heap ran out; going on with %s.", counted(fewer, "thread"))

    def _priority(self, task: Task, turn: int) -> Priority:
        """Without a time limit, one dataset goes after another, from the largest, whose final fit takes longest."""
        dataset = task.train.dataset
        size = len(dataset) * len(dataset.attributes) if self._deadline == math.inf else 0
        return -size, turn, -task.effort

    def _save(self, request: _Request, outcomes: dict[bytes, Outcome]) -> None:
        if self._store:
            self._store.put(outcomes)
        self._work.performed.update(request.identity)
        self.progress.done += 1
        self.progress.by_backend[next(iter(outcomes.values())).backend] += 1
        if self._listener:
            self._listener(self.progress)
        log.debug("Finished task %s", request.identity[0].hex())
