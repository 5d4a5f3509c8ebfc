"""What a metric says of itself, so that no other code need know it by name."""

import math
from collections.abc import Callable
from dataclasses import dataclass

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
    """Its column in the file for Weka's Experimenter."""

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
    of_one_class: bool = False
    """Whether it scores the positive class. Without one, it is the mean over the classes."""

    def defined_score(self, predictions: Predictions) -> float | None:
        return defined(self.score(predictions))


def defined(score: float | None) -> float | None:
    """None in place of NaN, which JSON cannot hold."""
    return None if score is None or math.isnan(score) else score
