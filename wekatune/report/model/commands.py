"""The commands that a model's page offers. They name the file that it was tuned on, so they run as they stand."""

from collections.abc import Sequence
from pathlib import Path

from wekatune.core.files import file_stem
from wekatune.core.shell import command_line
from wekatune.experiment.record import ModelAnalysis, Result


def rows_file(analysis: ModelAnalysis) -> str:
    return analysis.data_file or "new-rows.csv"


def predict_command(result: Result, analysis: ModelAnalysis, flags: Sequence[str]) -> str:
    model = analysis.model_file or f"models/{file_stem(result.dataset)}.model"
    return command_line(["wekatune", "predict", Path(model), Path(rows_file(analysis)), *flags])
