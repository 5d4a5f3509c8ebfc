"""The record of a run: everything that tables and pages are made from."""

from pathlib import Path
from typing import Literal

import msgspec

from wekatune.data.batch import Failure
from wekatune.files import file_stem, read_document, write_document
from wekatune.runs.provenance import Provenance
from wekatune.search.choice import Rules, Trial
from wekatune.search.method import Method

VERSION = 1
Role = Literal["nb", "baseline", "tuned"]
ROLES: tuple[Role, ...] = ("nb", "baseline", "tuned")
Stage = Literal["tune", "evaluate"]


class Plan(msgspec.Struct, frozen=True):
    """What to run on each dataset."""

    method: Method
    baseline: Method
    rules: Rules
    outer_folds: int | None = None
    reshuffle: int | None = None
    fixed: bool = False


class Result(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    dataset: str
    study_split: str | None = None
    checksums: list[str]
    """Of the training part's content, then the test part's."""
    train_rows: int
    test_rows: int
    features: int
    labels: list[str]
    estimate: Literal["test part", "held-out third", "nested cross-validation"]
    rows_digest: str
    """Equal where two results were scored on the same rows, and so may be compared."""
    labelled_rows: int
    scored: float
    """The weight of the labelled test rows."""
    wrong: dict[Role, float] = {}
    fold_errors: dict[Role, list[float]] = {}
    test_score: float | None = None
    confusion: list[list[float]] = []
    classes_differ: bool = False
    learner: str
    best: Trial
    trials: list[Trial] = []
    partial: bool = False
    model_rows: int

    def error(self, role: Role) -> float | None:
        return self.wrong[role] / self.scored if self.scored else None

    def ratio(self, role: Role) -> float | None:
        """errorC/errorNB; None where there is no score or Naive Bayes makes no error."""
        return self.wrong[role] / self.wrong["nb"] if self.wrong.get("nb") else None

    def smoothed_ratio(self, role: Role) -> float:
        """For geometric means and log axes, which cannot take 0."""
        return (self.wrong[role] + 0.5) / (self.wrong["nb"] + 0.5)


class Run(msgspec.Struct, frozen=True):
    version: int
    stage: Stage
    name: str
    title: str
    finished: float
    """Seconds since 1970."""
    plan: Plan
    provenance: Provenance
    results: list[Result]
    failures: list[Failure]

    @property
    def metric(self) -> str:
        return "cost" if self.plan.rules.costs else self.plan.method.metric

    def heading(self, role: Role) -> str:
        baseline = self.plan.baseline.heading + ("" if self.plan.reshuffle is None else " reshuffled")
        return {"nb": "NB", "baseline": baseline, "tuned": self.title}[role]


def _path(out: Path, name: str, stage: Stage) -> Path:
    return out / "runs" / f"{file_stem(name)}.{stage}.json"


def save_run(out: Path, run: Run) -> None:
    write_document(_path(out, run.name, run.stage), run)


def load_run(out: Path, name: str, stage: Stage) -> Run | None:
    path = _path(out, name, stage)
    return read_document(path, Run, VERSION) if path.exists() else None


def load_runs(out: Path) -> list[Run]:
    """The folder's runs, oldest first."""
    paths = [path for stage in ("tune", "evaluate") for path in out.glob(f"runs/*.{stage}.json")]
    return sorted((read_document(path, Run, VERSION) for path in paths), key=lambda run: run.finished)
