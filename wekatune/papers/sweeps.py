"""The options that the boosting paper varied."""

from wekatune.search.grid.method import GridMethod
from wekatune.search.method import Method

_AXES = {
    "P": "10:100:10",
    "I": "10:50:10",
    "Q": "on,off",
    "W": "DecisionStump,J48",
    "base.C": "0.1:0.5:0.05",
    "base.M": "1:4:1",
    "base.N": "1:5:1",
}


def papers_axes(method: Method) -> dict[str, str]:
    """Empty unless the method's learner is the paper's, AdaBoostM1 over J48."""
    if not isinstance(method, GridMethod):
        return {}
    learner = method.parsed_learner
    if learner.name.endswith(".AdaBoostM1") and learner.base and learner.base.name.endswith(".J48"):
        return _AXES
    return {}
