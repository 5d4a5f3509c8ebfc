"""What `tune` and `evaluate` have in common."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.flags import Engine, search
from wekatune.cli.printing import Format, exit_on, show, write_page
from wekatune.core.notices import log
from wekatune.core.options import Options

if TYPE_CHECKING:
    from wekatune.experiment.run import Command, Run
    from wekatune.report.render.blocks import Block


@dataclass
class Searching:
    only: flags.Only = None
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score on this file. Default: a held-out third.")
    ] = None
    outer_folds: Annotated[
        int | None, typer.Option(min=2, metavar="K", help="Score by nested cross-validation, with K outer folds.")
    ] = None
    reshuffle: Annotated[
        int | None,
        typer.Option(
            min=0, max=2**31 - 1, metavar="SEED", help="Join each training and test part, shuffle them and cut anew."
        ),
    ] = None
    baseline: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="A learner or method to compare with. Default: lb (boosted stumps)."),
    ] = None
    method: flags.MethodName = None
    learner: flags.LearnerText = None
    grid: flags.GridAxes = None
    metric: Annotated[str | None, search(f"{flags.METRIC_NAMES}.", metavar="NAME")] = None
    cost_matrix: flags.CostMatrix = None
    positive: flags.Positive = None
    calibrate: Annotated[bool, search("Correct over- or underconfident probabilities.", "--calibrate")] = False
    threshold: Annotated[
        str | None,
        search(
            "Answer the positive class where its probability is at least this. auto finds what is best by the metric "
            "or the costs.",
            metavar="auto|NUMBER",
        ),
    ] = None
    budget: Annotated[int | None, search("Try only N settings of the grid, drawn with --seed.", min=1, metavar="N")] = (
        None
    )
    folds: Annotated[int | None, search("Folds of the search. Default: 10.", metavar="N")] = None
    seed: Annotated[int | None, search("Sets the folds; learners keep their own seeds. Default: 1.", metavar="N")] = (
        None
    )
    engine: Annotated[
        Engine | None,
        search(
            "What runs the search. All give the same result: compiled (the default, fastest), staged (Weka alone) or "
            "stock (Weka's CVParameterSelection, slowest)."
        ),
    ] = None
    race: Annotated[
        bool, search("Give up early on poor settings. Faster, but the choice can differ from Weka's.", "--race")
    ] = False
    time_limit: Annotated[str | None, search("End the search after this long, such as 90s or 10m.", metavar="TIME")] = (
        None
    )


def searching_options(searching: Searching, *groups: object, fixed: bool = False) -> Options:
    from wekatune.search.grid import parse_axes

    engine = searching.engine and searching.engine.value
    return flags.options(searching, *groups, grid=parse_axes(searching.grid or []), engine=engine, fixed=fixed)


def run_and_print(command: "Command", paths: list[Path], options: Options, style: Format) -> None:
    from wekatune.data.splits import sources_for
    from wekatune.experiment.planning import plan_evaluation, plan_tuning
    from wekatune.experiment.running import run_plan
    from wekatune.papers.catalogue import recognise
    from wekatune.report.sections.rows import result_rows

    out = options.out
    assert out is not None
    sources = sources_for(paths, options)
    plan = plan_tuning(options) if command == "tune" else plan_evaluation(options)
    with flags.resources(options) as resources:
        finished = run_plan(command, sources, plan, resources, recognise)
    run = finished.run
    if run.results:
        show(style, result_rows(run), lambda: _blocks(run, out))
        if len(run.results) > 1:
            log.info("Models, each with its text and the Weka command that rebuilds it: %s", out / "models")
        else:
            [result] = run.results
            fitted = "the training part" if result.estimate == "test part" else "all rows"
            log.info("Model, refitted on %s: %s", fitted, finished.saved[result.dataset])
            if command == "evaluate":
                log.info(
                    "evaluate fits a new model. To score a saved one on this file, run `wekatune score MODEL FILE`."
                )
        write_page(out)
    exit_on(run.failures)


def _blocks(run: "Run", out: Path) -> list["Block"]:
    from wekatune.experiment.planning import recorded_run
    from wekatune.papers.framing import as_contest
    from wekatune.report.sections import ratios, searches, verdict
    from wekatune.report.sections.leaderboard import leaderboard

    contest = as_contest(run)
    blocks: list[Block] = [ratios.ratio_table(contest)]
    if not contest.several:
        told = [*verdict.for_the_terminal(run, run.results[0]), *filter(None, [leaderboard(run, run.results[0])])]
        if not (contest.suite and run.command == "evaluate"):
            return told
        blocks += told
    elif votes := searches.votes_table(contest):
        blocks.append(votes)
    if run.command == "evaluate":
        tuned = recorded_run(out, run.plan.method, any_grid=run.plan.fixed)
        blocks.append(ratios.summary_table([as_contest(tuned), contest] if tuned else [contest]))
    return blocks
