"""What a comparison's folds add up to: means, marks against the first contender, and ranks."""

from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Literal

from wekatune.core.metrics import METRICS
from wekatune.experiment import statistics
from wekatune.experiment.run import METHOD, TIME, Result, Run
from wekatune.experiment.statistics import Tally

Verdict = Literal["better", "worse", "same"]


@dataclass(frozen=True)
class Score:
    """One contender on one dataset, over the folds in which the measure is defined."""

    mean: float | None
    sd: float | None
    p: float | None
    verdict: Verdict | None
    """Against the first contender. None for that one, and where there is no test."""


def sign(measure: str) -> int:
    """What a score is multiplied by so that lower is better."""
    return -1 if measure in METRICS and METRICS[measure].higher_is_better else 1


def score_of(result: Result, at: int, measure: str) -> Score:
    own, first = (result.entries[each].by_fold.get(measure, []) for each in (at, METHOD))
    known = [value for value in own if value is not None]
    mean, sd = fmean(known) if known else None, stdev(known) if len(known) > 1 else None
    p = statistics.corrected_t_test(own, first, result.folds.test_to_train) if at != METHOD and own and first else None
    if p is None or p > statistics.LEVEL:
        return Score(mean, sd, p, None if p is None else "same")
    gap = sum(a - b for a, b in zip(own, first, strict=True) if a is not None and b is not None)
    return Score(mean, sd, p, "better" if sign(measure) * gap < 0 else "worse")


@dataclass(frozen=True)
class Standings:
    run: Run
    scores: dict[str, list[Score]]
    """By contender, then by dataset."""

    @classmethod
    def of(cls, run: Run) -> "Standings":
        contenders = enumerate(run.plan.contenders)
        return cls(run, {c.name: [score_of(r, at, run.plan.measure) for r in run.results] for at, c in contenders})

    def tally(self, contender: str) -> Tally:
        """Its significant wins and losses against the first contender."""
        verdicts = [score.verdict for score in self.scores[contender]]
        return Tally(verdicts.count("better"), verdicts.count("same"), verdicts.count("worse"))

    @property
    def ranked(self) -> list[str]:
        """The contenders that have any score."""
        return [name for name, scores in self.scores.items() if any(score.mean is not None for score in scores)]

    @property
    def complete(self) -> list[int]:
        """The positions of the datasets on which all of those have one."""
        datasets = range(len(self.run.results))
        return [at for at in datasets if self.ranked and all(self.scores[n][at].mean is not None for n in self.ranked)]

    @property
    def losses(self) -> dict[str, list[float]]:
        """Their means on those datasets, turned so that lower is better."""
        turn, datasets = sign(self.run.plan.measure), self.complete
        return {name: [turn * (self.scores[name][at].mean or 0) for at in datasets] for name in self.ranked}

    def mean_ratio(self, contender: str) -> float | None:
        at = list(self.scores).index(contender)
        ratios = [ratio for each in self.complete if (ratio := self.run.results[each].ratio(at)) is not None]
        return fmean(ratios) if ratios else None

    def mean_seconds(self, contender: str) -> float | None:
        at = list(self.scores).index(contender)
        by_fold = [seconds for each in self.complete for seconds in self.run.results[each].entries[at].by_fold[TIME]]
        known = [seconds for seconds in by_fold if seconds is not None]
        return fmean(known) if known else None
