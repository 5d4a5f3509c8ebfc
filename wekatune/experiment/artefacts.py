"""The files that a dataset leaves beside its record: a model with its text and predictions, or the folds."""

import os
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec.structs import replace

from wekatune.backends.weka import jvm
from wekatune.backends.weka.installation import jars
from wekatune.backends.weka.stateless import is_stateless
from wekatune.core.files import file_stem
from wekatune.core.folder import OutputFolder
from wekatune.core.learner import Learner
from wekatune.data.arff_output import arff_lines
from wekatune.data.csv_output import csv_lines, plain_rows
from wekatune.experiment.run import METHOD
from wekatune.experiment.scoring import Cut
from wekatune.experiment.tuning import Tuned
from wekatune.model.prediction import beside
from wekatune.model.saved import model_file, warn_if_unloadable


def save_model(out: OutputFolder, tuned: Tuned) -> Path:
    split, outcome, choice = tuned.cut.split, tuned.final.outcome, tuned.final.choice
    assert outcome.model is not None and choice is not None
    stem, content = file_stem(split.name), tuned.model_file
    path = out.write(f"models/{stem}.model", content)
    if not is_stateless(choice.learner):  # the classes listed there are known to load
        warn_if_unloadable(content, path)
    training = split.arff or out.write(f"models/{stem}.arff", "".join(arff_lines(split.train, split.name)))
    command = _weka_command(choice.learner, training, split.train.class_index, path.with_suffix(".rebuilt.model"))
    decision, remark = tuned.final.decision, ""
    if decision.calibration or decision.rule:
        remark = "That gives the model below, without the calibration or the decision rule around it.\n"
    if decision.rule:  # in plain Weka, the rule leaves only probabilities of 0 and 1
        without_rule = replace(tuned.note, decision=replace(decision, rule=None))
        out.write(f"models/{stem}.probabilities.model", model_file(outcome.model, without_rule))
    out.write(f"models/{stem}.txt", f"Rebuild it with:\n{command}\n{remark}\n{outcome.facts.text}")
    rows = prediction_frame(tuned)
    out.write(f"predictions/{stem}.csv", csv_lines([list(rows), *plain_rows(rows)]))
    return path


def _weka_command(learner: Learner, training: Path, class_index: int, target: Path) -> str:
    """weka.Run loads the installed packages. Unforced, it would train some learners a row at a time."""
    java = ["java", *jvm.WEKA_FLAGS, "-Dfile.encoding=UTF-8", "-cp", os.pathsep.join(map(str, jars()))]
    data = ["-t", str(training), "-c", str(class_index + 1)]
    fit = ["-no-cv", "-force-batch-training", "-d", str(target)]
    return shlex.join([*java, "weka.Run", "-no-scan", learner.name, *data, *fit, *learner.arguments])


def prediction_frame(tuned: Tuned, *, typed: bool = False) -> pd.DataFrame:
    """Each test row in its file's order, with the columns that were not learnt from."""
    split, rows, target = tuned.cut.split, tuned.cut.rows, tuned.cut.split.schema.target
    names = [target.typed(label) if typed and label in target.labels else label for label in tuned.result.labels]
    labels = np.array([*names, ""], dtype=object)  # -1 is unlabelled or unclassified
    method, baseline, nb = (
        np.concatenate([fit.decision.labels(fit.probabilities) for fit in fits]) for fits in tuned.fits
    )
    probabilities = np.vstack([fit.probabilities for fit in tuned.fits[METHOD]])
    ours = {
        "row": rows + 1,
        "actual": labels[np.nan_to_num(np.concatenate(tuned.cut.actual), nan=-1).astype(int)].tolist(),
        "predicted": labels[method].tolist(),
        "probability": probabilities[np.arange(len(rows)), method],
        "baseline_predicted": labels[baseline].tolist(),
        "nb_predicted": labels[nb].tolist(),
        **{f"probability_{label}": each for label, each in zip(target.labels, probabilities.T, strict=True)},
    }
    extras = split.test_extras if tuned.cut.estimate == "test part" else split.train_extras
    theirs = beside(ours, {name: cells[rows] for name, cells in extras.items()})
    return pd.DataFrame(ours | theirs).sort_values("row", kind="stable", ignore_index=True)


def save_folds(out: OutputFolder, cut: Cut) -> None:
    """For each row, the fold that tests it in each repeat, so that another program can use the same folds."""
    rows = len(cut.folds[0][1].dataset)
    tested_in = np.full((rows, len(cut.repeats)), "", dtype=object)
    for repeat, folds in enumerate(cut.repeats):
        for number, (_, test) in enumerate(folds, start=1):
            tested_in[test.index, repeat] = number
    header = ["row", *(f"repeat_{number}" for number in range(1, len(cut.repeats) + 1))]
    numbered = ([row, *folds] for row, folds in enumerate(tested_in.tolist(), start=1))
    out.write(f"folds/{file_stem(cut.split.name)}.csv", csv_lines([header, *numbered]))
