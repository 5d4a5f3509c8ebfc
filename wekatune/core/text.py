"""Opens a text file whatever its encoding, and whether or not it is gzipped."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, cast

import chardet

from wekatune.core.errors import InputError
from wekatune.core.notices import log

_MEGABYTE = 2**20
_GIGABYTE = 2**30
MAX_BYTES = 4 * _GIGABYTE
MAX_LINE_BYTES = 16 * _MEGABYTE

_BLOCK_SIZE = _MEGABYTE
# Scanning is faster in small blocks, because their memory is reused and need not come from the system each time.
_SCAN_BLOCK_SIZE = 2**16

_GZIP_SIGNATURE = b"\x1f\x8b"
_BYTE_ORDER_MARK = "\ufeff"
_DOS_END_OF_FILE = "\x1a"

_UNICODE_ENCODINGS = [
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
]
_CODE_PAGES = ["cp1252", "cp1251", "gb18030", "cp932", "cp949"]
"""The more there are to choose from, the more Western European files are misread."""
_DETECTED_BYTES = 16 * _MEGABYTE


def check_size(path: Path, size: int, what: str) -> None:
    """Refuse a size in bytes that is over the limit. `what` names it in the message, as in "its unpacked size"."""
    if size > MAX_BYTES:
        raise InputError(f"{path}: {what} is over the limit of {MAX_BYTES / _GIGABYTE:g} GB. Split the file.")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for reading, and unpack it if it is gzipped. A failure to read becomes an `InputError`."""
    try:
        with path.open("rb") as file:
            if file.peek(len(_GZIP_SIGNATURE)).startswith(_GZIP_SIGNATURE):
                yield cast(IO[bytes], gzip.GzipFile(fileobj=file))
            else:
                yield file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the gzip data is cut off or damaged. Copy or pack the file again.") from error
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}). Check the path and its permissions.") from error


def detect_encoding(path: Path, training_encoding: str | None = None) -> str:
    """If the training file had a code page, no other is considered: a few new rows are too little to guess from."""
    has_code_page = training_encoding is not None and not training_encoding.lower().startswith("utf")
    candidates = _UNICODE_ENCODINGS + ([str(training_encoding)] if has_code_page else _CODE_PAGES)
    with open_bytes(path) as file:
        content = file.read(_DETECTED_BYTES)
    guess = chardet.detect(content, max_bytes=_DETECTED_BYTES, include_encodings=candidates, compat_names=False)
    encoding = guess["encoding"]
    if encoding is None or encoding in ("ascii", "utf-8", "utf-8-sig"):  # None also for a table that starts with BMI
        return "utf-8"
    log.info("%s: read as %s. If its letters look wrong, pass --encoding.", path, encoding)
    return encoding


def check_limits(path: Path) -> None:
    """Pass over a text file, and refuse it if it is too large, or a line too long, to be read."""
    size = 0
    bytes_without_line_end = 0
    with open_bytes(path) as file:
        while block := file.read(_SCAN_BLOCK_SIZE):
            size += len(block)
            check_size(path, size, "its unpacked size")
            has_line_end = b"\n" in block or b"\r" in block
            bytes_without_line_end = 0 if has_line_end else bytes_without_line_end + len(block)
            if bytes_without_line_end > MAX_LINE_BYTES:
                raise InputError(f"{path}: a line is over {MAX_LINE_BYTES // _MEGABYTE} MB long. Is this a table?")


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """Iterate over the file's lines. Each keeps the line end that it has in the file."""
    return chain.from_iterable(_read_blocks_of_lines(path, encoding))


def _read_blocks_of_lines(path: Path, encoding: str) -> Iterator[list[str]]:
    """Yield many lines at once, because checking a whole block is much faster than checking each line."""
    first_line = 1
    try:
        with open_bytes(path) as file, io.TextIOWrapper(file, encoding, newline="") as text:
            while block := text.readlines(_BLOCK_SIZE):
                yield _clean_block(path, block, first_line)
                first_line += len(block)
    except LookupError as error:
        raise InputError(f"--encoding {encoding}: unknown. Try utf-8, utf-16, cp1252 or cp1251.") from error
    except UnicodeError as error:
        raise InputError(
            f"{path}: cut off, or not text in {encoding}. Save it as UTF-8, or name its encoding with --encoding."
        ) from error


def _clean_block(path: Path, block: list[str], first_line: int) -> list[str]:
    """Refuse binary data, and strip the marks of a file's start and end. Joined files have them on any line."""
    text = "".join(block)
    if "\0" in text:
        offset = next(index for index, line in enumerate(block) if "\0" in line)
        raise InputError(
            f"{path}, line {first_line + offset}: this is not text. Save it as CSV, ARFF or xlsx, or name its "
            "encoding, as in --encoding utf-16-le."
        )
    if _BYTE_ORDER_MARK in text or _DOS_END_OF_FILE in text:
        return [line.lstrip(_BYTE_ORDER_MARK).removesuffix(_DOS_END_OF_FILE) for line in block]
    return block


def read_text(path: Path) -> str:
    """Read the whole of a small file, such as a method or a cost matrix, with every line end as a line feed."""
    check_limits(path)
    lines = read_lines(path, detect_encoding(path))
    return "".join(line.rstrip("\r\n") + "\n" for line in lines)
