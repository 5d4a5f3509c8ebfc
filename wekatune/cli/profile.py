from typing import Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.printing import exit_on_failures, output_folder, show, write_page
from wekatune.core.errors import WekatuneError
from wekatune.core.notices import log
from wekatune.options import checks
from wekatune.options.commands import ProfileOptions
from wekatune.options.declaring import Options


def profile(
    paths: flags.Paths,
    options: Annotated[Options, ProfileOptions],
    output: flags.Output,
    learner: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A Weka learner or a method. Repeatable.")
    ] = None,
    method: Annotated[list[str] | None, typer.Option(metavar="NAME|FILE", help="A method. Repeatable.")] = None,
    learners: Annotated[
        str | None, typer.Option(metavar="SET", help="A set of learners: default (five quick ones) or study (twelve).")
    ] = None,
    corruption: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B",
            help=f"The damage, drawn with --seed: {flags.CORRUPTION_NAMES}; or all. Default: irrelevant.",
        ),
    ] = None,
) -> None:
    """Measure how learners' error and time grow as data gets worse."""
    from wekatune import workflows
    from wekatune.cli.progress import showing_progress
    from wekatune.report.resilience import profiles as sections
    from wekatune.resilience.corruptions import find_corruptions
    from wekatune.resilience.ranking import widest_rankings

    corruptions = find_corruptions(checks.items("--corruption", corruption or []))
    methods = workflows.methods_to_profile(learners, learner or [], method or [])
    with showing_progress() as listener:
        profiles, failures = workflows.profile(paths, methods, corruptions, options, listener)
    for name, damage, datasets, cause in sections.missed_table(profiles).rows:
        log.warning("%s missed %s (%s): %s", name, datasets, damage, cause)
    rankings = widest_rankings(profiles, [corruption.name for corruption in corruptions])
    if rankings:
        rows = [row for ranking in rankings for row in sections.slope_rows(ranking)]
        show(output.format, rows, lambda: sections.terminal_blocks(rankings, profiles))
        write_page(output_folder(options))
    exit_on_failures(failures)
    if not rankings:
        raise WekatuneError("No dataset was finished by every learner. Drop a learner, or raise --task-cap.")
