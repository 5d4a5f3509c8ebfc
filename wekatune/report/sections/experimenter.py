"""A comparison's folds as the ARFF that the Analyse tab of Weka's Experimenter opens."""

import pandas as pd

from wekatune.core.dataset import Attribute, Dataset
from wekatune.data.arff_output import arff_lines
from wekatune.experiment.run import Run
from wekatune.report.sections.rows import fold_rows

_SAME_FIGURES = {
    "train_rows": "Number_of_training_instances",
    "test_rows": "Number_of_testing_instances",
    "kappa": "Kappa_statistic",
    "auc": "Weighted_avg_area_under_ROC",
    "log_loss": "SF_mean_scheme_entropy",
    "balanced_error": "Balanced_error",
    "cost": "Average_cost",
    "training_time": "UserCPU_Time_training",
    "testing_time": "UserCPU_Time_testing",
}


def experimenter_arff(run: Run) -> str:
    folds = pd.DataFrame(fold_rows(run))
    described = {each.name: each.learner for each in run.plan.contenders if each.learner != each.name}
    keys = {
        "Key_Dataset": folds.dataset,
        "Key_Run": folds["repeat"],
        "Key_Fold": folds.fold,
        "Key_Scheme": folds.contender,
        "Key_Scheme_options": folds.contender.map(lambda name: described.get(name, "")),
        "Key_Scheme_version_ID": pd.Series("wekatune", folds.index),
    }
    figures = {
        "Percent_correct": 100 * (1 - folds.error - folds.unclassified),
        "Percent_incorrect": 100 * folds.error,
        "Percent_unclassified": 100 * folds.unclassified,
        **{theirs: folds[ours] for ours, theirs in _SAME_FIGURES.items() if ours in folds},
    }
    coded = {name: pd.factorize(column.astype(str)) for name, column in keys.items()}
    attributes = [*(Attribute(name, tuple(labels)) for name, (_, labels) in coded.items()), *map(Attribute, figures)]
    values = pd.DataFrame({name: codes for name, (codes, _) in coded.items()} | figures).to_numpy(dtype=float)
    table = Dataset(tuple(attributes), values, pd.Series(1.0, folds.index).to_numpy(), class_index=0)
    return "".join(arff_lines(table, "InstanceResultListener"))
