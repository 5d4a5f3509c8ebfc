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
from wekatune.options.commands import ApplyOptions
from wekatune.options.declaring import Options
from wekatune.options.groups import Dialect

_FORMAT_HELP = f"One of {', '.join(Format)}. All but csv hold every row in memory."
_GUARD_HELP = "Put an apostrophe before text that a spreadsheet would compute. Turn off for programs."

Chunk = tuple[list[str], list[tuple[object, ...]]]
"""A header, and some rows."""


def predict(
    model_file: flags.ModelFile,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The rows to label, with or without the class.")],
    messages: flags.Messages,
    options: Annotated[Options, ApplyOptions],
    probabilities: Annotated[bool, typer.Option("--probabilities", help="Add each class's probability.")] = False,
    reasons: Annotated[bool, typer.Option("--reasons", help="Add the columns that most moved each answer.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write CSV here, once it is complete.")] = None,
    style: Annotated[
        Format, typer.Option("--format", metavar="NAME", help=_FORMAT_HELP, rich_help_panel=flags.OUTPUT_PANEL)
    ] = Format.csv,
    formula_guard: Annotated[bool, typer.Option(help=_GUARD_HELP, rich_help_panel=flags.OUTPUT_PANEL)] = True,
) -> None:
    """Label new rows, in their order. Columns that the model does not use are passed through."""
    from wekatune.cli.inputs import load_model
    from wekatune.data.csv_output import plain_rows
    from wekatune.model.prediction import predict_rows
    from wekatune.report.model.predictions import predictions_table

    if out:
        is_an_input = out.resolve() in (model_file.resolve(), file.resolve())
        if out.is_dir() or is_an_input or style is not Format.csv:
            raise InputError(f"--out {out}: name a new CSV file, which is neither a folder nor one of the inputs.")
    model = load_model(model_file, options, for_streaming=True)
    rule = model.metadata.decision.rule
    if probabilities and rule:
        sentence = rule.sentence(model.schema.target.labels, model.metadata.positive)
        log.info("This model does not just answer the likeliest class. %s", sentence)
    frames = predict_rows(model, file, options.part(Dialect), probabilities=probabilities, reasons=reasons)
    chunks = ((list(frame), plain_rows(frame)) for frame in frames)
    if style is Format.csv:
        _write_csv(chunks, out, formula_guard)
        return
    if not formula_guard:
        no_effect("--no-formula-guard", "only CSV is guarded")
    records = [dict(zip(header, row, strict=True)) for header, rows in chunks for row in rows]
    show(style, records, lambda: [predictions_table(records)])


def _write_csv(chunks: Iterable[Chunk], out: Path | None, formula_guard: bool) -> None:
    from wekatune.core.files import replacing
    from wekatune.data.csv_output import as_text, csv_lines

    guarded = 0

    def guard(cell: str) -> str:
        nonlocal guarded
        safe = as_text(cell) if formula_guard else cell
        if safe != cell:
            guarded += 1
        return safe

    with replacing(out) if out else nullcontext(sys.stdout.buffer) as target:
        for position, (header, rows) in enumerate(chunks):
            lines = [header, *rows] if position == 0 else rows
            target.write(csv_lines(lines, guard).encode())
    if guarded:
        log.info(
            "An apostrophe keeps %s from being a formula in a spreadsheet. --no-formula-guard leaves it out.",
            counted(guarded, "cell"),
        )
