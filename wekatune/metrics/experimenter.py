"""The columns of Weka's Experimenter that score one class, or an average over the classes.

Where a class is never predicted in a fold, they leave its precision, F1 score and MCC undefined. A search needs a
score for every setting, so the registry's functions take those as 0.
"""

import math

from wekatune.metrics import by_class
from wekatune.metrics.predictions import Predictions

_NAMES: dict[by_class.ByClass, tuple[str, str]] = {
    by_class.precision: ("IR_precision", "Weighted_avg_IR_precision"),
    by_class.recall: ("IR_recall", "Weighted_avg_IR_recall"),
    by_class.specificity: ("True_negative_rate", "Weighted_avg_true_negative_rate"),
    by_class.f1: ("F_measure", "Weighted_avg_F_measure"),
    by_class.mcc: ("Matthews_correlation", "Weighted_avg_matthews_correlation"),
    by_class.roc_area: ("Area_under_ROC", "Weighted_avg_area_under_ROC"),
    by_class.prc_area: ("Area_under_PRC", "Weighted_avg_area_under_PRC"),
}


def class_columns(predictions: Predictions) -> dict[str, float]:
    """Those of one class are of the positive class. Without one they are of the first, as in the Experimenter."""
    columns = {}
    for score, (of_one_class, weighted) in _NAMES.items():
        scores = score(predictions)
        columns[of_one_class] = float(scores[predictions.positive or 0])
        columns[weighted] = by_class.weighted_average(scores, predictions)
    occurring = by_class.f1(predictions)[predictions.confusion.any(axis=1)]
    columns["Unweighted_macro_avg_F_measure"] = float(occurring.mean()) if len(occurring) else math.nan
    return columns
