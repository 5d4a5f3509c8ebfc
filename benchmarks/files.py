"""Reading and predicting large files beside pandas and plain Weka, sparse data, and the refusal of each limit."""

import gzip
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.commands import TimedCommand, time_command, time_plain_weka, time_tune, time_wekatune
from benchmarks.common import Figures, new_folder
from benchmarks.datasets import invented_numeric_table

MIB = 2**20
GIB = 2**30


class Reader(NamedTuple):
    """Python code that reads the file named `file`. Only the statement is timed."""

    imports: str
    statement: str


PANDAS = Reader("import pandas", "pandas.read_csv(file)")
# wekatune imports clevercsv on first use, which would otherwise be timed.
WEKATUNE = Reader("import clevercsv; from wekatune.data.splits import Source, load", "load(Source('', file))")
READING_PROGRAM = """
import pathlib, sys, time
{reader.imports}
file = pathlib.Path(sys.argv[1])
started = time.perf_counter()
{reader.statement}
print(time.perf_counter() - started)
"""


def write_tables(rows: int, folder: str) -> None:
    """Write the same table as table.csv and table.arff."""
    table = invented_numeric_table(rows, columns=20)
    csv_text = table.to_csv(index=False)
    Path(folder, "table.csv").write_text(csv_text)

    attributes = "".join(f"@attribute {name} numeric\n" for name in table.columns[:-1])
    _, _, data_lines = csv_text.partition("\n")
    arff_text = f"@relation table\n{attributes}@attribute label {{no,yes}}\n@data\n{data_lines}"
    Path(folder, "table.arff").write_text(arff_text)


def folder_of_tables(rows: int) -> Path:
    """A child process writes them, because this one's peak memory would count towards every later command's."""
    folder = new_folder()
    program = f"from benchmarks.files import write_tables; write_tables({rows}, {str(folder)!r})"
    time_command(sys.executable, "-c", program)
    return folder


def command_figures(job: str, command: TimedCommand) -> Figures:
    return {"job": job, "seconds": round(command.seconds, 1), "MB": command.peak_mb}


def reading(job: str, reader: Reader, file: Path) -> Figures:
    command = time_command(sys.executable, "-c", READING_PROGRAM.format(reader=reader), file)
    seconds = float(command.output.read_text())
    return {"job": job, "seconds": round(seconds, 1), "MB": command.peak_mb}


def boosted_model() -> Path:
    folder = folder_of_tables(2000)
    time_tune(folder / "table.arff", "--learner", "AdaBoostM1 -Q -W J48", out=folder)
    return folder / "models/table.model"


def reading_and_predicting(model: Path, rows: int) -> Iterator[Figures]:
    folder = folder_of_tables(rows)
    csv = folder / "table.csv"
    arff = folder / "table.arff"
    size = f"{rows:,} rows"
    yield reading(f"pandas.read_csv, {size}", PANDAS, csv)
    yield reading(f"read CSV, {size}", WEKATUNE, csv)
    yield reading(f"read ARFF, {size}", WEKATUNE, arff)

    from_arff = time_wekatune("predict", model, arff)
    from_csv = time_wekatune("predict", model, csv)
    assert from_arff.output.read_text() == from_csv.output.read_text()
    yield command_figures(f"predict CSV, {size}", from_csv)
    yield command_figures(f"predict ARFF, {size}", from_arff)

    yield command_figures(f"predict --top 1000, {size}", time_wekatune("predict", model, csv, "--top", 1000))

    by_weka = time_plain_weka("weka.classifiers.meta.AdaBoostM1", "-l", model, "-T", arff, "-p", 0)
    yield command_figures(f"plain Weka, predict ARFF, {size}", by_weka)


def write_sparse_arff(file: Path, rows: int, columns: int) -> None:
    """Each row has 30 words, and the first of them decides its class."""
    random = np.random.default_rng(0)
    lines = ["@relation words"]
    lines += [f"@attribute w{column} numeric" for column in range(columns)]
    lines += ["@attribute class {a,b}", "@data"]
    for _ in range(rows):
        words = np.sort(random.choice(columns, 30, replace=False))
        label = "a" if words[0] % 2 == 0 else "b"
        cells = [f"{word} 1" for word in words]
        cells.append(f"{columns} {label}")
        lines.append("{" + ",".join(cells) + "}")
    file.write_text("\n".join(lines) + "\n")


def tuning_sparse(rows: int = 2000, columns: int = 20_000) -> Figures:
    file = new_folder() / "words.arff"
    write_sparse_arff(file, rows, columns)
    command = time_tune(file, "--learner", "NaiveBayesMultinomial")
    return command_figures(f"tune sparse ARFF, {rows:,} by {columns:,}", command)


def files_over_limits() -> list[Path]:
    """Write a file for each limit, named after it. A repeated gzip stream unpacks to its text repeated."""
    folder = new_folder()
    with (folder / "size.csv").open("wb") as file:
        file.truncate(5 * GIB)  # which takes no room on the disk

    short_lines = gzip.compress(b"1,a\n" * 4 * MIB)
    (folder / "unpacked-size.csv.gz").write_bytes(short_lines * 260)

    part_of_a_line = gzip.compress(b"x" * 16 * MIB)
    (folder / "line.csv.gz").write_bytes(part_of_a_line * 100)

    wide_line = b"1," * 2_000_000 + b"\n"
    (folder / "columns.csv.gz").write_bytes(gzip.compress(wide_line * 100))

    attributes = "".join(f"@attribute a{number} real\n" for number in range(1_000_000))
    (folder / "columns.arff").write_text(f"@relation r\n{attributes}")
    return sorted(folder.iterdir())


def refusing(file: Path) -> Figures:
    """Check that the file is refused as bad input, with the address space capped at 2 GB."""
    command = ["prlimit", f"--as={2 * GIB}", sys.executable, "-m", "wekatune", "data", "show", str(file)]
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    assert done.returncode == 2, done.stderr
    assert "limit" in done.stderr or "MB long" in done.stderr, done.stderr
    return {"job": f"refuse {file.name}", "seconds": round(seconds, 1)}


def run(sizes: Sequence[int] = (100_000, 1_000_000)) -> Iterator[Figures]:
    yield tuning_sparse()
    model = boosted_model()
    for rows in sizes:
        yield from reading_and_predicting(model, rows)
    for file in files_over_limits():
        yield refusing(file)
