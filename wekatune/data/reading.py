"""Any table as a frame: a file of any supported form, which is told by its content, or a frame already."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from wekatune.core.errors import InputError
from wekatune.core.notices import no_effect
from wekatune.data import arff, layout, text, workbook
from wekatune.data.delimited import Delimited
from wekatune.data.schema import Schema
from wekatune.data.table import Dialect, Table, as_pandas, check_width

SUFFIXES = (".arff", ".csv", ".tsv", ".xlsx", ".parquet", ".arff.gz", ".csv.gz", ".tsv.gz")
_FOR_TEXT = ["encoding", "separator"]


def read_table(data: Any, dialect: Dialect | None = None, trained: Schema | None = None) -> Table:
    """Without empty rows. `trained` is the schema that these rows are for, if they are not training rows."""
    first, *others = chunks = list(_chunks(data, dialect or Dialect(), trained, keep_empty=False))
    if others and first.declared:
        return arff.joined(chunks)
    return replace(first, frame=pd.concat([chunk.frame for chunk in chunks])) if others else first


def read_chunks(data: Any, dialect: Dialect, trained: Schema) -> Iterator[Table]:
    """Rows to predict, in pieces of bounded size. An empty row among the others is a row."""
    return _chunks(data, dialect, trained, keep_empty=True)


def check_file(path: Path) -> None:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Check the path.")
    if not path.is_file():
        raise InputError(f"{path}: not a regular file. Save the data in a file, and name that.")
    text.check_size(path, path.stat().st_size, "its size")


def _chunks(data: Any, dialect: Dialect, trained: Schema | None, *, keep_empty: bool) -> Iterator[Table]:
    if not isinstance(data, Path):
        _warn_of_unused(dialect, [*_FOR_TEXT, "header_line", "sheet"], "the data is a DataFrame")
        yield Table("the DataFrame", as_pandas(data), dialect)
        return
    chunks = filter(len, _file_chunks(data, dialect, trained, keep_empty))
    if (first := next(chunks, None)) is None:
        raise InputError(f"{data}: there are no rows of data. Give a table with a header and rows below it.")
    yield from chain([first], chunks)


def _file_chunks(path: Path, dialect: Dialect, trained: Schema | None, keep_empty: bool) -> Iterator[Table]:
    check_file(path)
    with text.open_bytes(path) as file:
        signature = file.read(4)
    if signature == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{path}: an old or encrypted Excel file. Save it as a plain xlsx or as CSV.")
    if signature == b"PAR1":
        return _parquet(path, dialect)
    earlier = trained.dialect if trained else Dialect()
    if signature == b"PK\x03\x04":
        _warn_of_unused(dialect, _FOR_TEXT, f"{path} is a workbook")
        sheet, rows = workbook.read_rows(path, dialect.sheet, earlier.sheet)
        sample = [(line, list(map(str, row))) for line, row in enumerate(rows[: _reach(dialect)], start=1)]
        header, dialect = (
            layout.find_header(str(path), sample, dialect.header_line, trained),
            replace(dialect, sheet=sheet),
        )
        lines = pd.RangeIndex(header.line + 1, len(rows) + 1, name="line")
        frames = iter([pd.DataFrame(rows[header.line :], lines, header.names, dtype=object)] if header.names else [])
    else:
        encoding = text.encoding_of(path, dialect.encoding, earlier.encoding)
        start = list(islice(text.lines(path, encoding), _reach(dialect)))
        if _is_arff(path, encoding):
            _warn_of_unused(dialect, ["separator", "decimal", "header_line", "sheet"], f"{path} is ARFF")
            return arff.read_chunks(path, text.lines(path, encoding), replace(dialect, encoding=encoding))
        _warn_of_unused(dialect, ["sheet"], f"{path} is no workbook")
        unusual = earlier.separator if earlier.separator and earlier.separator not in ",;\t| " else None
        separator = dialect.separator or (unusual if unusual and unusual in "".join(start[:5]) else None)
        form = Delimited.of(path, start[max((dialect.header_line or 0) - 1, 0) :], separator)
        sample = list(form.rows(text.lines(path, encoding), until=len(start) + 1))[:-1]
        header = layout.find_header(str(path), sample, dialect.header_line, trained)
        dialect = replace(dialect, encoding=encoding, separator=form.separator)
        frames = form.frames(text.lines(path, encoding), header) if header.names else iter([])
    data = layout.data_rows(str(path), frames, header, keep_empty=keep_empty)
    return (Table(str(path), frame, dialect, typed=False) for frame in data)


def _reach(dialect: Dialect) -> int:
    return layout.SAMPLE_ROWS + (dialect.header_line or 0)


def _is_arff(path: Path, encoding: str) -> bool:
    lines = (line.lstrip().lower() for line in text.lines(path, encoding))
    first = next((line for line in lines if line and not line.startswith("%")), "")
    if first.startswith(("<!doctype", "<html", "<?xml", '{"', "[{", "%pdf")):
        raise InputError(f"{path}: a web page, XML or JSON, not a table. Save the table as CSV, ARFF or xlsx.")
    return first.startswith(("@relation", "@attribute")) or bool(first and ".arff" in path.name.lower())


def _parquet(path: Path, dialect: Dialect) -> Iterator[Table]:
    from pyarrow.parquet import ParquetFile

    _warn_of_unused(dialect, [*_FOR_TEXT, "header_line", "sheet"], f"{path} is Parquet")
    try:
        file = ParquetFile(path)
        check_width(file.metadata.num_columns, path)
        text.check_size(path, 8 * file.metadata.num_columns * file.metadata.num_rows, "its unpacked size")
        for batch in file.iter_batches():
            frame = as_pandas(batch)
            yield Table(str(path), frame.reset_index(drop=not any(frame.index.names)), dialect)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error}). Copy or save it again.") from error


def _warn_of_unused(dialect: Dialect, answers: list[str], reason: str) -> None:
    for answer in answers:
        if getattr(dialect, answer) is not None:
            no_effect(f"--{answer.replace('_', '-')}", reason)
