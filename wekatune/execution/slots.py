"""The queue in which tasks wait for a free core."""

import asyncio
import heapq
import itertools
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

Priority = tuple[int, ...]


class Slots:
    """A semaphore that admits the lowest priority first, and whose width may change."""

    def __init__(self, capacity: Callable[[], int]) -> None:
        self.ceiling: int | None = None
        """A width to keep to in place of the capacity."""
        self._capacity = capacity
        self._taken = 0
        self._waiting: list[tuple[Priority, int, asyncio.Future[int]]] = []
        self._arrivals = itertools.count()

    @property
    def width(self) -> int:
        return self.ceiling or self._capacity()

    @asynccontextmanager
    async def hold(self, priority: Priority) -> AsyncIterator[int]:
        """Wait for a slot, and hold it for the block. Gives the width at the moment of entry."""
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
            _, _, admitted = heapq.heappop(self._waiting)
            if not admitted.cancelled():
                self._taken += 1
                admitted.set_result(self.width)
