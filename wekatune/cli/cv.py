from pathlib import Path
from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.printing import exit_on_failures, output_folder, show, write_page
from wekatune.core.notices import log
from wekatune.options.commands import CvOptions
from wekatune.options.declaring import Options


def cv(
    paths: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="A table, or a training and a test part to be joined.")
    ],
    options: Annotated[Options, CvOptions],
    output: flags.Output,
) -> None:
    """Cross-validate one learner on one table, and print what Weka's Explorer does."""
    from wekatune import workflows
    from wekatune.cli.progress import showing_progress
    from wekatune.report.cross_validation import class_rows, screen

    with showing_progress() as listener:
        finished = workflows.cv(paths, options, listener)
    run = finished.run
    if run.results:
        out = output_folder(options)
        show(output.format, class_rows(run), lambda: screen(run))
        [model] = finished.model_files.values()
        log.info("Model: %s. Each row's prediction is in %s.", model, out / "predictions")
        write_page(out)
    exit_on_failures(run.failures)
