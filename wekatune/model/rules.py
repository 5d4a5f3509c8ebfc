"""A handful of rules that a person can read, from a small REPTree, to set beside a model that no one can.

The tree chooses among yes-or-no questions with round numbers. It learns from a model's training rows alone, and the
rules are judged on that model's test rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import msgspec
import numpy as np

from wekatune.core.dataset import Attribute, Dataset, Flags, Floats, Rows
from wekatune.core.errors import listed
from wekatune.core.learner import Learner
from wekatune.core.tree import TreeNode
from wekatune.data.schema import Field
from wekatune.data.segments import range_in_words, round_cuts
from wekatune.execution.runner import Runner
from wekatune.metrics.statistics import LEVEL
from wekatune.metrics.uncertainty import gap_score
from wekatune.model.decision import Decision
from wekatune.model.subgroups import Rate, ScoredRows
from wekatune.search.fit import fit_learner

_MOST_RULES = 6
_MOST_QUESTIONS_A_RULE = 4
_MOST_COLUMNS = 20
_MOST_ROWS = 5000
_CUTS_A_COLUMN = 20
_LABELS_A_COLUMN = 15
_LEAST_SHARE = 0.02
_FEWEST_ROWS = 8


class Rule(msgspec.Struct, frozen=True):
    conditions: list[str]
    """All of them hold for its rows."""
    label: str
    """The class that its rates are of: the positive one, or else the commonest among its training rows."""
    answer: str
    rows: int
    rate: Rate | None
    """How many of its test rows are of that class."""
    by_the_model: float | None
    """The model's mean probability of that class for them."""


class Rules(msgspec.Struct, frozen=True):
    rules: list[Rule]
    """Each row falls under exactly one."""
    agreement: float
    """The share of the test rows for which they give the model's answer."""
    error: float
    models_error: float


@dataclass(frozen=True)
class _Question:
    column: int
    kind: Literal["at least", "is", "is missing"]
    value: float = np.nan

    def holds(self, rows: Dataset) -> Flags:
        cells = rows.column(self.column)
        if self.kind == "is missing":
            return np.isnan(cells)
        return np.asarray(cells >= self.value if self.kind == "at least" else cells == self.value)


@dataclass(frozen=True, eq=False)
class _Branch:
    node: TreeNode
    answers: tuple[tuple[_Question, bool], ...] = ()

    def covers(self, rows: Dataset) -> Flags:
        covered = np.ones(len(rows), dtype=bool)
        for question, answer in self.answers:
            covered &= question.holds(rows) == answer
        return covered

    def children(self, questions: Sequence[_Question]) -> list["_Branch"]:
        question = questions[int(self.node.text)]
        return [_Branch(child, (*self.answers, (question, child.branch == "= yes"))) for child in self.node.children]


async def find_rules(
    runner: Runner, train: Rows, test: ScoredRows, decision: Decision, columns: Sequence[int]
) -> Rules | None:
    """`columns` are the features, the most promising first. None if no question tells more than chance would."""
    train = train.labelled()
    sample = train.take(np.sort(np.random.default_rng(1).permutation(len(train))[:_MOST_ROWS])).copy_out()
    fields = test.schema.fields
    usable = [column for column in columns if fields[column].kind != "text"][:_MOST_COLUMNS]
    questions = [
        question for column in usable for question in _questions(column, fields[column], sample.column(column))
    ]
    if not (questions and sample.weights.any()):
        return None
    branches = _clearest_branches(await _grow(runner, sample, questions), questions, sample)
    return _judged(branches, sample, test, decision) if len(branches) > 1 else None


def _questions(column: int, field: Field, cells: Floats) -> Iterator[_Question]:
    known = cells[~np.isnan(cells)]
    if 0 < len(known) < len(cells):
        yield _Question(column, "is missing")
    if field.kind == "nominal":
        labels, counts = np.unique(known, return_counts=True)
        yield from (_Question(column, "is", label) for label in labels[np.argsort(-counts)][:_LABELS_A_COLUMN])
    else:
        yield from (_Question(column, "at least", cut) for cut in round_cuts(field, known, _CUTS_A_COLUMN))


async def _grow(runner: Runner, sample: Dataset, questions: Sequence[_Question]) -> TreeNode:
    """Each question is an attribute, named by its position."""
    attributes = [Attribute(str(position), ("no", "yes")) for position in range(len(questions))]
    attributes.append(Attribute("class", tuple(f"c{label}" for label in range(len(sample.labels)))))
    values = np.column_stack([*(question.holds(sample) for question in questions), sample.classes])
    rows = Rows.of(Dataset(tuple(attributes), values, sample.weights / sample.weights.mean(), len(questions)))
    fewest = max(_FEWEST_ROWS, round(_LEAST_SHARE * len(rows)))
    options = (("P", True), ("L", str(_MOST_QUESTIONS_A_RULE)), ("M", str(fewest)))
    fitted = await fit_learner(runner, Learner("weka.classifiers.trees.REPTree", options), rows, rows.first(0), "model")
    return fitted.tree() or TreeNode("")


