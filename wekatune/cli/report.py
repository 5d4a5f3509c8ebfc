from pathlib import Path
from typing import Annotated

import typer

from wekatune.cli import flags


def report(
    messages: flags.Messages,
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The same as --out.")] = None,
    out: flags.Out = flags.DEFAULT_OUT,
) -> None:
    """Turn an output folder into one page, with its tables and charts. Fits nothing."""
    from wekatune.report.page import write_report

    print(write_report(folder or out))
