from typing import Annotated

from wekatune.cli import flags
from wekatune.cli.printing import exit_on_failures, output_folder, show, write_page
from wekatune.options.commands import SweepOptions
from wekatune.options.declaring import Options


def sweep(paths: flags.Paths, options: Annotated[Options, SweepOptions], output: flags.Output) -> None:
    """Vary one option at a time, and rank the options by their effect. Default: the paper's sweeps."""
    from wekatune import workflows
    from wekatune.cli.progress import showing_progress
    from wekatune.papers.catalogue import part_of_suite
    from wekatune.report.rows import sweep_rows
    from wekatune.report.sweeps import terminal_blocks

    with showing_progress() as listener:
        swept = workflows.sweep(paths, options, listener)
    if swept.datasets:
        show(output.format, sweep_rows(swept), lambda: terminal_blocks(swept, part_of_suite(swept.known_as)))
        write_page(output_folder(options))
    exit_on_failures(swept.failures)
