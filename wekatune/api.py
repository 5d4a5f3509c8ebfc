"""`tune` and `evaluate` for Python."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypedDict, Unpack

import pandas as pd

from wekatune.bridge import jvm
from wekatune.data.inference import Roles
from wekatune.data.model import Model, model_file
from wekatune.data.reading import read_table
from wekatune.data.splits import Source, find_sources
from wekatune.data.table import Dialect, Table, from_frame
from wekatune.errors import InputError, WekatuneError, near_match, no_effect
from wekatune.report.page import write_report
from wekatune.report.ratios import Summary
from wekatune.report.records import result_records, trial_records
from wekatune.runs.resources import Resources, seconds
from wekatune.search.choice import Engine
from wekatune.search.costs import checked_costs
from wekatune.search.grid import Axis
from wekatune.search.prediction import predict_table
from wekatune.study.artefacts import prediction_rows
from wekatune.study.planning import Request, plan_evaluation, plan_tuning
from wekatune.study.records import ROLES, Plan, Run, Stage
from wekatune.study.scoring import Scored
from wekatune.study.suite import run_suite

File = str | PathLike[str]
Data: TypeAlias = File | Sequence[File] | pd.DataFrame
_log = logging.getLogger(__name__)


class Options(TypedDict, total=False):
    """The command line's flags, with underscores. `class_name` is --class, and `client` a Dask client."""

    test: File | pd.DataFrame
    only: Sequence[str]
    class_name: str
    ignore: Sequence[str]
    nominal: Sequence[str]
    numeric: Sequence[str]
    encoding: str
    separator: str
    decimal: str
    header_line: int
    sheet: str
    method: str | Path
    learner: str
    grid: Mapping[str, Axis]
    metric: str
    cost_matrix: Sequence[Sequence[float]]
    budget: int
    baseline: str
    folds: int
    seed: int
    engine: Engine
    race: bool
    outer_folds: int
    reshuffle: int
    out: File
    jobs: int
    memory: str
    time_limit: float | str
    fresh: bool
    scheduler: str
    client: Any


class Results:
    """What a run found. Where it had one dataset, `dataset` may be left out below."""

    def __init__(self, run: Run, scored: Sequence[Scored]) -> None:
        self._run = run
        self._scored = {each.result.dataset: each for each in scored}

    def __repr__(self) -> str:
        return f"Results of {self._run.name}\n{self.table}"

    @property
    def table(self) -> pd.DataFrame:
        """One row a dataset, with the columns of `--format csv`."""
        return pd.DataFrame(result_records(self._run))

    @property
    def trials(self) -> pd.DataFrame:
        """One row for each dataset and setting, with its cross-validation error."""
        return pd.DataFrame(trial_records(self._run))

    @property
    def summary(self) -> pd.DataFrame:
        """The ratios to Naive Bayes over all datasets, for the baseline and the tuned method."""
        summaries = {role: Summary.of(self._run.results, role) for role in ROLES if role != "nb"}
        rows = [(each.mean, each.median, each.geometric_mean, *each.record) for each in summaries.values()]
        return pd.DataFrame(rows, list(summaries), ["mean", "median", "geometric_mean", "wins", "ties", "losses"])

    @property
    def failures(self) -> dict[str, str]:
        """The cause for each dataset that failed while others succeeded."""
        return {failure.dataset: failure.cause for failure in self._run.failures}

    def predictions(self, dataset: str | None = None) -> pd.DataFrame:
        """Each test row's class and predictions."""
        header, *rows = prediction_rows(self._find(dataset))
        return pd.DataFrame(rows, columns=header)

    def predict(
        self, rows: File | pd.DataFrame, dataset: str | None = None, *, probabilities: bool = False
    ) -> pd.DataFrame:
        """Label new rows with the dataset's model, as `wekatune predict` does."""
        scored = self._find(dataset)
        model = Model(model_file(scored.model.model or b"", scored.split.schema), trusted=True)
        dialect = Dialect(usual_decimal=model.schema.decimal)
        table = from_frame(rows) if isinstance(rows, pd.DataFrame) else read_table(Path(rows), dialect)
        index = rows.index if isinstance(rows, pd.DataFrame) else None
        return pd.DataFrame(predict_table(model, table, probabilities=probabilities), index)

    def _find(self, dataset: str | None) -> Scored:
        if dataset is None and len(self._scored) == 1:
            return next(iter(self._scored.values()))
        if dataset not in self._scored:
            raise InputError(f"Name one of the run's datasets. {near_match(dataset or '', self._scored)}")
        return self._scored[dataset]


