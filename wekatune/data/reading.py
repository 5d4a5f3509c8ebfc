"""Reads a table from a file of any supported form, which is told by its content."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from wekatune.core.errors import InputError
from wekatune.core.notices import no_effect
from wekatune.data import arff, delimited, records, text, workbook
from wekatune.data.cells import with_decimal_marks
from wekatune.data.table import Dialect, Table, concatenate

SUFFIXES = (".arff", ".csv", ".tsv", ".xlsx", ".arff.gz", ".csv.gz", ".tsv.gz")


def read_table(path: Path, dialect: Dialect | None = None) -> Table:
    dialect = dialect or Dialect()
    return with_decimal_marks(concatenate(list(_chunks(path, dialect))), dialect, set())


def read_chunks(path: Path, dialect: Dialect | None = None) -> Iterator[Table]:
    """The table in pieces of bounded size."""
    dialect = dialect or Dialect()
    marks: set[str] = set()
    for chunk in _chunks(path, dialect):
        yield with_decimal_marks(chunk, dialect, marks)


def _chunks(path: Path, dialect: Dialect) -> Iterator[Table]:
    rows = 0
    for chunk in _reader(path, dialect):
        if len(chunk):
            rows += len(chunk)
            yield chunk
    if not rows:
        raise InputError(f"{path}: there are no rows of data. Give a table with a header and rows below it.")


def check_file(path: Path) -> None:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Check the path.")
    if not path.is_file():
        raise InputError(f"{path}: not a regular file. Save the data in a file, and name that.")
    text.check_size(path, path.stat().st_size, "its size")


def _reader(path: Path, dialect: Dialect) -> Iterator[Table]:
    check_file(path)
    with text.open_bytes(path) as file:
        signature = file.read(4)
    if signature == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{path}: an old or encrypted Excel file. Save it as a plain xlsx or as CSV.")
    if signature == b"PK\x03\x04":
        _warn_of_unused(dialect, ["encoding", "separator"], f"{path} is a workbook")
        return records.to_tables(str(path), workbook.read_records(path, dialect), dialect.header_line)
    lines = text.lines(path, dialect.encoding)
    start = []
    for line in lines:
        start.append(line)
        if line.strip() and not line.lstrip().startswith("%"):
            break
    lines = chain(start, lines)
    first = start[-1].lstrip().lower() if start else ""
    if first.startswith(("@relation", "@attribute")) or (first and ".arff" in path.name.lower()):
        _warn_of_unused(dialect, ["separator", "decimal", "header_line", "sheet"], f"{path} is ARFF")
        return arff.read_chunks(path, lines)
    if first.startswith(("<!doctype", "<html", "<?xml", '{"', "[{", "%pdf")):
        raise InputError(f"{path}: a web page, XML or JSON, not a table. Save the table as CSV, ARFF or xlsx.")
    _warn_of_unused(dialect, ["sheet"], f"{path} is no workbook")
    rows = delimited.read_records(path, lines, dialect.separator)
    return records.to_tables(str(path), rows, dialect.header_line)


def _warn_of_unused(dialect: Dialect, answers: list[str], reason: str) -> None:
    for answer in answers:
        if getattr(dialect, answer) is not None:
            no_effect(f"--{answer.replace('_', '-')}", reason)
