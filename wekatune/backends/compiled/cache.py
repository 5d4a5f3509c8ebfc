"""Where the compiled kernel is kept, and when it pays to load it or to compile it.

Nothing here imports Numba, so a job that does not use the kernel pays nothing for it.
"""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from wekatune.backends.compiled.kernel import sources
from wekatune.core.files import write
from wekatune.core.notices import log

# These three are in the seconds that Weka would take for the work that is waiting.
WORTH_LOADING = 1.0
_WORTH_COMPILING = 4.0
_WORTH_A_CORE = 75.0
"""This is three times what compiling takes. For less work, compiling uses only idle cores, for the next command."""

_PRESUMED_DEAD_SECONDS = 120
"""A compiler that another process started this long ago is no longer waited for."""
WHEN_IDLE = "--when-idle"
"""The flag that gives a compiler the lowest priority."""

_lock = threading.Lock()
_in_use = False
_compilers: dict[bool, subprocess.Popen[bytes] | None] = {}
"""The compilers that this process has asked for, by whether they are urgent. None marks one that was not started."""


def version() -> str:
    """Return a checksum of the kernel's code, which changes with that code and with nothing else."""
    return sources.checksum()


def folder() -> Path:
    """Return the folder that holds the machine code of this installation's kernel."""
    return sources.machine_code_folder()


def is_compiled() -> bool:
    """Numba fails on a file that was cut short, as by a full disk. So the marker lists the size of each."""
    try:
        sizes = json.loads((folder() / "compiled").read_text())
        return all((folder() / name).stat().st_size >= size for name, size in sizes.items())
    except (OSError, ValueError):
        return False


def note_compiled() -> None:
    sizes = {str(file.relative_to(folder())): file.stat().st_size for file in _machine_code()}
    write(folder() / "compiled", json.dumps(sizes))


def discard_if_damaged() -> None:
    if (folder() / "compiled").exists() and not is_compiled():
        for file in [*_machine_code(), folder() / "compiled"]:
            file.unlink(missing_ok=True)


def _machine_code() -> list[Path]:
    return list(folder().rglob("*.nb[ci]"))


def is_worth_using(seconds: float) -> bool:
    """Return whether to use the kernel for work that would take Weka this long. Once it is loaded, it always is.

    If it is yet to be compiled and there is enough work, compiling begins, and Weka works meanwhile.
    """
    global _in_use
    with _lock:
        if _in_use:
            return True
        if is_compiled():
            _in_use = seconds >= WORTH_LOADING
        elif seconds >= _WORTH_COMPILING:
            _start_compiling(urgent=seconds >= _WORTH_A_CORE)
        return _in_use


def _start_compiling(*, urgent: bool) -> None:
    """An urgent compiler may take a core from Weka, and replaces one that waits for an idle core."""
    urgent_was_tried = True in _compilers
    if urgent_was_tried or urgent in _compilers:
        return
    _compilers[urgent] = None
    idle_compiler = _compilers.get(False)
    if idle_compiler:
        idle_compiler.kill()
        idle_compiler.wait()

    start_marker = folder() / "begun"
    try:
        if not urgent and _is_recent(start_marker) and not (folder() / "compiled").exists():
            return
        folder().mkdir(parents=True, exist_ok=True)
        start_marker.touch()
    except OSError as error:
        _compilers[True] = None  # This rules out further attempts, so the warning is given once.
        log.warning(
            "The search is slower than it could be, since compiled code cannot be kept in %s (%s). "
            "Set NUMBA_CACHE_DIR to a folder that you may write to.",
            folder().parent,
            error.strerror,
        )
        return
    log.debug("Compiling the kernel into %s", folder())
    _compilers[urgent] = _launch_compiler(urgent=urgent)


def _is_recent(start_marker: Path) -> bool:
    return start_marker.exists() and time.time() < start_marker.stat().st_mtime + _PRESUMED_DEAD_SECONDS


def _launch_compiler(*, urgent: bool) -> subprocess.Popen[bytes]:
    """The compiler gets a process of its own, since Numba holds Python's global lock while it compiles."""
    command = [sys.executable, "-P", "-m", str(__package__)]
    if not urgent:
        command.append(WHEN_IDLE)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    silent = subprocess.DEVNULL
    return subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent, env=environment)
