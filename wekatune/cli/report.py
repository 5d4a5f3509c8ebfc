from pathlib import Path
from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.core.notices import no_effect
from wekatune.options.groups import DEFAULT_OUT


def report(
    messages: flags.Messages,
    folder: Annotated[Path | None, typer.Argument(metavar="DIR", help="The same as --out.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The output folder of earlier commands.")] = DEFAULT_OUT,
) -> None:
    """Turn an output folder into one page, with each chart also as PNG and PDF. Fits nothing."""
    from wekatune.papers.page import write_report

    if folder and out != DEFAULT_OUT:
        no_effect("--out", f"the folder is {folder}")
    print(write_report(folder or out, every_form=True))
