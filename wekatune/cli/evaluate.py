from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.scoring import Searching, run_and_print


def evaluate(
    paths: flags.Paths,
    output: flags.Output,
    searching: Searching,
    reading: flags.Reading,
    work: flags.Work,
    fixed: Annotated[
        bool, typer.Option("--fixed", help="No search: use the setting that ranked best in tune.")
    ] = False,
) -> None:
    """Apply the method that tune recorded to unseen splits, and summarise both suites."""
    from wekatune.study.planning import plan_evaluation

    sources = reading.sources(paths, searching.only, searching.test)
    plan = plan_evaluation(searching.request(), work.out, fixed=fixed)
    run_and_print("evaluate", sources, plan, searching, work, output)
