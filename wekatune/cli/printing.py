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
from wekatune.options.declaring import Options
from wekatune.options.groups import DEFAULT_OUT, Workplace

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
        self._printed: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage() in self._printed:  # many notices arise once for each fold
            return
        self._printed.add(record.getMessage())
        prefix = "warning: " if record.levelno == logging.WARNING else ""
        print(prefix + self.format(record), file=sys.stderr)  # not a stored stream, since a progress bar replaces it


def configure_logging(*, quiet: bool, debug: bool) -> None:
    handler = _ToStandardError()
    log.handlers = [handler]
    log.propagate = False
    if debug:
        log.setLevel(logging.DEBUG)
    elif quiet:
        log.setLevel(logging.WARNING)  # warnings are still logged, since the page shows them
        handler.setLevel(logging.ERROR)
    else:
        log.setLevel(logging.INFO)
    for name in ("distributed.client", "distributed.batched"):
        logging.getLogger(name).disabled = not debug  # Dask resets its levels as it loads
    if not debug:
        for library in ("asyncio", "distributed", "matplotlib", "urllib3"):
            logging.getLogger(library).setLevel(logging.CRITICAL)


def show(style: Format, rows: "Sequence[Row]", blocks: "Callable[[], Sequence[Block]]") -> None:
    """Programs get the rows, and people the blocks."""
    from wekatune.report.render import formats

    with ignoring_closed_pipe():
        if style in (Format.csv, Format.json):
            text = formats.rows_as_csv(rows) if style is Format.csv else formats.rows_as_json(rows)
            sys.stdout.buffer.write(text.encode(errors="backslashreplace"))  # in UTF-8, whatever the terminal has
        else:
            render = {Format.markdown: formats.as_markdown, Format.latex: formats.as_latex}.get(style, formats.as_text)
            texts = [render(block) for block in blocks()]
            print("\n\n".join(text for text in texts if text))


@contextmanager
def ignoring_closed_pipe() -> Iterator[None]:
    """A reader that has seen enough, as `head` does, ends the printing and is no failure."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def output_folder(options: Options) -> Path:
    return options.part(Workplace).out or DEFAULT_OUT


def write_page(out: Path) -> None:
    from wekatune.papers.page import write_report

    log.info("Report: %s", write_report(out))


def exit_on_failures(failures: "Sequence[Failure]") -> None:
    for failure in failures:
        log.error("error: %s", failure.cause)
    if failures:
        raise typer.Exit(2 if all(failure.bad_input for failure in failures) else 1)
