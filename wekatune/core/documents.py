"""JSON documents that carry a format version, and are migrated as they are read."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from wekatune.core.errors import InputError
from wekatune.core.files import write

Document = TypeVar("Document")
Json = dict[str, Any]
Migrations = Mapping[int, Callable[[Json], Json]]
"""By version: what turns a document of that version into one of the next."""


class _Versioned(msgspec.Struct):
    version: int


def check_version(found: object, newest: int, source: object) -> None:
    if isinstance(found, int) and found > newest:
        raise InputError(f"{source}: format {found} comes from a newer wekatune. Upgrade to open it.")


def write_document(path: Path, document: object) -> None:
    write(path, msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n")


def parse_document(
    text: bytes | str, kind: type[Document], version: int, source: object, migrations: Migrations
) -> Document:
    try:
        found = msgspec.json.decode(text, type=_Versioned).version
        check_version(found, version, source)
        if found == version:
            return msgspec.json.decode(text, type=kind)
        document = msgspec.json.decode(text)
        for step in range(found, version):
            document = migrations[step](document)
        return msgspec.convert(document | {"version": version}, kind)
    except (msgspec.DecodeError, UnicodeError, KeyError, TypeError) as error:
        raise InputError(f"{source}: damaged ({error}). Remove it and repeat the command that made it.") from error
