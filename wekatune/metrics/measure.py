"""What a metric says of itself, so that no other code need know it by name."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from wekatune.metrics.predictions import Predictions


@dataclass(frozen=True)
class ScoreFormat:
    in_text: str = ".3f"
    """The format of a score that stands alone."""
    in_table: str = ".3f"
    """The format of a score times `scale`, in a table whose title gives the `unit`."""
    scale: float = 1
    unit: str = ""


PLAIN = ScoreFormat()
PERCENT = ScoreFormat(".1%", ".2f", scale=100, unit="percent")
SECONDS = ScoreFormat(".4f", ".4f", unit="CPU seconds")


@dataclass(frozen=True)
class OverClasses:
    """What becomes of a metric of the positive class where there is no such class."""

    phrase: str
    experimenter_column: str | None = None


@dataclass(frozen=True, kw_only=True)
class Measure:
    """Anything that contenders can be ranked by."""

    name: str
    """As users type it, and as records store it."""
    title: str
    """As a sentence names it."""
    meaning: str
    higher_is_better: bool = False
    format: ScoreFormat = PLAIN
    experimenter_column: str | None = None
    """The column of Weka's Experimenter that equals it, if there is one."""
    over_classes: OverClasses | None = None
    """Only a metric of the positive class has it."""

    def column_in_experimenter(self, *, has_positive_class: bool) -> str | None:
        if self.over_classes and not has_positive_class:
            return self.over_classes.experimenter_column
        return self.experimenter_column

    @property
    def direction(self) -> str:
        return "higher is better" if self.higher_is_better else "lower is better"

    @property
    def title_with_unit(self) -> str:
        return f"{self.title} in {self.format.unit}" if self.format.unit else self.title

    def loss(self, score: float) -> float:
        """The score as something to minimise. An undefined score is the worst."""
        if math.isnan(score):
            return math.inf
        return -score if self.higher_is_better else score


@dataclass(frozen=True, kw_only=True)
class Metric(Measure):
    """A measure that is computed from predictions."""

    score: Callable[[Predictions], float]
    """Gives NaN where the metric is undefined."""
    of_labels: bool = True
    """Otherwise it scores the probabilities, and no threshold changes it."""
    best_answer: Literal["likeliest class", "by a rule", "an extreme"] = "by a rule"
    """What scores best, for a metric of labels. An extreme is to answer one class always, or hardly ever."""

    @property
    def needs_a_rule(self) -> bool:
        return self.of_labels and self.best_answer == "by a rule"

    def defined_score(self, predictions: Predictions) -> float | None:
        return defined(self.score(predictions))


def defined(score: float | None) -> float | None:
    """None in place of NaN, which JSON cannot hold."""
    return None if score is None or math.isnan(score) else score
