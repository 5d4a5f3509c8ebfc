"""What each command that fits does, from its options to its record. The commands and the functions call these."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

from wekatune.core.errors import InputError, near_match
from wekatune.core.notices import log, opening_line
from wekatune.data.batch import Failure
from wekatune.data.splits import Source, is_one_table, sources_for
from wekatune.execution.machine import set_up_heap
from wekatune.execution.progress import Listener, Progress
from wekatune.experiment.design import plan_comparison
from wekatune.experiment.execute import Finished, execute_plan
from wekatune.experiment.experiment_file import Experiment, with_experiment_file
from wekatune.experiment.outside import as_outsider
from wekatune.experiment.planning import about_the_default, plan_cross_validation, plan_evaluation, plan_tuning
from wekatune.experiment.sweep import execute_sweep, method_to_sweep
from wekatune.experiment.sweep_record import Sweep
from wekatune.options.declaring import Options
from wekatune.options.groups import ComparisonDesign, Heap, MethodName, MethodOptions, Resources, SearchOptions
from wekatune.papers.catalogue import recognise
from wekatune.papers.stand_ins import LEARNER_SETS
from wekatune.papers.sweeps import papers_axes
from wekatune.resilience.corruptions import Corruption
from wekatune.resilience.profile import Profile
from wekatune.resilience.profiling import run_profiles
from wekatune.search.compose import compose, method_for, with_distinct_names
from wekatune.search.kinds import AnyMethod
from wekatune.search.method_file import load_method


def tune(
    command: Literal["tune", "evaluate"], data: Any, options: Options, listener: Listener | None = None
) -> Finished:
    set_up_heap(options.part(Heap))
    one_table = is_one_table(data)
    is_tuning = command == "tune"
    opening = about_the_default(options, for_one_table=one_table) if is_tuning else None
    with _opening_with(opening, listener) as on_progress:
        plan = plan_tuning(options, for_one_table=one_table) if is_tuning else plan_evaluation(options)
        sources = sources_for(data, options.with_values(positive=plan.decision.positive))  # `evaluate` may inherit it
        resources = options.part(Resources)
        return execute_plan(command, sources, plan, resources, recognise, listener=on_progress, one_table=one_table)


@contextmanager
def _opening_with(line: str | None, listener: Listener | None) -> Iterator[Listener]:
    """The line is logged before the first notice or the first progress."""
    with opening_line(line) as say_opening:

        def on_progress(progress: Progress) -> None:
            say_opening()
            if listener:
                listener(progress)

        yield on_progress


def cv(data: Any, options: Options, listener: Listener | None = None) -> Finished:
    set_up_heap(options.part(Heap))
    with _opening_with(about_the_default(options, for_one_table=True), listener) as on_progress:
        plan = plan_cross_validation(options)
        source = _one_dataset(data, options)
        return execute_plan("cv", [source], plan, options.part(Resources), recognise, listener=on_progress)


def _one_dataset(data: Any, options: Options) -> Source:
    """As in the Explorer, a file that is named alone is taken alone, even if its test part lies beside it."""
    sources = sources_for(data, options)
    if len(sources) != 1:
        raise InputError(
            f"cv takes one dataset, and there are {len(sources)}. Pick one with --only, or use `wekatune compare`."
        )
    [source] = sources
    if source.test is None or not is_one_table(data):
        return source
    log.info("%s is not used. To cross-validate both parts together, name both.", source.test)
    return replace(source, test=None)


def compare(given: Experiment, listener: Listener | None = None) -> Finished:
    experiment = with_experiment_file(given)
    options = experiment.options
    set_up_heap(options.part(Heap))
    sources = sources_for(experiment.data, options)
    plan = plan_comparison(experiment.contenders, options)
    design = options.part(ComparisonDesign)
    outsiders = {name: as_outsider(source) for name, source in (design.outside or {}).items()}
    resources = options.part(Resources)
    return execute_plan(
        "compare", sources, plan, resources, recognise, outsiders, listener, keep_predictions=design.predictions
    )


def sweep(data: Any, options: Options, listener: Listener | None = None) -> Sweep:
    set_up_heap(options.part(Heap))
    sources = sources_for(data, options)
    named = options.part(MethodName)
    method = compose(MethodOptions(method=named.method, learner=named.learner))
    to_sweep = method_to_sweep(method, given=named.grid, usual=papers_axes(method))
    return execute_sweep(sources, to_sweep, options.part(SearchOptions), options.part(Resources), recognise, listener)


def profile(
    data: Any,
    methods: Sequence[AnyMethod],
    corruptions: Sequence[Corruption],
    options: Options,
    listener: Listener | None = None,
) -> tuple[list[Profile], list[Failure]]:
    set_up_heap(options.part(Heap))
    sources = sources_for(data, options)
    return run_profiles(sources, methods, corruptions, options.part(SearchOptions), options.part(Resources), listener)


def methods_to_profile(learner_set: str | None, learners: Sequence[str], methods: Sequence[str]) -> list[AnyMethod]:
    """Those of a named set, then those named singly. With none at all, the default set."""
    if learner_set is None and not (learners or methods):
        learner_set = "default"
    if learner_set is not None:
        if learner_set not in LEARNER_SETS:
            raise InputError(f"--learners {learner_set}: no such set. {near_match(learner_set, LEARNER_SETS)}")
        learners = [*LEARNER_SETS[learner_set], *learners]
    distinct: list[AnyMethod] = []
    for method in [*map(method_for, learners), *map(load_method, methods)]:
        if method not in distinct:
            distinct.append(method)
    return with_distinct_names(distinct)
