"""Methods that combine several learners in one weighted vote."""

from wekatune.core.dataset import Rows
from wekatune.options.groups import SearchOptions
from wekatune.search.blend.members import MemberSpec
from wekatune.search.blend.selection import MOST_FOLDS, select_votes
from wekatune.search.choice import Choice
from wekatune.search.context import SearchContext
from wekatune.search.method import Method


class Ensemble(Method, frozen=True, kw_only=True):
    members: tuple[MemberSpec, ...]

    @property
    def schemes(self) -> tuple[str, ...]:
        return tuple(member.learner for member in self.members)

    @property
    def wekas_schemes(self) -> tuple[str, ...]:
        return tuple(member.learner for member in self.members if not member.native)

    @property
    def description(self) -> str:
        return f"a vote of several learners, weighed inside each fold{self._after_filter}"

    @property
    def tunes_itself(self) -> bool:
        return True

    def search_folds(self, options: SearchOptions) -> int:
        return min(options.folds, MOST_FOLDS)


class Blend(Ensemble, frozen=True, kw_only=True, tag="blend"):
    """The members' weights are fitted together, on their out-of-fold predictions."""

    automatic: bool = False

    @property
    def is_automatic(self) -> bool:
        return self.automatic

    @property
    def title_phrases(self) -> dict[str, str]:
        return super().title_phrases | {"automatic": "automatic" if self.automatic else ""}

    def check(self) -> None:
        Method.check(self)
        for member in self.members:
            if member.native:
                member.native.parse(member.learner)

    @property
    def unused_options(self) -> dict[str, str]:
        return dict.fromkeys(["--race", "--budget"], f"{self.name} combines learners, and has no grid")

    async def search(self, context: SearchContext, rows: Rows) -> Choice:
        return await select_votes(context, self.name, self.members, rows, self.choosing_metric(context.options))


class RetiredVote(Ensemble, frozen=True, kw_only=True, tag="retired vote"):
    """`auto-1` and its like, as stored records name them. Each member's weight came from its own score alone."""

    @property
    def title_phrases(self) -> dict[str, str]:
        return {"learner": "weighted as in version 0.1", "metric": self.metric}
