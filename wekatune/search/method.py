"""What all methods have in common. A method is plain data, and `kinds.py` lists its kinds."""

from typing import Self

import msgspec
from msgspec.structs import replace

from wekatune.backends.weka import filters, learners, words
from wekatune.core.dataset import Dataset, Fold, Rows
from wekatune.core.errors import InputError
from wekatune.core.learner import LIGHTGBM, RIDGE, Learner, without_packages
from wekatune.data.column_inference import KeptText
from wekatune.metrics.measure import Metric
from wekatune.metrics.registry import find_metric
from wekatune.options.groups import SearchOptions
from wekatune.search.choice import Choice
from wekatune.search.context import SearchContext


class Method(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    name: str
    title: str = ""
    """What tables call it, if not by its name."""
    metric: str = "error"
    filter: str = ""
    """In a comparison, a Weka filter that the rows pass first. It is fitted on each fold's training rows."""

    # What it is

    @property
    def schemes(self) -> tuple[str, ...]:
        """Each learner that it is made of, as it was typed."""
        raise NotImplementedError

    @property
    def wekas_schemes(self) -> tuple[str, ...]:
        """Those of them that Weka trains."""
        return self.schemes

    @property
    def description(self) -> str:
        """What it is in a few words, for a comparison's notes."""
        raise NotImplementedError

    @property
    def _after_filter(self) -> str:
        return f", after the filter {without_packages(self.filter)}" if self.filter else ""

    @property
    def tunes_itself(self) -> bool:
        return False

    @property
    def is_automatic(self) -> bool:
        """Whether it decides for itself on calibration, a decision rule, free text and how to estimate its error."""
        return False

    @property
    def title_phrases(self) -> dict[str, str]:
        """All of it that can change a result. See `titles.py`."""
        return {"learner": without_packages(", ".join(self.schemes)), "metric": self.metric}

    @property
    def heading(self) -> str:
        return self.title or self.name

    def renamed(self, suffix: str) -> Self:
        return replace(self, name=f"{self.name}-{suffix}", title=f"{self.heading} {suffix}")

    # What Weka knows of its learners

    @property
    def learners(self) -> list[Learner]:
        return [learners.parse(scheme) for scheme in self.wekas_schemes]

    @property
    def reads_text(self) -> bool:
        return any(map(words.reads_text, self.learners))

    @property
    def text_to_keep(self) -> KeptText:
        if self.reads_text:
            return "all"
        return "free text" if self.is_automatic else "none"

    @property
    def capabilities(self) -> dict[str, bool]:
        """The kinds of data that every one of its learners takes."""
        by_learner = [learners.capabilities(learner) for learner in self.learners]
        if len(by_learner) < len(self.schemes):  # the others take what the classes that hold them take
            by_learner.append(learners.capabilities(learners.parse("LogitBoost -W REPTree")))
        return {name: all(able[name] for able in by_learner) for name in by_learner[0]}

    def check(self) -> None:
        """Refuse a wrong name or option before any work."""
        find_metric(self.metric)
        if self.filter:
            filters.parse(self.filter)
        for scheme in self.wekas_schemes:
            _refuse_unless_wekas(scheme)
            if refusal := learners.refusal(learners.parse(scheme)):
                remedy = "" if "packages install" in refusal else " Correct the learner's options."
                raise InputError(f"Weka refuses {scheme}: {refusal.rstrip('.')}.{remedy}")

    def refusal(self, dataset: Dataset, seed: int = 1) -> str | None:
        """Why it cannot take this data, if that is known without fitting."""
        return None

    def filtered(self, fold: Fold) -> Fold:
        """The rows as it gets them."""
        return filters.apply(self.filter, fold) if self.filter else fold

    # Its search

    def choosing_metric(self, options: SearchOptions) -> Metric:
        return find_metric(self.metric, options.cost_matrix)

    def search_folds(self, options: SearchOptions) -> int:
        return options.folds

    @property
    def unused_options(self) -> dict[str, str]:
        """The options that would give its search nothing to do, each with the reason."""
        return {}

    def only_choice(self, dataset: Dataset, seed: int) -> Choice | None:
        """Its learner, if there is nothing to choose between."""
        return None

    async def search(self, context: SearchContext, rows: Rows) -> Choice:
        raise NotImplementedError


def _refuse_unless_wekas(scheme: str) -> None:
    for name in (LIGHTGBM, RIDGE):
        if scheme.lower().split()[:1] == [name.lower()]:
            raise InputError(
                f"{name} is no learner of Weka's. Use --method portable, or list it, spelled so, among the "
                "[[members]] of a method file."
            )
