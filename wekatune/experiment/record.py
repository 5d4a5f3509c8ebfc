"""The record of a run: contenders by datasets by folds. Every table and page is made from it."""

from typing import Literal, Self

import msgspec
from msgspec.structs import replace

from wekatune.core.tree import TreeNode
from wekatune.data.batch import Failure
from wekatune.execution.machine import Provenance
from wekatune.experiment.plan import BASELINE, METHOD, YARDSTICK, Plan
from wekatune.metrics.curves import ThresholdCurve
from wekatune.metrics.evaluation import Summary
from wekatune.metrics.statistics import wilson_interval
from wekatune.model.decision import Decision
from wekatune.model.explanation import Explanation
from wekatune.model.model import ErrorEstimate
from wekatune.model.rules import Rules
from wekatune.model.subgroups import Breakdown, WeakSubgroup
from wekatune.options.groups import Structure
from wekatune.search.choice import Choice, Trial

VERSION = 3
_ROUNDING = 1e-9
Command = Literal["tune", "evaluate", "compare", "cv"]
Estimate = Literal["test part", "held-out third", "nested cross-validation", "cross-validation"]
DependenceKind = Literal["group", "twins", "time"]


class Entry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One contender on one dataset."""

    refusal: str | None = None
    """Why it has no figures."""
    wrong: float | None = None
    """The weight of its mistakes, over all folds."""
    score: float | None = None
    """By the plan's measure, over all folds together."""
    confusion: list[list[float]] = []
    by_fold: dict[str, list[float | None]] = {}
    """By measure, where there are several folds. An undefined score is None."""
    experimenter: dict[str, list[float | None]] = {}
    """In a comparison, the same for those of the Experimenter's columns that no measure equals here."""
    settings: list[str] = []
    """What it chose in each fold, where it had a choice."""
    partial: bool = False


class SearchSummary(msgspec.Struct, frozen=True, omit_defaults=True):
    """How the saved model was chosen."""

    learner: str
    best: Trial
    model_rows: int
    trials: list[Trial] = []
    votes: dict[str, int] = {}

    @classmethod
    def of(cls, choice: Choice, model_rows: int) -> Self:
        return cls(choice.learner.short, choice.best, model_rows, list(choice.trials), choice.votes)

    @property
    def samples(self) -> list[int]:
        """The rows of each member of the saved model that learnt from fewer than all."""
        of_voters = (trial.sample for trial in self.trials if trial.name in self.votes)
        return [sample for sample in of_voters if sample and sample < self.model_rows]


class FoldSizes(msgspec.Struct, frozen=True):
    """Each list has an entry for each fold."""

    repeat: list[int]
    train: list[int]
    test: list[float]
    """The weight of the labelled test rows."""

    @property
    def numbers(self) -> list[int]:
        """Each fold's number within its repeat, from 1."""
        return [position - self.repeat.index(repeat) + 1 for position, repeat in enumerate(self.repeat)]

    @property
    def test_to_train(self) -> float:
        return sum(self.test) / sum(self.train)


class Dependence(msgspec.Struct, frozen=True):
    """Why random folds would flatter, and a quick learner's error on them and on folds that do not."""

    kind: DependenceKind
    column: str | None
    flattering_error: float
    honest_error: float

    @property
    def cause(self) -> str:
        return {
            "group": f"rows with the same {self.column} are alike",
            "twins": "many rows have an exact twin",
            "time": f"the rows change with {self.column}",
        }[self.kind]

    @property
    def evidence(self) -> str:
        strictly = "on later rows" if self.kind == "time" else "with such rows kept together"
        return (
            f"in a quick trial, a simpler model gets {self.flattering_error:.1%} wrong on random folds, "
            f"but {self.honest_error:.1%} {strictly}"
        )


class ThresholdGain(msgspec.Struct, frozen=True):
    """A metric on the same rows, without a threshold and with the one that `--threshold auto` would choose."""

    metric: str
    without: float
    chosen: float


