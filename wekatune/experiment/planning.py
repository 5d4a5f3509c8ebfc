"""Turns what a user asks for into a plan. `evaluate` fills the gaps from what `tune` recorded."""

import hashlib
import re
from pathlib import Path

import pandas as pd
from msgspec.structs import replace

from wekatune.backends.weka import learners
from wekatune.core.errors import InputError, counted, near_match
from wekatune.core.metrics import METRICS, find_metric
from wekatune.core.notices import log, no_effect
from wekatune.core.options import Options
from wekatune.execution.keys import named_files_digest
from wekatune.experiment.archive import load_runs
from wekatune.experiment.run import BASELINE, TIME, Plan, Run
from wekatune.resampling import CrossValidation
from wekatune.search import method as methods
from wekatune.search import stock
from wekatune.search.choice import Rules
from wekatune.search.grid import settings, shown
from wekatune.search.method import Method, compose, load_method, method_for, with_distinct_names
from wekatune.search.unused import warn_of_unused

_NAMED = re.compile(r"\s*((?:(?! -)[^=])+?)\s*=\s*(.*)", re.DOTALL)


def plan_tuning(options: Options) -> Plan:
    plan = _plan(options)
    _check_search(plan, options)
    return plan


def plan_evaluation(options: Options) -> Plan:
    if _names_method(options):
        plan = _plan(options)
        tuned = recorded_run(options.out, plan.method, any_grid=not plan.method.grid)
        log.info("Applying %s.", plan.method.name)
    else:
        tuned = recorded_run(options.out)
        plan = _plan(options, tuned.plan if tuned else None)
        origin = f"which tune recorded in {options.out}" if tuned else "the default, since no run of tune is recorded"
        log.info("Applying %s, %s.", (tuned.plan if tuned else plan).method.name, origin)
    if options.fixed:
        return _fixed(plan, tuned, options)
    _check_search(plan, options)
    return plan


def plan_comparison(options: Options) -> Plan:
    contenders = [_contender(kind, text) for kind, text in options.contenders]
    contenders += [Method(methods.VERSION, name) for name in options.outside]
    if not contenders:
        raise InputError("There is nothing to compare. Name each contender with --learner or --method.")
    for contender in contenders:
        contender.check()
    if options.time and not options.group and options.repeats not in (None, 1):
        no_effect("--repeats", "time allows only one way to cut the rows")
    if not any(each.grid or each.members for each in contenders) and options.search_folds:
        no_effect("--search-folds", "no contender tunes itself")
    rules = replace(Rules.of(options), folds=options.search_folds or Rules().folds)
    if options.metric and rules.costs:
        no_effect("--metric", "a cost matrix scores by mean cost")
    repeats = 1 if options.time and not options.group else options.repeats or 10
    return Plan(
        _with_own_names(contenders),
        rules,
        "cost" if rules.costs else _measure(options.metric or "error"),
        CrossValidation(options.folds or 10, repeats, rules.seed),
        group=options.group,
        time=options.time,
        positive=options.positive,
        named_files=_named_files(contenders),
    )


def _contender(kind: str, text: str) -> Method:
    """From `IBk -K 3`, or with a name of its own, `knn=IBk -K 3`."""
    named = None if kind == "method" and Path(text).is_file() else _NAMED.fullmatch(text)
    method = (load_method if kind == "method" else method_for)(named[2] if named else text)
    return replace(method, name=named[1] if named else method.name, title="")


def _with_own_names(contenders: list[Method]) -> list[Method]:
    distinct = with_distinct_names(contenders)
    for before, after in zip(contenders, distinct, strict=True):
        if before != after:
            log.warning("Two contenders are named %s, so one is %s. Name them as in knn=IBk.", before.name, after.name)
    return [replace(each, title="") for each in distinct]


def _measure(name: str) -> str:
    measure = name.lower().replace("_", "-").replace(" ", "-")
    if measure not in (*METRICS, TIME, "time"):
        raise InputError(f"There is no metric {name}. {near_match(name, [*METRICS, TIME])}")
    return TIME if measure == "time" else measure


def _named_files(contenders: list[Method]) -> str:
    texts = [text for each in contenders for text in (each.learner, *(m.learner for m in each.members)) if text]
    digests = "".join(named_files_digest(learners.parse(text)) for text in texts)
    return digests and hashlib.sha256(digests.encode()).hexdigest()[:6]


