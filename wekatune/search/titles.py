"""Titles that tell apart runs which would otherwise go by one name, as in `L5 (seed 2)`."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

from wekatune.options.declaring import phrases
from wekatune.options.groups import SearchOptions
from wekatune.search.method import Method
from wekatune.search.method_file import built_in_names, load_method

Phrases = Mapping[str, str]
"""All that sets a run's results, each worded for a title. An empty phrase stands for an option that is off."""


def search_phrases(method: Method, options: SearchOptions) -> dict[str, str]:
    found = method.title_phrases | phrases(options)
    if len(method.schemes) > 1:  # listing a built-in ensemble's members would take several lines
        for name in built_in_names():
            if load_method(name).schemes == method.schemes:
                found["learner"] = f"members of {name}"
    return found


def data_phrases(names: Iterable[str], checksums: Iterable[str]) -> dict[str, str]:
    content = hashlib.sha256("".join(sorted(checksums)).encode()).hexdigest()[:6]
    return {"datasets": "on " + ", ".join(names), "content": f"data {content}"}


def distinct_titles(entries: Sequence[tuple[str, Phrases]]) -> list[str]:
    """Each title, followed by whatever differs among the entries that share it."""
    titles = []
    for title, own in entries:
        namesakes = [other for other_title, other in entries if other_title == title]
        differing = [
            phrase for key, phrase in own.items() if phrase and any(other.get(key) != phrase for other in namesakes)
        ]
        titles.append(f"{title} ({', '.join(differing)})" if differing else title)
    return titles
