"""A method that tries settings of one learner's options."""

from collections.abc import Mapping
from typing import Annotated, Self

import msgspec

from wekatune.backends.weka import filters, learners
from wekatune.backends.weka.words import with_text_filter
from wekatune.core.dataset import Dataset, Fold, Rows
from wekatune.core.errors import counted
from wekatune.core.learner import Learner, without_packages
from wekatune.options.groups import Axis
from wekatune.search.choice import Choice
from wekatune.search.context import SearchContext
from wekatune.search.grid import axes
from wekatune.search.grid.selection import select_setting
from wekatune.search.method import Method

Scalar = str | int | float | bool
Budget = Annotated[int, msgspec.Meta(ge=1)]
_GENERAL_OPTIONS = ("output-debug-info", "do-not-check-capabilities", "num-decimal-places", "batch-size")


class GridMethod(Method, frozen=True, kw_only=True, tag="grid"):
    """Without a grid, it is the learner as it stands."""

    learner: str
    grid: dict[str, Scalar | list[Scalar]] = msgspec.field(default_factory=dict)
    budget: Budget | None = None

    @property
    def schemes(self) -> tuple[str, ...]:
        return (self.learner,)

    @property
    def description(self) -> str:
        text = without_packages(self.learner) + self._after_filter
        if self.grid:
            text += f", with {', '.join(self.grid)} tuned inside each fold, by {self.metric}"
        return text

    @property
    def tunes_itself(self) -> bool:
        return bool(self.grid)

    @property
    def title_phrases(self) -> dict[str, str]:
        phrases = {"learner": without_packages(self.learner)}
        for path, axis in self.grid.items():
            phrases[f"grid {path}"] = f"{path}={','.join(axes.spelled_out(path, axis))}"
        return phrases | {"metric": self.metric, "budget": f"budget {self.budget}" if self.budget else ""}

    def with_axes(self, given: Mapping[str, Axis]) -> Self:
        """They add to its grid, or replace its values."""
        grid = dict(self.grid)
        for path, axis in given.items():
            values = list[Scalar](axes.spelled_out(path, axis))
            is_text = isinstance(axis, str)
            grid[path] = str(axis) if is_text and axes.is_logarithmic(axis) else values  # `resolve` may round those
        return msgspec.structs.replace(self, grid=grid)

    @property
    def parsed_learner(self) -> Learner:
        learner = learners.parse(self.learner)
        return learners.behind_filter(filters.parse(self.filter), learner) if self.filter else learner

    @property
    def learners(self) -> list[Learner]:
        return [self.parsed_learner]

    def filtered(self, fold: Fold) -> Fold:
        """Its filter is part of its learner."""
        return fold

    @property
    def parsed_grid(self) -> axes.Grid:
        grid = axes.resolve(learners.parse(self.learner), self.grid)
        return {f"base.{path}": values for path, values in grid.items()} if self.filter else grid

    @property
    def own_options(self) -> dict[str, bool]:
        """Whether each of the learner's options takes a value. Those that all of Weka's learners have are left out."""
        known = learners.options(self.parsed_learner.name)
        return {flag: option.takes_value for flag, option in known.items() if flag not in _GENERAL_OPTIONS}

    @property
    def column_numbers(self) -> list[int]:
        """The columns, counted from 1, that the learner's options name."""
        return learners.column_numbers(self.parsed_learner)

    def settings(self, seed: int) -> list[axes.Setting]:
        """The seed draws the settings that a budget allows."""
        return axes.settings(self.parsed_grid, self.budget, seed)

    def learner_for(self, dataset: Dataset, setting: axes.Setting) -> Learner:
        return with_text_filter(self.parsed_learner.with_setting(setting), dataset)

    def check(self) -> None:
        Method.check(self)
        self.settings(seed=1)

    def refusal(self, dataset: Dataset, seed: int = 1) -> str | None:
        """A grid may replace the very option that is at fault, so one setting that can take the data is enough."""
        causes = []
        for setting in self.settings(seed):
            if learners.refusal(self.parsed_learner.with_setting(setting)):
                continue  # refused whatever the data, which its trial will say
            cause = learners.refusal(self.learner_for(dataset, setting), dataset)
            if cause is None:
                return None
            causes.append(cause)
        return causes[0] if causes else None

    @property
    def unused_options(self) -> dict[str, str]:
        size = axes.size(self.parsed_grid)
        if size == 1:
            return dict.fromkeys(["--race", "--budget", "--time-limit"], "there is only one setting; --grid adds more")
        if self.budget and self.budget >= size:
            return {"--budget": f"the grid has only {counted(size, 'setting')}"}
        return {}

    def only_choice(self, dataset: Dataset, seed: int) -> Choice | None:
        setting, *others = self.settings(seed)
        return None if others else Choice.untried(self.learner_for(dataset, setting), axes.describe(setting))

    async def search(self, context: SearchContext, rows: Rows) -> Choice:
        settings = self.settings(context.options.seed)
        metric = self.choosing_metric(context.options)
        selection = await select_setting(context, self.parsed_learner, settings, rows, metric)
        return Choice(
            self.learner_for(rows.dataset, settings[selection.best]),
            selection.trials[selection.best],
            tuple(selection.trials),
            out_of_fold=selection.out_of_fold,
        )
