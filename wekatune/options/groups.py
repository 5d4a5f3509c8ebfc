"""Every option, in small groups by concern. `commands.py` says which groups each command takes.

A field here becomes a flag, a keyword and a parameter of the estimator. Some groups are stored whole in users' files
(`Dialect`, `Structure`, `SearchOptions` and `DecisionOptions`), so renaming one of their fields needs a migration.
In a help text, `{metrics}` stands for the names of all metrics.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args

from wekatune.options import checks
from wekatune.options.checks import Share, whole_number
from wekatune.options.costs import Costs, cost_matrix, costs_phrase
from wekatune.options.declaring import option

Engine = Literal["compiled", "staged", "stock"]
Threshold = float | Literal["auto"]
Axis = str | int | float | bool | Sequence[str | int | float | bool]
"""A grid's values for one option, as people write them: `10:50:10`, `0.1,0.25`, one value, or a list."""
DEFAULT_OUT = Path("reports/latest")

_form = partial(option, panel="File form (guessed)")
_column = partial(option, panel="Columns")
_search = partial(option, panel="Search")
_work = partial(option, panel="Work")


# Which data, and how to read it


@dataclass(frozen=True, kw_only=True)
class Selection:
    only: Sequence[str] = option((), "Keep to these datasets.", "A,B", checks.items, repeatable=True)


@dataclass(frozen=True, kw_only=True)
class Datasets(Selection):
    test: Any = option(None, "Score on this file, and not on held-out rows.", "FILE", checks.anything)


@dataclass(frozen=True, kw_only=True)
class MissingSpellings:
    missing: tuple[str, ...] | None = _form(
        None,
        'What stands for a missing value, in place of NA, ? and so on. "" for nothing.',
        "A,B",
        checks.items,
        repeatable=True,
    )


@dataclass(frozen=True, kw_only=True)
class Dialect(MissingSpellings):
    """The form of a file. A reader works out whatever is left at None."""

    encoding: str | None = _form(None, "Such as utf-8 or cp1251.", "NAME", checks.text)
    separator: str | None = _form(None, "The character between cells, or the word tab or space.", "CHAR", checks.text)
    decimal: str | None = _form(None, "The decimal mark: . or ,", "CHAR", checks.decimal_mark)
    header_line: int | None = _form(None, "The line of column names; 0 for none.", "N", whole_number(0))
    keep_rows: bool = _form(False, "Keep every row below the header, also what looks like units, a total or a note.")
    sheet: str | None = _form(None, "The sheet of a workbook.", "NAME", checks.text)


@dataclass(frozen=True, kw_only=True)
class ColumnKinds:
    nominal: Sequence[str] = _column((), "Read these columns as categories.", "A,B", checks.names, repeatable=True)
    numeric: Sequence[str] = _column((), "Read these columns as numbers.", "A,B", checks.names, repeatable=True)
    text: Sequence[str] = _column(
        (),
        "Make the words in these columns into features. auto does so for free text.",
        "A,B",
        checks.names,
        repeatable=True,
    )


@dataclass(frozen=True, kw_only=True)
class ColumnUse:
    class_name: str | None = _column(None, "The column to predict. Default: the last.", "NAME", checks.text)
    ignore: Sequence[str] = _column((), "Leave these columns out.", "A,B", checks.names, repeatable=True)


@dataclass(frozen=True, kw_only=True)
class Structure:
    """The columns that say how rows depend on each other."""

    group: str | None = _column(
        None,
        "Keep rows that agree in this column on one side of every cut.",
        "COLUMN",
        checks.text,
        phrase="grouped by {}",
    )
    time: str | None = _column(
        None, "Always test on later rows, by this column.", "COLUMN", checks.text, phrase="ordered by {}"
    )


@dataclass(frozen=True, kw_only=True)
class Independence:
    independent: bool = _column(False, "Take the rows as independent, and do not check whether random folds flatter.")


@dataclass(frozen=True, kw_only=True)
class PositiveClass:
    positive: str | None = _column(
        None, "The class of interest. Default: the rarer of two.", "LABEL", checks.text, phrase="for {}"
    )


