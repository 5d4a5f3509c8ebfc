"""Reads a DataFrame, or a file of any supported format, as a `Table`. A file's content tells its format."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from wekatune.core import text
from wekatune.core.errors import InputError
from wekatune.core.notices import no_effect
from wekatune.data import arff, workbook
from wekatune.data.body import keep_data_rows
from wekatune.data.delimited import DelimitedFile
from wekatune.data.header import Header, NumberedRow, find_header
from wekatune.data.resemblance import SAMPLE_ROWS
from wekatune.data.schema import Schema
from wekatune.data.table import Table, as_pandas, check_width, distinct_names
from wekatune.options.groups import Dialect

_SIGNATURE_BYTES = 4
_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"
_PARQUET_SIGNATURE = b"PAR1"
_PDF_SIGNATURE = b"%PDF"
_ZIP_SIGNATURE = b"PK\x03\x04"
_OTHER_DOCUMENT_STARTS = ("<!doctype", "<html", "<?xml", '{"', "[{")
_BYTES_PER_CELL = 8


def read_table(data: Any, dialect: Dialect | None = None, trained: Schema | None = None) -> Table:
    """Read all of a path or a frame. The empty rows of a CSV file or a sheet are dropped.

    `trained` is the schema that these rows are for, unless they are training rows.
    """
    chunks = list(_read_chunks(data, dialect or Dialect(), trained, keep_empty=False))
    first = chunks[0]
    if len(chunks) == 1:
        return first
    if first.declared:
        return arff.join_chunks(chunks)
    frame = pd.concat([chunk.frame for chunk in chunks])
    for name in first.frame.select_dtypes("category"):  # each row group of a Parquet file has its own labels
        frame[name] = pd.api.types.union_categoricals([chunk.frame[name] for chunk in chunks], ignore_order=True)
    return replace(first, frame=frame)


def read_chunks(data: Any, dialect: Dialect, trained: Schema) -> Iterator[Table]:
    """Read rows to predict, in chunks of bounded size. An empty row among the others is kept, to get a prediction."""
    return _read_chunks(data, dialect, trained, keep_empty=True)


def check_file(path: Path) -> None:
    """Refuse a path that is not a regular file within the size limit."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Check the path.")
    if not path.is_file():
        raise InputError(f"{path}: not a regular file. Save the data in a file, and name that.")
    text.check_size(path, path.stat().st_size, "its size")


def _read_chunks(data: Any, dialect: Dialect, trained: Schema | None, *, keep_empty: bool) -> Iterator[Table]:
    """Yield at least one chunk. A frame is a single chunk, and a file without rows is an error."""
    if not isinstance(data, Path):
        _warn_of_unused(
            dialect, ["encoding", "separator", "header_line", "keep_rows", "sheet"], "the data is a DataFrame"
        )
        frame = as_pandas(data)
        if frame.columns.has_duplicates:
            frame = frame.set_axis(distinct_names("the DataFrame", list(map(str, frame.columns))), axis=1)
        yield Table("the DataFrame", frame, dialect)
        return

    has_rows = False
    for chunk in _read_file(data, dialect, trained, keep_empty):
        if len(chunk):
            has_rows = True
            yield chunk
    if not has_rows:
        raise InputError(f"{data}: there are no rows of data. Give a table with a header and rows below it.")


def _read_file(path: Path, dialect: Dialect, trained: Schema | None, keep_empty: bool) -> Iterator[Table]:
    check_file(path)
    with text.open_bytes(path) as file:
        signature = file.read(_SIGNATURE_BYTES)
    if signature == _PDF_SIGNATURE:
        raise InputError(f"{path}: a PDF document, not a table. Save the table as CSV, ARFF or xlsx.")
    if signature == _PARQUET_SIGNATURE:
        return _read_parquet(path, dialect)
    if signature in (_ZIP_SIGNATURE, _OLD_EXCEL_SIGNATURE):
        return _read_workbook(path, dialect, trained, keep_empty)
    return _read_text_file(path, dialect, trained, keep_empty)


