"""Reading and predicting large files beside pandas and plain Weka, sparse data, and the refusal of each limit."""

import gzip
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.measure import Figures, Measured, measure, new_folder, tune, wekatune
from benchmarks.tables import all_numeric
from wekatune.backends.weka.installation import jars
from wekatune.backends.weka.jvm import WEKA_FLAGS

TIMED = "import sys, time, pathlib; {}; started = time.perf_counter(); {}; print(time.perf_counter() - started)"
OURS = "import clevercsv; from wekatune.data.splits import Source, load", "load(Source('', pathlib.Path(sys.argv[1])))"
PANDAS = "import pandas", "pandas.read_csv(sys.argv[1])"


def write(rows: int, folder: str) -> None:
    frame = all_numeric(rows, 20)
    text = frame.to_csv(index=False)
    header = "".join(f"@attribute {name} numeric\n" for name in frame.columns[:-1]) + "@attribute label {no,yes}\n"
    (Path(folder) / "table.csv").write_text(text)
    (Path(folder) / "table.arff").write_text(f"@relation table\n{header}@data\n" + text.partition("\n")[2])


def tables(rows: int) -> Path:
    """Written by a child: a command's peak memory starts from that of the process that launches it."""
    folder = new_folder()
    measure(sys.executable, "-c", f"from benchmarks.files import write; write({rows}, {str(folder)!r})")
    return folder


def row(job: str, found: Measured, seconds: float | None = None) -> dict[str, object]:
    return {"job": job, "seconds": round(seconds or found.seconds, 1), "MB": found.peak_mb}


def reading_and_predicting(sizes: tuple[int, ...]) -> Figures:
    training = tables(2000)
    tune(training / "table.arff", "--learner", "AdaBoostM1 -Q -W J48", out=training)
    model = training / "models/table.model"
    weka = ["java", *WEKA_FLAGS, "-cp", os.pathsep.join(map(str, jars())), "weka.classifiers.meta.AdaBoostM1"]
    for rows in sizes:
        arff, csv = (folder := tables(rows)) / "table.arff", folder / "table.csv"
        for job, code, file in (("pandas.read_csv", PANDAS, csv), ("read CSV", OURS, csv), ("read ARFF", OURS, arff)):
            found = measure(sys.executable, "-c", TIMED.format(*code), file)  # without the imports
            yield row(f"{job}, {rows:,} rows", found, float(found.output.read_text()))
        from_arff, from_csv = (wekatune("predict", model, file) for file in (arff, csv))
        assert from_arff.output.read_text() == from_csv.output.read_text()
        yield row(f"predict CSV, {rows:,} rows", from_csv)
        yield row(f"predict ARFF, {rows:,} rows", from_arff)
        yield row(f"plain Weka, predict ARFF, {rows:,} rows", measure(*weka, "-l", model, "-T", arff, "-p", 0))


def sparse(rows: int = 2000, columns: int = 20_000) -> dict[str, object]:
    random, file = np.random.default_rng(0), new_folder() / "words.arff"
    header = "".join(f"@attribute w{at} numeric\n" for at in range(columns)) + "@attribute class {a,b}\n"
    filled = (np.sort(random.choice(columns, 30, replace=False)) for _ in range(rows))
    lines = ("{" + "".join(f"{at} 1," for at in each) + f"{columns} {'ab'[each[0] % 2]}}}\n" for each in filled)
    file.write_text(f"@relation words\n{header}@data\n" + "".join(lines))
    return row(f"tune sparse ARFF, {rows:,} by {columns:,}", tune(file, "--learner", "NaiveBayesMultinomial"))


def limits() -> Figures:
    """Each is refused under a cap of 2 GB on the address space."""
    folder = new_folder()
    with (folder / "size.csv").open("wb") as file:
        file.truncate(5 * 2**30)
    (folder / "unpacked-size.csv.gz").write_bytes(gzip.compress(b"1,a\n" * 2**22) * 260)
    (folder / "line.csv.gz").write_bytes(gzip.compress(b"x" * 2**24) * 100)
    (folder / "columns.csv.gz").write_bytes(gzip.compress((b"1," * 2_000_000 + b"\n") * 100))
    (folder / "columns.arff").write_text("@relation r\n" + "".join(f"@attribute a{n} real\n" for n in range(10**6)))
    for file in sorted(folder.iterdir()):
        started = time.perf_counter()
        command = ["prlimit", f"--as={2 * 2**30}", sys.executable, "-m", "wekatune", "data", "show", file]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 2 and ("limit" in done.stderr or "MB long" in done.stderr), done.stderr
        yield {"job": f"refuse {file.name}", "seconds": round(time.perf_counter() - started, 1)}


def run(sizes: tuple[int, ...] = (100_000, 1_000_000)) -> Figures:
    yield sparse()
    yield from reading_and_predicting(sizes)
    yield from limits()
