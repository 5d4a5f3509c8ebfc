"""Turns what a user asks for into a plan. `evaluate` fills the gaps from what `tune` recorded."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from msgspec.structs import replace

from wekatune.errors import InputError, counted, no_effect
from wekatune.search.choice import Engine, Rules
from wekatune.search.grid import Axis, settings, shown
from wekatune.search.method import Method, compose, load_method, method_for
from wekatune.search.metrics import find_metric
from wekatune.search.unused import warn_of_unused
from wekatune.study.records import Plan, Run, load_runs

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Request:
    """None stands for whatever was recorded, or else the default."""

    method: str | Path | None = None
    learner: str | None = None
    grid: Mapping[str, Axis] | None = None
    metric: str | None = None
    costs: list[list[float]] | None = None
    budget: int | None = None
    baseline: str | None = None
    folds: int | None = None
    seed: int | None = None
    engine: Engine = "staged"
    race: bool = False
    outer_folds: int | None = None
    reshuffle: int | None = None
    time_limit: str | float | None = None

    @property
    def names_method(self) -> bool:
        return self.method is not None or self.learner is not None


def plan_tuning(request: Request, recorded: Plan | None = None) -> Plan:
    plan = _plan(request, recorded)
    _warn_of_unused(request, plan)
    return plan


def _warn_of_unused(request: Request, plan: Plan) -> None:
    limited = request.time_limit is not None
    warn_of_unused(plan.method, plan.rules, folds_given=request.folds is not None, time_limited=limited)
    if request.metric and plan.rules.costs and plan.method.metric == "error":
        no_effect("--metric", "a cost matrix chooses by mean cost")


def _plan(request: Request, recorded: Plan | None = None) -> Plan:
    earlier = recorded or Plan(load_method("l5"), load_method("lb"), Rules())
    method = request.method if request.names_method else earlier.method
    return Plan(
        compose(method, request.learner, request.grid, request.metric, request.budget),
        earlier.baseline if request.baseline is None else method_for(request.baseline),
        Rules(
            earlier.rules.folds if request.folds is None else request.folds,
            earlier.rules.seed if request.seed is None else request.seed,
            request.engine,
            request.race or earlier.rules.race,
            request.costs or earlier.rules.costs,
        ),
        request.outer_folds,
        request.reshuffle,
    )


def plan_evaluation(request: Request, out: Path | None, *, fixed: bool) -> Plan:
    if request.names_method:
        plan = _plan(request)
        tuned = recorded_run(out, plan.method.name)
        _log.info("Applying %s.", plan.method.name)
    else:
        tuned = recorded_run(out)
        plan = _plan(request, tuned.plan if tuned else None)
        origin = f"which tune recorded in {out}" if tuned else "the default, since no run of tune is recorded"
        _log.info("Applying %s, %s.", plan.method.name, origin)
    if not fixed:
        _warn_of_unused(request, plan)
        return plan
    method = _best_overall(tuned)
    searching = {
        "--grid": request.grid and not request.names_method,  # with a method, it says which run of tune is meant
        "--budget": request.budget,
        "--race": request.race,
        "--folds": request.folds and not plan.baseline.grid,
        "--engine": request.engine != "staged",
        "--time-limit": request.time_limit,
    }
    for option in (option for option, given in searching.items() if given):
        no_effect(option, "--fixed does not search")
    if plan.method.metric != method.metric:
        _log.warning("The setting was chosen by %s in tune; %s only scores it.", method.metric, plan.method.metric)
        method = replace(method.renamed(plan.method.metric), metric=plan.method.metric)
    return replace(plan, method=method, fixed=True)


def recorded_run(out: Path | None, method_name: str | None = None) -> Run | None:
    """The folder's latest run of `tune`; of one method, on the splits as given, if that is named."""
    runs = [run for run in load_runs(out) if run.stage == "tune"] if out else []
    if method_name:
        runs = [run for run in runs if run.plan.method.name == method_name and run.plan.reshuffle is None]
    return runs[-1] if runs else None


def _best_overall(tuned: Run | None) -> Method:
    """The method frozen at the setting with the best mean cross-validation rank. The earliest wins a tie."""
    if tuned is None or not tuned.plan.method.grid:
        raise InputError("--fixed needs a grid search in the output folder. Run `wekatune tune` with this --out first.")
    method, rules = tuned.plan.method, tuned.plan.rules
    if rules.engine == "stock" or rules.race or any(result.partial for result in tuned.results):
        raise InputError(
            "--fixed needs every setting's score. Repeat tune without --engine stock, --race or --time-limit."
        )
    loss = find_metric(method.metric, rules.costs).loss
    losses = [[None if t.score is None else loss(t.score) for t in result.trials] for result in tuned.results]
    best = pd.DataFrame(losses, dtype=float).rank(axis=1, na_option="bottom").mean().idxmin()
    setting = settings(method.parsed_grid(), method.budget, rules.seed)[best]
    learner = method.parsed_learner().with_setting(setting)
    _log.info("%s has the best mean rank over %s.", learner.short, counted(len(losses), "dataset"))
    return replace(method.renamed("fixed"), grid={path: shown(value) for path, value in setting.items()}, budget=None)
