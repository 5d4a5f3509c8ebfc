"""The commands with which plain Weka fits, cross-validates and applies a learner."""

import os
from pathlib import Path

from wekatune.backends.weka.installation import jars
from wekatune.backends.weka.jvm import WEKA_FLAGS
from wekatune.core.learner import Learner
from wekatune.core.shell import command_line

_IN_ONE_BATCH = "-force-batch-training"  # or some learners would take a row at a time


def training_command(learner: Learner, training_file: Path, class_index: int, model_file: Path) -> str:
    return _command(learner, class_index, ["-t", training_file, "-no-cv", "-d", model_file, _IN_ONE_BATCH])


def cross_validation_command(learner: Learner, file: Path, class_index: int, folds: int, seed: int) -> str:
    return _command(learner, class_index, ["-t", file, "-x", str(folds), "-s", str(seed), "-v", _IN_ONE_BATCH])


def prediction_command(classifier: str, model_file: Path, file: Path, class_index: int) -> str:
    output = "weka.classifiers.evaluation.output.prediction.CSV"
    return _command(Learner(classifier), class_index, ["-l", model_file, "-T", file, "-classifications", output])


def _command(learner: Learner, class_index: int, flags: list[str | Path]) -> str:
    class_path = os.pathsep.join(map(str, jars()))
    java = ["java", *WEKA_FLAGS, "-Dfile.encoding=UTF-8", "-cp", class_path]
    launcher = ["weka.Run", "-no-scan"]  # unlike the learner's own class, it loads the installed packages
    return command_line([*java, *launcher, learner.name, "-c", str(class_index + 1), *flags, *learner.arguments])
