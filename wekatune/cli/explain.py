from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.printing import show
from wekatune.core.errors import InputError


def explain(
    model: flags.ModelFile,
    file: flags.LabelledFile,
    output: flags.Output,
    form: flags.Form,
    metric: Annotated[str | None, typer.Option(metavar="NAME", help="Default: what the model was tuned for.")] = None,
    repeats: Annotated[int, typer.Option(min=1, metavar="N", help="Shuffles of each column.")] = 5,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Sets the shuffles.")] = 1,
    memory: flags.Memory = None,
) -> None:
    """Measure which columns a saved model relies on, and how its answer moves with them."""
    from wekatune.core.metrics import find_metric
    from wekatune.data.table import Dialect
    from wekatune.model import importance
    from wekatune.model.prediction import predict_labelled
    from wekatune.model.saved import Model
    from wekatune.report.sections import explanation as shown

    dialect = flags.options(form, memory=memory).part(Dialect)
    loaded = Model.read(model)
    measure, rows = find_metric(metric) if metric else loaded.metric, predict_labelled(loaded, file, dialect).rows
    importance.warn_of_giveaways(file, rows)
    if (found := importance.explain(loaded, rows, measure, repeats=repeats, seed=seed)) is None:
        raise InputError(f"{file}: no score can be computed on these rows. Give rows of at least two classes.")
    importances, effects = shown.importance_table(model.stem, found), shown.effect_tables(model.stem, found)
    show(output.format, shown.importance_rows(found), lambda: [importances, shown.method_of(found), *effects])
