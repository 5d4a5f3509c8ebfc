"""Reading and predicting at 100,000 and 1,000,000 rows of 20 columns, beside plain Weka."""

import os
import sys
from pathlib import Path

from benchmarks.measure import measure, new_folder, tune, wekatune
from benchmarks.scale import synthetic
from wekatune.backends.weka.installation import jars


def write(rows: int, folder: str) -> None:
    frame = synthetic(rows, 20)
    text = frame.to_csv(index=False)
    header = "".join(f"@attribute {name} numeric\n" for name in frame.columns[:-1]) + "@attribute label {no,yes}\n"
    (Path(folder) / "table.csv").write_text(text)
    (Path(folder) / "table.arff").write_text(f"@relation table\n{header}@data\n" + text.partition("\n")[2])


def tables(rows: int) -> Path:
    """Written by a child: a command's peak memory starts from that of the process that launches it."""
    folder = new_folder()
    measure(sys.executable, "-c", f"from benchmarks.files import write; write({rows}, {str(folder)!r})")
    return folder


def run() -> list[dict[str, object]]:
    training = tables(2000)
    tune(training / "table.arff", "--learner", "AdaBoostM1 -Q -W J48", out=training)
    model, found = training / "models/table.model", []
    weka = ["java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", os.pathsep.join(map(str, jars()))]
    for rows in (100_000, 1_000_000):
        arff, csv = (folder := tables(rows)) / "table.arff", folder / "table.csv"
        runs = {
            "read ARFF": wekatune("data", "show", arff),
            "read CSV": wekatune("data", "show", csv),
            "predict ARFF": wekatune("predict", model, arff),
            "predict CSV": wekatune("predict", model, csv),
            "plain Weka, predict ARFF": measure(
                *weka, "weka.classifiers.meta.AdaBoostM1", "-l", model, "-T", arff, "-p", 0
            ),
        }
        assert runs["predict ARFF"].output.read_text() == runs["predict CSV"].output.read_text()
        found += [
            {"job": job, "rows": rows, "seconds": round(m.seconds, 1), "MB": m.peak_mb} for job, m in runs.items()
        ]
    return sorted(found, key=lambda row: list(runs).index(row["job"]))