def tune(data: Data, **options: Unpack[Options]) -> Results:
    """Choose a method's options by cross-validation, refit, and score on unseen rows.

    `data` is a DataFrame, a file, a folder, or a list of files and folders. Nothing is written unless `out`
    names a folder. Bad input raises `InputError`, and any other failure `WekatuneError`.
    """
    return _run("tune", data, plan_tuning(_request(options)), options)


def evaluate(data: Data, *, fixed: bool = False, **options: Unpack[Options]) -> Results:
    """Like `tune`, with the method that `tune` recorded in `out`. `fixed` uses its best-ranked setting."""
    out = Path(options["out"]) if options.get("out") else None
    return _run("evaluate", data, plan_evaluation(_request(options), out, fixed=fixed), options)


def _those_of(kind: Any, options: Options) -> dict[str, Any]:
    names = {field.name for field in fields(kind)}
    return {name: value for name, value in options.items() if name in names and value is not None}


def _request(options: Options) -> Request:
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"There is no option {name}. {near_match(name, Options.__annotations__)}")
    if options.get("memory"):
        jvm.set_memory(options["memory"])
    costs = options.get("cost_matrix")
    return Request(**_those_of(Request, options), costs=None if costs is None else checked_costs(costs))


def _sources(data: Data, options: Options) -> list[Source]:
    if isinstance(data, pd.DataFrame):
        sources = [Source("data", from_frame(data))]
        unused = {"only", "encoding", "separator", "header_line", "sheet"} & options.keys()
        for name in sorted(unused) if not isinstance(options.get("test"), str | PathLike) else ():
            no_effect(name, "the data is a DataFrame")
    else:
        paths = [data] if isinstance(data, str | PathLike) else data
        only = options.get("only") or ()
        sources = find_sources([Path(path) for path in paths], only.split(",") if isinstance(only, str) else only)
    if (given := options.get("test")) is not None:
        if len(sources) != 1:
            raise InputError(f"`test` goes with one dataset, and there are {len(sources)}. Name just one.")
        test: Path | Table = from_frame(given, "the test DataFrame") if isinstance(given, pd.DataFrame) else Path(given)
        sources = [replace(sources[0], test=test)]
    roles, dialect = Roles(**_those_of(Roles, options)), Dialect(**_those_of(Dialect, options))
    return [replace(source, roles=roles, dialect=dialect) for source in sources]


def _run(stage: Stage, data: Data, plan: Plan, options: Options) -> Results:
    out = Path(options["out"]) if options.get("out") else None
    cluster = options.get("client") or options.get("scheduler")
    if options.get("client") and options.get("scheduler"):
        no_effect("scheduler", "client names the cluster")
    limit = seconds(options.get("time_limit"), "time_limit")
    resources = replace(Resources(**_those_of(Resources, options)), out=out, scheduler=cluster, time_limit=limit)
    run, scored, _ = run_suite(stage, _sources(data, options), plan, resources)
    if not scored:
        kind = InputError if all(failure.bad_input for failure in run.failures) else WekatuneError
        raise kind("\n".join(failure.cause for failure in run.failures) or "There is no data. Name a file.")
    for failure in run.failures:
        _log.warning("%s", failure.cause)
    if out:
        write_report(out)
    return Results(run, scored)
