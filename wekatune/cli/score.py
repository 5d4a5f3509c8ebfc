from typing import Annotated

from wekatune.cli import flags
from wekatune.cli.printing import Format, show
from wekatune.core.notices import log
from wekatune.options.commands import ScoreOptions
from wekatune.options.declaring import Options
from wekatune.options.groups import Breakdown, Dialect


def score(
    model_file: flags.ModelFile,
    file: flags.LabelledFile,
    options: Annotated[Options, ScoreOptions],
    output: flags.Output,
) -> None:
    """Score a saved model on labelled rows, without fitting, and say which columns have drifted."""
    from wekatune.cli.inputs import load_model
    from wekatune.model.drift import warn_of_drift
    from wekatune.model.prediction import about_training_rows, predict_labelled
    from wekatune.report.model.scores import score_blocks, score_row
    from wekatune.report.model.subgroups import breakdown_rows, breakdown_table

    model = load_model(model_file, options)
    labelled = predict_labelled(model, file, options.part(Dialect))
    by = options.part(Breakdown).by
    breakdown = None if by is None else labelled.breakdown(model, by)
    if labelled.training_share and output.format in (Format.csv, Format.json):  # the other formats open with it
        log.warning("%s: %s", file, about_training_rows(model, labelled.training_share))
    watch = model.drift_watch(of_class=True)
    watch.add(labelled.rows)
    drifted = watch.drifted() if model.metadata.histograms else None
    warn_of_drift(file, drifted or [])
    rows = breakdown_rows(breakdown) if breakdown else [score_row(model, labelled, drifted)]
    tables = [breakdown_table("scores", breakdown)] if breakdown else []
    show(output.format, rows, lambda: [*score_blocks(model, labelled, drifted), *tables])
