"""The record of a run: contenders by datasets by folds. Every table and page is made from it."""

from typing import Literal

import msgspec

from wekatune.data.batch import Failure
from wekatune.execution.provenance import Provenance
from wekatune.model.decision import Decision
from wekatune.model.importance import Explanation
from wekatune.model.quality import Tradeoff
from wekatune.resampling import CrossValidation
from wekatune.search.choice import Rules, Trial
from wekatune.search.method import Method, load_method
from wekatune.search.titles import facts

VERSION = 2
Command = Literal["tune", "evaluate", "compare"]
Estimate = Literal["test part", "held-out third", "nested cross-validation", "cross-validation"]
TIME = "training-time"
"""The one measure that is no metric of predictions."""

# Positions among a result's entries. `tune` and `evaluate` have just these three.
METHOD, BASELINE, YARDSTICK = 0, 1, -1


class Plan(msgspec.Struct, frozen=True):
    """What to run on each dataset."""

    contenders: list[Method]
    rules: Rules
    measure: str = "error"
    """What the contenders are scored by: a metric, cost or training time."""
    resampling: CrossValidation | None = None
    """Without one, they are scored on the test part, or else on a held-out third."""
    reshuffle: int | None = None
    fixed: bool = False
    group: str | None = None
    time: str | None = None
    positive: str | None = None
    calibrate: bool = False
    threshold: float | Literal["auto"] | None = None
    named_files: str = ""
    """A checksum of any files that the learners' options name."""

    @property
    def method(self) -> Method:
        return self.contenders[METHOD]

    @property
    def entrants(self) -> list[Method]:
        """The contenders, then Naive Bayes: every ratio is an error over its error."""
        return [*self.contenders, load_method("nb")]

    @property
    def facts(self) -> dict[str, str]:
        """Leaves out the contenders after the first."""
        cut = self.resampling
        return facts(self.method, self.rules) | {
            "measure": "" if self.measure in (self.method.metric, "cost") else self.measure,
            "resampling": f"{cut.repeats} x {cut.folds} folds" if cut else "",
            "reshuffle": "" if self.reshuffle is None else f"reshuffled with {self.reshuffle}",
            "group": f"grouped by {self.group}" if self.group else "",
            "time": f"ordered by {self.time}" if self.time else "",
            "positive": f"for {self.positive}" if self.positive else "",
            "calibrate": "calibrated" if self.calibrate else "",
            "threshold": "" if self.threshold is None else f"threshold {self.threshold}",
            "files": self.named_files and f"with files {self.named_files}",
        }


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
    """By measure, where there are several folds. None is undefined."""
    settings: list[str] = []
    """What it chose in each fold, where it had a choice."""
    partial: bool = False


class Search(msgspec.Struct, frozen=True, omit_defaults=True):
    """How the saved model was chosen."""

    learner: str
    best: Trial
    model_rows: int
    trials: list[Trial] = []
    votes: dict[str, int] = {}


class FoldSizes(msgspec.Struct, frozen=True):
    repeat: list[int]
    train: list[int]
    test: list[float]
    """The weight of the labelled test rows."""

    @property
    def test_to_train(self) -> float:
        return sum(self.test) / sum(self.train)


class Gain(msgspec.Struct, frozen=True):
    """What `--threshold auto` would do to a metric on the same rows."""

    metric: str
    without: float
    chosen: float


class Insight(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the page for one dataset says of the method's model."""

    positive: int | None
    decision: Decision
    commonest: int
    constant: dict[str, float | None]
    """By metric, for always answering the commonest class."""
    constant_costs: list[float] = []
    """For always answering each class."""
    scores: dict[str, float | None]
    tradeoff: Tradeoff | None
    reliability: list[tuple[float, float]]
    gain: Gain | None = None
    explanation: Explanation | None = None
    used: dict[str, str]
    """The kind of each column that it learnt from."""
    left_out: dict[str, str]


class Result(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All contenders on one dataset."""

    dataset: str
    known_as: str | None = None
    """Its name in a published collection, if its values are found there."""
    checksums: list[str]
    """Of the training part's content, then the test part's."""
    train_rows: int
    test_rows: int
    features: int
    labels: list[str]
    estimate: Estimate
    folds: FoldSizes
    rows_digest: str
    """Equal where two results were scored on the same rows, and so may be compared."""
    labelled_rows: int
    independent_rows: float | None = None
    """Where rows come in groups: how many independent rows would tell as much about the first contender's error."""
    scored: float
    """The weight of the labelled test rows."""
    entries: list[Entry]
    """One for each of the plan's entrants."""
    search: Search | None = None
    insight: Insight | None = None
    classes_differ: bool = False
    twin_share: float = 0
    """Of the test rows, those that training had too. 0 unless they are far more than chance gives."""

    @property
    def partial(self) -> bool:
        return any(entry.partial for entry in self.entries)

    def error(self, at: int) -> float | None:
        wrong = self.entries[at].wrong
        return None if wrong is None else wrong / self.scored

    def ratio(self, at: int) -> float | None:
        """errorC/errorNB; None where there is no score or Naive Bayes makes no error."""
        wrong, yardstick = self.entries[at].wrong, self.entries[YARDSTICK].wrong
        return wrong / yardstick if yardstick and wrong is not None else None

    def smoothed_ratio(self, at: int) -> float:
        """For geometric means and log axes, which cannot take 0."""
        return ((self.entries[at].wrong or 0) + 0.5) / ((self.entries[YARDSTICK].wrong or 0) + 0.5)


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

    def heading(self, at: int) -> str:
        if at == METHOD and self.command != "compare":
            return self.title
        heading = self.plan.entrants[at].heading
        return f"{heading} reshuffled" if at == BASELINE and self.plan.reshuffle is not None else heading

    @property
    def facts(self) -> dict[str, str]:
        rivals = ", ".join(each.heading for each in self.plan.contenders[1:])
        return self.plan.facts | {"rivals": f"against {rivals}"} | {gap: gap for gap in sorted(self.gaps)}

    @property
    def gaps(self) -> set[str]:
        """Why it may lack some settings' scores."""
        causes = {"partial": any(each.partial for each in self.results), "stock": self.plan.rules.engine == "stock"}
        return set(filter(causes.get, causes))

    def repeats(self, earlier: "Run") -> bool:
        """Whether this run has all that an earlier one had: its plan, with those contenders and datasets or more."""
        ours, theirs = ({(each.dataset, *each.checksums) for each in run.results} for run in (self, earlier))
        same_plan = (self.command, self.title, self.plan.facts) == (earlier.command, earlier.title, earlier.plan.facts)
        covers = ours >= theirs and all(each in self.plan.contenders for each in earlier.plan.contenders)
        return same_plan and covers and self.gaps <= earlier.gaps
