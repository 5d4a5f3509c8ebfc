"""The command with which plain Weka fits a learner."""

import os
from pathlib import Path

from wekatune.backends.weka.installation import jars
from wekatune.backends.weka.jvm import WEKA_FLAGS
from wekatune.core.learner import Learner
from wekatune.core.shell import command_line


def training_command(learner: Learner, training_file: Path, class_index: int, model_file: Path) -> str:
    class_path = os.pathsep.join(map(str, jars()))
    java = ["java", *WEKA_FLAGS, "-Dfile.encoding=UTF-8", "-cp", class_path]
    launcher = ["weka.Run", "-no-scan"]  # unlike the learner's own class, it loads the installed packages
    data = ["-t", str(training_file), "-c", str(class_index + 1)]
    fit = ["-no-cv", "-force-batch-training", "-d", str(model_file)]  # or some learners would take a row at a time
    return command_line([*java, *launcher, learner.name, *data, *fit, *learner.arguments])
