"""What follows from the kernel's source files: its version, and the folder for its machine code.

This module does not import Numba.
"""

import hashlib
import os
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

import platformdirs

_KERNEL = Path(__file__).parent
_CHECKSUM_DIGITS = 12


@cache
def checksum() -> str:
    """Return a checksum of the files' names and text. Reading them as text makes it the same for any line ends."""
    texts = {path.relative_to(_KERNEL).as_posix(): path.read_text(encoding="utf-8") for path in _files()}
    return _digest(ascii(sorted(texts.items())))


@cache
def machine_code_folder() -> Path:
    """Return a folder whose name changes whenever the kernel must be compiled again.

    Numba checks only the file that a function is in, so it would miss a change in a function called from another file.
    """
    modification_times = [(path, path.stat().st_mtime) for path in _files()]
    made_from = (modification_times, metadata.version("numba"), sys.version)
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("wekatune")
    return Path(root) / f"kernel-{_digest(ascii(made_from))}"


def _files() -> list[Path]:
    return sorted(_KERNEL.rglob("*.py"))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_CHECKSUM_DIGITS]
