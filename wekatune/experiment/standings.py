"""What a comparison's folds add up to: means, marks against the first contender, and ranks."""

from dataclasses import dataclass, replace
from functools import cached_property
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
    folds_left_out: int = 0
    p: float | None = None
    verdict: Verdict | None = None
    """Against the first contender. That one has none, nor has a contender that could not be tested."""


def score_of(result: Result, position: int, measure: Measure) -> Score:
    """As in the Experimenter, a fold counts only if the first contender has a score there too.

    Where that leaves no fold, the Experimenter shows nothing, and here the contender's own folds count.
    """
    own = result.entries[position].by_fold.get(measure.name, [])
    first = result.entries[METHOD].by_fold.get(measure.name, [])
    pairs = [
        (ours, theirs) for ours, theirs in zip(own, first, strict=False) if ours is not None and theirs is not None
    ]
    known = [ours for ours, _ in pairs] or [ours for ours in own if ours is not None]
    mean = fmean(known) if known else None
    sd = stdev(known) if len(known) > 1 else None
    score = Score(mean, sd, folds_left_out=len(own) - len(known))
    p = statistics.corrected_t_test(own, first, result.folds.test_to_train) if pairs and position != METHOD else None
    if p is None:
        return score
    if p > statistics.LEVEL:
        return replace(score, p=p, verdict="same")
    is_better = sum(measure.loss(ours) - measure.loss(theirs) for ours, theirs in pairs) < 0
    return replace(score, p=p, verdict="better" if is_better else "worse")


@dataclass(frozen=True)
class Standings:
    run: Run
    measure: Measure
    scores: dict[str, list[Score]]
    """By contender, then by dataset."""

    @classmethod
    def by_measure(cls, run: Run) -> list["Standings"]:
        return [cls.of(run, measure) for measure in run.plan.measures]

    @classmethod
    def of(cls, run: Run, measure: Measure) -> "Standings":
        scores = {
            contender.name: [score_of(result, position, measure) for result in run.results]
            for position, contender in enumerate(run.plan.contenders)
        }
        return cls(run, measure, scores)

    def tally(self, contender: str) -> Tally:
        """Its significant wins and losses against the first contender."""
        verdicts = [score.verdict for score in self.scores[contender]]
        return Tally(verdicts.count("better"), verdicts.count("same"), verdicts.count("worse"))

    @cached_property
    def ranked(self) -> list[str]:
        """The contenders that have any score."""
        return [name for name, scores in self.scores.items() if any(score.mean is not None for score in scores)]

    @cached_property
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
        loss = self.measure.loss
        return {name: [loss(mean) for mean in self.means(name)] for name in self.ranked}

    def mean_ratio(self, contender: str) -> float | None:
        position = list(self.scores).index(contender)
        return defined_mean([self.run.results[dataset].ratio(position) for dataset in self.complete])

    def mean_seconds(self, contender: str) -> float | None:
        position = list(self.scores).index(contender)
        entries = [self.run.results[dataset].entries[position] for dataset in self.complete]
        return defined_mean([seconds for entry in entries for seconds in entry.by_fold[TRAINING_TIME.name]])


def defined_mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
