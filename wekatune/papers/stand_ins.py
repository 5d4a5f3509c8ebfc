"""The named sets of learners, and the published figures that they stand in for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Published:
    """A row of Hilario and Kalousis's results, with the nearest learner that ships with Weka."""

    learner: str
    error_slope: float
    time_slope: float
    stand_in: str


PUBLISHED = (
    Published("Boosted C5.0", 0.039, 33.58, "AdaBoostM1 -W J48"),
    Published("C5.0 rules", 0.032, 4.76, "PART"),
    Published("C5.0 tree", 0.034, 4.26, "J48"),
    Published("MLP", 0.129, 378.25, "MultilayerPerceptron"),
    Published("RBF network", 0.091, 9595.93, "rbf-network"),
    Published("Linear discriminant", 0.035, 4.92, "ClassificationViaRegression -W LinearRegression"),
    Published("Ltree", 0.041, 14.57, "LMT"),
    Published("IB1", 0.135, 56.98, "IBk"),
    Published("Naive Bayes", 0.000, 3.64, "NaiveBayes"),
    Published("Ripper", 0.017, 98.67, "JRip"),
)
STAND_IN = {row.learner: row.stand_in for row in PUBLISHED}
"""Weka's learner, by the paper's name for the one that it stands in for."""

LEARNER_SETS = {
    "default": ("NaiveBayes", "J48", "IBk", "lb", "AdaBoostM1 -Q -W J48"),
    "study": (*STAND_IN.values(), "lb", "AdaBoostM1 -Q -W J48"),
}
