"""The groups of options that each command takes, on the command line and in Python alike."""

from dataclasses import dataclass

from wekatune.options.groups import (
    AnswerOptions,
    Breakdown,
    ColumnKinds,
    ColumnUse,
    ComparisonDesign,
    CostMatrix,
    DaskClient,
    Datasets,
    DecisionOptions,
    Dialect,
    FixedSetting,
    Folds,
    Heap,
    Independence,
    InnerFolds,
    MethodName,
    MethodOptions,
    MissingSpellings,
    NewDecision,
    Roles,
    Scoring,
    SearchOptions,
    Selection,
    Structure,
    TaskCap,
    TimeLimit,
    Workplace,
)

# A dataclass lists the fields of its last base first, so read the bases from right to left for the order in the help.


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Dialect, ColumnKinds, ColumnUse):
    """For any command that reads a training table."""


@dataclass(frozen=True, kw_only=True)
class ModelOptions(TimeLimit, DecisionOptions, SearchOptions, MethodOptions):
    """What shapes a model. `tune`, `evaluate` and the estimator share these."""


@dataclass(frozen=True, kw_only=True)
class TuneOptions(
    Workplace, Dialect, Independence, Structure, ColumnKinds, ColumnUse, ModelOptions, Breakdown, Scoring, Datasets
):
    pass


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(TuneOptions, FixedSetting):
    pass


@dataclass(frozen=True, kw_only=True)
class CvOptions(
    Workplace,
    Dialect,
    Independence,
    Structure,
    ColumnKinds,
    ColumnUse,
    DecisionOptions,
    InnerFolds,
    SearchOptions,
    MethodOptions,
    Selection,
):
    pass


@dataclass(frozen=True, kw_only=True)
class EstimatorOptions(DaskClient, MissingSpellings, ColumnKinds, ModelOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class ExperimentOptions(Dialect, Independence, Roles, CostMatrix, ComparisonDesign, Selection):
    """What shapes a comparison's results. An experiment file may set any of these."""


@dataclass(frozen=True, kw_only=True)
class CompareOptions(Workplace, ExperimentOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class CappedCompareOptions(TaskCap, CompareOptions):
    """For the command line alone: a cap starts worker processes, each of which would run a caller's script again."""


@dataclass(frozen=True, kw_only=True)
class SweepOptions(Workplace, Structure, ReadOptions, Folds, MethodName, Selection):
    pass


@dataclass(frozen=True, kw_only=True)
class ProfileOptions(TaskCap, Workplace, Structure, ReadOptions, Folds, Selection):
    pass


@dataclass(frozen=True, kw_only=True)
class ShowOptions(ReadOptions, Selection):
    pass


@dataclass(frozen=True, kw_only=True)
class RecommendOptions(Heap, ReadOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class ApplyOptions(Heap, Dialect):
    """For the commands that apply a saved model to a file."""


@dataclass(frozen=True, kw_only=True)
class PredictOptions(ApplyOptions, NewDecision, AnswerOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(ApplyOptions, NewDecision, Breakdown):
    pass


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Heap, NewDecision):
    pass
