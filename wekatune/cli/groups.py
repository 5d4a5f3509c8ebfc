"""Lets commands share flags: a dataclass parameter stands for one flag a field."""

import dataclasses
import functools
import inspect
from collections import Counter
from collections.abc import Callable
from typing import Any

from typer.core import TyperCommand, TyperGroup

from wekatune.cli.printing import while_read
from wekatune.core.notices import no_effect

_typed: list[Any] = []
"""The running command's parameters, once for each time that they were typed."""


def typed_order() -> list[str]:
    return [parameter.name for parameter in _typed]


def _as_switches(parameters: list[Any]) -> list[Any]:
    """Keeps the help from showing `<bool>` after a switch, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class Commands(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _as_switches(super().get_params(ctx))


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _as_switches(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Notes what Typer forgets: the order of the flags, and that one was given again."""
        *_, _typed[:] = self.make_parser(ctx).parse_args(list(args))
        return super().parse_args(ctx, args)


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """The command with the flat signature that Typer reads."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {n: p.annotation for n, p in parameters.items() if dataclasses.is_dataclass(p.annotation)}
    flat = [parameter for name, parameter in parameters.items() if name not in groups]
    flat += [parameter for group in groups.values() for parameter in inspect.signature(group).parameters.values()]

    @functools.wraps(command)
    def call(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in dataclasses.fields(group)})
        for parameter, times in Counter(_typed).items():  # only now are messages set up
            if times > 1 and not parameter.multiple:
                no_effect(f"An earlier {parameter.opts[0]}", "it takes one value, and the last one counts")
        with while_read():
            command(**given)

    call.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return call
