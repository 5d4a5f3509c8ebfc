from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.scoring import Searching, run_and_print, searching_options


def evaluate(
    paths: flags.Paths,
    output: flags.Output,
    searching: Searching,
    reading: flags.Reading,
    structure: flags.Structure,
    work: flags.Work,
    fixed: Annotated[
        bool, typer.Option("--fixed", help="No search: use the setting that ranked best over tune's datasets.")
    ] = False,
) -> None:
    """Repeat the method of the last tune on other datasets, and set the two results side by side."""
    options = searching_options(searching, reading, structure, work, fixed=fixed)
    run_and_print("evaluate", paths, options, output.format)
