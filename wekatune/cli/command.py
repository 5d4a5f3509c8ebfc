"""Turns a command's function into what Typer reads: one parameter a flag.

A parameter annotated `Annotated[Options, TuneOptions]` stands for every option that `TuneOptions` declares. One
annotated with a dataclass, such as `Output`, stands for that class's fields.
"""

import dataclasses
import functools
import inspect
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, get_args, get_type_hints

import typer
from typer.core import TyperCommand, TyperGroup

from wekatune.cli.printing import ignoring_closed_pipe
from wekatune.core.notices import no_effect
from wekatune.options.declaring import Option, Options, declarations, flag_of

_typed: list[Any] = []
"""The running command's parameters, in the order typed and once for each time."""


def typed_order() -> list[str]:
    return [parameter.name for parameter in _typed]


class Commands(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_metavar_on_switches(super().get_params(ctx))


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_metavar_on_switches(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Notes what Typer forgets: the order of the flags, and that one was given again."""
        _, _, order = self.make_parser(ctx).parse_args(list(args))
        _typed[:] = order
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """The metrics are named only now, since their registry imports NumPy."""
        for parameter in self.params:
            text = getattr(parameter, "help", None) or ""
            if "{metrics}" in text:
                from wekatune.metrics.registry import METRICS

                parameter.help = text.replace("{metrics}", ", ".join(METRICS))  # type: ignore[attr-defined]
        super().format_help(ctx, formatter)


def _without_metavar_on_switches(parameters: list[Any]) -> list[Any]:
    """Keeps the help from showing `<bool>` after a switch, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """The command with the flat signature that Typer reads."""
    own: list[inspect.Parameter] = []
    dataclass_of: dict[str, Any] = {}
    accepted_by: dict[str, Any] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if get_args(parameter.annotation)[:1] == (Options,):
            accepted_by[name] = get_args(parameter.annotation)[1]
        elif dataclasses.is_dataclass(parameter.annotation):
            dataclass_of[name] = parameter.annotation
        else:
            own.append(parameter)

    @functools.wraps(command)
    def call(**flags: Any) -> None:
        for name, kind in dataclass_of.items():  # first, since these set up how warnings are printed
            flags[name] = kind(**{field.name: flags.pop(field.name) for field in dataclasses.fields(kind)})
        _warn_of_repeated_flags()
        for name, accepted in accepted_by.items():
            given = {keyword: flags.pop(keyword) for keyword in _flags_of(accepted)}
            flags[name] = Options(accepted, given)
        with ignoring_closed_pipe():
            command(**flags)

    flat = list(own)
    for accepted in accepted_by.values():
        flat += _parameters_of(accepted)
    for kind in dataclass_of.values():
        flat += inspect.signature(kind).parameters.values()
    call.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return call


def _flags_of(accepted: type) -> dict[str, Option]:
    return {keyword: declared for keyword, declared in declarations(accepted).items() if not declared.python_only}


def _parameters_of(accepted: type) -> list[inspect.Parameter]:
    """Their values arrive as they were typed, or as None. Each option's own check does the rest."""
    types = get_type_hints(accepted)
    parameters = []
    for keyword, declared in _flags_of(accepted).items():
        kind = _type_on_command_line(declared, types[keyword])
        flag = typer.Option(
            flag_of(keyword), help=_help(declared), metavar=declared.metavar or None, rich_help_panel=declared.panel
        )
        default = False if kind is bool else declared.command_line_default
        parameters.append(
            inspect.Parameter(
                keyword, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, flag]
            )
        )
    return parameters


def _type_on_command_line(declared: Option, declared_type: Any) -> Any:
    if declared.repeatable:
        return list[str] | None
    if declared_type in (bool, Path | None):
        return declared_type
    return int | None if declared_type in (int, int | None) else str | None


def _help(declared: Option) -> str:
    text = re.sub(r":(\w+):", r":[none]\1[/]:", declared.help)  # the empty style keeps Rich from reading an emoji
    return f"{text} Repeatable." if declared.repeatable and "=" in declared.metavar else text


def _warn_of_repeated_flags() -> None:
    for parameter, times in Counter(_typed).items():
        if times > 1 and not parameter.multiple:
            no_effect(f"An earlier {parameter.opts[0]}", "it takes one value, and the last one counts")
