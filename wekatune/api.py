"""`tune`, `evaluate` and `compare` for Python. Their keywords are declared in `options/`."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from wekatune import workflows
from wekatune.core.errors import InputError, WekatuneError, near_match
from wekatune.core.notices import log
from wekatune.data.table import is_frame
from wekatune.experiment.artefacts import prediction_frame
from wekatune.experiment.execute import Finished
from wekatune.experiment.experiment_file import Experiment, contenders_in
from wekatune.experiment.plan import BASELINE, METHOD
from wekatune.experiment.record import Run
from wekatune.experiment.standings import Standings
from wekatune.experiment.tune_dataset import Tuned
from wekatune.metrics import statistics
from wekatune.model import file as model_file
from wekatune.model.prediction import predict_rows
from wekatune.options.commands import CompareOptions, EvaluateOptions, TuneOptions
from wekatune.options.declaring import Options, check_keywords, declarations
from wekatune.options.groups import Dialect, Workplace
from wekatune.papers.page import write_report
from wekatune.report.comparison.tables import comparison_blocks
from wekatune.report.render.formats import as_text
from wekatune.report.rows import comparison_rows, fold_rows, result_rows, trial_rows
from wekatune.report.suite.ratios import Summary

File = str | PathLike[str]
Data: TypeAlias = File | Sequence[File] | pd.DataFrame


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
        summaries = (Summary.of(self._run.results, position) for position in (BASELINE, METHOD))
        rows = [(summary.mean, summary.median, summary.geometric_mean, *summary.tally) for summary in summaries]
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
        model = self._find(dataset).model
        assert model is not None
        if not model.predictor.is_stateless:  # each call must start from the model as it was fitted
            model = model_file.from_bytes(model_file.to_bytes(model), trusted=True)
        data = rows if is_frame(rows) else Path(rows)
        chunks = predict_rows(model, data, Dialect(), probabilities=probabilities, reasons=reasons, typed=True)
        answers = pd.concat(chunks, ignore_index=True)
        return answers.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else answers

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
        texts = [as_text(block) for block in comparison_blocks(self._standings)]
        return "\n\n".join(text for text in texts if text)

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
        standings = self._standings
        ranks = statistics.mean_ranks(standings.losses) if standings.complete else {}
        rows = [
            (rank, standings.mean_ratio(name), standings.mean_seconds(name), *standings.tally(name))
            for name, rank in ranks.items()
        ]
        columns = ["mean_rank", "ratio", "training_seconds", "wins", "ties", "losses"]
        return pd.DataFrame(rows, list(ranks), columns).sort_values("mean_rank", kind="stable")


def tune(data: Data, **keywords: Any) -> Results:
    """Choose a method's options by cross-validation, refit, and score on unseen rows.

    `data` is a DataFrame, a file, a folder, or a list of files and folders. The keywords are the command's flags
    with underscores; `class_name` is --class, and `client` a Dask client. Nothing is written unless `out` names
    a folder. Bad input raises `InputError`, and any other failure `WekatuneError`.
    """
    options = Options(TuneOptions, keywords)
    finished = workflows.tune("tune", data, options)
    _conclude(finished.run, options)
    return Results(finished)


def evaluate(data: Data, **keywords: Any) -> Results:
    """Like `tune`, with the method that `tune` recorded in `out`. `fixed=True` uses its best-ranked setting."""
    options = Options(EvaluateOptions, keywords)
    finished = workflows.tune("evaluate", data, options)
    _conclude(finished.run, options)
    return Results(finished)


def compare(data: Data, **keywords: Any) -> Comparison:
    """Cross-validate contenders on each dataset, and test each against the first.

    `learner` and `method` each take one contender or a list, such as `["J48", "knn=IBk -K 3"]`. `outside` maps names
    to scikit-learn classifiers, or to files of predictions. `data` may also be an experiment file. The rest is as
    for `tune`.
    """
    check_keywords(keywords, ["learner", "method", *declarations(CompareOptions)])
    others = {name: value for name, value in keywords.items() if name not in ("learner", "method")}
    options = Options(CompareOptions, others)
    run = workflows.compare(Experiment(data, contenders_in(keywords), options))
    _conclude(run, options)
    return Comparison(run)


def _conclude(run: Run, options: Options) -> None:
    """Raise if every dataset failed. Otherwise warn of those that did, and write the page."""
    if not run.results:
        kind = InputError if all(failure.bad_input for failure in run.failures) else WekatuneError
        raise kind("\n".join(failure.cause for failure in run.failures) or "There is no data. Name a file.")
    for failure in run.failures:
        log.warning("%s", failure.cause)
    if out := options.part(Workplace).out:
        write_report(out)
