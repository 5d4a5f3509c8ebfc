"""The program: its commands, and how it ends."""

import logging
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from importlib.metadata import version
from typing import Annotated, NoReturn

import typer

from wekatune.cli import data, evaluate, predict, profile, recommend, report, sweep, tune
from wekatune.cli.groups import flattened
from wekatune.errors import WekatuneError

_INTERRUPTED = 130
_GRACE_SECONDS = 1.0
_RESUMABLE = ("tune", "evaluate", "sweep", "profile")
_leaving = threading.Lock()

app = typer.Typer(
    help="Tune Weka classifiers, with every number equal to stock Weka's. Start with: wekatune tune FILE",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    tune.tune,
    evaluate.evaluate,
    predict.predict,
    sweep.sweep,
    profile.profile,
    recommend.recommend,
    report.report,
):
    app.command()(flattened(command))
app.add_typer(data.app, name="data")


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


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    _watch_for_interrupt()
    _leave(_run())


def _run() -> int:
    try:
        try:
            app(prog_name="wekatune")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return 0
    except Exception as error:
        logging.getLogger("wekatune").debug("The cause:", exc_info=True)
        print(f"error: {_explained(error)}", file=sys.stderr)
        return error.exit_code if isinstance(error, WekatuneError) else 1
    return 0


def _explained(error: Exception) -> str:
    if isinstance(error, WekatuneError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Memory ran out. Use fewer rows, fewer --jobs or a larger machine."
    if isinstance(error, OSError):
        return f"{error.filename or 'Input or output failed'}: {error.strerror}. Check the path and the free space."
    return f"wekatune itself failed ({error!r}). Repeat with --debug, and report what it prints."


def _watch_for_interrupt() -> None:
    """Python hears Ctrl-C only between Java calls, so a thread ends the program if one drags on."""
    heard, tell = socket.socketpair()
    tell.setblocking(False)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.set_wakeup_fd(tell.detach())

    def watch() -> None:
        while heard.recv(1) != bytes([signal.SIGINT]):
            pass
        time.sleep(_GRACE_SECONDS)
        _leave(_INTERRUPTED)

    threading.Thread(target=watch, daemon=True).start()


def _leave(code: int) -> NoReturn:
    """At once: abandoned tasks may still be running in Java, and everything finished is already on disk."""
    with _leaving, suppress(OSError, KeyboardInterrupt):
        if code == _INTERRUPTED:
            show_cursor = "\x1b[?25h\n" if sys.stderr.isatty() else ""
            go_on = " Finished tasks are saved; repeat the command, without --fresh, to go on."
            print(
                f"{show_cursor}Stopped.{go_on if sys.argv[1:2] and sys.argv[1] in _RESUMABLE else ''}",
                file=sys.stderr,
            )
        sys.stderr.flush()
        os._exit(code)
    os._exit(code)
