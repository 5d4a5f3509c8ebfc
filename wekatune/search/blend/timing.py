"""Fits a blend into a time limit that covers the whole command, by giving slow members a sample of the rows."""

import asyncio
import math
from dataclasses import dataclass, field, replace

import numpy as np

from wekatune.backends.native.backend import ROUNDS
from wekatune.backends.registry import KERNEL
from wekatune.core.dataset import Fold
from wekatune.core.task import Outcome, Task
from wekatune.execution.runner import Runner
from wekatune.search.blend.members import SAVED_MODEL_ROWS, Member
from wekatune.search.choice import State

_OTHER_SECONDS = 10.0
"""Set aside for starting up, and for the page."""
_USABLE_SHARE = 0.7
"""The rest goes to the baselines, to Java's own threads, and to explaining the model."""
_PROBING_SHARE = 1 / 8
_REFITS = (1.0, SAVED_MODEL_ROWS)
"""The sizes of the model that is scored and of the one that is saved, in times the training rows."""
_REFITS_IN_FOLDS = 3.0
"""The same, in times the work of one fold, which has fewer rows but overshoots the best count of rounds."""
_MOST_EXTRA_ROUNDS = 10
_LEAST_PROBING_SECONDS = 4.0
_PROBE_SHORTENING = 4
"""A member that is fitted in rounds is timed on this many times fewer than it typically needs."""
_KERNEL_SPEED_UP = 12
"""About how many times as long Weka's refit takes as the kernel's fit."""
_FIRST_PROBE_ROWS = 125
_PROBE_GROWTH = 3
_PROBE_TEST_ROWS = 200
_SMALLEST_SAMPLE = 250


@dataclass(frozen=True)
class Pace:
    """One measured fit, from which the times for other numbers of rows are extrapolated."""

    rows: int
    fit_seconds: float
    seconds_a_prediction: float
    growth: float

    @classmethod
    def of(cls, member: Member, outcome: Outcome, fold: Fold) -> "Pace":
        train, test = fold
        fit_seconds = outcome.fit_seconds
        if outcome.backend == KERNEL.name:
            fit_seconds *= _KERNEL_SPEED_UP
        rows = min(len(train), member.sample or len(train))
        return cls(rows, fit_seconds, outcome.predict_seconds / len(test), member.spec.growth)

    def seconds(self, rows: float, sample: int | None, predictions: float = 0) -> float:
        scale = min(rows, sample or rows) / self.rows
        fitting = self.fit_seconds * scale**self.growth
        predicting = predictions * self.seconds_a_prediction * scale ** (self.growth - 1)
        return float(fitting + predicting)

    def validation_seconds(self, folds: list[Fold], sample: int | None) -> float:
        return sum(self.seconds(len(train), sample, predictions=len(test)) for train, test in folds)

    def refit_seconds(self, rows: int, sample: int | None) -> float:
        return sum(self.seconds(rows * size, sample, predictions=rows / 4) for size in _REFITS)


