import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.printing import Format, show
from wekatune.core.errors import InputError, counted
from wekatune.core.notices import log, no_effect

_FORMATS = f"One of {', '.join(Format)}. All but csv hold every row in memory."

Chunk = tuple[list[str], list[tuple[object, ...]]]


def predict(
    model: flags.ModelFile,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The rows to label, with or without the class.")],
    messages: flags.Messages,
    form: flags.Form,
    probabilities: Annotated[bool, typer.Option("--probabilities", help="Add each class's probability.")] = False,
    reasons: Annotated[bool, typer.Option("--reasons", help="Add the columns that most moved each answer.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write CSV here, once it is complete.")] = None,
    style: Annotated[Format, flags.output(_FORMATS, "--format", metavar="NAME")] = Format.csv,
    formula_guard: Annotated[
        bool, flags.output("Put an apostrophe before text that a spreadsheet would compute. Turn off for programs.")
    ] = True,
    memory: flags.Memory = None,
) -> None:
    """Label new rows, in their order. Columns that the model does not use are passed through."""
    from wekatune.backends.weka import jvm
    from wekatune.data.csv_output import plain_rows
    from wekatune.data.table import Dialect
    from wekatune.model.prediction import predict_rows
    from wekatune.model.saved import Model

    if out and (out.is_dir() or out.resolve() in (model.resolve(), file.resolve()) or style is not Format.csv):
        raise InputError(f"--out {out}: name a new CSV file, which is neither a folder nor one of the inputs.")
    dialect = flags.options(form, memory=memory).part(Dialect)
    jvm.keep_garbage_small()
    loaded = Model.read(model)
    if probabilities and (rule := loaded.note.decision.rule):
        said = rule.sentence(loaded.schema.target.labels, loaded.note.positive)
        log.info("This model does not just answer the likeliest class. %s", said)
    frames = predict_rows(loaded, file, dialect, probabilities=probabilities, reasons=reasons)
    chunks = ((list(frame), plain_rows(frame)) for frame in frames)
    if style is Format.csv:
        _write_csv(chunks, out, formula_guard)
        return
    if not formula_guard:
        no_effect("--no-formula-guard", "only CSV is guarded")
    _show_whole([dict(zip(header, row, strict=True)) for header, rows in chunks for row in rows], style)


def _write_csv(chunks: Iterable[Chunk], out: Path | None, formula_guard: bool) -> None:
    from wekatune.core.files import replacing
    from wekatune.data.csv_output import as_text, csv_lines

    guarded = 0

    def guard(cell: str) -> str:
        nonlocal guarded
        safe = as_text(cell) if formula_guard else cell
        guarded += safe != cell
        return safe

    with replacing(out) if out else nullcontext(sys.stdout.buffer) as target:
        for position, (header, rows) in enumerate(chunks):
            target.write(csv_lines(rows if position else [header, *rows], guard).encode())
    if guarded:
        log.info(
            "An apostrophe keeps %s from being a formula in a spreadsheet. --no-formula-guard leaves it out.",
            counted(guarded, "cell"),
        )


def _show_whole(records: list[dict[str, object]], style: Format) -> None:
    from wekatune.report.render.blocks import Table, number

    rows = [
        [number(cell) if isinstance(cell, float) else "" if cell is None else str(cell) for cell in record.values()]
        for record in records
    ]
    show(style, records, lambda: [Table("predictions", "Predictions", list(records[0]), rows)])
