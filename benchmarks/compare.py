"""`compare` on two cores beside Weka's Experimenter, which uses one: 6 learners, 10 datasets, 10 times 10 folds."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import CORES, DEVELOPMENT, Figures, measure, new_folder, wekatune
from wekatune.backends.weka import arff as weka_arff
from wekatune.backends.weka.installation import jars
from wekatune.backends.weka.jvm import WEKA_FLAGS, java
from wekatune.backends.weka.learners import create, parse
from wekatune.data.arff_output import write_arff
from wekatune.data.splits import find_sources, load

LEARNERS = ["J48", "NaiveBayes", "IBk", "JRip", "SMO", "RandomForest"]
DATASETS = "breast-cancer credit-a colic diabetes glass heart-c hepatitis ionosphere sonar vote"


def save_experiment(files: list[Path], results: Path, path: Path) -> None:
    """As the Experimenter's Setup tab saves it."""
    producer, listener = (
        java(f"weka.experiment.{name}")() for name in ("CrossValidationResultProducer", "InstancesResultListener")
    )
    producer.setSplitEvaluator(java("weka.experiment.ClassifierSplitEvaluator")())
    listener.setOutputFile(java("java.io.File")(str(results)))
    experiment = java("weka.experiment.Experiment")()
    experiment.setResultProducer(producer)
    experiment.setResultListener(listener)
    steps = [
        (producer.getSplitEvaluator(), "splitEvaluator", producer),
        (create(parse("J48")), "classifier", producer.getSplitEvaluator()),
    ]
    node, descriptor = java("weka.experiment.PropertyNode"), java("java.beans.PropertyDescriptor")
    experiment.setPropertyPath(
        [node(value, descriptor(name, owner.getClass()), owner.getClass()) for value, name, owner in steps]
    )
    experiment.setPropertyArray(java("weka.classifiers.Classifier")[:]([create(parse(each)) for each in LEARNERS]))
    experiment.setUsePropertyIterator(True)
    for file in files:
        experiment.getDatasets().addElement(java("java.io.File")(str(file)))
    java("weka.experiment.Experiment").write(str(path), experiment)


def run(datasets: str = DATASETS) -> Figures:
    folder, scratch = new_folder(), new_folder()
    for source in find_sources([DEVELOPMENT], datasets.split()):
        write_arff(folder / f"{source.name}.arff", load(source).joined(), source.name)
    save_experiment(sorted(folder.iterdir()), scratch / "weka.arff", scratch / "setup.exp")
    weka = ["java", *WEKA_FLAGS, "-cp", os.pathsep.join(map(str, jars())), "weka.experiment.Experiment"]
    ours = wekatune("compare", folder, *(flag for each in LEARNERS for flag in ("--learner", each)), "--out", scratch)
    yield {"run": "compare", "cores": len(CORES), "seconds": ours.seconds}
    for cores in (CORES[:1], CORES):  # given a second core, Java compiles and collects garbage there
        seconds = measure(*weka, "-l", scratch / "setup.exp", "-r", cores=cores).seconds
        yield {"run": "the Experimenter", "cores": len(cores), "seconds": seconds, "times": seconds / ours.seconds}

    declared, columns, _ = weka_arff.parse((scratch / "weka.arff").read_text())
    results = pd.DataFrame(columns, columns=[each.name for each in declared])
    in_our_order = results.sort_values(["Key_Dataset", "Key_Scheme", "Key_Run", "Key_Fold"])
    folds = pd.read_csv(scratch / "tables/comparison-folds.csv")
    np.testing.assert_allclose(100 * folds.error, in_our_order.Percent_incorrect, atol=1e-5)
    yield {"folds with equal errors": len(folds)}