def _names_method(options: Options) -> bool:
    return options.method is not None or options.learner is not None


def _plan(options: Options, recorded: Plan | None = None) -> Plan:
    earlier = recorded or Plan([load_method("l5"), load_method("lb")], Rules())
    start = options.method if _names_method(options) else earlier.method
    method = compose(start, options.learner, options.grid, options.metric, options.budget)
    baseline = earlier.contenders[BASELINE] if options.baseline is None else method_for(options.baseline)
    baseline.check()
    rules = Rules.of(options, replace(earlier.rules, costs=None) if options.metric else earlier.rules)
    if options.cost_matrix is not None and not options.metric and recorded:  # they overrule the recorded metric
        method = replace(method, metric="error")
    if rules.costs and method.metric != "error":
        raise InputError("A cost matrix chooses by mean cost. Drop it, or drop the metric.")
    return Plan(
        [method, baseline],
        rules,
        "cost" if rules.costs else method.metric,
        CrossValidation(options.outer_folds, seed=rules.seed) if options.outer_folds else None,
        options.reshuffle,
        group=options.group,
        time=options.time,
        positive=options.positive,
        calibrate=options.calibrate or earlier.calibrate,
        threshold=earlier.threshold if options.threshold is None else options.threshold,
        named_files=_named_files([method, baseline]),
    )


def _check_search(plan: Plan, options: Options) -> None:
    if plan.rules.engine == "stock":
        stock.selector(plan.method, plan.rules)
        if options.time_limit is not None:
            raise InputError("--engine stock cannot stop early. Drop --time-limit, or drop --engine stock.")
    warn_of_unused(plan.method, plan.rules, options)


def recorded_run(out: Path | None, method: Method | None = None, *, any_grid: bool = False) -> Run | None:
    """The folder's latest run of `tune`; of one method, on the splits as given, if that is named."""
    runs = [run for run in load_runs(out) if run.command == "tune" and not run.plan.method.is_outside] if out else []
    if method:
        runs = [run for run in runs if run.plan.reshuffle is None and _is_run_of(run.plan.method, method, any_grid)]
    return runs[-1] if runs else None


def _is_run_of(recorded: Method, method: Method, any_grid: bool) -> bool:
    same_grid = any_grid or recorded.grid == method.grid
    return same_grid and (recorded.learner, recorded.members) == (method.learner, method.members)


def _fixed(plan: Plan, tuned: Run | None, options: Options) -> Plan:
    method, baseline = _best_overall(tuned), plan.contenders[BASELINE]
    searching = {
        "--grid": options.grid and not _names_method(options),  # with a method, it says which run of tune is meant
        "--budget": options.budget,
        "--race": options.race,
        "--folds": options.folds and not baseline.grid,
        "--engine": options.engine,
        "--time-limit": options.time_limit,
    }
    for option in filter(searching.get, searching):
        no_effect(option, "--fixed does not search")
    if plan.method.metric != method.metric:
        log.warning("The setting was chosen by %s in tune; %s only scores it.", method.metric, plan.method.metric)
        method = replace(method.renamed(plan.method.metric), metric=plan.method.metric)
    return replace(plan, contenders=[method, baseline], fixed=True)


def _best_overall(tuned: Run | None) -> Method:
    """The method frozen at the setting with the best mean cross-validation rank. The earliest wins a tie."""
    if tuned is None or not tuned.plan.method.grid:
        raise InputError(
            "--fixed needs a search of this grid in the output folder. Run `wekatune tune` with this --out first."
        )
    method, rules = tuned.plan.method, tuned.plan.rules
    if rules.engine == "stock" or rules.race or any(result.partial for result in tuned.results):
        raise InputError(
            "--fixed needs every setting's score. Repeat tune without --engine stock, --race or --time-limit."
        )
    loss = find_metric(method.metric, rules.costs).loss
    searches = [result.search for result in tuned.results if result.search]
    losses = [[None if trial.score is None else loss(trial.score) for trial in each.trials] for each in searches]
    best = pd.DataFrame(losses, dtype=float).rank(axis=1, na_option="bottom").mean().idxmin()
    setting = settings(method.parsed_grid(), method.budget, rules.seed)[best]
    learner = method.parsed_learner().with_setting(setting)
    log.info("%s has the best mean rank over %s.", learner.short, counted(len(losses), "dataset"))
    return replace(method.renamed("fixed"), grid={path: shown(value) for path, value in setting.items()}, budget=None)
