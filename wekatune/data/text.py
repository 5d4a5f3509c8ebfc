"""Opens a text file whatever its encoding, and whether or not it is gzipped."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, cast

import charset_normalizer

from wekatune.core.errors import InputError
from wekatune.core.notices import log

MAX_BYTES = 4 * 2**30
MAX_LINE_BYTES = 16 * 2**20
_BLOCK = 2**20
_SMALL_BLOCK = 2**16  # its memory is reused, where a large one comes fresh from the system each time
_UTF = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_CODE_PAGES = ["cp1252", "cp1251", "gb18030", "cp932"]  # offered more, the library misreads Western files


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


def encoding_of(path: Path, given: str | None = None, earlier: str | None = None) -> str:
    """Also enforces the limits. `earlier` is the training file's, which a short file is too short to overrule."""
    sample = _sample(path)
    if given:
        return given
    pages = [earlier] if earlier and not earlier.lower().startswith("utf") else _CODE_PAGES
    matches = charset_normalizer.from_bytes(sample, cp_isolation=_UTF + pages, threshold=1)
    if not matches:
        raise InputError(f"{path}: this is not text. Save it as CSV, ARFF or xlsx, or pass --encoding.")
    match = min(matches, key=_implausibility)
    if not sample or "utf_8" in match.could_be_from_charset:
        return "utf_8"
    if match.encoding not in _UTF:
        log.info("%s: read as %s. If its letters look wrong, pass --encoding.", path, match.encoding)
    return match.encoding


def _implausibility(match: charset_normalizer.CharsetMatch) -> tuple[float, ...]:
    """The library orders its matches by how much they read like prose, which a table does not."""
    valid_utf_8 = "utf_8" in match.could_be_from_charset and b"\0" not in match.raw
    return not valid_utf_8, round(match.chaos, 2), match.encoding != "cp1252", -match.multi_byte_usage


def _sample(path: Path) -> bytes:
    """The first block that is more than ASCII, from one pass that holds nothing else."""
    sample, size, unbroken = b"", 0, 0
    with open_bytes(path) as file:
        while block := file.read(_SMALL_BLOCK):
            check_size(path, size := size + len(block), "its unpacked size")
            unbroken = 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
            if unbroken > MAX_LINE_BYTES:
                raise InputError(f"{path}: a line is over {MAX_LINE_BYTES >> 20} MB long. Is this a table?")
            if not sample and (b"\0" in block or not block.isascii()):  # read on, so as to end on a whole letter
                sample = block + file.read(_BLOCK)
                sample += b"" if b"\0" in sample else file.readline(MAX_LINE_BYTES)
    return sample


def lines(path: Path, encoding: str) -> Iterator[str]:
    """The file's lines, each with the line end it has."""
    return chain.from_iterable(_blocks_of_lines(path, encoding))


def _blocks_of_lines(path: Path, encoding: str) -> Iterator[list[str]]:
    number = 1
    try:
        with open_bytes(path) as file, io.TextIOWrapper(file, encoding, newline="") as text:
            while block := text.readlines(_BLOCK):
                if "\0" in (joined := "".join(block)):
                    number += next(at for at, line in enumerate(block) if "\0" in line)
                    raise InputError(f"{path}, line {number}: this is not text. Save it as CSV, ARFF or xlsx.")
                marked = "\ufeff" in joined or "\x1a" in joined  # a file's start or end, also where files were joined
                yield [line.lstrip("\ufeff").removesuffix("\x1a") for line in block] if marked else block
                number += len(block)
    except LookupError as error:
        raise InputError(f"--encoding {encoding}: unknown. Try utf-8, utf-16, cp1252 or cp1251.") from error
    except UnicodeError as error:
        raise InputError(
            f"{path}: cut off, or not text in {encoding}. Save it as UTF-8, or name its encoding with --encoding."
        ) from error


def read_text(path: Path) -> str:
    """A small file, such as a method or a cost matrix, with plain line ends."""
    return "".join(line.rstrip("\r\n") + "\n" for line in lines(path, encoding_of(path)))
