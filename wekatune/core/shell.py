"""Commands to print, quoted for this system's shell."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path


def command_line(words: Sequence[str | Path]) -> str:
    """Windows' `cmd` knows no single quotes."""
    texts = [_as_argument(word) if isinstance(word, Path) else word for word in words]
    return subprocess.list2cmdline(texts) if sys.platform == "win32" else shlex.join(texts)


def _as_argument(path: Path) -> str:
    """A name that starts with a dash would be taken for a flag."""
    return f"./{path}" if str(path).startswith("-") else str(path)
