"""Commands to print, quoted for this system's shell."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path


def command_line(words: Sequence[str]) -> str:
    """Windows' `cmd` knows no single quotes."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def file_word(path: str | Path) -> str:
    """A name that starts with a dash would be taken for a flag."""
    return f"./{path}" if str(path).startswith("-") else str(path)
