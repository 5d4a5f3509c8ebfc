"""Fits a blend into a time limit that covers the whole command."""

import asyncio
import math
from dataclasses import dataclass

import numpy as np

from wekatune.core.dataset import Fold, Rows
from wekatune.core.task import Outcome, Task
from wekatune.execution.runner import Runner
from wekatune.search.blending.entrants import Entrant
from wekatune.search.choice import State

_OTHER_SECONDS = 10.0
"""For starting up, and for the page."""
_USABLE = 0.7
"""The rest goes to the baselines, to Java's own threads, and to explaining the model."""
_REFITS = (1.0, 1.5)
"""In training rows: the model that is scored, and the one that is saved."""
_KERNELS_LEAD = 12
"""About how much longer Weka's refit takes than the kernel's fit."""
_FIRST_PROBE, _PROBE_STEP, _PROBE_TEST_ROWS = 125, 3, 200
_SMALLEST_SAMPLE = 250


@dataclass(frozen=True)
class Pace:
    """A measured time, from which those for other numbers of rows are reckoned."""

    rows: int
    fit_seconds: float
    seconds_an_answer: float
    growth: float

    @classmethod
    def of(cls, entrant: Entrant, outcome: Outcome, fold: Fold) -> "Pace":
        seconds = outcome.fit_seconds * (_KERNELS_LEAD if outcome.kernel else 1)
        rows = min(len(fold[0]), entrant.sample or len(fold[0]))
        return cls(rows, seconds, outcome.predict_seconds / len(fold[1]), entrant.member.growth)

    def seconds(self, rows: float, sample: int | None, answers: float = 0) -> float:
        times = min(rows, sample or rows) / self.rows
        return float(
            self.fit_seconds * times**self.growth + answers * self.seconds_an_answer * times ** (self.growth - 1)
        )

    def refit_seconds(self, rows: int, sample: int | None) -> float:
        return sum(self.seconds(rows * share, sample, answers=rows / 4) for share in _REFITS)


@dataclass(frozen=True)
class Timetable:
    runner: Runner
    cores: float
    rows: int

    @property
    def _seconds(self) -> float:
        return max(_USABLE * (self.runner.seconds_left - _OTHER_SECONDS), 0)

    def validating_runner(self) -> Runner:
        """Should the plan prove wrong, its tasks still leave time to refit."""
        return self.runner.ending_within(self.runner.seconds_left * _USABLE)

    async def choose_samples(self, entrants: list[Entrant], folds: list[Fold]) -> None:
        """Time the members on a few rows. The quick ones get all rows, and the others equal parts of the time."""
        if self.runner.seconds_left == math.inf or self.rows < 2 * _SMALLEST_SAMPLE:
            return
        for_a_probe = self._seconds * self.cores / len(entrants) / 8
        paces = await asyncio.gather(*(self._probe(each, folds[0], for_a_probe) for each in entrants))

        def seconds(pace: Pace, sample: int | None) -> float:
            validating = sum(pace.seconds(len(train), sample, answers=len(test)) for train, test in folds)
            return validating + pace.refit_seconds(self.rows, sample)

        timed = [(each, pace) for each, pace in zip(entrants, paces, strict=True) if pace]
        left = self._seconds * self.cores
        for done, (entrant, pace) in enumerate(sorted(timed, key=lambda each: seconds(each[1], each[0].sample))):
            allowed = min(left / (len(timed) - done), self._seconds)  # its fits follow each other
            sizes = [entrant.sample, *_falling_sizes(entrant.sample or self.rows)]
            affordable = [size for size in sizes if seconds(pace, size) <= allowed]
            if affordable or entrant is entrants[0]:
                size = (affordable or sizes[-1:])[0]
                entrant.sample, entrant.hurried = size, size != entrant.sample
                left -= seconds(pace, size)
            else:
                entrant.state = State.OUT_OF_TIME

    async def _probe(self, entrant: Entrant, fold: Fold, allowed: float) -> Pace | None:
        """On more and more rows, since a first fit mostly times Java's warming up."""
        train, test = _shuffled(fold[0]), fold[1].take(np.arange(min(len(fold[1]), _PROBE_TEST_ROWS)))
        rows, most = _FIRST_PROBE, min(len(train), entrant.sample or len(train)) / _PROBE_STEP
        while True:
            part = train.take(np.arange(min(rows, len(train)))), test
            if (outcome := await self.runner.one(Task(entrant.on_all_rows, *part))).refusal:
                return None  # perhaps only of so few rows
            pace, rows = Pace.of(entrant, outcome, part), rows * _PROBE_STEP
            if rows > most or (rows > _FIRST_PROBE * _PROBE_STEP and pace.seconds(rows, None) > allowed):
                return pace

    def too_slow_to_refit(self, votes: dict[Entrant, int], fold: Fold) -> Entrant | None:
        """If the time left will not do for all: the one that takes most of it for a vote."""
        costs = {each: Pace.of(each, each.outcomes[0], fold).refit_seconds(self.rows, each.sample) for each in votes}
        needed = max(sum(costs.values()) / self.cores, *costs.values())
        if len(votes) == 1 or needed <= self._seconds / _USABLE:
            return None
        return max(votes, key=lambda each: costs[each] / votes[each])

    def enlarge_samples(self, voters: list[Entrant], fold: Fold) -> None:
        """The members that got no vote have left time over."""
        paces = {each: Pace.of(each, each.outcomes[0], fold) for each in voters}
        hurried = [each for each in voters if each.hurried]
        others = sum(paces[each].refit_seconds(self.rows, each.sample) for each in voters if not each.hurried)
        for entrant in hurried:
            allowed = min((self._seconds * self.cores - others) / len(hurried), self._seconds)
            sizes = _falling_sizes(min(entrant.member.sample or self.rows, self.rows))
            affordable = (size for size in sizes if paces[entrant].refit_seconds(self.rows, size) <= allowed)
            entrant.sample = max(next(affordable, 0), entrant.sample or 0)


def _falling_sizes(rows: int) -> list[int]:
    """The same ones whatever the limit, so that the store can answer a repeat."""
    sizes = (round(_SMALLEST_SAMPLE * 2 ** (step / 2)) for step in range(40, -1, -1))
    return [size for size in sizes if size < rows]


def _shuffled(rows: Rows) -> Rows:
    return rows.take(np.random.default_rng(1).permutation(len(rows)))
