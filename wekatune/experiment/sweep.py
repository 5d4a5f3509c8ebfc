"""Varies one option at a time, to see which options matter."""

import asyncio
import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from wekatune.core.dataset import Fold, Rows
from wekatune.core.errors import InputError, RefusedError
from wekatune.core.learner import Learner, Value
from wekatune.core.notices import no_effect
from wekatune.data.batch import for_each
from wekatune.data.splits import Source, Split
from wekatune.execution.event_loop import complete
from wekatune.execution.machine import provenance
from wekatune.execution.progress import Listener
from wekatune.execution.resources import open_runner
from wekatune.execution.runner import Runner
from wekatune.experiment.execute import Recogniser
from wekatune.experiment.sweep_record import SWEEPS, VERSION, OptionCurve, Point, Sweep
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import error
from wekatune.options.groups import Axis, Resources, SearchOptions
from wekatune.search.context import SearchContext
from wekatune.search.grid.axes import Setting, describe
from wekatune.search.grid.cross_validation import Validation, cross_validate
from wekatune.search.grid.method import GridMethod
from wekatune.search.kernel_check import with_checked_kernel
from wekatune.search.method import Method
from wekatune.search.method_file import built_in_names, load_method

_J48 = "weka.classifiers.trees.J48"
_Error = float | RefusedError | None


@dataclass(frozen=True)
class _Swept:
    split: Split
    errors: dict[str, list[_Error]]
    """By option, then by value."""


def method_to_sweep(method: Method, given: Mapping[str, Axis] | None, usual: Mapping[str, Axis]) -> GridMethod:
    """The method with the axes to vary as its grid: those given, or a method file's own, or else the usual ones."""
    if not isinstance(method, GridMethod):
        raise InputError(f"{method.name} has no options to vary. Name a --learner and a --grid.")
    is_built_in = method.name in built_in_names() and method == load_method(method.name)
    own = {} if is_built_in else method.grid
    if method.metric != "error":
        no_effect(f"The metric of {method.name}", "sweep always measures error")
    if method.budget:
        no_effect(f"The budget of {method.name}", "sweep tries every value")
    if given and own:
        no_effect(f"The grid of {method.name}", "--grid names what to vary")
    axes = given or own or usual
    if not axes:
        raise InputError(f"{method.name} has no grid of its own. Name what to vary: --grid OPTION=VALUES.")
    return replace(method, grid=dict(axes))


def execute_sweep(
    sources: Sequence[Source],
    method: GridMethod,
    search: SearchOptions,
    resources: Resources,
    recognise: Recogniser,
    listener: Listener | None = None,
) -> Sweep:
    learner = method.parsed_learner
    axes = method.parsed_grid
    with open_runner(resources, listener) as runner:

        async def vary(split: Split) -> _Swept:
            folds = SearchContext(runner, search).folds(Rows.of(split.train))
            quickest = await with_checked_kernel(runner, method.learner_for(split.train, {}), folds[0])
            by_option = (_errors(quickest, learner, path, values, folds) for path, values in axes.items())
            return _Swept(split, dict(zip(axes, await asyncio.gather(*by_option), strict=True)))

        sources = [dataclasses.replace(source, keep_text=method.text_to_keep) for source in sources]
        swept, failures = complete(for_each(sources, vary))

    sweep = Sweep(
        version=VERSION,
        learner=learner.short,
        search=search,
        provenance=provenance(),
        datasets=[dataset.split.name for dataset in swept],
        known_as=[recognise(dataset.split) for dataset in swept],
        curves=[_curve(path, values, swept) for path, values in axes.items()],
        failures=failures,
        checksums=[dataset.split.train.digest[:16] for dataset in swept],
    )
    if resources.out and swept:
        SWEEPS.save(resources.out, method.name, sweep)
    return sweep


async def _errors(
    runner: Runner, learner: Learner, path: str, values: Sequence[Value], folds: list[Fold]
) -> list[_Error]:
    errors: list[_Error] = [None] * len(values)

    def record(position: int, result: Validation) -> None:
        errors[position] = error(result) if isinstance(result, Predictions) else result

    await cross_validate(runner, learner, [_setting(learner, path, value) for value in values], folds, record)
    return errors


def _setting(learner: Learner, path: str, value: Value) -> Setting:
    """J48 takes N only with reduced-error pruning, so R comes with it."""
    if path == "N" and learner.name == _J48:
        return {path: value, "R": True}
    if path == "base.N" and learner.base and learner.base.name == _J48:
        return {path: value, "base.R": True}
    return {path: value}


def _curve(path: str, values: Sequence[Value], swept: list[_Swept]) -> OptionCurve:
    points = []
    for position, value in enumerate(values):
        results = [dataset.errors[path][position] for dataset in swept]
        refusal = next((str(result) for result in results if isinstance(result, RefusedError)), None)
        errors = [result if isinstance(result, float) else None for result in results]
        points.append(Point(describe({path: value})[path], errors, refusal))
    return OptionCurve(path, points)
