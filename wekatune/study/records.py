"""The record of a run: everything that tables and pages are made from."""

import logging
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from wekatune.data.batch import Failure
from wekatune.files import free_name, plain_name, read_document, write_document
from wekatune.runs.provenance import Provenance
from wekatune.search.choice import Rules, Trial
from wekatune.search.method import Method
from wekatune.search.titles import facts, told_apart

VERSION = 1
Role = Literal["nb", "baseline", "tuned"]
ROLES: tuple[Role, ...] = ("nb", "baseline", "tuned")
Stage = Literal["tune", "evaluate"]
_log = logging.getLogger(__name__)


class Plan(msgspec.Struct, frozen=True):
    """What to run on each dataset."""

    method: Method
    baseline: Method
    rules: Rules
    outer_folds: int | None = None
    reshuffle: int | None = None
    fixed: bool = False

    @property
    def facts(self) -> dict[str, str]:
        return facts(self.method, self.rules) | {
            "baseline": f"against {self.baseline.heading}",
            "outer folds": f"{self.outer_folds} outer folds" if self.outer_folds else "",
            "reshuffle": "" if self.reshuffle is None else f"reshuffled with {self.reshuffle}",
        }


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

    def repeats(self, earlier: "Run") -> bool:
        """Whether this run has all that an earlier one had: the same plan, on the same data or more."""
        ours, theirs = ({(each.dataset, *each.checksums) for each in run.results} for run in (self, earlier))
        same_plan = (self.stage, self.title, self.plan.facts) == (earlier.stage, earlier.title, earlier.plan.facts)
        return same_plan and ours >= theirs


def save_run(out: Path, run: Run) -> Run:
    """In place of a run that it repeats, or else beside the others. Gives it back under the name that it got."""
    suffix = f".{run.stage}.json"
    name = free_name(out / "runs", run.name, suffix)
    places = [(path, earlier.name) for path, earlier in _stored(out).items() if run.repeats(earlier)]
    path, name = places[0] if places else (out / "runs" / f"{plain_name(name)}{suffix}", name)
    if not places and name != run.name:
        _log.info("This run is recorded as %s, since %s differs in its plan or its data.", name, run.name)
    write_document(path, named := replace(run, name=name))
    return named


def load_runs(out: Path) -> list[Run]:
    """The folder's runs, oldest first, with titles that tell different plans apart."""
    runs = sorted(_stored(out).values(), key=lambda run: run.finished)
    titles = told_apart([(run.title, run.plan.facts) for run in runs])
    return [replace(run, title=title) for run, title in zip(runs, titles, strict=True)]


def _stored(out: Path) -> dict[Path, Run]:
    paths = [path for stage in ("tune", "evaluate") for path in sorted(out.glob(f"runs/*.{stage}.json"))]
    return {path: read_document(path, Run, VERSION) for path in paths}