@dataclass(frozen=True)
class TimeBudget:
    runner: Runner
    cores: float
    rows: int
    _rations: dict[Member, float] = field(default_factory=dict)
    """How long a member may add rounds in one fold."""

    @property
    def _seconds(self) -> float:
        """The time by the clock that the members may still take."""
        return max(_USABLE_SHARE * (self.runner.seconds_left - _OTHER_SECONDS), 0)

    def runner_for_validating(self, member: Member) -> Runner:
        """A runner that leaves time to refit, even if the members prove slower than was planned."""
        runner = self.runner.ending_within(self.runner.seconds_left * _USABLE_SHARE)
        return runner.rationed(self._rations.get(member, math.inf))

    async def choose_samples(self, members: list[Member], folds: list[Fold]) -> None:
        """Time the members on a few rows. The quick ones get all rows, and the others equal parts of the time."""
        if self.runner.seconds_left == math.inf or self.rows < 2 * _SMALLEST_SAMPLE:
            return
        seconds_a_probe = _PROBING_SHARE * self._seconds * self.cores / len(members)
        runner = self.runner.ending_within(max(2 * _PROBING_SHARE * self._seconds, _LEAST_PROBING_SECONDS))
        probes = await asyncio.gather(
            *(_probe(runner, turn, member, folds[0], seconds_a_probe) for turn, member in enumerate(members))
        )
        paces = {member: pace for member, pace in zip(members, probes, strict=True) if pace}

        def seconds(member: Member, sample: int | None) -> float:
            return paces[member].validation_seconds(folds, sample) + paces[member].refit_seconds(self.rows, sample)

        cpu_seconds_left = self._seconds * self.cores
        quickest_first = sorted(paces, key=lambda member: seconds(member, member.sample))
        for served, member in enumerate(quickest_first):
            equal_part = cpu_seconds_left / (len(paces) - served)
            allowed = min(equal_part, self._seconds)  # one member's fits follow each other
            sizes = [member.sample, *_smaller_samples(member.sample or self.rows)]
            affordable = [size for size in sizes if seconds(member, size) <= allowed]
            if not affordable and member is not members[0]:
                member.leave_out(State.OUT_OF_TIME)
                continue
            size = affordable[0] if affordable else sizes[-1]
            member.hurried = size != member.sample
            member.sample = size
            planned = seconds(member, size)
            if member.spec.native:  # it may well want more rounds than were timed
                planned = min(allowed, _MOST_EXTRA_ROUNDS * planned)
                self._rations[member] = planned / (len(folds) + _REFITS_IN_FOLDS)
            cpu_seconds_left -= planned

    def too_slow_to_refit(self, votes: dict[Member, int], fold: Fold) -> Member | None:
        """If the time left will not do for all, the member that takes the most time for each of its votes."""
        seconds = {member: self._refit_seconds(member, member.sample, fold) for member in votes}
        needed = max(sum(seconds.values()) / self.cores, *seconds.values())
        if len(votes) == 1 or needed <= self._seconds / _USABLE_SHARE:
            return None
        return max(votes, key=lambda member: seconds[member] / votes[member])

    def enlarge_samples(self, voters: list[Member], fold: Fold) -> None:
        """Give the hurried members the time that those without a vote have left over."""
        hurried = [member for member in voters if member.hurried]
        for_others = sum(self._refit_seconds(member, member.sample, fold) for member in voters if not member.hurried)
        for member in hurried:
            allowed = min((self._seconds * self.cores - for_others) / len(hurried), self._seconds)
            sizes = _smaller_samples(min(member.spec.sample or self.rows, self.rows))
            affordable = (size for size in sizes if self._refit_seconds(member, size, fold) <= allowed)
            member.sample = max(next(affordable, 0), member.sample or 0)

    def _refit_seconds(self, member: Member, sample: int | None, first_fold: Fold) -> float:
        return Pace.of(member, member.outcome(0, member.stage), first_fold).refit_seconds(self.rows, sample)


async def _probe(runner: Runner, turn: int, member: Member, fold: Fold, allowed_seconds: float) -> Pace | None:
    """Time the member on more and more rows, since a first fit mostly times Java's warming up.

    It is left out if not even the first fit ends in time.
    """
    learner = member.adapted.on_sample(None)
    if member.spec.native:
        learner = learner.with_setting({ROUNDS: str(member.spec.native.trainer.TYPICAL_ROUNDS // _PROBE_SHORTENING)})
    train, test = fold
    shuffled = train.take(np.random.default_rng(1).permutation(len(train)))
    most_rows = min(len(train), member.sample or len(train)) / _PROBE_GROWTH
    rows = _FIRST_PROBE_ROWS
    pace = None
    while True:
        probe = shuffled.first(rows), test.first(_PROBE_TEST_ROWS)
        [outcome] = await runner.outcomes(Task(learner, *probe), turn)
        if outcome is None and pace is None:
            member.leave_out(State.OUT_OF_TIME)
        if outcome is None or outcome.refusal:  # it may refuse only so few rows
            return pace
        was_first = pace is None
        if member.spec.native:
            outcome = replace(outcome, fit_seconds=outcome.fit_seconds * _PROBE_SHORTENING)
        pace = Pace.of(member, outcome, probe)
        rows *= _PROBE_GROWTH
        if rows > most_rows or (not was_first and pace.seconds(rows, None) > allowed_seconds):
            return pace


def _smaller_samples(rows: int) -> list[int]:
    """Sizes below `rows`, falling. They are the same whatever the limit, so that the store can answer a repeat."""
    sizes = (round(_SMALLEST_SAMPLE * 2 ** (step / 2)) for step in range(40, -1, -1))
    return [size for size in sizes if size < rows]
