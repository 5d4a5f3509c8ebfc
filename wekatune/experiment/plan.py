"""What to run on each dataset. A run's record keeps it."""

import hashlib
from collections.abc import Sequence

import msgspec

from wekatune.core.named_files import named_files_digest
from wekatune.metrics.measure import Measure
from wekatune.metrics.registry import COST, recorded_measure
from wekatune.options.declaring import phrases
from wekatune.options.groups import DecisionOptions, SearchOptions, Structure
from wekatune.resampling import CrossValidation
from wekatune.search.kinds import AnyMethod
from wekatune.search.method_file import load_method
from wekatune.search.titles import search_phrases

# Positions among a plan's scored methods, and so among a result's entries. `tune` and `evaluate` have just these.
METHOD = 0
BASELINE = 1
YARDSTICK = -1


class Plan(msgspec.Struct, frozen=True):
    contenders: list[AnyMethod]
    search: SearchOptions
    decision: DecisionOptions = msgspec.field(default_factory=DecisionOptions)
    structure: Structure = msgspec.field(default_factory=Structure)
    measure_name: str = msgspec.field(default="error", name="measure")
    further_measures: list[str] = []
    """A comparison has a table for each of these too."""
    resampling: CrossValidation | None = None
    """Without one, the contenders are scored on the test part, or else as `tune_dataset.py` finds best."""
    independent: bool = False
    reshuffle: int | None = None
    fixed: bool = False
    named_files: str = ""
    """A checksum of any files that the learners' options name."""

    @property
    def method(self) -> AnyMethod:
        return self.contenders[METHOD]

    @property
    def scored_methods(self) -> list[AnyMethod]:
        """The contenders, then Naive Bayes as the yardstick: every ratio is an error over its error."""
        return [*self.contenders, load_method("nb")]

    @property
    def measure(self) -> Measure:
        """What the contenders are scored by: a metric, the cost or the training time."""
        return recorded_measure(self.measure_name)

    @property
    def measures(self) -> list[Measure]:
        return [self.measure, *map(recorded_measure, self.further_measures)]

    @property
    def title_phrases(self) -> dict[str, str]:
        """All that sets the first contender's results."""
        is_implied = self.measure_name in (self.method.metric, COST.name)
        return {
            **search_phrases(self.method, self.search),
            "measure": "" if is_implied else self.measure_name,
            "resampling": f"{self.resampling.repeats} x {self.resampling.folds} folds" if self.resampling else "",
            "reshuffle": "" if self.reshuffle is None else f"reshuffled with {self.reshuffle}",
            **phrases(self.structure),
            "independent": "rows taken as independent" if self.independent else "",
            **phrases(self.decision),
            "files": f"with files {self.named_files}" if self.named_files else "",
        }


def checksum_of_named_files(methods: Sequence[AnyMethod]) -> str:
    digests = "".join(named_files_digest(learner) for method in methods for learner in method.learners)
    return hashlib.sha256(digests.encode()).hexdigest()[:6] if digests else ""
