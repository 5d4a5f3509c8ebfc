from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.printing import show
from wekatune.core.errors import InputError
from wekatune.core.notices import log
from wekatune.options.commands import ApplyOptions
from wekatune.options.declaring import Options
from wekatune.options.groups import Dialect


def explain(
    model_file: flags.ModelFile,
    file: flags.LabelledFile,
    options: Annotated[Options, ApplyOptions],
    output: flags.Output,
    metric: Annotated[str | None, typer.Option(metavar="NAME", help="Default: what the model was tuned for.")] = None,
    repeats: Annotated[int, typer.Option(min=1, metavar="N", help="Shuffles of each column.")] = 5,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Sets the shuffles.")] = 1,
) -> None:
    """Measure which columns a saved model relies on, and how its answer moves with them."""
    from wekatune.cli.inputs import load_model
    from wekatune.core.dataset import Rows
    from wekatune.metrics.registry import find_metric
    from wekatune.model.explanation import explain
    from wekatune.model.leakage import warn_of_leakage
    from wekatune.model.prediction import about_training_rows, predict_labelled
    from wekatune.model.unseen import UnseenRows
    from wekatune.report.model.explanation import importance_rows, terminal_blocks

    model = load_model(model_file, options)
    by_metric = find_metric(metric) if metric else model.metric
    labelled = predict_labelled(model, file, options.part(Dialect))
    if labelled.training_share:
        log.warning("%s: %s", file, about_training_rows(model, labelled.training_share))
    rows = labelled.rows
    warn_of_leakage(file, rows)
    explanation = explain(UnseenRows.of([(model, Rows.of(rows))]), by_metric, repeats=repeats, seed=seed)
    if explanation is None:
        raise InputError(f"{file}: no score can be computed on these rows. Give rows of at least two classes.")
    show(output.format, importance_rows(explanation), lambda: terminal_blocks(model_file.stem, explanation))
