"""Works through several datasets so that one bad dataset does not stop the others."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from wekatune.core.errors import InputError, LostTaskError, OutOfHeapError, RefusedError
from wekatune.data.splits import Source, Split, load

Result = TypeVar("Result")

_DATASET_ERRORS = (InputError, LostTaskError, OutOfHeapError, RefusedError)
"""These errors end the work on one dataset. Any other ends the whole batch."""


@dataclass(frozen=True)
class Failure:
    """Why a dataset has no result."""

    dataset: str
    cause: str
    """The message for the user, which starts with the file's name."""
    bad_input: bool
    """Whether the data or the options were wrong, as opposed to the work failing."""


async def for_each(
    sources: Sequence[Source], work: Callable[[Split], Awaitable[Result]]
) -> tuple[list[Result], list[Failure]]:
    """Load every source, then run `work` on them concurrently. Return results and failures in the sources' order."""
    splits: dict[int, Split] = {}
    results: dict[int, Result] = {}
    failures: dict[str, Failure] = {}

    for position, source in enumerate(sources):
        try:
            splits[position] = load(source)
        except _DATASET_ERRORS as error:
            failures[source.name] = _describe_failure(source, error)
        await asyncio.sleep(0)  # Loading blocks the event loop, so give it a chance to handle Ctrl-C.

    async def work_on(position: int) -> None:
        source = sources[position]
        try:
            results[position] = await work(splits[position])
        except _DATASET_ERRORS as error:
            failures[source.name] = _describe_failure(source, error)

    await asyncio.gather(*(work_on(position) for position in splits))
    ordered_results = [results[position] for position in sorted(results)]
    ordered_failures = [failures[source.name] for source in sources if source.name in failures]
    return ordered_results, ordered_failures


def _describe_failure(source: Source, error: Exception) -> Failure:
    """Put the training file's name before the error's message, unless that already starts with either file's."""
    train_name = _name_in_messages(source.train)
    test_name = _name_in_messages(source.test)
    cause = str(error)
    if not cause.startswith((train_name, test_name)):
        cause = f"{train_name}: {cause}"
    return Failure(source.name, cause, bad_input=isinstance(error, InputError))


def _name_in_messages(data: Any) -> str:
    return str(data) if isinstance(data, Path) else "the DataFrame"
