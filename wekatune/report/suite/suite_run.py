"""A run of `tune` or `evaluate`, with the words that a study has for its datasets."""

from collections.abc import Sequence
from dataclasses import dataclass

from wekatune.experiment.record import Run


@dataclass(frozen=True)
class SuiteRun:
    run: Run
    suite: str = ""
    """What its datasets are called together, where they take a role in a study: `development`."""
    remarks: Sequence[str] = ()
    """Notes for its tables."""

    @property
    def several(self) -> bool:
        """Whether it has more than one dataset."""
        return len(self.run.results) > 1

    @property
    def where(self) -> str:
        """` on the development suite`, or nothing for one dataset."""
        return f" on the {self.suite} suite" if self.suite and self.several else ""

    def numbered(self, number: int, title: str) -> str:
        """A study's tables keep the numbers that its paper gives them."""
        return f"Table {number}. {title}" if self.suite else title
