"""Atomic writes, safe file names and versioned JSON documents."""

import hashlib
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from wekatune.errors import InputError, WekatuneError

Document = TypeVar("Document")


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
    """The name itself where every system allows it; otherwise a plain form that stays distinct."""
    if re.fullmatch(r"\w[\w .+()-]{0,99}", name):
        return name
    plain = re.sub(r"[^\w-]+", "_", name).strip("_-")[:60] or "name"
    return f"{plain}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def write_document(path: Path, document: object) -> None:
    write(path, msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n")


class _Versioned(msgspec.Struct):
    version: int


def parse_document(text: bytes | str, kind: type[Document], version: int, source: object) -> Document:
    try:
        found = msgspec.json.decode(text, type=_Versioned).version
        if found > version:
            raise InputError(f"{source}: format {found} comes from a newer wekatune. Upgrade to open it.")
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{source}: damaged ({error}). Remove it and repeat the command that made it.") from error


def read_document(path: Path, kind: type[Document], version: int) -> Document:
    return parse_document(path.read_bytes(), kind, version, path)