class ModelAnalysis(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the page for one dataset says of the method's model."""

    positive: int | None
    decision: Decision
    commonest: int
    """The class with the most training rows."""
    scores: dict[str, float | None]
    """By the name of each metric that wekatune had when it made the record."""
    constant: dict[str, float | None]
    """The same, for giving every row the classes' overall shares, and so answering the commonest."""
    constant_costs: list[float] = []
    """The mean cost of always answering each class."""
    threshold_curve: ThresholdCurve | None = msgspec.field(name="tradeoff")
    calibration_curve: list[tuple[float, float]] = msgspec.field(name="reliability")
    gain: ThresholdGain | None = None
    explanation: Explanation | None = None
    used: dict[str, str]
    """The kind of each column that it learnt from."""
    left_out: dict[str, str]
    """Why each other column was not used."""
    target: str = ""
    """The name of the class column."""
    mean_chance: float | None = None
    """The mean probability that it gave the positive class."""
    rules: Rules | None = None
    weak_subgroup: WeakSubgroup | None = None
    model_file: str = ""
    data_file: str = ""
    """These two are for the commands that the page offers."""


class Evaluation(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What `cv` shows beside the confusion matrix."""

    summary: Summary
    by_class: dict[str, list[float | None]]
    """For each score: its value for each class, and last their weighted average."""
    unlabelled_rows: int
    decision: Decision
    model_lines: list[str]
    """The start of the model's text."""
    further_lines: int
    tree: TreeNode | None


class InPlainWeka(msgspec.Struct, frozen=True):
    """How plain Weka gives the same figures."""

    arff: str
    command: str | None = None
    """Of `cv`. There is none where Weka cannot repeat the method or the folds."""


class Result(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All contenders on one dataset."""

    dataset: str
    known_as: str | None = None
    """Its name in a published collection, if its values are found there."""
    checksums: list[str]
    """The checksum of the training part's content, then that of any test part."""
    train_rows: int
    test_rows: int
    features: int
    labels: list[str]
    positive: int | None = None
    estimate: Estimate
    folds: FoldSizes
    rows_digest: str
    """Equal where two results were scored on the same rows, and so may be compared."""
    labelled_rows: int
    independent_rows: float | None = None
    """How many independent rows of equal weight would tell as much about the first contender's error."""
    structure: Structure = msgspec.field(default_factory=Structure)
    """The columns that the folds kept to, whether the user named them or the check found them."""
    dependence: Dependence | None = None
    """What the check found, if the folds kept to it."""
    scored: float
    """The weight of the labelled test rows."""
    entries: list[Entry]
    """One for each of the plan's scored methods. `cv` scores only the first."""
    search: SearchSummary | None = None
    analysis: ModelAnalysis | None = msgspec.field(default=None, name="insight")
    breakdown: Breakdown | None = None
    evaluation: Evaluation | None = None
    in_plain_weka: InPlainWeka | None = None
    classes_differ: bool = False
    """Whether the classes' shares differ sharply between the training and the test part."""
    twin_share: float = 0
    """The share of test rows that training had too. It is 0 unless they are far more than chance gives."""

    @property
    def partial(self) -> bool:
        return any(entry.partial for entry in self.entries)

    @property
    def positive_label(self) -> str | None:
        return None if self.positive is None else self.labels[self.positive]

    def about_unclassified(self, entry: Entry, heading: str) -> str | None:
        """A caution, if the entry's contender gave some rows no label."""
        share = 1 - sum(map(sum, entry.confusion)) / self.scored if entry.confusion else 0
        if share < _ROUNDING:
            return None
        return (
            f"{heading} leaves {share:.1%} of the rows of {self.dataset} unclassified. As in Weka, those count as no "
            "error, so judge it by its accuracy."
        )

    def error(self, position: int) -> float | None:
        wrong = self.entries[position].wrong
        return None if wrong is None else wrong / self.scored

    @property
    def error_estimate(self) -> ErrorEstimate | None:
        """Of the first contender."""
        error = self.error(METHOD)
        if error is None:
            return None
        return ErrorEstimate(error, *wilson_interval(error, self.independent_rows or self.labelled_rows))

    def ratio(self, position: int) -> float | None:
        """The error over Naive Bayes' error. None where there is no score, or Naive Bayes makes no error."""
        wrong = self.entries[position].wrong
        by_yardstick = self.entries[YARDSTICK].wrong
        return wrong / by_yardstick if by_yardstick and wrong is not None else None

    def smoothed_ratio(self, position: int) -> float:
        """For geometric means and log axes, which cannot take 0."""
        wrong = self.entries[position].wrong or 0
        by_yardstick = self.entries[YARDSTICK].wrong or 0
        return (wrong + 0.5) / (by_yardstick + 0.5)


class Run(msgspec.Struct, frozen=True):
    version: int
    command: Command
    name: str
    title: str
    finished: float
    """Seconds since 1970."""
    plan: Plan
    provenance: Provenance
    results: list[Result]
    failures: list[Failure]
    warnings: list[str] = []
    backends: dict[str, float] = {}
    """The share of its tasks that each back end did."""

    @property
    def is_tuning(self) -> bool:
        return self.command in ("tune", "evaluate")

    def heading(self, position: int) -> str:
        """What tables call one of the plan's scored methods."""
        if position == METHOD and self.command != "compare":
            return self.title
        heading = self.plan.scored_methods[position].heading
        is_reshuffled_baseline = position == BASELINE and self.plan.reshuffle is not None
        return f"{heading} reshuffled" if is_reshuffled_baseline else heading

    @property
    def title_phrases(self) -> dict[str, str]:
        rivals = ", ".join(contender.heading for contender in self.plan.contenders[1:])
        shortfalls = {shortfall: shortfall for shortfall in sorted(self.shortfalls)}
        return self.plan.title_phrases | {"rivals": f"against {rivals}"} | shortfalls

    @property
    def shortfalls(self) -> set[str]:
        """Why it may lack the scores of some settings."""
        causes = set()
        if any(result.partial for result in self.results):
            causes.add("partial")
        if self.plan.search.engine == "stock":
            causes.add("stock")
        return causes

    def in_place_of(self, earlier: Self) -> Self | None:
        """It replaces a run of the same plan, if it has all of that run's datasets, contenders and scores."""
        same_plan = self.title == earlier.title and self.plan.title_phrases == earlier.plan.title_phrases
        has_its_datasets = self._datasets >= earlier._datasets
        has_its_contenders = all(contender in self.plan.contenders for contender in earlier.plan.contenders)
        has_its_measures = set(self.plan.further_measures) >= set(earlier.plan.further_measures)
        has_it_all = has_its_datasets and has_its_contenders and has_its_measures
        if same_plan and has_it_all and self.shortfalls <= earlier.shortfalls:
            return replace(self, name=earlier.name)
        return None

    @property
    def _datasets(self) -> set[tuple[str, ...]]:
        return {(result.dataset, *result.checksums) for result in self.results}
