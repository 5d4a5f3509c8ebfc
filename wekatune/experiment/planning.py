"""Turns what a user asks for into a plan. `evaluate` takes what is left open from the record of `tune`."""

import dataclasses
from pathlib import Path

from msgspec.structs import replace

from wekatune.core.errors import InputError
from wekatune.core.notices import log, no_effect
from wekatune.experiment.archive import load_runs
from wekatune.experiment.fixed_setting import with_fixed_setting
from wekatune.experiment.plan import BASELINE, Plan, checksum_of_named_files
from wekatune.experiment.record import Run
from wekatune.options.declaring import Options
from wekatune.options.groups import (
    DecisionOptions,
    Folds,
    InnerFolds,
    MethodOptions,
    Scoring,
    SearchOptions,
    Structure,
    Workplace,
)
from wekatune.resampling import CrossValidation
from wekatune.search.blend.method import Blend, RetiredVote
from wekatune.search.compose import STUDY_METHOD, check_search, compose, default_method, method_for
from wekatune.search.grid.method import GridMethod
from wekatune.search.kinds import AnyMethod, OutsideMethod
from wekatune.search.method_file import load_method

_DEFAULT_BASELINE = "lb"
_ABOUT_THE_DEFAULT = {
    "auto": "Method: auto, a vote of several learners. For the study's boosted trees, give --method l5.",
    "l5": "Method: l5, the study's boosted trees. For a more accurate vote of several learners, give --method auto.",
}


def about_the_default(options: Options, *, for_one_table: bool) -> str | None:
    """Which method `tune` takes and how to get the other, unless the user named one."""
    if options.gives("method") or options.gives("learner"):
        return None
    return _ABOUT_THE_DEFAULT[default_method(options, for_one_table=for_one_table).name]


def plan_tuning(options: Options, *, for_one_table: bool) -> Plan:
    plan = _plan(options, default=default_method(options, for_one_table=for_one_table))
    check_search(plan.method, plan.search, options)
    return plan


def plan_evaluation(options: Options) -> Plan:
    out = options.part(Workplace).out
    if options.gives("method") or options.gives("learner"):
        plan = _plan(options)
        has_grid = isinstance(plan.method, GridMethod) and bool(plan.method.grid)
        tuned = latest_tuning(out, plan.method, any_grid=not has_grid)
        log.info("Applying %s.", plan.method.name)
    elif tuned := latest_tuning(out):
        plan = _plan(options, tuned.plan)
        log.info("Applying %s, which tune recorded in %s.", tuned.plan.method.name, out)
        if plan.decision.positive and not options.gives("positive"):
            log.info("As in that run, --positive is %s.", plan.decision.positive)
    else:
        plan = _plan(options)
        log.info("Applying %s, the default, since no run of tune is recorded.", plan.method.name)
    if options.gives("fixed"):
        return with_fixed_setting(plan, tuned, options)
    check_search(plan.method, plan.search, options)
    return plan


def _plan(options: Options, recorded: Plan | None = None, default: AnyMethod | None = None) -> Plan:
    earlier = recorded or Plan([default or load_method(STUDY_METHOD), load_method(_DEFAULT_BASELINE)], SearchOptions())
    scoring = options.part(Scoring)
    method = compose(options.part(MethodOptions), default=_as_it_runs_today(earlier.method))
    baseline = (
        _as_it_runs_today(earlier.contenders[BASELINE]) if scoring.baseline is None else method_for(scoring.baseline)
    )
    baseline.check()

    # The engine changes no result, so it is not inherited. A new metric and new costs each overrule the other.
    inherited = dataclasses.replace(earlier.search, engine=SearchOptions().engine)
    if options.gives("metric"):
        inherited = dataclasses.replace(inherited, cost_matrix=None)
    elif recorded and options.gives("cost_matrix"):
        method = replace(method, metric="error")
    search = options.over(inherited)
    _check_costs(method, search)

    return Plan(
        contenders=[method, baseline],
        search=search,
        decision=_decision(options, earlier.decision, method, search),
        structure=options.part(Structure),
        independent=options.gives("independent"),
        measure_name=method.choosing_metric(search).name,
        resampling=CrossValidation(scoring.outer_folds, seed=search.seed) if scoring.outer_folds else None,
        reshuffle=scoring.reshuffle,
        named_files=checksum_of_named_files([method, baseline]),
    )


def _as_it_runs_today(recorded: AnyMethod) -> AnyMethod:
    if not isinstance(recorded, RetiredVote):
        return recorded
    blend = Blend(name=recorded.name, title=recorded.title, metric=recorded.metric, members=recorded.members)
    log.warning("When %s was recorded, each member was weighed by its own score. Now they blend.", recorded.name)
    return blend.renamed("blended")


def _decision(options: Options, earlier: DecisionOptions, method: AnyMethod, search: SearchOptions) -> DecisionOptions:
    """The positive class is inherited wherever a result depends on it. Otherwise new data need not have that class."""
    decision = options.over(earlier)
    metric = method.choosing_metric(search)
    has_rule = decision.threshold is not None or (method.is_automatic and metric.needs_a_rule)
    if has_rule or metric.over_classes or options.gives("positive"):
        return dataclasses.replace(decision, positive=decision.positive or None)  # an empty one clears it
    return dataclasses.replace(decision, positive=None)


def plan_cross_validation(options: Options) -> Plan:
    """`--folds` are those that score. A method that tunes itself does so on `--search-folds`."""
    folds = options.part(Folds)
    method = compose(options.part(MethodOptions), default=default_method(options, for_one_table=True))
    search = dataclasses.replace(options.part(SearchOptions), folds=options.part(InnerFolds).search_folds)
    _check_costs(method, search)
    check_search(method, search, options, folds_keyword="search_folds")
    decision = options.part(DecisionOptions)
    searches = method.tunes_itself or decision.calibrate or decision.threshold == "auto"
    if options.gives("search_folds") and not searches:
        no_effect("--search-folds", f"{method.name} has nothing to tune")
    if options.gives("metric") and not searches:
        no_effect("--metric", f"{method.name} has nothing to tune, and every score is shown")
    return Plan(
        contenders=[method],
        search=search,
        decision=decision,
        structure=options.part(Structure),
        independent=options.gives("independent"),
        measure_name=method.choosing_metric(search).name,
        resampling=CrossValidation(folds.folds, seed=folds.seed),
        named_files=checksum_of_named_files([method]),
    )


def _check_costs(method: AnyMethod, search: SearchOptions) -> None:
    if search.cost_matrix and method.metric != "error":
        raise InputError("A cost matrix chooses by mean cost. Drop it, or drop the metric.")


def latest_tuning(out: Path | None, method: AnyMethod | None = None, *, any_grid: bool = False) -> Run | None:
    """The folder's latest run of `tune`. With a method, it is the latest of that method on the splits as given."""
    runs = load_runs(out) if out else []
    for run in reversed(runs):
        if run.command != "tune" or isinstance(run.plan.method, OutsideMethod):
            continue
        if method is None or (run.plan.reshuffle is None and _search_alike(run.plan.method, method, any_grid)):
            return run
    return None


def _search_alike(first: AnyMethod, second: AnyMethod, any_grid: bool) -> bool:
    """Whether two methods try the same learners, whatever their names, metrics and budgets."""
    if isinstance(first, GridMethod) and isinstance(second, GridMethod):
        return first.learner == second.learner and (any_grid or first.grid == second.grid)
    return replace(first, name=second.name, title=second.title, metric=second.metric) == second
