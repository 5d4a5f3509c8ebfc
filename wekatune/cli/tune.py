"""`tune` and `evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

from wekatune.cli import flags
from wekatune.cli.printing import Format, exit_on_failures, output_folder, show, write_page
from wekatune.core.notices import log
from wekatune.options.commands import EvaluateOptions, TuneOptions
from wekatune.options.declaring import Options
from wekatune.options.groups import Heap


def tune(paths: flags.Paths, options: Annotated[Options, TuneOptions], output: flags.Output) -> None:
    """Find a good model for a table, save it, and say how often it will be wrong on new rows."""
    _run_and_print("tune", paths, options, output.format)


def evaluate(paths: flags.Paths, options: Annotated[Options, EvaluateOptions], output: flags.Output) -> None:
    """Repeat the method of the last tune on other datasets, and set the two results side by side."""
    _run_and_print("evaluate", paths, options, output.format)


def _run_and_print(command: Literal["tune", "evaluate"], paths: list[Path], options: Options, style: Format) -> None:
    from wekatune.execution.machine import start_java_early

    start_java_early(options.part(Heap))

    from wekatune import workflows
    from wekatune.cli.progress import showing_progress
    from wekatune.papers.page import terminal_blocks
    from wekatune.report.rows import result_rows

    with showing_progress() as listener:
        finished = workflows.tune(command, paths, options, listener)
    run = finished.run
    out = output_folder(options)
    if run.results:
        show(style, result_rows(run), lambda: terminal_blocks(run, out))
        if len(run.results) > 1:
            method = run.plan.method
            command_too = " and the Weka command that rebuilds it" if method.schemes == method.wekas_schemes else ""
            log.info("Models, each with its text%s: %s", command_too, out / "models")
        else:
            [result] = run.results
            rows = "the training part" if result.estimate == "test part" else "all rows"
            if result.search and result.search.samples:
                rows = f"{rows} or samples of them"
            log.info("Model, refitted on %s: %s", rows, finished.model_files[result.dataset])
        if command == "evaluate" and len(run.results) == 1:
            log.info("evaluate fits a new model. To score a saved one on this file, run `wekatune score MODEL FILE`.")
        write_page(out)
    exit_on_failures(run.failures)
