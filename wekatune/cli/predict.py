import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.printing import Format, show
from wekatune.core.errors import InputError


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A .model file.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The rows to label, with or without the class.")],
    messages: flags.Messages,
    form: flags.Form,
    probabilities: Annotated[bool, typer.Option("--probabilities", help="Add each class's probability.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write CSV here, once it is complete.")] = None,
    style: Annotated[Format, flags.output("How to print. Only csv streams.", "--format")] = Format.csv,
    memory: flags.Memory = None,
) -> None:
    """Label new rows, in their order. Columns that the model does not use are passed through."""
    from wekatune.core.files import replacing
    from wekatune.data.csv_output import csv_lines
    from wekatune.data.table import Dialect
    from wekatune.model.prediction import predict_file
    from wekatune.model.saved import Model

    if out and (out.is_dir() or out.resolve() in (model.resolve(), file.resolve()) or style is not Format.csv):
        raise InputError(f"--out {out}: name a new CSV file, which is neither a folder nor one of the inputs.")
    dialect = flags.options(form, memory=memory).part(Dialect)
    chunks = predict_file(Model.read(model), file, dialect, probabilities=probabilities)
    if style is not Format.csv:
        _show_whole(
            [dict(zip(chunk, row, strict=True)) for chunk in chunks for row in zip(*chunk.values(), strict=True)],
            style,
        )
        return
    with replacing(out) if out else nullcontext(sys.stdout.buffer) as target:
        for position, chunk in enumerate(chunks):
            header = [] if position else [tuple(chunk)]
            target.write(csv_lines([*header, *zip(*chunk.values(), strict=True)]).encode())


def _show_whole(records: list[dict[str, object]], style: Format) -> None:
    from wekatune.report.render.blocks import Table, number

    rows = [[number(cell) if isinstance(cell, float) else str(cell) for cell in record.values()] for record in records]
    show(style, records, lambda: [Table("predictions", "Predictions", list(records[0]), rows)])
