"""What every search is given beside its method and its rows."""

from dataclasses import dataclass, replace

from wekatune.core.dataset import Fold, Rows
from wekatune.execution.runner import Runner
from wekatune.options.groups import SearchOptions
from wekatune.resampling import GivenFolds, SearchFolds


@dataclass(frozen=True)
class SearchContext:
    runner: Runner
    options: SearchOptions
    given_folds: GivenFolds | None = None
    """Folds that the caller made, in place of those that the options describe."""

    def folds(self, rows: Rows, most: int | None = None) -> list[Fold]:
        if self.given_folds:
            return self.given_folds.cut(rows)
        count = min(self.options.folds, most or self.options.folds)
        return SearchFolds(count, self.options.seed).cut(rows)

    def on(self, runner: Runner) -> "SearchContext":
        return replace(self, runner=runner)
