"""Titles that tell apart runs which would otherwise go by one name."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

from wekatune.core.learner import without_packages
from wekatune.search.choice import Rules
from wekatune.search.grid import spelled_out
from wekatune.search.method import Method, built_in_names, load_method

Facts = Mapping[str, str]
"""All that sets a run's results, each as a phrase for a title. An empty phrase stands for an option left off."""


def facts(method: Method, rules: Rules) -> dict[str, str]:
    """The engine is not among them, since it changes no result."""
    return {
        "learner": without_packages(method.learner) or _members(method),
        **{f"grid {path}": f"{path}={','.join(spelled_out(path, axis))}" for path, axis in method.grid.items()},
        "metric": method.metric,
        "budget": f"budget {method.budget}" if method.budget else "",
        "folds": f"{rules.folds} folds",
        "seed": f"seed {rules.seed}",
        "race": "raced" if rules.race else "",
        "costs": "costs " + "; ".join(" ".join(f"{c:g}" for c in row) for row in rules.costs) if rules.costs else "",
    }


def _members(method: Method) -> str:
    """A run of version 0.1 is recorded as auto, and has the members of auto-1."""
    same = (name for name in built_in_names() if method.members and load_method(name).members == method.members)
    if name := next(same, None):
        return f"members of {name}"
    return without_packages(", ".join(member.learner for member in method.members))


def data_facts(names: Iterable[str], checksums: Iterable[str]) -> dict[str, str]:
    content = hashlib.sha256("".join(sorted(checksums)).encode()).hexdigest()[:6]
    return {"datasets": "on " + ", ".join(names), "content": f"data {content}"}


def told_apart(entries: Sequence[tuple[str, Facts]]) -> list[str]:
    """Each title, followed by whatever differs among the entries that share it: `L5 (seed 2)`."""
    titles = []
    for title, own in entries:
        namesakes = [other for other_title, other in entries if other_title == title]
        differing = [fact for key, fact in own.items() if fact and any(other.get(key) != fact for other in namesakes)]
        titles.append(f"{title} ({', '.join(differing)})" if differing else title)
    return titles
