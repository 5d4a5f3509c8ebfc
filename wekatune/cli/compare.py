from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.groups import typed_order
from wekatune.cli.printing import exit_on, show, write_page
from wekatune.core.errors import InputError
from wekatune.core.notices import log


@dataclass
class Design:
    only: flags.Only = None
    metric: Annotated[str | None, typer.Option(metavar="NAME", help=f"{flags.METRIC_NAMES} or training-time.")] = None
    positive: flags.Positive = None
    cost_matrix: flags.CostMatrix = None
    folds: Annotated[int | None, typer.Option(metavar="N", help="Folds in each repeat. Default: 10.")] = None
    repeats: Annotated[int | None, typer.Option(metavar="N", help="Repeats of the folds. Default: 10.")] = None
    seed: Annotated[int | None, typer.Option(metavar="N", help="The first repeat's seed. Default: 1.")] = None
    search_folds: Annotated[
        int | None, typer.Option(metavar="N", help="Folds that a method tunes itself on. Default: 10.")
    ] = None


def compare(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH", help="Tables, folders of them, or an experiment file (.toml).")
    ],
    output: flags.Output,
    design: Design,
    reading: flags.Reading,
    structure: flags.Structure,
    work: flags.Work,
    learner: Annotated[
        list[str] | None, typer.Option(metavar="[NAME=]TEXT", help='A Weka learner, as in "knn=IBk -K 3". Repeatable.')
    ] = None,
    method: Annotated[
        list[str] | None, typer.Option(metavar="[NAME=]METHOD", help="l5, auto or a TOML file. Repeatable.")
    ] = None,
    outside: Annotated[
        list[str] | None, typer.Option(metavar="NAME=FILE", help="Another program's predictions. Repeatable.")
    ] = None,
) -> None:
    """Cross-validate several learners on several datasets, and mark who differs from the first."""
    from wekatune.data.splits import sources_for
    from wekatune.experiment.experiment_file import with_experiment_files
    from wekatune.experiment.outside import outsider
    from wekatune.experiment.planning import plan_comparison
    from wekatune.experiment.running import run_plan
    from wekatune.experiment.standings import Standings
    from wekatune.papers.catalogue import recognise
    from wekatune.report.sections.comparison import comparison_blocks
    from wekatune.report.sections.rows import comparison_rows

    texts = {"learner": iter(learner or []), "method": iter(method or [])}
    contenders = [(flag, next(texts[flag])) for flag in typed_order() if flag in texts]
    given = flags.given(design, reading, structure, work, contenders=contenders, outside=_named_files(outside or []))
    paths, given = with_experiment_files(paths, given)
    options = flags.options(**given)
    sources, plan = sources_for(paths, options), plan_comparison(options)
    outsiders = {name: outsider(file) for name, file in options.outside.items()}
    with flags.resources(options) as resources:
        run = run_plan("compare", sources, plan, resources, recognise, outsiders).run
    if run.results:
        standings = Standings.of(run)
        show(output.format, comparison_rows(standings), lambda: comparison_blocks(standings))
        log.info("Each fold's figures: %s-folds.csv, and .arff for the Experimenter", work.out / "tables" / run.name)
        write_page(work.out)
    exit_on(run.failures)


def _named_files(arguments: list[str]) -> dict[str, str]:
    files: dict[str, str] = {}
    for argument in arguments:
        name, _, file = argument.partition("=")
        if not (name and file) or name in files:
            raise InputError(f"--outside {argument}: write NAME=FILE, with a name of its own.")
        files[name] = file
    return files
