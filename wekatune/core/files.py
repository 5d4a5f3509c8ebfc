"""Atomic writes, safe file names and versioned JSON documents."""

import hashlib
import re
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

from wekatune.core.errors import InputError, WekatuneError

Document = TypeVar("Document")
Migrations = Mapping[int, Callable[[dict[str, Any]], dict[str, Any]]]
"""By version: what turns a document of that version into one of the next."""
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
        raise WekatuneError(
            f"{path}: cannot write ({error.strerror}). Free some space, or name another place with --out."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def file_stem(name: str) -> str:
    """The name itself where every system allows it; otherwise its plain form."""
    return name if re.fullmatch(r"\w[\w .+()-]{0,99}", name) and not _DEVICE.match(name) else plain_name(name)


def plain_name(name: str) -> str:
    """A short file name that needs no quoting in a shell or in LaTeX. A checksum keeps changed names distinct."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", name) and not _DEVICE.match(name):
        return name
    words = "_".join(re.findall(r"[A-Za-z0-9]+", name))[:40].rstrip("_") or "name"
    return f"{words}_{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:6]}"


def free_name(folder: Path, name: str, suffix: str) -> str:
    """`name`, or else `name-2` and so on: the first whose file would be new, also where case makes no difference."""
    taken = {path.name.casefold() for path in folder.glob("*")}
    candidates = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(each for each in candidates if f"{plain_name(each)}{suffix}".casefold() not in taken)


def write_document(path: Path, document: object) -> None:
    write(path, msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n")


class _Versioned(msgspec.Struct):
    version: int


def parse_document(
    text: bytes | str, kind: type[Document], version: int, source: object, migrations: Migrations | None = None
) -> Document:
    try:
        found = msgspec.json.decode(text, type=_Versioned).version
        if found > version:
            raise InputError(f"{source}: format {found} comes from a newer wekatune. Upgrade to open it.")
        if found == version or not migrations:
            return msgspec.json.decode(text, type=kind)
        document = msgspec.json.decode(text)
        for step in range(found, version):
            document = migrations[step](document) | {"version": step + 1}
        return msgspec.convert(document, kind)
    except (msgspec.DecodeError, UnicodeError, KeyError, TypeError) as error:
        raise InputError(f"{source}: damaged ({error}). Remove it and repeat the command that made it.") from error


def read_document(path: Path, kind: type[Document], version: int, migrations: Migrations | None = None) -> Document:
    return parse_document(path.read_bytes(), kind, version, path, migrations)
