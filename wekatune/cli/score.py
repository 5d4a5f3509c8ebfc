from wekatune.cli import flags
from wekatune.cli.printing import show
from wekatune.core.notices import log


def score(
    model: flags.ModelFile,
    file: flags.LabelledFile,
    output: flags.Output,
    form: flags.Form,
    memory: flags.Memory = None,
) -> None:
    """Score a saved model on labelled rows, without fitting, and say which columns have drifted."""
    from wekatune.data.table import Dialect
    from wekatune.model.prediction import predict_labelled
    from wekatune.model.reference import drifts
    from wekatune.model.saved import Model
    from wekatune.report.sections.scores import score_blocks, score_row

    dialect = flags.options(form, memory=memory).part(Dialect)
    loaded = Model.read(model)
    found = predict_labelled(loaded, file, dialect)
    drifted = drifts(loaded.note.reference, found.rows) if loaded.note.reference else None
    if drifted:
        log.warning("%s: drifted since training: %s.", file, ", ".join(each.column for each in drifted))
    show(output.format, [score_row(loaded, found, drifted)], lambda: score_blocks(loaded, found, drifted))
