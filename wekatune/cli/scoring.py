"""What `tune` and `evaluate` have in common."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wekatune.cli import flags
from wekatune.cli.flags import Engine, search
from wekatune.cli.printing import exit_on, log, show, write_page

if TYPE_CHECKING:
    from wekatune.data.splits import Source
    from wekatune.report.blocks import Block
    from wekatune.study.planning import Request
    from wekatune.study.records import Plan, Run, Stage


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
        typer.Option(min=0, max=2**31 - 1, metavar="SEED", help="Join each split, shuffle it and split it again."),
    ] = None
    baseline: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A learner or method to compare with. Default: lb.")
    ] = None
    method: flags.MethodName = None
    learner: flags.LearnerText = None
    grid: flags.GridAxes = None
    metric: Annotated[
        str | None, search("error (the default), balanced-error, kappa, auc or log-loss.", metavar="NAME")
    ] = None
    cost_matrix: Annotated[
        str | None, search('Choose by mean cost: a file, or rows such as "0 1; 5 0".', metavar="FILE|TEXT")
    ] = None
    budget: Annotated[int | None, search("Try a seeded random N settings of the grid.", min=1, metavar="N")] = None
    folds: Annotated[int | None, search("Folds of the search. Default: 10.", metavar="N")] = None
    seed: Annotated[
        int | None, search("Sets the folds; learners keep their own seeds. The default is 1.", metavar="N")
    ] = None
    engine: Annotated[Engine, search("stock is Weka's own CVParameterSelection: same result, slower.")] = Engine.staged
    race: Annotated[bool, search("Drop settings that fall behind. May choose unlike Weka.", "--race")] = False
    time_limit: Annotated[str | None, search("End the search after this long, such as 90s or 10m.", metavar="TIME")] = (
        None
    )

    def request(self) -> "Request":
        from wekatune.search.costs import read_costs
        from wekatune.search.grid import parse_axes
        from wekatune.study.planning import Request

        return Request(
            method=self.method,
            learner=self.learner,
            grid=parse_axes(self.grid or []),
            metric=self.metric,
            costs=None if self.cost_matrix is None else read_costs(self.cost_matrix),
            budget=self.budget,
            baseline=self.baseline,
            folds=self.folds,
            seed=self.seed,
            engine="stock" if self.engine is Engine.stock else "staged",
            race=self.race,
            outer_folds=self.outer_folds,
            reshuffle=self.reshuffle,
            time_limit=self.time_limit,
        )


def run_and_print(
    stage: "Stage",
    sources: list["Source"],
    plan: "Plan",
    searching: Searching,
    work: flags.Work,
    output: flags.Output,
) -> None:
    from wekatune.report.records import result_records
    from wekatune.study.suite import run_suite

    with work.resources(time_limit=searching.time_limit) as resources:
        run, scored, saved = run_suite(stage, sources, plan, resources, flags.typed_command())
    if scored:
        show(output.format, result_records(run), lambda: _blocks(run, work.out))
        if scored[1:]:
            log.info("Models, each with its text and the Weka command that rebuilds it: %s", work.out / "models")
        else:
            [result] = run.results
            fitted = "the training part" if result.estimate == "test part" else "all rows"
            log.info("Model, refitted on %s: %s", fitted, saved[result.dataset].path)
            log.info("Weka rebuilds it with: %s", saved[result.dataset].weka_command)
        write_page(work.out)
    exit_on(run.failures)


def _blocks(run: "Run", out: Path) -> list["Block"]:
    from wekatune.report import ratios, searches, single
    from wekatune.study.planning import recorded_run

    blocks: list[Block] = [ratios.ratio_table(run)]
    if not run.results[1:]:
        blocks += [single.estimate(run, run.results[0]), *single.details(run, run.results[0])]
    elif votes := searches.votes_table(run):
        blocks.append(votes)
    if run.stage == "evaluate":
        tuned = recorded_run(out, run.plan.method.name.removesuffix("-fixed"))
        blocks.append(ratios.summary_table([tuned, run] if tuned else [run]))
    return blocks
