"""The commands with which plain Weka fits and cross-validates a learner."""

import os
from pathlib import Path

from wekatune.backends.weka.installation import jars
from wekatune.backends.weka.jvm import WEKA_FLAGS
from wekatune.core.learner import Learner
from wekatune.core.shell import command_line


def training_command(learner: Learner, training_file: Path, class_index: int, model_file: Path) -> str:
    return _command(learner, training_file, class_index, ["-no-cv", "-d", str(model_file)])


def cross_validation_command(learner: Learner, file: Path, class_index: int, folds: int, seed: int) -> str:
    return _command(learner, file, class_index, ["-x", str(folds), "-s", str(seed), "-v"])


def _command(learner: Learner, file: Path, class_index: int, flags: list[str]) -> str:
    class_path = os.pathsep.join(map(str, jars()))
    java = ["java", *WEKA_FLAGS, "-Dfile.encoding=UTF-8", "-cp", class_path]
    launcher = ["weka.Run", "-no-scan"]  # unlike the learner's own class, it loads the installed packages
    data = ["-t", str(file), "-c", str(class_index + 1)]
    in_one_batch = "-force-batch-training"  # or some learners would take a row at a time
    return command_line([*java, *launcher, learner.name, *data, *flags, in_one_batch, *learner.arguments])
