"""Results to standard output; everything else to standard error."""

import logging
import sys
from collections.abc import Callable, Sequence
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
    if not debug:
        for library in ("asyncio", "distributed", "matplotlib", "urllib3"):
            logging.getLogger(library).setLevel(logging.CRITICAL)


def show(style: Format, records: "Sequence[Record]", blocks: "Callable[[], Sequence[Block]]") -> None:
    """Programs get the records, and people the blocks."""
    from wekatune.report import formats

    if style is Format.csv:
        sys.stdout.write(formats.records_as_csv(records))
    elif style is Format.json:
        sys.stdout.write(formats.records_as_json(records))
    else:
        render = {Format.markdown: formats.as_markdown, Format.latex: formats.as_latex}.get(style, formats.as_text)
        print("\n\n".join(filter(None, map(render, blocks()))))
    sys.stdout.flush()


def write_page(out: Path) -> None:
    from wekatune.report.page import write_report

    log.info("Report: %s", write_report(out))


def exit_on(failures: "Sequence[Failure]") -> None:
    for failure in failures:
        log.error("error: %s", failure.cause)
    if failures:
        raise typer.Exit(2 if all(failure.bad_input for failure in failures) else 1)
