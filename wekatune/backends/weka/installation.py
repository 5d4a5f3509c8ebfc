"""What python-weka-wrapper3 ships: Weka's jars, and a list of the classes in Weka's public packages."""

import csv
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from wekatune.core.errors import WekatuneError


def _folder() -> Path:
    """Found without importing the wrapper, whose modules would reconfigure logging."""
    wrapper = find_spec("weka")
    if wrapper is None or wrapper.origin is None:
        raise WekatuneError("Weka is missing. Run `pip install python-weka-wrapper3`.")
    return Path(wrapper.origin).parent / "lib"


def jars() -> list[Path]:
    """Weka and its libraries."""
    return sorted(jar for jar in _folder().glob("*.jar") if "-src" not in jar.name)


@cache
def _public_classes() -> list[list[str]]:
    """Pairs of a package and one of its classes."""
    with (_folder() / "pkg_suggestions.csv").open(encoding="utf-8") as file:
        return list(csv.reader(file))


def missing_package(class_name: str) -> str | None:
    """What to do about a class that Weka did not find, if a public package has one of this full or short name."""
    outer_class = class_name.partition("$")[0]
    for package, name in _public_classes():
        if f".{name}".endswith(f".{outer_class}"):
            return (
                f"{class_name} is in the Weka package {package}, which is not installed. "
                f"Run `wekatune packages install {package}`"
            )
    return None
