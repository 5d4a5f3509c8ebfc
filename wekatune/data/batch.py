"""Works through several datasets so that one bad dataset does not stop the others."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from wekatune.core.errors import InputError, LostTaskError, OutOfHeapError, RefusedError
from wekatune.data.splits import Source, Split, load

Result = TypeVar("Result")
_ONE_DATASET = (InputError, LostTaskError, OutOfHeapError, RefusedError)


@dataclass(frozen=True)
class Failure:
    dataset: str
    cause: str
    bad_input: bool


async def for_each(
    sources: Sequence[Source], work: Callable[[Split], Awaitable[Result]], *, keep_text: bool = False
) -> tuple[list[Result], list[Failure]]:
    """The results in the order of the sources, and the failures."""
    failures: dict[str, Failure] = {}

    def note(source: Source, error: Exception) -> None:
        place, test = (part if isinstance(part, Path) else "the DataFrame" for part in (source.train, source.test))
        named = str(error).startswith((str(place), str(test)))
        cause = str(error) if named else f"{place}: {error}"
        failures[source.name] = Failure(source.name, cause, isinstance(error, InputError))

    async def attempt(source: Source, split: Split) -> list[Result]:
        try:
            return [await work(split)]
        except _ONE_DATASET as error:
            note(source, error)
            return []

    loaded = []
    for source in sources:
        try:
            loaded.append((source, load(replace(source, roles=replace(source.roles, keep_text=keep_text)))))
        except _ONE_DATASET as error:
            note(source, error)
        await asyncio.sleep(0)  # lets Ctrl-C in
    results = await asyncio.gather(*(attempt(source, split) for source, split in loaded))
    return [each for found in results for each in found], [failures[s.name] for s in sources if s.name in failures]
