"""Where the compiled kernel is kept, and when it pays to load it or to compile it.

Nothing here imports Numba, so a job that does not use the kernel pays nothing for it.
"""

import hashlib
import os
import subprocess
import sys
import threading
import time
from functools import cache
from importlib import metadata
from pathlib import Path

import platformdirs

from wekatune.core.notices import log

# In the seconds that Weka would take for the work that is waiting.
WORTH_LOADING = 1.0
_WORTH_COMPILING = 4.0
_WORTH_A_CORE = 75.0
"""Three times what compiling takes. For less, it runs only when a core is idle, and serves the next command."""
_ABANDONED_SECONDS = 120

_lock = threading.Lock()
_in_use = False
_compilers: dict[bool, subprocess.Popen[bytes] | None] = {}
"""By whether it may take a core from Weka. None where it was not started after all."""


def _sources() -> list[Path]:
    return sorted(Path(__file__).parent.rglob("*.py"))


@cache
def version() -> str:
    """A checksum of this back end's code, so that no change can go without a new version."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in _sources())).hexdigest()[:12]


@cache
def folder() -> Path:
    """Numba alone would miss a change in a function that another file's function calls."""
    made_from = [(path, path.stat().st_mtime) for path in _sources()], metadata.version("numba"), sys.version
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("wekatune")
    return Path(root) / f"kernel-{hashlib.sha256(repr(made_from).encode()).hexdigest()[:12]}"


def is_compiled() -> bool:
    return (folder() / "compiled").exists()


def note_compiled() -> None:
    (folder() / "compiled").touch()


def is_worth_using(backlog: float) -> bool:
    """Whether to use the kernel now. If it is yet to be compiled, that begins, and Weka works meanwhile."""
    global _in_use
    with _lock:
        if not _in_use and is_compiled():
            _in_use = backlog >= WORTH_LOADING
        elif not _in_use and backlog >= _WORTH_COMPILING:
            _start_compiling(urgent=backlog >= _WORTH_A_CORE)
        return _in_use


def _start_compiling(*, urgent: bool) -> None:
    """In a process of its own, since Numba holds Python's lock while it compiles."""
    if urgent in _compilers or True in _compilers:
        return
    _compilers[urgent] = None
    if idle := _compilers.get(False):
        idle.kill()
        idle.wait()
    begun = folder() / "begun"
    try:
        if not urgent and begun.exists() and time.time() < begun.stat().st_mtime + _ABANDONED_SECONDS:
            return
        folder().mkdir(parents=True, exist_ok=True)
        begun.touch()
    except OSError as error:
        _compilers[True] = None
        log.warning(
            "The search is slower than it could be, since compiled code cannot be kept in %s (%s). "
            "Set NUMBA_CACHE_DIR to a folder that you may write to.",
            folder().parent,
            error.strerror,
        )
        return
    log.debug("Compiling the kernel into %s", folder())
    command = [sys.executable, "-P", "-m", str(__package__), *([] if urgent else ["--when-idle"])]
    silent, environment = subprocess.DEVNULL, os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    _compilers[urgent] = subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent, env=environment)
