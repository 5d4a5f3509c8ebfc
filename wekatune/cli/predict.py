import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.printing import Format, show
from wekatune.core.errors import InputError, counted
from wekatune.core.notices import log, no_effect
from wekatune.options.commands import PredictOptions
from wekatune.options.declaring import Options
from wekatune.options.groups import AnswerOptions, Dialect

if TYPE_CHECKING:
    import pandas as pd

_OUT_HELP = "Write a .csv, .xlsx or .parquet file, once it is complete."
_FORMAT_HELP = f"One of {', '.join(Format)}. All but csv hold every row in memory."
_GUARD_HELP = "Put an apostrophe before text that a spreadsheet would compute. Turn off for programs."


def predict(
    model_file: flags.ModelFile,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The rows to label, with or without the class.")],
    messages: flags.Messages,
    options: Annotated[Options, PredictOptions],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help=_OUT_HELP)] = None,
    style: Annotated[
        Format, typer.Option("--format", metavar="NAME", help=_FORMAT_HELP, rich_help_panel=flags.OUTPUT_PANEL)
    ] = Format.csv,
    formula_guard: Annotated[bool, typer.Option(help=_GUARD_HELP, rich_help_panel=flags.OUTPUT_PANEL)] = True,
) -> None:
    """Label new rows, or list those most likely to be of one class. Unused columns, such as IDs, are passed through."""
    from wekatune.cli.inputs import load_model, refuse_as_output
    from wekatune.data.csv_output import plain_rows
    from wekatune.data.frame_output import write_parquet, write_workbook
    from wekatune.model.answers import predict_rows
    from wekatune.report.model.predictions import predictions_table

    if out:
        refuse_as_output(out, (".csv", ".xlsx", ".parquet"), inputs=[model_file, file])
        if style is not Format.csv:
            raise InputError(f"--out {out}: the file's ending sets its format. Drop --format.")
    ending = out.suffix.lower() if out else ".csv"
    if not formula_guard and (style is not Format.csv or ending != ".csv"):
        no_effect("--no-formula-guard", "only CSV is guarded")
    wanted = options.part(AnswerOptions)
    if options.gives("positive") and not (wanted.top or options.gives("threshold")):
        no_effect("--positive", "it names the class for --top or --threshold")

    model = load_model(model_file, options, for_streaming=True)
    rule = model.metadata.decision.rule
    if rule and wanted.probabilities and not options.gives("threshold"):
        sentence = rule.sentence(model.schema.target.labels, model.metadata.positive)
        log.info("This model does not just answer the likeliest class. %s", sentence)
    frames = predict_rows(model, file, options.part(Dialect), wanted, as_numbers=ending != ".csv")
    if out and ending == ".xlsx":
        percentages = [f"probability_{label}" for label in model.schema.target.labels]
        percentages += [field.name for field in model.schema.fields if field.unit == "%"]
        write_workbook(out, frames, percentages)
    elif out and ending == ".parquet":
        write_parquet(out, frames)
    elif style is Format.csv:
        _write_csv(frames, out, formula_guard)
    else:
        records = [dict(zip(frame, row, strict=True)) for frame in frames for row in plain_rows(frame)]
        show(style, records, lambda: [predictions_table(records)])


def _write_csv(frames: "Iterable[pd.DataFrame]", out: Path | None, formula_guard: bool) -> None:
    from wekatune.core.files import replacing
    from wekatune.data.csv_output import as_text, csv_lines, plain_rows

    guarded = 0

    def guard(cell: str) -> str:
        nonlocal guarded
        safe = as_text(cell) if formula_guard else cell
        if safe != cell:
            guarded += 1
        return safe

    with replacing(out) if out else nullcontext(sys.stdout.buffer) as target:
        for position, frame in enumerate(frames):
            header = [list(frame)] if position == 0 else []
            target.write(csv_lines([*header, *plain_rows(frame)], guard).encode())
    if guarded:
        log.info(
            "An apostrophe keeps %s from being a formula in a spreadsheet. --no-formula-guard leaves it out.",
            counted(guarded, "cell"),
        )