def _read_parquet(path: Path, dialect: Dialect) -> Iterator[Table]:
    from pyarrow.parquet import ParquetFile

    _warn_of_unused(dialect, ["encoding", "separator", "header_line", "keep_rows", "sheet"], f"{path} is Parquet")
    try:
        file = ParquetFile(path, coerce_int96_timestamp_unit="ms")  # nanoseconds cannot reach the year 9999
        check_width(file.metadata.num_columns, path)
        cell_count = file.metadata.num_columns * file.metadata.num_rows
        text.check_size(path, _BYTES_PER_CELL * cell_count, "its unpacked size")
        for batch in file.iter_batches():
            frame = as_pandas(batch)
            has_named_index = any(frame.index.names)  # pandas saved it, and it is a column like any other.
            yield Table(str(path), frame.reset_index(drop=not has_named_index), dialect)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error}). Copy or save it again.") from error


def _read_workbook(path: Path, dialect: Dialect, trained: Schema | None, keep_empty: bool) -> Iterator[Table]:
    _warn_of_unused(dialect, ["encoding", "separator"], f"{path} is a workbook")
    sheet, rows = workbook.read_sheet(path, dialect.sheet, _training_dialect(trained).sheet)
    dialect = replace(dialect, sheet=sheet)

    first_rows = rows[: SAMPLE_ROWS + (dialect.header_line or 0)]
    sample = [NumberedRow(line, list(map(str, row))) for line, row in enumerate(first_rows, start=1)]
    header = find_header(str(path), sample, dialect, trained)
    if not header.names:
        return

    line_numbers = pd.RangeIndex(header.last_line + 1, len(rows) + 1, name="line")
    below_header = pd.DataFrame(rows[header.last_line :], index=line_numbers, columns=header.names, dtype=object)
    del rows  # A large sheet should not be held twice.
    yield from _data_rows(path, [below_header], header, dialect, keep_empty)


def _read_text_file(path: Path, dialect: Dialect, trained: Schema | None, keep_empty: bool) -> Iterator[Table]:
    """Read ARFF, or CSV or one of its relatives."""
    training_dialect = _training_dialect(trained)
    text.check_limits(path)
    encoding = dialect.encoding or text.detect_encoding(path, training_dialect.encoding)
    dialect = replace(dialect, encoding=encoding)

    if _is_arff(path, encoding):
        _warn_of_unused(dialect, ["separator", "decimal", "header_line", "keep_rows", "sheet"], f"{path} is ARFF")
        yield from arff.read_chunks(path, text.read_lines(path, encoding), dialect)
        return

    _warn_of_unused(dialect, ["sheet"], f"{path} is no workbook")
    file = DelimitedFile(path, encoding, dialect, training_dialect.separator)
    dialect = replace(dialect, separator=file.separator)
    header = find_header(str(path), file.first_rows, dialect, trained)
    if header.names:
        yield from _data_rows(path, file.frames_below(header), header, dialect, keep_empty)


def _data_rows(
    path: Path, frames: Iterable[pd.DataFrame], header: Header, dialect: Dialect, keep_empty: bool
) -> Iterator[Table]:
    for frame in keep_data_rows(str(path), frames, header, keep_empty=keep_empty, keep_all=dialect.keep_rows):
        yield Table(str(path), frame, dialect, typed=False, named_width=header.named_width)


def _is_arff(path: Path, encoding: str) -> bool:
    """Judge by the first line that is neither blank nor a comment, and by the name. Refuse HTML, XML and JSON."""
    lines = (line.lstrip().lower() for line in text.read_lines(path, encoding))
    first = next((line for line in lines if line and not line.startswith("%")), None)
    if first is None:
        return False
    if first.startswith(_OTHER_DOCUMENT_STARTS):
        raise InputError(f"{path}: a web page, XML or JSON, not a table. Save the table as CSV, ARFF or xlsx.")
    return first.startswith(("@relation", "@attribute")) or ".arff" in path.name.lower()


def _training_dialect(trained: Schema | None) -> Dialect:
    return trained.dialect if trained else Dialect()


def _warn_of_unused(dialect: Dialect, option_names: list[str], reason: str) -> None:
    """Warn of those among the options that the user gave, since they mean nothing for this format."""
    for name in option_names:
        if getattr(dialect, name) is not getattr(Dialect(), name):
            no_effect(f"--{name.replace('_', '-')}", reason)
