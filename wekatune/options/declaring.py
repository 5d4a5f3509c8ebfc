"""How an option is declared, and how a caller's keywords become groups of checked values.

A *group* is a frozen dataclass whose fields are made with `option`. See `groups.py` for them all.
"""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from wekatune.core.errors import InputError, near_match

Group = TypeVar("Group")
Check = Callable[[str, Any], Any]
"""Takes a flag's name and a value as a user gave it. Returns the value in its proper form, or raises InputError."""


@dataclass(frozen=True)
class Option:
    help: str
    metavar: str
    """What stands for its value in the help. A switch has none."""
    check: Check
    panel: str | None = None
    """The heading under which `--help` lists it."""
    repeatable: bool = False
    python_only: bool = False
    command_line_default: Any = None
    """For the few options whose default differs from Python's."""
    phrase: str | Callable[[Any], str] | None = None
    """How a title names its value, such as `{} folds`. The default is the option's name, then the value."""
    changes_results: bool = True


def option(default: Any, help: str, metavar: str = "", check: Check | None = None, **details: Any) -> Any:
    """A field of a group. `details` are the further fields of `Option`. A switch is off by default."""
    if default is False:
        check = _switch
    if check is None:
        raise TypeError(f'The option "{help}" needs a check, or its value would stay as the user typed it.')
    return dataclasses.field(default=default, metadata={"option": Option(help, metavar, check, **details)})


def _switch(flag: str, given: Any) -> bool:
    if isinstance(given, str) and given:  # "no" would be true
        raise InputError(f'{flag} is the text "{given}". Give true or false, without quotes.')
    return bool(given)


def declarations(group: Any) -> dict[str, Option]:
    """A group's options, by keyword."""
    return {field.name: field.metadata["option"] for field in dataclasses.fields(group) if "option" in field.metadata}


def flag_of(keyword: str) -> str:
    return "--class" if keyword == "class_name" else "--" + keyword.replace("_", "-")


def phrases(group: Any) -> dict[str, str]:
    """Each value that can change a result, worded for a title. An option that is off gets an empty phrase."""
    return {
        keyword: _phrase(keyword, declared, getattr(group, keyword))
        for keyword, declared in declarations(group).items()
        if declared.changes_results
    }


def _phrase(keyword: str, declared: Option, value: Any) -> str:
    if value is None or value is False:
        return ""
    if callable(declared.phrase):
        return declared.phrase(value)
    if declared.phrase is not None:
        return declared.phrase.format(value)
    name = keyword.replace("_", " ")
    return name if value is True else f"{name} {value}"


def check_keywords(keywords: Iterable[str], known: Collection[str]) -> None:
    for keyword in keywords:
        if keyword not in known:
            raise TypeError(f"There is no option {keyword}. {near_match(keyword, sorted(known))}")


class Options:
    """The options that a user gave to one command, checked. The code that acts on them takes whole groups."""

    def __init__(self, accepted: type, keywords: Mapping[str, Any]) -> None:
        """`accepted` is the command's class in `commands.py`. None, and a switch that is off, count as not given."""
        self._accepted = accepted
        self._given: dict[str, Any] = {}
        known = declarations(accepted)
        check_keywords(keywords, known)
        for keyword, value in keywords.items():
            checked = None if value is None else known[keyword].check(flag_of(keyword), value)
            if checked is not None and checked is not False:
                self._given[keyword] = checked

    def part(self, group: type[Group]) -> Group:
        """The group's options as given, and the others at their defaults."""
        return self.over(group())

    def over(self, earlier: Group) -> Group:
        """The group's options as given, and the others as they are in `earlier`."""
        given = {keyword: self._given[keyword] for keyword in declarations(earlier) if keyword in self._given}
        return dataclasses.replace(earlier, **given)  # type: ignore[type-var]

    def gives(self, keyword: str) -> bool:
        """Whether the user set this option, or turned this switch on."""
        return keyword in self._given

    def as_flags(self, group: type) -> list[str]:
        """Words that give the group's options again on a command line. Its values must be texts or whole numbers."""
        words = []
        for keyword in filter(self.gives, declarations(group)):
            flag, value = flag_of(keyword), self._given[keyword]
            values = (value or [""]) if isinstance(value, tuple) else [value]
            words += [flag] if value is True else [f"{flag}={each}" for each in values]
        return words

    def with_values(self, **keywords: Any) -> "Options":
        return Options(self._accepted, self._given | keywords)

    def with_defaults(self, defaults: "Options") -> "Options":
        return Options(self._accepted, defaults._given | self._given)
