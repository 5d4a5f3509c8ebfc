"""The kinds of method that a record can hold."""

from wekatune.core.documents import Json
from wekatune.search.blend.method import Blend, RetiredVote
from wekatune.search.grid.method import GridMethod
from wekatune.search.method import Method


class OutsideMethod(Method, frozen=True, kw_only=True, tag="outside"):
    """A method from outside Weka, which is known only by its name and its predictions."""

    given_as: str = ""
    """Its name before any filter's was added."""

    @property
    def schemes(self) -> tuple[str, ...]:
        return ()

    @property
    def description(self) -> str:
        return f"a method from outside Weka{self._after_filter}, whose times are by the clock"


AnyMethod = GridMethod | Blend | RetiredVote | OutsideMethod


def with_kind(method: Json) -> Json:
    """For migrations. Versions 0.1 and 0.2 stored no kind, and told it by which fields a method had."""
    if "members" in method:
        kind = "blend" if method.get("blend") else "retired vote"
    else:
        kind = "grid" if "learner" in method else "outside"
    return method | {"kind": kind}


def search_options_from_rules(rules: Json) -> Json:
    """For migrations. Versions 0.1 and 0.2 stored the search's options as `rules`."""
    return rules | {"cost_matrix": rules.get("costs")}
