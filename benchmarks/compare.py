"""`compare` on two cores beside Weka's Experimenter, which uses one: 6 learners, 10 datasets, 10 times 10 folds."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import time_plain_weka, time_wekatune
from benchmarks.common import CORES, DEVELOPMENT, Figures, new_folder
from wekatune.backends.weka import arff, learners
from wekatune.backends.weka.jvm import Java, java
from wekatune.data.arff_output import write_arff
from wekatune.data.splits import find_sources, load

LEARNERS = ("J48", "NaiveBayes", "IBk", "JRip", "SMO", "RandomForest")
DATASETS = (
    "breast-cancer",
    "credit-a",
    "colic",
    "diabetes",
    "glass",
    "heart-c",
    "hepatitis",
    "ionosphere",
    "sonar",
    "vote",
)


def write_whole_datasets(names: Sequence[str]) -> Path:
    """Return a folder with one file for each dataset, since the Experimenter knows no training and test parts."""
    folder = new_folder()
    for source in find_sources([DEVELOPMENT], names):
        write_arff(folder / f"{source.name}.arff", load(source).joined(), source.name)
    return folder


def write_experiment(path: Path, data_files: Sequence[Path], results_file: Path) -> None:
    """Save the experiment as the Experimenter's Setup tab does."""
    evaluator = java("weka.experiment.ClassifierSplitEvaluator")()
    producer = java("weka.experiment.CrossValidationResultProducer")()
    producer.setSplitEvaluator(evaluator)
    listener = java("weka.experiment.InstancesResultListener")()
    listener.setOutputFile(java_file(results_file))

    experiment = java("weka.experiment.Experiment")()
    experiment.setResultProducer(producer)
    experiment.setResultListener(listener)
    for file in data_files:
        experiment.getDatasets().addElement(java_file(file))

    # The experiment sets producer.splitEvaluator.classifier to each learner in turn.
    classifiers = [learners.create(learners.parse(learner)) for learner in LEARNERS]
    experiment.setPropertyPath(
        [property_node(producer, "splitEvaluator", evaluator), property_node(evaluator, "classifier", classifiers[0])]
    )
    classifier_array = java("weka.classifiers.Classifier")[:]
    experiment.setPropertyArray(classifier_array(classifiers))
    experiment.setUsePropertyIterator(True)
    java("weka.experiment.Experiment").write(str(path), experiment)


def java_file(path: Path) -> Java:
    return java("java.io.File")(str(path))


def property_node(owner: Java, name: str, value: Java) -> Java:
    descriptor = java("java.beans.PropertyDescriptor")(name, owner.getClass())
    return java("weka.experiment.PropertyNode")(value, descriptor, owner.getClass())


def experimenter_errors(results_file: Path) -> pd.Series:
    """Return each fold's error in percent, in the order of `compare`'s table of folds."""
    attributes, values, _ = arff.parse(results_file.read_text())
    results = pd.DataFrame(values, columns=[attribute.name for attribute in attributes])
    return results.sort_values(["Key_Dataset", "Key_Scheme", "Key_Run", "Key_Fold"]).Percent_incorrect


def run(datasets: Sequence[str] = DATASETS) -> Iterator[Figures]:
    data = write_whole_datasets(datasets)
    out = new_folder()
    experiment_file = out / "setup.exp"
    results_file = out / "weka.arff"
    write_experiment(experiment_file, sorted(data.iterdir()), results_file)

    learner_flags = [f"--learner={learner}" for learner in LEARNERS]
    ours = time_wekatune("compare", data, *learner_flags, "--out", out)
    yield {"run": "compare", "cores": len(CORES), "seconds": ours.seconds}

    for cores in (CORES[:1], CORES):  # given a second core, Java compiles and collects garbage there
        theirs = time_plain_weka("weka.experiment.Experiment", "-l", experiment_file, "-r", cores=cores)
        yield {
            "run": "the Experimenter",
            "cores": len(cores),
            "seconds": theirs.seconds,
            "times": theirs.seconds / ours.seconds,
        }

    folds = pd.read_csv(out / "tables/comparison-folds.csv")
    np.testing.assert_allclose(100 * folds.error, experimenter_errors(results_file), atol=1e-5)
    yield {"folds with equal errors": len(folds)}
