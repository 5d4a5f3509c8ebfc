"""Lets commands share flags: a dataclass parameter stands for one flag a field."""

import dataclasses
import functools
import inspect
from collections import Counter
from collections.abc import Callable
from typing import Any

from typer.core import TyperCommand

from wekatune.cli.printing import while_read
from wekatune.errors import no_effect

_repeated: list[str] = []


class Command(TyperCommand):
    """Notes a flag that takes one value and is given several, where Typer would silently keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        _repeated[:] = [f.opts[0] for f, times in Counter(given).items() if times > 1 and not f.multiple]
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
        for flag in _repeated:  # only now are messages set up
            no_effect(f"An earlier {flag}", "it takes one value, and the last one counts")
        with while_read():
            command(**given)

    call.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return call
