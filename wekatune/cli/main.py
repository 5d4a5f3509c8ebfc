"""The program's commands, and what it says when one fails."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from wekatune.cli import (
    compare,
    cv,
    data,
    explain,
    export,
    packages,
    predict,
    profile,
    recommend,
    report,
    score,
    sweep,
    tune,
)
from wekatune.cli.command import Command, Commands, with_flags
from wekatune.cli.process import INTERRUPTED, interrupted
from wekatune.core.errors import WekatuneError
from wekatune.core.notices import log, on_the_command_line
from wekatune.core.shell import command_line

app = typer.Typer(
    help="Tune Weka classifiers, and get the figures that stock Weka would. Start with: wekatune tune FILE",
    cls=Commands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    tune.tune,
    tune.evaluate,
    cv.cv,
    compare.compare,
    predict.predict,
    score.score,
    explain.explain,
    export.export,
    sweep.sweep,
    profile.profile,
    recommend.recommend,
    report.report,
):
    app.command(cls=Command)(with_flags(command))
app.add_typer(data.app, name="data")
app.add_typer(packages.app, name="packages")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"wekatune {version('wekatune')}")
        raise typer.Exit


@app.callback()
def _program(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def run() -> int:
    """Run the command in `sys.argv`, and give its exit code."""
    typed = command_line(["wekatune", *sys.argv[1:]])
    with on_the_command_line(typed.encode(errors="replace").decode()):  # a file's name may not be valid Unicode
        return _exit_code()


def _exit_code() -> int:
    try:
        try:
            app(prog_name="wekatune")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        return int(stop.code or 0)
    except BrokenPipeError:
        return 0
    except Exception as error:
        if interrupted.is_set():  # libraries turn Ctrl-C into errors of their own
            return INTERRUPTED
        log.debug("The cause:", exc_info=True)
        print(f"error: {_explain(error)}", file=sys.stderr)
        return error.exit_code if isinstance(error, WekatuneError) else 1
    return 0


def _explain(error: Exception) -> str:
    if isinstance(error, WekatuneError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Memory ran out. Use fewer rows, fewer --jobs or a larger machine."
    if "OutOfMemoryError" in type(error).__name__:
        return "Java's heap is too small for this data. Give it more with --memory, such as --memory 4g."
    if isinstance(error, OSError):
        return f"{error.filename or 'Input or output failed'}: {error.strerror}. Check the path and the free space."
    return f"wekatune itself failed ({error!r}). Repeat with --debug, and report what it prints."
