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

if TYPE_CHECKING:
    from wekatune.data.batch import Failure
    from wekatune.report.blocks import Block
    from wekatune.report.formats import Record

log = logging.getLogger("wekatune")


class Format(StrEnum):
    table = "table"
    markdown = "markdown"
    csv = "csv"
    json = "json"
    latex = "latex"


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a progress bar puts its own stream in place.
        print(
            f"{'warning: ' if record.levelno == logging.WARNING else ''}{self.format(record)}",
            file=sys.stderr,
        )


def configure_logging(*, quiet: bool, debug: bool) -> None:
    log.handlers, log.propagate = [_ToStandardError()], False
    log.setLevel(logging.DEBUG if debug else logging.ERROR if quiet else logging.INFO)
    logging.getLogger("distributed.client").disabled = not debug  # Dask sets this one's level as it loads
    if not debug:
        for library in ("asyncio", "distributed", "matplotlib", "urllib3"):
            logging.getLogger(library).setLevel(logging.CRITICAL)


def show(style: Format, records: "Sequence[Record]", blocks: "Callable[[], Sequence[Block]]") -> None:
    """Programs get the records, and people the blocks."""
    from wekatune.report import formats

    with while_read():
        if style is Format.csv:
            sys.stdout.write(formats.records_as_csv(records))
        elif style is Format.json:
            sys.stdout.write(formats.records_as_json(records))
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
