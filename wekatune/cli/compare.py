from pathlib import Path
from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.command import typed_order
from wekatune.cli.printing import Format, exit_on_failures, output_folder, show, write_page
from wekatune.core.errors import listed
from wekatune.core.notices import log
from wekatune.options.commands import CappedCompareOptions
from wekatune.options.declaring import Options


def compare(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH", help="Tables, folders of them, or an experiment: our .toml, or Weka's .xml."),
    ],
    options: Annotated[Options, CappedCompareOptions],
    output: flags.Output,
    learner: Annotated[
        list[str] | None, typer.Option(metavar="[NAME=]TEXT", help='A Weka learner, as in "knn=IBk -K 3". Repeatable.')
    ] = None,
    method: Annotated[
        list[str] | None, typer.Option(metavar="[NAME=]METHOD", help="l5, auto or a TOML file. Repeatable.")
    ] = None,
) -> None:
    """Cross-validate several learners on several datasets, and mark who differs from the first."""
    from wekatune import workflows
    from wekatune.cli.progress import showing_progress
    from wekatune.experiment.design import Contender
    from wekatune.experiment.experiment_file import Experiment
    from wekatune.report.comparison.tables import comparison_blocks
    from wekatune.report.rows import comparison_rows

    by_flag = {
        "learner": (Contender("learner", text) for text in learner or []),
        "method": (Contender("method", text) for text in method or []),
    }
    contenders = [next(by_flag[flag]) for flag in typed_order() if flag in by_flag]
    with showing_progress() as listener:
        run = workflows.compare(Experiment(paths, contenders, options), listener).run
    if run.results:
        out = output_folder(options)
        show(output.format, comparison_rows(run), lambda: comparison_blocks(run, brief=output.format is Format.table))
        log.info("Each fold's figures: %s-folds.csv, and .arff for the Experimenter", out / "tables" / run.name)
        as_read = [result.in_plain_weka.arff for result in run.results if result.in_plain_weka]
        if written := [arff for arff in as_read if Path(arff).parent == out / "folds"]:
            log.info("The rows as Weka got them, to repeat this in the Experimenter: %s", listed(written, most=3))
        write_page(out)
    exit_on_failures(run.failures)