def _clearest_branches(tree: TreeNode, questions: Sequence[_Question], sample: Dataset) -> list[_Branch]:
    """Opens the tree's forks, the clearest first, while they are beyond chance for so many questions."""
    least_score = NormalDist().inv_cdf(1 - LEVEL / (2 * len(questions)))
    branches = [_Branch(tree)]
    while len(branches) < _MOST_RULES:
        forks = {branch: branch.children(questions) for branch in branches if branch.node.children}
        scores = {branch: _clarity(children, sample) for branch, children in forks.items()}
        best = max(scores, key=lambda branch: scores[branch], default=None)
        if best is None or scores[best] < least_score:
            break
        branches = [other for other in branches if other is not best] + forks[best]
    return branches


def _clarity(sides: Sequence[_Branch], sample: Dataset) -> float:
    """The largest gap between a class's shares on the two sides, in standard errors."""
    covered = [side.covers(sample) for side in sides]
    if not all(sample.weights[rows].any() for rows in covered):
        return 0
    first, second = (_class_shares(sample, rows) for rows in covered)
    first_rows, second_rows = (int(rows.sum()) for rows in covered)
    return max(abs(gap_score(one, first_rows, other, second_rows)) for one, other in zip(first, second, strict=True))


def _class_shares(sample: Dataset, covered: Flags) -> Floats:
    weights = Rows(sample, np.flatnonzero(covered)).class_weights
    return np.asarray(weights / weights.sum())


def _judged(branches: Sequence[_Branch], sample: Dataset, test: ScoredRows, decision: Decision) -> Rules:
    """A rule answers as the model would for its training rows' shares of the classes, so costs count for it too."""
    predictions = test.predictions
    positive = predictions.positive
    answers = np.empty(len(test.rows), dtype=np.int64)
    rules = []
    for branch in branches:
        shares = _class_shares(sample, branch.covers(sample))
        covered = branch.covers(test.rows)
        [answer] = decision.labels(shares[None])
        answers[covered] = answer
        label = int(shares.argmax()) if positive is None else positive
        rate = test.rate(predictions.actual == label, covered)
        stated = None
        if rate:
            stated = float(np.average(predictions.probabilities[covered, label], weights=predictions.weights[covered]))
        conditions = _conditions(branch, test.schema.fields, sample)
        rule = Rule(conditions, sample.labels[label], sample.labels[answer], int(covered.sum()), rate, stated)
        rules.append((shares[label], rule))

    def share_of_rows(flags: Flags) -> float:
        return float(np.average(flags, weights=predictions.weights))

    return Rules(
        rules=[rule for _, rule in sorted(rules, key=lambda pair: -pair[0])],
        agreement=share_of_rows(answers == predictions.predicted),
        error=share_of_rows(answers != predictions.actual),
        models_error=share_of_rows(predictions.mistakes),
    )


def _conditions(branch: _Branch, fields: Sequence[Field], sample: Dataset) -> list[str]:
    """One for each column that it asks about."""
    conditions = []
    for column in dict.fromkeys(question.column for question, _ in branch.answers):
        field = fields[column]
        asked = [(question, answer) for question, answer in branch.answers if question.column == column]
        passes_missing = all(answer == (question.kind == "is missing") for question, answer in asked)
        may_be_missing = passes_missing and bool(np.isnan(sample.column(column)).any())
        conditions.append(f"{field.name} is {_values_in_words(field, asked, may_be_missing)}")
    return conditions


def _values_in_words(field: Field, asked: Sequence[tuple[_Question, bool]], may_be_missing: bool) -> str:
    if any(answer for question, answer in asked if question.kind == "is missing"):
        return "missing"
    yes = [question.value for question, answer in asked if answer]
    no = [question.value for question, answer in asked if not answer and question.kind != "is missing"]
    if not (yes or no):
        return "not missing"
    or_missing = " or missing" if may_be_missing else ""
    if field.kind != "nominal":
        return range_in_words(field, max(yes, default=None), min(no, default=None)) + or_missing
    if yes:
        return f'"{field.shown(yes[0])}"'
    remaining = [f'"{label}"' for position, label in enumerate(field.labels) if position not in no]
    if len(remaining) <= max(len(no), 2):
        return " or ".join(remaining) + or_missing
    excluded = [f'"{field.shown(label)}"' for label in no]
    if any(question.kind == "is missing" for question, _ in asked):
        excluded.append("missing")
    return f"not {excluded[0]}" if len(excluded) == 1 else f"none of {listed(excluded)}"
