"""Atomic writes and safe file names."""

import hashlib
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from wekatune.core.errors import InputError, WekatuneError

_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")  # names that Windows keeps for itself


def make_folder(folder: Path) -> None:
    """Create the folder and prove that it takes files, so that no work is done in vain."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe = folder / f".{uuid.uuid4().hex}.part"
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise InputError(f"{folder}: cannot write here ({error.strerror}). Name another place with --out.") from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    except OSError as error:
        # Windows denies access to a file that is open in a program such as Excel.
        remedy = "Close any program that has it open" if isinstance(error, PermissionError) else "Free some space"
        raise WekatuneError(
            f"{path}: cannot write ({error.strerror}). {remedy}, or name another place with --out."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def file_stem(name: str) -> str:
    """The name itself where every system allows it; otherwise its plain form."""
    if re.fullmatch(r"\w[\w .+()-]{0,99}", name) and not _DEVICE.match(name):
        return name
    return plain_name(name)


def plain_name(name: str) -> str:
    """A short file name that needs no quoting in a shell or in LaTeX. A checksum keeps changed names distinct."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", name) and not _DEVICE.match(name):
        return name
    words = "_".join(re.findall(r"[A-Za-z0-9]+", name))[:40].rstrip("_") or "name"
    checksum = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
    return f"{words}_{checksum}"
