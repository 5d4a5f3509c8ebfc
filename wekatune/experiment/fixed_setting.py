"""`evaluate --fixed`: in place of a search, the one setting that ranked best over the datasets of `tune`."""

import pandas as pd
from msgspec.structs import replace

from wekatune.core.errors import InputError, counted
from wekatune.core.notices import log, no_effect
from wekatune.experiment.plan import BASELINE, Plan
from wekatune.experiment.record import Run
from wekatune.options.declaring import Options, flag_of
from wekatune.search.grid.axes import as_typed
from wekatune.search.grid.method import GridMethod


def with_fixed_setting(plan: Plan, tuned: Run | None, options: Options) -> Plan:
    method = _at_best_setting(tuned)
    baseline = plan.contenders[BASELINE]
    unused = ["grid", "budget", "race", "folds", "engine", "time_limit"]
    if options.gives("method") or options.gives("learner"):
        unused.remove("grid")  # it says which run of tune is meant
    if baseline.tunes_itself:
        unused.remove("folds")
    for keyword in filter(options.gives, unused):
        no_effect(flag_of(keyword), "--fixed does not search")
    if plan.method.metric != method.metric:
        log.warning("The setting was chosen by %s in tune; %s only scores it.", method.metric, plan.method.metric)
        method = replace(method.renamed(plan.method.metric), metric=plan.method.metric)
    return replace(plan, contenders=[method, baseline], fixed=True)


def _at_best_setting(tuned: Run | None) -> GridMethod:
    """The run's method, with only the setting of the best mean cross-validation rank. The earliest wins a tie."""
    method = tuned.plan.method if tuned else None
    if tuned is None or not isinstance(method, GridMethod) or not method.grid:
        raise InputError(
            "--fixed needs a search of this grid in the output folder. Run `wekatune tune` with this --out first."
        )
    search = tuned.plan.search
    if tuned.shortfalls or search.race:
        raise InputError(
            "--fixed needs every setting's score. Repeat tune without --engine stock, --race or --time-limit."
        )
    metric = method.choosing_metric(search)
    by_dataset = [result.search.trials for result in tuned.results if result.search]
    losses = pd.DataFrame([[trial.loss(metric) for trial in trials] for trials in by_dataset])
    setting = method.settings(search.seed)[losses.rank(axis=1).mean().idxmin()]
    learner = method.parsed_learner.with_setting(setting)
    log.info("%s has the best mean rank over %s.", learner.short, counted(len(losses), "dataset"))
    grid = {path: as_typed(value) for path, value in setting.items()}
    return replace(method.renamed("fixed"), grid=grid, budget=None)
