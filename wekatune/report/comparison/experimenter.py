"""A comparison's folds as the ARFF that the Analyse tab of Weka's Experimenter opens."""

import numpy as np
import pandas as pd

from wekatune.core.dataset import Attribute, Dataset
from wekatune.data.arff_output import arff_lines
from wekatune.experiment.record import Run
from wekatune.metrics.registry import measures
from wekatune.report.rows import fold_rows
from wekatune.search.grid.method import GridMethod


def _experimenter_columns() -> dict[str, str]:
    """The Experimenter's name for each column of `fold_rows` that it has too."""
    of_measures = {
        name.replace("-", "_"): measure.experimenter_column
        for name, measure in measures().items()
        if measure.experimenter_column
    }
    return {
        "train_rows": "Number_of_training_instances",
        "test_rows": "Number_of_testing_instances",
        **of_measures,
        "testing_time": "UserCPU_Time_testing",
    }


def experimenter_arff(run: Run) -> str:
    folds = pd.DataFrame(fold_rows(run))
    attributes = []
    columns = []
    for name, key in _key_columns(run, folds).items():
        codes, labels = pd.factorize(key.astype(str))
        attributes.append(Attribute(name, tuple(labels)))
        columns.append(codes)
    for name, scores in _score_columns(folds).items():
        attributes.append(Attribute(name))
        columns.append(scores.to_numpy(dtype=float))
    dataset = Dataset(tuple(attributes), np.column_stack(columns), np.ones(len(folds)), class_index=0)
    return "".join(arff_lines(dataset, "InstanceResultListener"))


def _key_columns(run: Run, folds: pd.DataFrame) -> dict[str, pd.Series]:
    """The nominal columns by which the Experimenter tells the rows apart."""
    learners = {
        contender.name: contender.learner
        for contender in run.plan.contenders
        if isinstance(contender, GridMethod) and contender.learner != contender.name
    }
    return {
        "Key_Dataset": folds["dataset"],
        "Key_Run": folds["repeat"],
        "Key_Fold": folds["fold"],
        "Key_Scheme": folds["contender"],
        "Key_Scheme_options": folds["contender"].map(lambda name: learners.get(name, "")),
        "Key_Scheme_version_ID": pd.Series("wekatune", folds.index),
    }


def _score_columns(folds: pd.DataFrame) -> dict[str, pd.Series]:
    columns = {
        "Percent_correct": 100 * (1 - folds["error"] - folds["unclassified"]),
        "Percent_incorrect": 100 * folds["error"],
        "Percent_unclassified": 100 * folds["unclassified"],
    }
    for our_name, their_name in _experimenter_columns().items():
        if our_name in folds:
            columns[their_name] = folds[our_name]
    return columns
