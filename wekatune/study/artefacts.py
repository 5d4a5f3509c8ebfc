"""The files that a scored dataset leaves: its model, the model's text, and its predictions."""

import os
import shlex
from pathlib import Path

import numpy as np

from wekatune.bridge import jvm
from wekatune.data import arff
from wekatune.data.csv_output import csv_lines
from wekatune.data.model import model_file
from wekatune.files import file_stem, write
from wekatune.search.metrics import predicted_classes
from wekatune.study.scoring import Scored


def model_path(out: Path, dataset: str, suffix: str = "model") -> Path:
    return out / "models" / f"{file_stem(dataset)}.{suffix}"


def save_artefacts(out: Path, scored: Scored) -> None:
    split = scored.split
    assert scored.model.model is not None
    write(model_path(out, split.name), model_file(scored.model.model, split.schema))
    if split.arff is None:
        arff.write(model_path(out, split.name, "arff"), split.train, split.name)
    text = f"Rebuild it with:\n{weka_command(out, scored)}\n\n{scored.model.facts['text']}"
    write(model_path(out, split.name, "txt"), text.encode(errors="replace"))
    write(out / "predictions" / f"{file_stem(split.name)}.csv", csv_lines(prediction_rows(scored)))


def weka_command(out: Path, scored: Scored) -> str:
    split, learner = scored.split, scored.learner
    return shlex.join(
        [
            *("java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-Dfile.encoding=UTF-8"),
            *("-cp", os.pathsep.join(map(str, jvm.jars())), learner.name),
            *(
                "-t",
                str(split.arff or model_path(out, split.name, "arff")),
                "-c",
                str(split.train.class_index + 1),
            ),
            *("-no-cv", "-d", str(model_path(out, split.name, "rebuilt.model")), *learner.arguments),
        ]
    )


def prediction_rows(scored: Scored) -> list[tuple[object, ...]]:
    """A header, then each test row in its file's order."""
    labels = np.array([*scored.result.labels, ""], dtype=object)  # -1 is unlabelled or unclassified
    columns = {
        "row": scored.rows + 1,
        "actual": labels[np.nan_to_num(scored.actual, nan=-1).astype(int)],
        "predicted": labels[predicted_classes(scored.probabilities["tuned"])],
        "probability": scored.probabilities["tuned"].max(axis=1),
        "baseline_predicted": labels[predicted_classes(scored.probabilities["baseline"])],
        "nb_predicted": labels[predicted_classes(scored.probabilities["nb"])],
    }
    order = np.argsort(scored.rows)
    return [tuple(columns), *zip(*(column[order].tolist() for column in columns.values()), strict=True)]
