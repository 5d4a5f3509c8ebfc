"""The files that a dataset leaves beside its record: a model with its text and predictions, or the folds."""

from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from wekatune.backends.weka.command_line import cross_validation_command, training_command
from wekatune.backends.weka.stateless import is_stateless
from wekatune.core.dataset import Dataset, Rows
from wekatune.core.errors import counted
from wekatune.core.files import file_stem
from wekatune.core.folder import OutputFolder
from wekatune.core.notices import log
from wekatune.core.shell import command_line
from wekatune.data.arff_output import arff_lines
from wekatune.data.csv_output import csv_lines, plain_rows
from wekatune.data.splits import Split
from wekatune.experiment.compare_dataset import Compared
from wekatune.experiment.plan import METHOD, Plan
from wekatune.experiment.prediction_frames import contenders_frame, prediction_frame
from wekatune.experiment.record import InPlainWeka
from wekatune.experiment.scoring import ScoringFolds
from wekatune.experiment.tune_dataset import Tuned
from wekatune.model.decision import Decision
from wekatune.model.file import to_bytes, warn_if_unloadable, weka_command
from wekatune.model.model import Model
from wekatune.search.grid import stock

_MOST_LINES = 2000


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
    _save_text(out, tuned, stem, path.with_suffix(".rebuilt.model"), _on_new_rows(content, model, path))
    _save_frame(out, f"predictions/{stem}.csv", prediction_frame(tuned))
    return path


def _on_new_rows(content: bytes, model: Model, path: Path) -> list[str]:
    arff = Path("new-rows.arff")
    return [
        "To apply it in plain Weka, first convert the new rows, here new-rows.csv, and then predict:",
        command_line(["wekatune", "data", "convert", "new-rows.csv", "--like", path, "--out", arff]),
        weka_command(content, model.schema, path, arff),
    ]


def _save_text(out: OutputFolder, tuned: Tuned, stem: str, rebuilt: Path, on_new_rows: list[str]) -> None:
    """The model as text, after any Weka command that rebuilds it from an ARFF file of its training rows."""
    split = tuned.folds.split
    final = tuned.final
    training_file = _as_arff(out, split, "models")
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
    out.write(f"models/{stem}.txt", "\n".join([*lines, "", *on_new_rows, "", _shortened(final.fit.fitted.facts.text)]))


def _shortened(text: str) -> str:
    lines = text.split("\n", _MOST_LINES)
    if len(lines) <= _MOST_LINES:
        return text
    rest = counted(lines.pop().count("\n") + 1, "more line")
    remedy = "For all of them, run the last command above without -classifications and what follows it."
    return "\n".join([*lines, "", f"... and {rest}. {remedy}", ""])


def _as_arff(out: OutputFolder, split: Split, folder: str) -> Path:
    """The training rows as Weka got them. A table's own file would give plain Weka its labels in another order."""
    return split.arff or out.write(
        f"{folder}/{file_stem(split.name)}.arff", "".join(arff_lines(split.train, split.name))
    )


def cv_in_plain_weka(out: OutputFolder, tuned: Tuned, plan: Plan) -> InPlainWeka:
    assert plan.resampling is not None
    dataset = tuned.folds.split.train
    arff = _as_arff(out, tuned.folds.split, "models")
    learner = stock.as_wekas_learner(plan.method, plan.search, Rows.of(dataset))
    choices = [trained.fit.choice for trained in (tuned.final, *tuned.scored[METHOD])]
    skips_settings = any(trial.refusal for choice in choices for trial in choice.trials)  # Weka would stop there
    if learner is None or skips_settings or dataset.is_structured or tuned.final.decision != Decision():
        return InPlainWeka(str(arff))
    folds = plan.resampling
    return InPlainWeka(str(arff), cross_validation_command(learner, arff, dataset.class_index, folds.folds, folds.seed))


def save_comparison(out: OutputFolder, compared: Compared) -> InPlainWeka:
    """The folds, and the rows for the Experimenter."""
    split = compared.folds.split
    _save_folds(out, compared.folds)
    return InPlainWeka(str(_as_arff(out, split.as_one_part(), "folds")))


def save_predictions(out: OutputFolder, compared: Compared, run_name: str) -> None:
    name = f"predictions/{file_stem(compared.result.dataset)}.{run_name}.csv"
    log.info("Each row's predictions: %s", _save_frame(out, name, contenders_frame(compared)))


def _save_frame(out: OutputFolder, name: str, frame: pd.DataFrame) -> Path:
    return out.write(name, csv_lines([list(frame), *plain_rows(frame)]))


def _is_ascii(dataset: Dataset) -> bool:
    declared = (text for attribute in dataset.attributes for text in (attribute.name, *(attribute.labels or ())))
    return all(map(str.isascii, chain(declared, *dataset.texts_by_column.values())))


def _save_folds(out: OutputFolder, folds: ScoringFolds) -> None:
    """For each row, the fold that tests it in each repeat, so that another program can use the same folds."""
    _, first_test = folds.folds[0]
    repeats = len(folds.repeats)
    tested_in = np.full((len(first_test.dataset), repeats), "", dtype=object)
    for number, (_, test) in folds.numbered.items():
        tested_in[test.index, number.repeat - 1] = number.fold
    header = ["row", *(f"repeat_{repeat}" for repeat in range(1, repeats + 1))]
    lines = ([row, *numbers] for row, numbers in enumerate(tested_in.tolist(), start=1))
    out.write(f"folds/{file_stem(folds.split.name)}.csv", csv_lines([header, *lines]))
