from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wekatune.cli import flags
from wekatune.core.errors import InputError, WekatuneError, listed
from wekatune.core.notices import log, no_effect, with_value
from wekatune.options.commands import ExportOptions
from wekatune.options.declaring import Options

if TYPE_CHECKING:
    from wekatune.export.portable import Portable

_DEFAULT_TABLE = "rows"


def export(
    model_file: flags.ModelFile,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A file that ends in .onnx or .sql.")],
    options: Annotated[Options, ExportOptions],
    messages: flags.Messages,
    table: Annotated[str, typer.Option(metavar="NAME", help="For SQL: the table to read.")] = _DEFAULT_TABLE,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="For SQL: a column to repeat in the result, such as an ID. Repeatable."),
    ] = None,
) -> None:
    """Write a model of --method portable as ONNX or SQL, to run without Java and without wekatune."""
    from wekatune.cli.inputs import load_model, refuse_as_output
    from wekatune.core.files import write
    from wekatune.export.portable import as_portable
    from wekatune.export.sql import as_sql

    refuse_as_output(out, (".onnx", ".sql"), inputs=[model_file])
    model = load_model(model_file, options)
    portable = as_portable(model, model_file)
    is_sql = out.suffix.lower() == ".sql"
    if is_sql:
        if not table.strip():
            raise InputError("--table is empty. Name the table that has the rows.")
        write(out, as_sql(portable, table, keep or ()))
        if not keep and model.schema.left_out:
            flag = with_value("--keep", next(iter(model.schema.left_out)))
            log.info("The result has only the answers. To have a column beside them, add such as %s.", flag)
    else:
        if keep or table != _DEFAULT_TABLE:
            no_effect("--keep" if keep else "--table", "ONNX reads no table")
        write(out, _as_onnx(portable))
    for name, wanted in portable.conversions(reads_dates=is_sql).items():
        log.warning("Give the export %s as %s.", name, wanted)
    print(out)


def _as_onnx(portable: "Portable") -> bytes:
    try:
        from wekatune.export.onnx_graph import as_onnx, input_names
    except ModuleNotFoundError as error:
        raise WekatuneError("Writing ONNX needs the library onnx. Run `pip install onnx`.") from error
    for position, name in input_names(portable).items():
        if name != portable.columns[position].name:
            log.warning(
                'An output is called %s, so that column\'s input is "%s".', portable.columns[position].name, name
            )
    log.info("The columns of `probabilities` are %s.", listed(portable.target.labels))
    return as_onnx(portable)
