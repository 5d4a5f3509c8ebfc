"""Opens a text file whatever its encoding, and whether or not it is gzipped."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from wekatune.core.errors import InputError

MAX_BYTES = 4 * 2**30
MAX_LINE_BYTES = 16 * 2**20
_BLOCK = 2**20
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


def check_size(path: Path, size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path}: {what} is over the limit of {MAX_BYTES / 2**30:g} GB. Split the file.")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            packed = file.peek(2)[:2] == b"\x1f\x8b"
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if packed else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the gzip data is cut off or damaged. Copy or pack the file again.") from error
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}). Check the path and its permissions.") from error


def lines(path: Path, encoding: str | None) -> Iterator[str]:
    """The file's lines, each with the line end it has."""
    encoding = _known(encoding) if encoding else None
    detected = _survey(path, guess=encoding is None)
    with open_bytes(path) as file, io.TextIOWrapper(file, encoding or detected, newline="") as text:
        try:
            for number, line in enumerate(text, start=1):
                if "\0" in line:
                    raise InputError(f"{path}, line {number}: this is not text. Save it as CSV, ARFF or xlsx.")
                yield line.lstrip("\ufeff").removesuffix("\x1a")
        except UnicodeError as error:
            raise InputError(
                f"{path}: cut off, or not text in {encoding or detected}. "
                "Save it as UTF-8, or name its encoding with --encoding."
            ) from error


def read_text(path: Path) -> str:
    """A small file, such as a method or a cost matrix, with plain line ends."""
    return "".join(line.rstrip("\r\n") + "\n" for line in lines(path, None))


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError as error:
        raise InputError(f"--encoding {encoding}: unknown. Try utf-8, utf-16, cp1252 or cp1251.") from error
    return encoding


def _survey(path: Path, *, guess: bool) -> str:
    """Enforce the limits and find the encoding, in one pass that holds nothing."""
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    size = unbroken = valid = invalid = 0
    with open_bytes(path) as file:
        start = block = file.read(_BLOCK)
        while block:
            size += len(block)
            check_size(path, size, "its unpacked size")
            unbroken = 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
            if unbroken > MAX_LINE_BYTES:
                raise InputError(f"{path}: a line is over {MAX_LINE_BYTES >> 20} MB long. Is this a table?")
            if not block.isascii():
                text = decoder.decode(block)
                readable = text.encode(errors="ignore").decode()
                invalid += len(text) - len(readable)
                valid += len(readable) - len(readable.encode("ascii", "ignore"))
            block = file.read(_BLOCK)
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    even, odd = start[0:400:2], start[1:400:2]
    if odd.count(0) > len(odd) / 2 > even.count(0):
        return "utf-16-le"
    if even.count(0) > len(even) / 2 > odd.count(0):
        return "utf-16-be"
    if guess and valid > invalid > 0:
        raise InputError(f"{path}: UTF-8 mixed with another encoding. Save it anew, or pass --encoding.")
    return "cp1252" if invalid else "utf-8"
