"""The flags that commands share. Heavy modules are imported late, so that --help is instant."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from wekatune.cli.printing import Format, configure_logging
from wekatune.core import options as core
from wekatune.core.errors import InputError
from wekatune.core.notices import no_effect
from wekatune.core.options import Options

if TYPE_CHECKING:
    from wekatune.data.splits import Source
    from wekatune.execution.resources import Resources


def _in(panel: str) -> Any:
    def option(text: str, *names: str, **settings: Any) -> Any:
        return typer.Option(*names, help=text, rich_help_panel=panel, **settings)

    return option


columns, form, work, output, search = map(_in, ("Columns", "File form (guessed)", "Work", "Output", "Search"))

Paths = Annotated[
    list[Path],
    typer.Argument(metavar="PATH", help="Tables (ARFF, CSV, TSV, xlsx, Parquet, gzip), or folders of them."),
]
File = Annotated[Path, typer.Argument(metavar="FILE", help="A table: ARFF, CSV, TSV, xlsx, Parquet or gzip.")]
Only = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Keep to these datasets.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the report, models and finished fits.")]
Seed = Annotated[int, typer.Option(metavar="N", help="Sets the folds. Learners keep their own seeds.")]
Folds = Annotated[int, typer.Option(metavar="N", help="Folds of cross-validation.")]
MethodName = Annotated[
    str | None,
    search(
        "l5 (boosted trees), auto (a vote of several learners), another built-in method, or a TOML file. "
        "Default: l5, or in evaluate what tune used.",
        "--method",
        metavar="NAME|FILE",
    ),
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
CostMatrix = Annotated[
    str | None,
    search(
        'Go by mean cost. A file, or a row of costs for each actual class: "0 1; 5 0" makes missing the second class '
        "cost 5.",
        "--cost-matrix",
        metavar="FILE|TEXT",
    ),
]
METRIC_NAMES = "error (the default), balanced-error, kappa, f1, auc, average-precision, log-loss, brier"
Positive = Annotated[
    str | None, columns("The class of interest. Default: the rarer of two.", "--positive", metavar="LABEL")
]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A .model file.")]
LabelledFile = Annotated[
    Path, typer.Argument(metavar="FILE", help="Rows with their true class, ideally new to the model.")
]
Memory = Annotated[
    str | None, work("Java's heap, such as 4g. Default: 60% of the machine.", "--memory", metavar="SIZE")
]
DEFAULT_OUT = Path("reports/latest")


Engine = StrEnum("Engine", get_args(core.Engine))  # type: ignore[misc]


def given(*groups: object, **more: object) -> dict[str, Any]:
    """The flags of these groups, and any more, as keywords for `Options`."""
    keywords = {field.name: getattr(group, field.name) for group in groups for field in fields(group)}  # type: ignore[arg-type]
    return {name: value for name, value in (keywords | more).items() if value is not None}


def options(*groups: object, **more: object) -> Options:
    """Also sets Java's heap, which must happen before Java starts."""
    from wekatune.backends.weka import jvm

    found = Options.of(given(*groups, **more))
    jvm.set_memory(found.memory)
    return found


def one_source(file: Path, options: Options) -> "Source":
    from wekatune.data.splits import sources_for

    if file.is_dir():
        raise InputError(f"{file}: a folder. Name one file.")
    return sources_for(file, options)[0]


@contextmanager
def resources(options: Options) -> Iterator["Resources"]:
    """What the options grant, with a progress bar."""
    from wekatune.cli.progress import shown_progress
    from wekatune.execution.resources import Resources

    with shown_progress() as listener:
        yield replace(options.part(Resources), listener=listener)


@dataclass
class Form:
    encoding: Annotated[str | None, form("Such as utf-8 or cp1251.", metavar="NAME")] = None
    separator: Annotated[str | None, form("The character between cells, or the word tab or space.", metavar="CHAR")] = (
        None
    )
    decimal: Annotated[str | None, form("The decimal mark: . or ,", metavar="CHAR")] = None
    header_line: Annotated[int | None, form("The line of column names; 0 for none.", min=0, metavar="N")] = None
    sheet: Annotated[str | None, form("The sheet of a workbook.", metavar="NAME")] = None
    missing: Annotated[
        list[str] | None,
        form('What stands for a missing value, in place of NA, ? and so on. "" for nothing.', metavar="A,B"),
    ] = None


@dataclass
class Reading(Form):
    class_name: Annotated[
        str | None, columns("The column to predict. Default: the last.", "--class", metavar="NAME")
    ] = None
    ignore: Annotated[list[str] | None, columns("Leave these columns out.", metavar="A,B")] = None
    nominal: Annotated[list[str] | None, columns("Read these as categories.", metavar="A,B")] = None
    numeric: Annotated[list[str] | None, columns("Read these as numbers.", metavar="A,B")] = None
    text: Annotated[list[str] | None, columns("Make the words in these into features.", metavar="A,B")] = None


@dataclass
class Structure:
    group: Annotated[
        str | None, columns("Keep rows that agree in this column on one side of every cut.", metavar="COLUMN")
    ] = None
    time: Annotated[str | None, columns("Always test on later rows, by this column.", metavar="COLUMN")] = None


@dataclass
class Work:
    out: Out = DEFAULT_OUT
    jobs: Annotated[int | None, work("Fits at a time. Default: every core.", min=1, metavar="N")] = None
    memory: Memory = None
    scheduler: Annotated[str | None, work("Run on the Dask cluster at this address.", metavar="ADDRESS")] = None
    fresh: Annotated[bool, work("Repeat the fits that earlier runs left in --out.", "--fresh")] = False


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
