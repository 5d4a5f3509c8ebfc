"""Results to standard output; everything else to standard error."""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from wekatune.core.notices import log

if TYPE_CHECKING:
    from wekatune.data.batch import Failure
    from wekatune.report.render.blocks import Block
    from wekatune.report.render.formats import Row


class Format(StrEnum):
    table = "table"
    markdown = "markdown"
    csv = "csv"
    json = "json"
    latex = "latex"


class _ToStandardError(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage() in self._said:  # as it is for each fold
            return
        self._said.add(record.getMessage())
        # Looked up each time, since a progress bar puts its own stream in place.
        print(
            f"{'warning: ' if record.levelno == logging.WARNING else ''}{self.format(record)}",
            file=sys.stderr,
        )


def configure_logging(*, quiet: bool, debug: bool) -> None:
    log.handlers, log.propagate = [_ToStandardError()], False
    log.setLevel(logging.DEBUG if debug else logging.WARNING if quiet else logging.INFO)
    log.handlers[0].setLevel(logging.ERROR if quiet and not debug else 0)  # the page gets the warnings all the same
    for name in ("distributed.client", "distributed.batched"):
        logging.getLogger(name).disabled = not debug  # Dask resets its levels as it loads
    if not debug:
        for library in ("asyncio", "distributed", "matplotlib", "urllib3"):
            logging.getLogger(library).setLevel(logging.CRITICAL)


def show(style: Format, rows: "Sequence[Row]", blocks: "Callable[[], Sequence[Block]]") -> None:
    """Programs get the rows, and people the blocks."""
    from wekatune.report.render import formats

    with while_read():
        if style is Format.csv:
            sys.stdout.write(formats.rows_as_csv(rows))
        elif style is Format.json:
            sys.stdout.write(formats.rows_as_json(rows))
        else:
            render = {Format.markdown: formats.as_markdown, Format.latex: formats.as_latex}.get(style, formats.as_text)
            print("\n\n".join(filter(None, map(render, blocks()))))


@contextmanager
def while_read() -> Iterator[None]:
    """For printing. A reader that has seen enough, as `head` does, ends the printing and is no failure."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def write_page(out: Path) -> None:
    from wekatune.report.page import write_report

    log.info("Report: %s", write_report(out))


def exit_on(failures: "Sequence[Failure]") -> None:
    for failure in failures:
        log.error("error: %s", failure.cause)
    if failures:
        raise typer.Exit(2 if all(failure.bad_input for failure in failures) else 1)
