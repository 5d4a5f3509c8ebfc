from typing import Annotated

from wekatune.cli import flags
from wekatune.cli.printing import show
from wekatune.core.notices import log
from wekatune.options.commands import ApplyOptions
from wekatune.options.declaring import Options
from wekatune.options.groups import Dialect


def score(
    model_file: flags.ModelFile,
    file: flags.LabelledFile,
    options: Annotated[Options, ApplyOptions],
    output: flags.Output,
) -> None:
    """Score a saved model on labelled rows, without fitting, and say which columns have drifted."""
    from wekatune.cli.inputs import load_model
    from wekatune.model.drift import find_drift
    from wekatune.model.prediction import predict_labelled
    from wekatune.report.model.scores import score_blocks, score_row

    model = load_model(model_file, options)
    labelled = predict_labelled(model, file, options.part(Dialect))
    histograms = model.metadata.histograms
    drifted = find_drift(histograms, labelled.rows) if histograms else None
    if drifted:
        log.warning("%s: drifted since training: %s.", file, ", ".join(drift.column for drift in drifted))
    show(output.format, [score_row(model, labelled, drifted)], lambda: score_blocks(model, labelled, drifted))