@dataclass(frozen=True, kw_only=True)
class Roles(PositiveClass, Structure, ColumnKinds, ColumnUse):
    """All that a user can say about a table's columns."""


# What to fit, and how to choose


@dataclass(frozen=True, kw_only=True)
class MethodName:
    method: str | Path | None = _search(
        None,
        "auto (a vote of several learners), l5 (boosted trees), another built-in method, or a TOML file. "
        "Default: auto for one table, l5 for a suite, a grid search or a sweep, and in evaluate what tune used.",
        "NAME|FILE",
        checks.anything,
    )
    learner: str | None = _search(None, 'A Weka learner, such as "AdaBoostM1 -Q -W J48".', "TEXT", checks.text)
    grid: Mapping[str, Axis] | None = _search(
        None,
        "Values to try: P=10:100:10, base.C=0.1,0.25, C=log:0.01:100:5, Q=on,off.",
        "OPTION=VALUES",
        checks.grid,
        repeatable=True,
    )


@dataclass(frozen=True, kw_only=True)
class MethodOptions(MethodName):
    """A method, and the changes to make to it."""

    metric: str | None = _search(None, "{metrics}. Default: error, or the method's own.", "NAME", checks.text)
    budget: int | None = _search(None, "Try only N settings of the grid, drawn with --seed.", "N", whole_number(1))


@dataclass(frozen=True, kw_only=True)
class Folds:
    folds: int = _search(10, "Folds of cross-validation. Default: 10.", "N", whole_number(2), phrase="{} folds")
    seed: int = _search(1, "Sets the folds; learners keep their own seeds. Default: 1.", "N", whole_number(0))


@dataclass(frozen=True, kw_only=True)
class CostMatrix:
    cost_matrix: Costs | None = _search(
        None,
        'Go by mean cost. A file, or a row of costs for each actual class: "0 1; 5 0" makes missing the second class '
        "cost 5.",
        "FILE|TEXT",
        cost_matrix,
        phrase=costs_phrase,
    )


@dataclass(frozen=True, kw_only=True)
class SearchOptions(CostMatrix, Folds):
    """How any method's search is run."""

    engine: Engine = _search(
        "compiled",
        "What runs the search. All give the same result: compiled (the default, fastest), staged (Weka alone) or "
        "stock (Weka's CVParameterSelection, slowest).",
        "NAME",
        checks.one_of(get_args(Engine)),
        changes_results=False,
    )
    race: bool = _search(
        False, "Give up early on poor settings. Faster, but the choice can differ from Weka's.", phrase="raced"
    )


@dataclass(frozen=True, kw_only=True)
class DecisionOptions(PositiveClass):
    """How a learner's probabilities become the model's, and those a label."""

    calibrate: bool = _search(
        False, "Correct over- or underconfident probabilities. auto does so where it helps.", phrase="calibrated"
    )
    threshold: Threshold | None = _search(
        None,
        "Answer the positive class where its probability is at least this. auto finds what is best by the metric or "
        "the costs.",
        "auto|NUMBER",
        checks.threshold,
    )


# How to apply a saved model


@dataclass(frozen=True, kw_only=True)
class NewDecision:
    """In place of what the model was tuned with."""

    positive: str | None = option(None, "The class of interest. Default: the model's.", "LABEL", checks.text)
    threshold: float | None = option(
        None,
        "Answer that class where its probability is at least this, such as 0.3 or 30%. Default: the model's own rule.",
        "NUMBER",
        checks.probability,
    )


@dataclass(frozen=True, kw_only=True)
class AnswerOptions:
    top: int | Share | None = option(
        None, "List only the rows most likely to be of the class of interest, best first.", "N|PERCENT%", checks.top
    )
    probabilities: bool = option(False, "Add each class's probability.")
    reasons: bool = option(False, "Add the columns that most moved each answer.")
    all_columns: bool = option(False, "Keep every column of the input, and not only the unused ones.")


# How to score


