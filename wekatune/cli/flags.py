"""The arguments and flags that only the command line has. Those that it shares with Python are in `options/`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from wekatune.cli.printing import Format, configure_logging
from wekatune.core.notices import no_effect

OUTPUT_PANEL = "Output"
CORRUPTION_NAMES = "irrelevant, label-noise, attribute-noise, missing, redundant or size"

Paths = Annotated[
    list[Path],
    typer.Argument(metavar="PATH", help="Tables (ARFF, CSV, TSV, xlsx, Parquet, gzip), or folders of them."),
]
File = Annotated[Path, typer.Argument(metavar="FILE", help="A table: ARFF, CSV, TSV, xlsx, Parquet or gzip.")]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A .model file.")]
LabelledFile = Annotated[
    Path, typer.Argument(metavar="FILE", help="Rows with their true class, ideally new to the model.")
]


@dataclass
class Messages:
    quiet: Annotated[
        bool, typer.Option("--quiet", help="Print results and errors only.", rich_help_panel=OUTPUT_PANEL)
    ] = False
    debug: Annotated[
        bool, typer.Option("--debug", help="Show Java's output, and tracebacks.", rich_help_panel=OUTPUT_PANEL)
    ] = False

    def __post_init__(self) -> None:
        configure_logging(quiet=self.quiet, debug=self.debug)
        if self.quiet and self.debug:
            no_effect("--quiet", "--debug shows everything")


@dataclass
class Output(Messages):
    format: Annotated[Format, typer.Option(help="How to print the results.", rich_help_panel=OUTPUT_PANEL)] = (
        Format.table
    )
