"""What `tune`, `evaluate`, `cv` and `compare` give back in Python. Each shows as tables in a notebook."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TypeVar

import msgspec
import pandas as pd

from wekatune.core.errors import InputError, near_match
from wekatune.data.table import is_frame
from wekatune.experiment.execute import Finished
from wekatune.experiment.plan import BASELINE, METHOD
from wekatune.experiment.prediction_frames import contenders_frame, prediction_frame
from wekatune.experiment.standings import Standings
from wekatune.metrics import statistics
from wekatune.model import file as model_file
from wekatune.model.answers import predict_rows
from wekatune.options.commands import PredictOptions
from wekatune.options.declaring import Options
from wekatune.options.groups import AnswerOptions, Dialect, NewDecision
from wekatune.papers.framing import as_suite_run
from wekatune.report import cross_validation
from wekatune.report.comparison.tables import comparison_blocks
from wekatune.report.model.subgroups import breakdown_rows
from wekatune.report.render.blocks import Block
from wekatune.report.render.formats import as_html, as_text
from wekatune.report.rows import comparison_rows, fold_rows, result_rows, trial_rows
from wekatune.report.suite.ratios import Summary
from wekatune.report.terminal import run_blocks

Found = TypeVar("Found")


class _Findings:
    def __init__(self, finished: Finished) -> None:
        self._finished = finished
        self._run = finished.run

    @property
    def failures(self) -> dict[str, str]:
        """The cause for each dataset that failed while others succeeded."""
        return {failure.dataset: failure.cause for failure in self._run.failures}

    def _blocks(self) -> Sequence[Block]:
        """What the command prints."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, map(as_text, self._blocks())))

    def _repr_html_(self) -> str:
        return "\n".join(filter(None, map(as_html, self._blocks())))


class _WithModels(_Findings):
    def predictions(self, dataset: str | None = None) -> pd.DataFrame:
        """Each test row's class and predictions."""
        return prediction_frame(_find(self._finished.tuned, dataset), typed=True)

    def predict(
        self,
        rows: str | PathLike[str] | pd.DataFrame,
        dataset: str | None = None,
        *,
        probabilities: bool = False,
        reasons: bool = False,
        top: int | str | None = None,
        all_columns: bool = False,
        positive: str | float | None = None,
        threshold: float | None = None,
    ) -> pd.DataFrame:
        """Label new rows with the dataset's model, as `wekatune predict` does. A DataFrame's rows keep their index."""
        model = _find(self._finished.tuned, dataset).model
        assert model is not None
        if not model.predictor.is_stateless:  # each call must start from the model as it was fitted
            model = model_file.from_bytes(model_file.to_bytes(model), trusted=True)
        wanted = {"probabilities": probabilities, "reasons": reasons, "top": top, "all_columns": all_columns}
        options = Options(PredictOptions, wanted | {"positive": positive, "threshold": threshold})
        model = model.deciding_by(options.part(NewDecision))
        data = rows if is_frame(rows) else Path(rows)
        answers = pd.concat(
            predict_rows(model, data, Dialect(), options.part(AnswerOptions), typed=True, as_numbers=True)
        )
        return answers.set_axis(rows.index[answers.index]) if isinstance(rows, pd.DataFrame) else answers


def _find(by_dataset: Mapping[str, Found], dataset: str | None) -> Found:
    if dataset is None and len(by_dataset) == 1:
        return next(iter(by_dataset.values()))
    if dataset is None or dataset not in by_dataset:
        raise InputError(f"Name one of the run's datasets. {near_match(dataset or '', by_dataset)}")
    return by_dataset[dataset]


class Results(_WithModels):
    """What `tune` or `evaluate` found. Where it had one dataset, `dataset` may be left out of its methods."""

    def _blocks(self) -> Sequence[Block]:
        return run_blocks(as_suite_run(self._run), tuned=None)

    @property
    def table(self) -> pd.DataFrame:
        """One row a dataset, with the columns of `--format csv`."""
        return pd.DataFrame(result_rows(self._run))

    @property
    def by(self) -> pd.DataFrame:
        """With `by=COLUMN`: one row for each dataset and each value of that column."""
        breakdowns = {result.dataset: result.breakdown for result in self._run.results if result.breakdown}
        if not breakdowns:
            raise InputError('No scores were broken down. Name a column, as in by="region".')
        return pd.DataFrame(
            {"dataset": name, **row} for name, each in breakdowns.items() for row in breakdown_rows(each)
        )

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


class CrossValidation(_WithModels):
    """What `cv` found. An undefined score is NaN."""

    def _blocks(self) -> Sequence[Block]:
        return cross_validation.screen(self._run)

    @property
    def table(self) -> pd.DataFrame:
        """One row a class and one for their weighted average, with the columns of `--format csv`."""
        table = pd.DataFrame(cross_validation.class_rows(self._run))
        return table.astype(dict.fromkeys(table.columns[1:], float))

    @property
    def summary(self) -> pd.Series:
        """The accuracy, the counts of rows, kappa, and the absolute and squared errors. Shares are fractions."""
        [result] = self._run.results
        assert result.evaluation is not None
        summary = result.evaluation.summary
        return pd.Series({"accuracy": summary.correct / summary.rows, **msgspec.structs.asdict(summary)}, dtype=float)

    @property
    def confusion(self) -> pd.DataFrame:
        """The rows' weight, by actual and by predicted class."""
        [result] = self._run.results
        matrix = pd.DataFrame(result.entries[METHOD].confusion, result.labels, result.labels)
        return matrix.rename_axis(index="actual", columns="predicted")

    @property
    def model_text(self) -> str:
        """The model of all rows, as Weka prints it."""
        return _find(self._finished.tuned, None).final.fit.fitted.facts.text


class Comparison(_Findings):
    """What `compare` found."""

    def _blocks(self) -> Sequence[Block]:
        return comparison_blocks(self._run, brief=True)

    @property
    def table(self) -> pd.DataFrame:
        """One row for each metric, dataset and contender, with the columns of `--format csv`."""
        return pd.DataFrame(comparison_rows(self._run))

    @property
    def folds(self) -> pd.DataFrame:
        """One row for each dataset, contender and fold, with every measure."""
        return pd.DataFrame(fold_rows(self._run))

    @property
    def summary(self) -> pd.DataFrame:
        """One row a contender, the best mean rank by the first metric first. Wins are against the first contender."""
        standings = Standings.of(self._run, self._run.plan.measure)
        ranks = statistics.mean_ranks(standings.losses) if standings.complete else {}
        rows = [
            (rank, standings.mean_ratio(name), standings.mean_seconds(name), *standings.tally(name))
            for name, rank in ranks.items()
        ]
        columns = ["mean_rank", "ratio", "training_seconds", "wins", "ties", "losses"]
        return pd.DataFrame(rows, list(ranks), columns).sort_values("mean_rank", kind="stable")

    def predictions(self, dataset: str | None = None) -> pd.DataFrame:
        """Each contender's prediction for each row in each repeat."""
        if not self._finished.compared:
            raise InputError("The predictions were not kept. Call compare with predictions=True.")
        return contenders_frame(_find(self._finished.compared, dataset), typed=True)