@dataclass(frozen=True, kw_only=True)
class Breakdown:
    by: str | None = option(None, "Also give the scores for each value of this column.", "COLUMN", checks.text)


@dataclass(frozen=True, kw_only=True)
class Scoring:
    """How `tune` and `evaluate` score a method."""

    outer_folds: int | None = option(
        None, "Score by nested cross-validation, with K outer folds.", "K", whole_number(2)
    )
    reshuffle: int | None = option(
        None, "Join each training and test part, shuffle them and cut anew.", "SEED", whole_number(0)
    )
    baseline: str | None = option(
        None, "A learner or method to compare with. Default: lb (boosted stumps).", "TEXT", checks.text
    )


@dataclass(frozen=True, kw_only=True)
class FixedSetting:
    fixed: bool = option(False, "No search: use the setting that ranked best over tune's datasets.")


@dataclass(frozen=True, kw_only=True)
class InnerFolds:
    search_folds: int = _search(10, "Folds that a method tunes itself on. Default: 10.", "N", whole_number(2))


@dataclass(frozen=True, kw_only=True)
class ComparisonDesign(InnerFolds):
    metric: Sequence[str] = option(
        (), "{metrics} or training-time. Each gets a table. Default: error.", "A,B", checks.items, repeatable=True
    )
    folds: int = option(10, "Folds in each repeat. Default: 10.", "N", whole_number(2))
    repeats: int = option(10, "Repeats of the folds. Default: 10.", "N", whole_number(1))
    seed: int = option(1, "The first repeat's seed. Default: 1.", "N", whole_number(0))
    filter: Sequence[str] = option(
        (),
        'Run every contender behind this Weka filter, as in cfs="AttributeSelection -E CfsSubsetEval", or none.',
        "[NAME=]TEXT",
        checks.named_texts,
        repeatable=True,
    )
    grid: Mapping[str, Axis] | None = _search(
        None,
        "Tune one contender inside each fold: knn:K=1:9:2, svm:C=log:0.01:100:5.",
        "NAME:OPTION=VALUES",
        checks.grids_by_name,
        repeatable=True,
    )
    search_metric: str | None = _search(
        None, "What contenders tune themselves by. Default: error, or a method's own.", "NAME", checks.text
    )
    predictions: bool = option(False, "Also keep each contender's prediction for each row.")
    outside: Mapping[str, Any] | None = option(
        None, "Another program's predictions.", "NAME=FILE", checks.named_files, repeatable=True
    )


# Where to work, and for how long


@dataclass(frozen=True, kw_only=True)
class Heap:
    memory: str | None = _work(None, "Java's heap, such as 4g. Default: 60% of the machine.", "SIZE", checks.text)


@dataclass(frozen=True, kw_only=True)
class DaskClient:
    client: Any = _work(
        None, "A Dask client, or a scheduler's address, to run on.", "", checks.anything, python_only=True
    )


@dataclass(frozen=True, kw_only=True)
class Workplace(DaskClient, Heap):
    out: Path | None = option(
        None,
        "The folder for the report, models and finished fits.",
        "DIR",
        checks.path,
        command_line_default=str(DEFAULT_OUT),
    )
    jobs: int | None = _work(None, "Fits at a time. Default: every core.", "N", whole_number(1))
    scheduler: Any = _work(None, "Run on the Dask cluster at this address.", "ADDRESS", checks.anything)
    fresh: bool = _work(False, "Repeat the fits that earlier runs left in --out.")


@dataclass(frozen=True, kw_only=True)
class TimeLimit:
    time_limit: float | None = _search(
        None, "End the search after this long, such as 90s or 10m.", "TIME", checks.seconds
    )


@dataclass(frozen=True, kw_only=True)
class TaskCap:
    task_cap: float | None = _work(
        None, "End any fit that takes longer, and list it as missed.", "TIME", checks.seconds
    )


@dataclass(frozen=True, kw_only=True)
class Resources(TaskCap, TimeLimit, Workplace):
    """What a run may use: cores or a cluster, time, and a folder."""
