"""A comparison's folds as the ARFF that the Analyse tab of Weka's Experimenter opens."""

import numpy as np
import pandas as pd

from wekatune.core.dataset import Attribute, Dataset
from wekatune.data.arff_output import arff_lines
from wekatune.experiment.record import Entry, Result, Run
from wekatune.metrics.registry import measures
from wekatune.search.kinds import AnyMethod

_KEY = "Key_"
"""How the columns start by which the Experimenter tells the rows apart. They are nominal."""


def experimenter_arff(run: Run) -> str:
    parts = [
        _folds_of(result, contender, entry)
        for result in run.results
        for contender, entry in zip(run.plan.contenders, result.entries, strict=False)
        if entry.by_fold
    ]
    folds = pd.concat(parts)
    attributes = []
    columns = []
    for name, cells in folds.items():
        if name.startswith(_KEY):
            codes, labels = pd.factorize(cells.astype(str))
            attributes.append(Attribute(name, tuple(labels)))
            columns.append(codes)
        else:
            attributes.append(Attribute(name))
            columns.append(cells.to_numpy(dtype=float))
    dataset = Dataset(tuple(attributes), np.column_stack(columns), np.ones(len(folds)), class_index=0)
    return "".join(arff_lines(dataset, "InstanceResultListener"))


def _folds_of(result: Result, contender: AnyMethod, entry: Entry) -> pd.DataFrame:
    keys = {
        "Key_Dataset": result.dataset,
        "Key_Run": result.folds.repeat,
        "Key_Fold": result.folds.numbers,
        "Key_Scheme": contender.name,
        "Key_Scheme_options": "" if contender.description == contender.name else contender.description,
        "Key_Scheme_version_ID": "wekatune",
    }
    scores = {
        "Number_of_training_instances": result.folds.train,
        "Number_of_testing_instances": result.folds.test,
        "Percent_unclassified": 100 * np.array(entry.by_fold["unclassified"], dtype=float),
        "UserCPU_Time_testing": entry.by_fold["testing-time"],
        **entry.experimenter,
    }
    for name, measure in measures().items():
        if name not in entry.by_fold:
            continue
        by_fold = np.array(entry.by_fold[name], dtype=float)
        if column := measure.column_in_experimenter(has_positive_class=result.positive is not None):
            scores[column] = measure.format.scale * by_fold
        else:
            scores[measure.title.capitalize().replace(" ", "_")] = by_fold
    scores.setdefault("Percent_correct", 100 - scores["Percent_incorrect"] - scores["Percent_unclassified"])
    return pd.DataFrame(keys | {name: np.array(values, dtype=float) for name, values in scores.items()})
