"""`tune`, `evaluate` and `compare` for Python. Their keywords are the fields of `core.options.Options`."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from wekatune.backends.weka import jvm
from wekatune.core.errors import InputError, WekatuneError, near_match
from wekatune.core.notices import log
from wekatune.core.options import Options
from wekatune.data.splits import sources_for
from wekatune.data.table import Dialect, is_frame
from wekatune.execution.resources import Resources
from wekatune.experiment import statistics
from wekatune.experiment.artefacts import prediction_frame
from wekatune.experiment.experiment_file import contenders_in, with_experiment_files
from wekatune.experiment.outside import outsider
from wekatune.experiment.planning import plan_comparison, plan_evaluation, plan_tuning
from wekatune.experiment.run import BASELINE, METHOD, Command, Run
from wekatune.experiment.running import Finished, run_plan
from wekatune.experiment.standings import Standings
from wekatune.experiment.tuning import Tuned
from wekatune.model.prediction import predict_rows
from wekatune.model.saved import Model
from wekatune.papers.catalogue import recognise
from wekatune.report.page import write_report
from wekatune.report.render.formats import as_text
from wekatune.report.sections.comparison import comparison_blocks
from wekatune.report.sections.ratios import Summary
from wekatune.report.sections.rows import comparison_rows, fold_rows, result_rows, trial_rows

File = str | PathLike[str]
Data: TypeAlias = File | Sequence[File] | pd.DataFrame

_ONLY_FOR_COMPARING = ("contenders", "outside", "repeats", "search_folds")
_ONLY_FOR_TUNING = (
    *("test", "grid", "baseline", "budget", "engine", "race", "fixed", "outer_folds", "reshuffle", "time_limit"),
    *("calibrate", "threshold"),
)


class _Findings:
    def __init__(self, run: Run) -> None:
        self._run = run

    @property
    def failures(self) -> dict[str, str]:
        """The cause for each dataset that failed while others succeeded."""
        return {failure.dataset: failure.cause for failure in self._run.failures}


class Results(_Findings):
    """What `tune` or `evaluate` found. Where it had one dataset, `dataset` may be left out below."""

    def __init__(self, finished: Finished) -> None:
        super().__init__(finished.run)
        self._tuned = finished.tuned

    def __repr__(self) -> str:
        return f"Results of {self._run.name}\n{self.table}"

    @property
    def table(self) -> pd.DataFrame:
        """One row a dataset, with the columns of `--format csv`."""
        return pd.DataFrame(result_rows(self._run))

    @property
    def trials(self) -> pd.DataFrame:
        """One row for each dataset and setting, with its cross-validation error."""
        return pd.DataFrame(trial_rows(self._run))

    @property
    def summary(self) -> pd.DataFrame:
        """The ratios to Naive Bayes over all datasets, for the baseline and the tuned method."""
        summaries = (Summary.of(self._run.results, at) for at in (BASELINE, METHOD))
        rows = [(each.mean, each.median, each.geometric_mean, *each.tally) for each in summaries]
        return pd.DataFrame(rows, ["baseline", "tuned"], ["mean", "median", "geometric_mean", "wins", "ties", "losses"])

    def predictions(self, dataset: str | None = None) -> pd.DataFrame:
        """Each test row's class and predictions."""
        return prediction_frame(self._find(dataset), typed=True)

    def predict(
        self,
        rows: File | pd.DataFrame,
        dataset: str | None = None,
        *,
        probabilities: bool = False,
        reasons: bool = False,
    ) -> pd.DataFrame:
        """Label new rows with the dataset's model, as `wekatune predict` does."""
        model = Model(self._find(dataset).model_file, trusted=True)
        data = rows if is_frame(rows) else Path(rows)
        found = pd.concat(
            predict_rows(model, data, Dialect(), probabilities=probabilities, reasons=reasons, typed=True),
            ignore_index=True,
        )
        return found.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else found

    def _find(self, dataset: str | None) -> Tuned:
        if dataset is None and len(self._tuned) == 1:
            return next(iter(self._tuned.values()))
        if dataset not in self._tuned:
            raise InputError(f"Name one of the run's datasets. {near_match(dataset or '', self._tuned)}")
        return self._tuned[dataset]


class Comparison(_Findings):
    """What `compare` found. It prints as the command does."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._standings = Standings.of(run)

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, map(as_text, comparison_blocks(self._standings))))

    @property
    def table(self) -> pd.DataFrame:
        """One row for each dataset and contender, with the columns of `--format csv`."""
        return pd.DataFrame(comparison_rows(self._standings))

    @property
    def folds(self) -> pd.DataFrame:
        """One row for each dataset, contender and fold, with every measure."""
        return pd.DataFrame(fold_rows(self._run))

    @property
    def summary(self) -> pd.DataFrame:
        """One row a contender, the best mean rank first. Wins, ties and losses are against the first contender."""
        found = self._standings
        ranks = statistics.mean_ranks(found.losses) if found.complete else {}
        rows = {
            name: (rank, found.mean_ratio(name), found.mean_seconds(name), *found.tally(name))
            for name, rank in ranks.items()
        }
        columns = ["mean_rank", "ratio", "training_seconds", "wins", "ties", "losses"]
        return pd.DataFrame(rows.values(), list(rows), columns).sort_values("mean_rank", kind="stable")


def tune(data: Data, **options: Any) -> Results:
    """Choose a method's options by cross-validation, refit, and score on unseen rows.

    `data` is a DataFrame, a file, a folder, or a list of files and folders. The keywords are the command's flags
    with underscores; `class_name` is --class, and `client` a Dask client. Nothing is written unless `out` names
    a folder. Bad input raises `InputError`, and any other failure `WekatuneError`.
    """
    return Results(_run("tune", data, options, without=(*_ONLY_FOR_COMPARING, "fixed")))


def evaluate(data: Data, *, fixed: bool = False, **options: Any) -> Results:
    """Like `tune`, with the method that `tune` recorded in `out`. `fixed` uses its best-ranked setting."""
    return Results(_run("evaluate", data, options | {"fixed": fixed}, without=_ONLY_FOR_COMPARING))


def compare(data: Data, **options: Any) -> Comparison:
    """Cross-validate contenders on each dataset, and test each against the first.

    `learner` and `method` each take one contender or a list, such as `["J48", "knn=IBk -K 3"]`. `outside` maps names
    to scikit-learn classifiers, or to files of predictions. `data` may also be an experiment file. The rest is as
    for `tune`.
    """
    others = {name: value for name, value in options.items() if name not in ("learner", "method")}
    data, given = with_experiment_files(data, others | {"contenders": contenders_in(options)})
    return Comparison(_run("compare", data, given, without=_ONLY_FOR_TUNING).run)


def _run(command: Command, data: Data, given: dict[str, Any], without: Iterable[str]) -> Finished:
    options = Options.of(given, without=(*without, "task_cap"))
    jvm.set_memory(options.memory)
    plan = {"tune": plan_tuning, "evaluate": plan_evaluation, "compare": plan_comparison}[command](options)
    outsiders = {name: outsider(each) for name, each in options.outside.items()}
    finished = run_plan(command, sources_for(data, options), plan, options.part(Resources), recognise, outsiders)
    failures = finished.run.failures
    if not finished.run.results:
        kind = InputError if all(failure.bad_input for failure in failures) else WekatuneError
        raise kind("\n".join(failure.cause for failure in failures) or "There is no data. Name a file.")
    for failure in failures:
        log.warning("%s", failure.cause)
    if options.out:
        write_report(options.out)
    return finished
