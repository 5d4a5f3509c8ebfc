from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.printing import show
from wekatune.core.errors import InputError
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
    from wekatune.metrics.registry import find_metric
    from wekatune.model.explanation import explain
    from wekatune.model.leakage import warn_of_leakage
    from wekatune.model.prediction import predict_labelled
    from wekatune.report.model.explanation import importance_rows, terminal_blocks

    model = load_model(model_file, options)
    by_metric = find_metric(metric) if metric else model.metric
    rows = predict_labelled(model, file, options.part(Dialect)).rows
    warn_of_leakage(file, rows)
    explanation = explain(model, rows, by_metric, repeats=repeats, seed=seed)
    if explanation is None:
        raise InputError(f"{file}: no score can be computed on these rows. Give rows of at least two classes.")
    show(output.format, importance_rows(explanation), lambda: terminal_blocks(model_file.stem, explanation))
