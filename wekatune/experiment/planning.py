"""Turns what a user asks for into a plan. `evaluate` takes what is left open from the record of `tune`."""

import dataclasses
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from wekatune.core.errors import InputError
from wekatune.core.named_files import named_files_digest
from wekatune.core.notices import log, no_effect
from wekatune.experiment.archive import load_runs
from wekatune.experiment.fixed_setting import with_fixed_setting
from wekatune.experiment.plan import BASELINE, Plan
from wekatune.experiment.record import Run
from wekatune.metrics.registry import COST, find_measure
from wekatune.model.decision import needs_a_rule
from wekatune.options.declaring import Options
from wekatune.options.groups import (
    ComparisonDesign,
    DecisionOptions,
    MethodOptions,
    Scoring,
    SearchOptions,
    Structure,
    Workplace,
)
from wekatune.resampling import CrossValidation
from wekatune.search.blend.method import Blend, RetiredVote
from wekatune.search.compose import STUDY_METHOD, check_search, compose, default_method, method_for, with_distinct_names
from wekatune.search.grid.method import GridMethod
from wekatune.search.kinds import AnyMethod, OutsideMethod
from wekatune.search.method_file import load_method

_DEFAULT_BASELINE = "lb"
_ABOUT_THE_DEFAULT = {
    "auto": "Method: auto, a vote of several learners. For the study's boosted trees, give --method l5.",
    "l5": "Method: l5, the study's boosted trees. For a more accurate vote of several learners, give --method auto.",
}
_NAME_AND_TEXT = re.compile(r"\s*((?:(?! -)[^=])+?)\s*=\s*(.*)", re.DOTALL)
"""As in `knn=IBk -K 3`. An `=` after a learner's first option belongs to that learner."""


class Contender(NamedTuple):
    """One `--learner` or `--method` of a comparison, as it was typed."""

    kind: Literal["learner", "method"]
    text: str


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
    if search.cost_matrix and method.metric != "error":
        raise InputError("A cost matrix chooses by mean cost. Drop it, or drop the metric.")

    return Plan(
        contenders=[method, baseline],
        search=search,
        decision=_decision(options, earlier.decision, method, search),
        structure=options.part(Structure),
        independent=options.gives("independent"),
        measure_name=method.choosing_metric(search).name,
        resampling=CrossValidation(scoring.outer_folds, seed=search.seed) if scoring.outer_folds else None,
        reshuffle=scoring.reshuffle,
        named_files=_named_files([method, baseline]),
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
    has_rule = decision.threshold is not None or (method.is_automatic and needs_a_rule(metric))
    if has_rule or metric.of_one_class or options.gives("positive"):
        return dataclasses.replace(decision, positive=decision.positive or None)  # an empty one clears it
    return dataclasses.replace(decision, positive=None)


def plan_comparison(contenders: Sequence[Contender], options: Options) -> Plan:
    design = options.part(ComparisonDesign)
    structure = options.part(Structure)
    methods = [*map(_contender_method, contenders), *(OutsideMethod(name=name) for name in design.outside or ())]
    if not methods:
        raise InputError("There is nothing to compare. Name each contender with --learner or --method.")
    for method in methods:
        method.check()
    search = dataclasses.replace(options.part(SearchOptions), folds=design.search_folds)

    by_time_alone = structure.time and not structure.group
    if by_time_alone and options.gives("repeats") and design.repeats > 1:
        no_effect("--repeats", "time allows only one way to cut the rows")
    if options.gives("search_folds") and not any(method.tunes_itself for method in methods):
        no_effect("--search-folds", "no contender tunes itself")
    if options.gives("metric") and search.cost_matrix:
        no_effect("--metric", "a cost matrix scores by mean cost")

    return Plan(
        contenders=_with_own_names(methods),
        search=search,
        decision=options.part(DecisionOptions),
        structure=structure,
        independent=options.gives("independent"),
        measure_name=COST.name if search.cost_matrix else find_measure(design.metric).name,
        resampling=CrossValidation(design.folds, 1 if by_time_alone else design.repeats, design.seed),
        named_files=_named_files(methods),
    )


def _contender_method(contender: Contender) -> AnyMethod:
    load = load_method if contender.kind == "method" else method_for
    is_file = contender.kind == "method" and Path(contender.text).is_file()  # whose name may hold an `=`
    named = None if is_file else _NAME_AND_TEXT.fullmatch(contender.text)
    if named is None:
        return replace(load(contender.text), title="")
    name, text = named.groups()
    return replace(load(text), name=name, title="")


def _with_own_names(methods: list[AnyMethod]) -> list[AnyMethod]:
    distinct = with_distinct_names(methods)
    for before, after in zip(methods, distinct, strict=True):
        if before != after:
            log.warning("Two contenders are named %s, so one is %s. Name them as in knn=IBk.", before.name, after.name)
    return [replace(method, title="") for method in distinct]


def _named_files(methods: list[AnyMethod]) -> str:
    digests = "".join(named_files_digest(learner) for method in methods for learner in method.learners)
    return hashlib.sha256(digests.encode()).hexdigest()[:6] if digests else ""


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
