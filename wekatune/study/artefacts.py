"""The files that a scored dataset leaves: its model, the model's text, and its predictions."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wekatune.bridge import jvm
from wekatune.data import arff
from wekatune.data.csv_output import csv_lines
from wekatune.data.model import model_file, warn_if_unloadable
from wekatune.files import file_stem
from wekatune.folder import OutputFolder
from wekatune.search.metrics import predicted_classes
from wekatune.study.scoring import Scored


@dataclass(frozen=True)
class SavedModel:
    path: Path
    weka_command: str


def save_artefacts(out: OutputFolder, scored: Scored) -> SavedModel:
    split, stem = scored.split, file_stem(scored.split.name)
    assert scored.model.model is not None
    content = model_file(scored.model.model, split.schema)
    path = out.write(f"models/{stem}.model", content)
    warn_if_unloadable(content, path)
    training = split.arff or out.write(f"models/{stem}.arff", "".join(arff.as_lines(split.train, split.name)))
    command = _weka_command(scored, training, path.with_suffix(".rebuilt.model"))
    out.write(f"models/{stem}.txt", f"Rebuild it with:\n{command}\n\n{scored.model.facts['text']}")
    out.write(f"predictions/{stem}.csv", csv_lines(prediction_rows(scored)))
    return SavedModel(path, command)


def _weka_command(scored: Scored, training: Path, target: Path) -> str:
    """weka.Run loads the installed packages. Unforced, it would train some learners a row at a time."""
    java = ["java", *jvm.WEKA_FLAGS, "-Dfile.encoding=UTF-8", "-cp", os.pathsep.join(map(str, jvm.jars()))]
    data = ["-t", str(training), "-c", str(scored.split.train.class_index + 1)]
    fit = ["-no-cv", "-force-batch-training", "-d", str(target)]
    return shlex.join([*java, "weka.Run", "-no-scan", scored.learner.name, *data, *fit, *scored.learner.arguments])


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
