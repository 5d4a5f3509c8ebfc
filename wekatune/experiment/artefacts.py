"""The files that a dataset leaves beside its record: a model with its text and predictions, or the folds."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from wekatune.backends.weka.command_line import training_command
from wekatune.backends.weka.stateless import is_stateless
from wekatune.core.dataset import Dataset, Ints
from wekatune.core.files import file_stem
from wekatune.core.folder import OutputFolder
from wekatune.data.arff_output import arff_lines
from wekatune.data.csv_output import csv_lines, plain_rows
from wekatune.experiment.plan import BASELINE, METHOD, YARDSTICK
from wekatune.experiment.scoring import ScoringFolds
from wekatune.experiment.tune_dataset import Tuned
from wekatune.model.build import Trained
from wekatune.model.file import to_bytes, warn_if_unloadable
from wekatune.model.model import Model
from wekatune.model.prediction import renamed_apart


def save_model(out: OutputFolder, tuned: Tuned, model: Model) -> Path:
    """Returns where the model itself went."""
    stem = file_stem(tuned.folds.split.name)
    content = to_bytes(model)
    path = out.write(f"models/{stem}.model", content)
    choice = tuned.final.fit.choice
    of_weka = [learner for learner in choice.voters or [choice.learner] if learner.is_wekas]
    if not all(map(is_stateless, of_weka)):  # the classes listed as stateless are all known to load
        warn_if_unloadable(content, path)
    if model.metadata.decision.rule:  # in plain Weka, the rule leaves only probabilities of 0 and 1
        out.write(f"models/{stem}.probabilities.model", to_bytes(model.without_rule()))
    _save_text(out, tuned, stem, rebuilt=path.with_suffix(".rebuilt.model"))
    predictions = prediction_frame(tuned)
    out.write(f"predictions/{stem}.csv", csv_lines([list(predictions), *plain_rows(predictions)]))
    return path


def _save_text(out: OutputFolder, tuned: Tuned, stem: str, rebuilt: Path) -> None:
    """The model as text, after any Weka command that rebuilds it from an ARFF file of its training rows."""
    split = tuned.folds.split
    final = tuned.final
    training_file = split.arff
    if training_file is None:
        training_file = out.write(f"models/{stem}.arff", "".join(arff_lines(split.train, split.name)))
    learner = final.fit.choice.learner
    if learner.is_wekas:
        lines = ["Rebuild it with:", training_command(learner, training_file, split.train.class_index, rebuilt)]
        if final.decision.calibration or final.decision.rule:
            lines.append("That gives the model below, without the calibration or the decision rule around it.")
    else:
        lines = [
            "No Weka command rebuilds this model, since Weka did not train the members that say so below.",
            f"Plain Weka loads it and predicts the same, for rows in the form of {training_file}.",
        ]
    if not _is_ascii(split.train):
        lines.append("The ARFF is in UTF-8. For Weka's windows on Windows, set fileEncoding=utf-8 in RunWeka.ini.")
    out.write(f"models/{stem}.txt", "\n".join([*lines, "", final.fit.fitted.facts.text]))


def _is_ascii(dataset: Dataset) -> bool:
    declared = (text for attribute in dataset.attributes for text in (attribute.name, *(attribute.labels or ())))
    return all(map(str.isascii, chain(declared, *dataset.texts_by_column.values())))


def prediction_frame(tuned: Tuned, *, typed: bool = False) -> pd.DataFrame:
    """Each test row in its file's order, with the columns that were not learnt from.

    `typed` gives the labels the type that the class had in Python, such as whole numbers.
    """
    folds = tuned.folds
    rows = folds.test_rows
    target = folds.split.schema.target
    names = [target.typed(label) if typed and label in target.labels else label for label in tuned.result.labels]
    name_of_label = np.array([*names, ""], dtype=object)  # -1 is unlabelled or unclassified

    actual = np.nan_to_num(np.concatenate(folds.actual), nan=-1).astype(int)
    predicted = _labels(tuned.scored[METHOD])
    probabilities = np.vstack([trained.probabilities for trained in tuned.scored[METHOD]])
    answers = {
        "row": rows + 1,
        "actual": name_of_label[actual].tolist(),
        "predicted": name_of_label[predicted].tolist(),
        "probability": probabilities[np.arange(len(rows)), predicted],
        "baseline_predicted": name_of_label[_labels(tuned.scored[BASELINE])].tolist(),
        "nb_predicted": name_of_label[_labels(tuned.scored[YARDSTICK])].tolist(),
    }
    for label, column in zip(target.labels, probabilities.T, strict=True):
        answers[f"probability_{label}"] = column

    unused = folds.split.test_extras if folds.estimate == "test part" else folds.split.train_extras
    inputs = renamed_apart({name: cells[rows] for name, cells in unused.items()}, answers)
    return pd.DataFrame(answers | inputs).sort_values("row", kind="stable", ignore_index=True)


def _labels(by_fold: Sequence[Trained]) -> Ints:
    return np.concatenate([trained.decision.labels(trained.probabilities) for trained in by_fold])


def save_folds(out: OutputFolder, folds: ScoringFolds) -> None:
    """For each row, the fold that tests it in each repeat, so that another program can use the same folds."""
    _, first_test = folds.folds[0]
    repeats = len(folds.repeats)
    tested_in = np.full((len(first_test.dataset), repeats), "", dtype=object)
    for number, (_, test) in folds.numbered.items():
        tested_in[test.index, number.repeat - 1] = number.fold
    header = ["row", *(f"repeat_{repeat}" for repeat in range(1, repeats + 1))]
    lines = ([row, *numbers] for row, numbers in enumerate(tested_in.tolist(), start=1))
    out.write(f"folds/{file_stem(folds.split.name)}.csv", csv_lines([header, *lines]))
