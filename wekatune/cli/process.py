"""How the program starts and ends. It imports little, so that Ctrl-C is heard from the first moment."""

import gc
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

INTERRUPTED = 130
_GRACE_SECONDS = 1.0
_RESUMABLE = ("tune", "evaluate", "cv", "compare", "sweep", "profile")
_leaving = threading.Lock()
interrupted = threading.Event()


def watch_for_interrupt() -> None:
    """Python hears Ctrl-C only between Java calls, so a thread ends the program if one drags on."""
    receiver, sender = socket.socketpair()  # Python writes each signal's number to `sender` as it arrives
    sender.setblocking(False)

    def on_interrupt(*_: object) -> None:
        if not interrupted.is_set():
            interrupted.set()
            sys.unraisablehook = lambda _: None  # raised in a finaliser, it would only be printed; `watch` ends us
            raise KeyboardInterrupt

    def watch() -> None:
        while receiver.recv(1) != bytes([signal.SIGINT]):
            pass
        time.sleep(_GRACE_SECONDS)
        leave(INTERRUPTED)

    signal.signal(signal.SIGINT, on_interrupt)
    signal.set_wakeup_fd(sender.detach())
    threading.Thread(target=watch, daemon=True).start()


def tune_interpreter() -> None:
    """This is for our own process only. A program that imports wekatune keeps its settings."""
    sys.setswitchinterval(0.0002)  # a thread that returns from Java or the kernel would wait 5 ms for its turn
    gc.set_threshold(50_000)


def leave(code: int) -> NoReturn:
    """Exit at once. Abandoned tasks may still be running in Java, and everything finished is already on disk."""
    with _leaving, suppress(OSError, KeyboardInterrupt):
        if code == INTERRUPTED:
            show_cursor = "\x1b[?25h\n" if sys.stderr.isatty() else ""
            resumable = len(sys.argv) > 1 and sys.argv[1] in _RESUMABLE
            go_on = " Finished tasks are saved; repeat the command, without --fresh, to go on." if resumable else ""
            print(f"{show_cursor}Stopped.{go_on}", file=sys.stderr)
        sys.stderr.flush()
        os._exit(code)
    os._exit(code)
