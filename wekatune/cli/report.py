from pathlib import Path
from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.core.notices import no_effect


def report(
    messages: flags.Messages,
    folder: Annotated[Path | None, typer.Argument(metavar="DIR", help="The same as --out.")] = None,
    out: flags.Out = flags.DEFAULT_OUT,
) -> None:
    """Turn an output folder into one page, with its tables and charts. Fits nothing."""
    from wekatune.report.page import write_report

    if folder and out != flags.DEFAULT_OUT:
        no_effect("--out", f"the folder is {folder}")
    print(write_report(folder or out))
