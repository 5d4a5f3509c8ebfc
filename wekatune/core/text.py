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

_UNICODE_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# The list is short because charset_normalizer misreads Western European files when it has more to choose from.
_CODE_PAGES = ["cp1252", "cp1251", "gb18030", "cp932"]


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


def detect_encoding(path: Path, given: str | None = None, training_encoding: str | None = None) -> str:
    """Return the encoding that the user gave, or else guess it. Either way, enforce the limits on the file's size.

    If the training file had a code page, no other is considered: a few new rows are too little to guess from.
    """
    sample = _scan_for_sample(path)
    if given:
        return given

    code_pages = _CODE_PAGES
    if training_encoding and not training_encoding.lower().startswith("utf"):
        code_pages = [training_encoding]
    matches = charset_normalizer.from_bytes(sample, cp_isolation=_UNICODE_ENCODINGS + code_pages, threshold=1)
    if not matches:
        raise InputError(f"{path}: this is not text. Save it as CSV, ARFF or xlsx, or pass --encoding.")

    best = min(matches, key=_implausibility)
    if not sample or "utf_8" in best.could_be_from_charset:
        return "utf_8"
    if best.encoding not in _UNICODE_ENCODINGS:
        log.info("%s: read as %s. If its letters look wrong, pass --encoding.", path, best.encoding)
    return best.encoding


def _implausibility(match: charset_normalizer.CharsetMatch) -> tuple[float, ...]:
    """Rank a guess: valid UTF-8 first, then the least garbled, then Windows-1252, then the most multi-byte letters.

    The library's own ranking favours text that reads like prose, which a table does not.
    """
    is_valid_utf_8 = "utf_8" in match.could_be_from_charset and b"\0" not in match.raw
    return not is_valid_utf_8, round(match.chaos, 2), match.encoding != "cp1252", -match.multi_byte_usage


def _scan_for_sample(path: Path) -> bytes:
    """Pass over the file to enforce the limits, and return its first stretch that is not plain ASCII, if any."""
    sample = b""
    size = 0
    bytes_without_line_end = 0
    with open_bytes(path) as file:
        while block := file.read(_SCAN_BLOCK_SIZE):
            size += len(block)
            check_size(path, size, "its unpacked size")

            if b"\n" in block or b"\r" in block:
                bytes_without_line_end = 0
            else:
                bytes_without_line_end += len(block)
            if bytes_without_line_end > MAX_LINE_BYTES:
                raise InputError(f"{path}: a line is over {MAX_LINE_BYTES // _MEGABYTE} MB long. Is this a table?")

            if not sample and not _is_plain_ascii(block):
                sample = _extend_sample(block, file)
    return sample


def _is_plain_ascii(block: bytes) -> bool:
    """Zero bytes count as ASCII in Python, but in a text file they are a sign of UTF-16 or UTF-32."""
    return block.isascii() and b"\0" not in block


def _extend_sample(start: bytes, file: IO[bytes]) -> bytes:
    """Read on, so that there is enough to guess from, and stop at a line end, so that no letter is cut in two."""
    sample = start + file.read(_BLOCK_SIZE)
    if b"\0" in sample:  # In UTF-16 and UTF-32 a line end has several bytes, and `readline` would split them.
        return sample
    return sample + file.readline(MAX_LINE_BYTES)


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
        raise InputError(f"{path}, line {first_line + offset}: this is not text. Save it as CSV, ARFF or xlsx.")
    if _BYTE_ORDER_MARK in text or _DOS_END_OF_FILE in text:
        return [line.lstrip(_BYTE_ORDER_MARK).removesuffix(_DOS_END_OF_FILE) for line in block]
    return block


def read_text(path: Path) -> str:
    """Read the whole of a small file, such as a method or a cost matrix, with every line end as a line feed."""
    lines = read_lines(path, detect_encoding(path))
    return "".join(line.rstrip("\r\n") + "\n" for line in lines)
