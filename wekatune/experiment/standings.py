"""What a comparison's folds add up to: means, marks against the first contender, and ranks."""

from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Literal

from wekatune.experiment.plan import METHOD
from wekatune.experiment.record import Result, Run
from wekatune.metrics import statistics
from wekatune.metrics.measure import Measure
from wekatune.metrics.registry import TRAINING_TIME
from wekatune.metrics.statistics import Tally

Verdict = Literal["better", "worse", "same"]


@dataclass(frozen=True)
class Score:
    """One contender on one dataset, over the folds in which the measure is defined."""

    mean: float | None
    sd: float | None
    p: float | None = None
    verdict: Verdict | None = None
    """Against the first contender. That one has none, nor has a contender that could not be tested."""


def score_of(result: Result, position: int, measure: Measure) -> Score:
    own = result.entries[position].by_fold.get(measure.name, [])
    first = result.entries[METHOD].by_fold.get(measure.name, [])
    known = [score for score in own if score is not None]
    mean = fmean(known) if known else None
    sd = stdev(known) if len(known) > 1 else None
    if position == METHOD or not (own and first):
        return Score(mean, sd)
    p = statistics.corrected_t_test(own, first, result.folds.test_to_train)
    if p is None:
        return Score(mean, sd)
    if p > statistics.LEVEL:
        return Score(mean, sd, p, "same")
    pairs = [(ours, theirs) for ours, theirs in zip(own, first, strict=True) if ours is not None and theirs is not None]
    is_better = sum(measure.loss(ours) - measure.loss(theirs) for ours, theirs in pairs) < 0
    return Score(mean, sd, p, "better" if is_better else "worse")


@dataclass(frozen=True)
class Standings:
    run: Run
    scores: dict[str, list[Score]]
    """By contender, then by dataset."""

    @classmethod
    def of(cls, run: Run) -> "Standings":
        scores = {
            contender.name: [score_of(result, position, run.plan.measure) for result in run.results]
            for position, contender in enumerate(run.plan.contenders)
        }
        return cls(run, scores)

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
        """The positions of the datasets on which every ranked contender has a score."""
        by_dataset = zip(*(self.scores[name] for name in self.ranked), strict=True)
        return [dataset for dataset, scores in enumerate(by_dataset) if all(score.mean is not None for score in scores)]

    def means(self, contender: str) -> list[float]:
        """Its mean score on each of the complete datasets."""
        return [self.scores[contender][dataset].mean or 0 for dataset in self.complete]

    @property
    def losses(self) -> dict[str, list[float]]:
        """Each ranked contender's means, negated where higher is better."""
        loss = self.run.plan.measure.loss
        return {name: [loss(mean) for mean in self.means(name)] for name in self.ranked}

    def mean_ratio(self, contender: str) -> float | None:
        position = list(self.scores).index(contender)
        return _mean([self.run.results[dataset].ratio(position) for dataset in self.complete])

    def mean_seconds(self, contender: str) -> float | None:
        position = list(self.scores).index(contender)
        entries = [self.run.results[dataset].entries[position] for dataset in self.complete]
        return _mean([seconds for entry in entries for seconds in entry.by_fold[TRAINING_TIME.name]])


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
