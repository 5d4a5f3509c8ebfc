"""The flags that commands share. Heavy modules are imported late, so that --help is instant."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wekatune.cli.printing import Format, configure_logging
from wekatune.errors import InputError, no_effect

if TYPE_CHECKING:
    from wekatune.data.splits import Source
    from wekatune.data.table import Dialect
    from wekatune.runs.resources import Resources


def _in(panel: str) -> Any:
    def option(text: str, *names: str, **settings: Any) -> Any:
        return typer.Option(*names, help=text, rich_help_panel=panel, **settings)

    return option


columns, form, work, output, search = map(_in, ("Columns", "File form (guessed)", "Work", "Output", "Search"))

Paths = Annotated[
    list[Path],
    typer.Argument(metavar="PATH...", help="Tables (ARFF, CSV, TSV, xlsx, gzip), or folders of them."),
]
File = Annotated[Path, typer.Argument(metavar="FILE", help="A table: ARFF, CSV, TSV, xlsx or gzip.")]
Only = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Keep to these datasets.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for results, models and the store.")]
Seed = Annotated[int, typer.Option(metavar="N", help="Sets the folds. Learners keep their own seeds.")]
Folds = Annotated[int, typer.Option(metavar="N", help="Folds of cross-validation.")]
MethodName = Annotated[
    str | None, search("l5 (the default), l5-printed, auto, or a TOML file.", "--method", metavar="NAME|FILE")
]
LearnerText = Annotated[
    str | None, search('A Weka learner, such as "AdaBoostM1 -Q -W J48".', "--learner", metavar="TEXT")
]
GridAxes = Annotated[
    list[str] | None,
    search(
        # The empty style keeps Rich from reading :100: as an emoji.
        "Values to try: P=10:[none]100[/]:10, base.C=0.1,0.25, Q=on,off. Repeatable.",
        "--grid",
        metavar="OPTION=VALUES",
    ),
]
Memory = Annotated[
    str | None, work("Java's heap, such as 4g. Default: 60% of the machine.", "--memory", metavar="SIZE")
]
DEFAULT_OUT = Path("reports/latest")


class Engine(StrEnum):
    staged = "staged"
    stock = "stock"


def listed(entries: list[str] | None) -> list[str]:
    return [name.strip() for entry in entries or [] for name in entry.split(",") if name.strip()]


def typed_command() -> str:
    return shlex.join(["wekatune", *sys.argv[1:]]).encode(errors="replace").decode()


def set_memory(size: str | None) -> None:
    from wekatune.bridge import jvm

    if size is not None:
        jvm.set_memory(size)


@dataclass
class Form:
    encoding: Annotated[str | None, form("Such as utf-8 or cp1251.", metavar="NAME")] = None
    separator: Annotated[str | None, form("The character between cells, or the word tab.", metavar="CHAR")] = None
    decimal: Annotated[str | None, form("The decimal mark: . or ,", metavar="CHAR")] = None
    header_line: Annotated[int | None, form("The line of column names; 0 for none.", min=0, metavar="N")] = None
    sheet: Annotated[str | None, form("The sheet of a workbook.", metavar="NAME")] = None

    def dialect(self) -> "Dialect":
        from wekatune.data.table import Dialect

        return Dialect(self.encoding, self.separator, self.decimal, self.header_line, self.sheet)


@dataclass
class Reading(Form):
    class_name: Annotated[
        str | None, columns("The column to predict. Default: the last.", "--class", metavar="NAME")
    ] = None
    ignore: Annotated[list[str] | None, columns("Leave these columns out.", metavar="A,B")] = None
    nominal: Annotated[list[str] | None, columns("Read these as categories.", metavar="A,B")] = None
    numeric: Annotated[list[str] | None, columns("Read these as numbers.", metavar="A,B")] = None

    def sources(self, paths: list[Path], only: list[str] | None = None, test: Path | None = None) -> list["Source"]:
        from wekatune.data.inference import Roles
        from wekatune.data.splits import find_sources

        roles = Roles(self.class_name, self.ignore or (), self.nominal or (), self.numeric or ())
        return [replace(each, roles=roles, dialect=self.dialect()) for each in find_sources(paths, listed(only), test)]

    def source(self, file: Path) -> "Source":
        if file.is_dir():
            raise InputError(f"{file}: a folder. Name one file.")
        return self.sources([file])[0]


@dataclass
class Work:
    out: Out = DEFAULT_OUT
    jobs: Annotated[int | None, work("Tasks at a time. Default: every core.", min=1, metavar="N")] = None
    memory: Memory = None
    scheduler: Annotated[str | None, work("Run on the Dask cluster at this address.", metavar="ADDRESS")] = None
    fresh: Annotated[bool, work("Compute again what the store already has.", "--fresh")] = False

    def __post_init__(self) -> None:
        set_memory(self.memory)

    @contextmanager
    def resources(self, *, time_limit: str | None = None, task_cap: str | None = None) -> Iterator["Resources"]:
        from wekatune.cli.progress import shown_progress
        from wekatune.runs.resources import Resources, seconds

        limits = seconds(time_limit, "--time-limit"), seconds(task_cap, "--task-cap")
        with shown_progress() as listener:
            yield Resources(self.out, self.jobs, self.scheduler, self.fresh, *limits, listener)


@dataclass
class Messages:
    quiet: Annotated[bool, output("Print results and errors only.", "--quiet")] = False
    debug: Annotated[bool, output("Show Java's output, and tracebacks.", "--debug")] = False

    def __post_init__(self) -> None:
        configure_logging(quiet=self.quiet, debug=self.debug)
        if self.quiet and self.debug:
            no_effect("--quiet", "--debug shows everything")


@dataclass
class Output(Messages):
    format: Annotated[Format, output("How to print the results.")] = Format.table
