"""Weka's packages, which add classes to it."""

import csv
from functools import cache

from wekatune.bridge.jvm import jars


@cache
def _catalogue() -> list[list[str]]:
    """Pairs of a package and one of its classes, from the list that the wrapper ships."""
    with (jars()[0].parent / "pkg_suggestions.csv").open(encoding="utf-8") as file:
        return list(csv.reader(file))


def package_with(class_name: str) -> str | None:
    """The public package that has a class of this full or short name."""
    outer = "." + class_name.partition("$")[0]
    return next((package for package, name in _catalogue() if f".{name}".endswith(outer)), None)
