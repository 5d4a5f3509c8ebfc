"""What `NativeBackend` needs of a learner."""

from typing import ClassVar, Protocol

from wekatune.core.dataset import Dataset, Floats
from wekatune.predictors.protocol import Predictor


class Trainer(Protocol):
    """One fit, which goes on round by round. Each round follows the training rows more closely."""

    CHECKPOINTS: ClassVar[tuple[int, ...]]
    """The counts of rounds that are worth scoring."""
    TYPICAL_ROUNDS: ClassVar[int]
    """What a time limit plans for."""
    REFIT_FACTOR: ClassVar[float]
    """A fit on all rows gets this many times the rounds that were best on a fold's."""

    patience: int
    """A fit that may stop early does so after this many checkpoints without progress."""

    def __init__(self, options: dict[str, str], train: Dataset, test: Dataset) -> None:
        """Every training row has a class, and their mean weight is 1."""

    @staticmethod
    def check(options: dict[str, str]) -> None:
        """Raise msgspec's ValidationError for a wrong option."""

    def advance(self) -> None:
        """Do one more round."""

    def probabilities(self) -> Floats:
        """For the test rows."""

    def predictor(self) -> Predictor: ...

    def description(self) -> str:
        """The model in a line."""
