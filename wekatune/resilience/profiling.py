"""Profiles methods over datasets."""

import asyncio
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from wekatune.core.dataset import Rows
from wekatune.data.batch import Failure, for_each
from wekatune.data.splits import Source, Split
from wekatune.execution.event_loop import complete
from wekatune.execution.machine import Provenance, provenance
from wekatune.execution.progress import Listener
from wekatune.execution.resources import open_runner
from wekatune.execution.runner import Runner
from wekatune.options.groups import Resources, SearchOptions
from wekatune.resilience.corruptions import Corruption
from wekatune.resilience.measuring import MeasuredCurve, bias_and_variance, measure_curves
from wekatune.resilience.profile import PROFILES, VERSION, Efficiency, Practicality, Profile, Representation, Response
from wekatune.resilience.readable import READABLE
from wekatune.resilience.slopes import mean_curve, slope
from wekatune.resilience.traits import Traits, measure_traits, mutual_information
from wekatune.search.grid.method import GridMethod
from wekatune.search.kinds import AnyMethod


@dataclass(frozen=True)
class _DatasetMeasurements:
    """All that was measured on one dataset."""

    dataset: str
    traits: Traits
    mutual_information: list[float]
    """At each level of irrelevant attributes. Empty if that corruption was not run."""
    curves: dict[str, dict[str, MeasuredCurve | str]]
    """By the method's name, then the corruption's: the curve, or the reason that there is none."""
    bias_and_variance: dict[str, tuple[float, float] | None]
    """By the method's name."""


def run_profiles(
    sources: Sequence[Source],
    methods: Sequence[AnyMethod],
    corruptions: Sequence[Corruption],
    search: SearchOptions,
    resources: Resources,
    listener: Listener | None = None,
) -> tuple[list[Profile], list[Failure]]:
    for method in methods:
        method.check()
    search = dataclasses.replace(search, engine="staged")  # a profile is of Weka's own times, not the kernel's
    with open_runner(resources, listener) as runner:
        work = for_each(sources, lambda split: _measure_dataset(runner, split, methods, corruptions, search))
        measurements, failures = complete(work)
    if not measurements:
        return [], failures

    made_with = provenance()
    profiles = []
    for method in methods:
        responses = {
            corruption.name: _response(method, corruption, measurements, resources.task_cap, made_with)
            for corruption in corruptions
        }
        profile = Profile(
            version=VERSION,
            method=method,
            search=search,
            representation=_representation(method, measurements),
            efficiency=_efficiency(method, measurements, responses, search.folds),
            resilience=responses,
            practicality=_practicality(method),
            datasets={each.dataset: each.traits for each in measurements},
        )
        profiles.append(profile)
    if resources.out:
        for profile in profiles:
            PROFILES.save(resources.out, profile.method.name, profile)
    return profiles, failures


async def _measure_dataset(
    runner: Runner, split: Split, methods: Sequence[AnyMethod], corruptions: Sequence[Corruption], search: SearchOptions
) -> _DatasetMeasurements:
    dataset = split.joined()
    bits = []
    for corruption in corruptions:
        if corruption.name == "irrelevant":
            bits = [mutual_information(corruption.apply(dataset, level, search.seed)) for level in corruption.levels]

    # Each fold is a step, and so is the decomposition. A step on a large dataset is more of the work.
    step = Rows.of(dataset).cells
    runner.progress.planned_steps += step * (len(corruptions) * search.folds + 1)

    curves: dict[str, dict[str, MeasuredCurve | str]] = {method.name: {} for method in methods}
    for corruption in corruptions:
        measured = await measure_curves(runner, split.name, dataset, methods, corruption, search)
        for method, curve in zip(methods, measured, strict=True):
            curves[method.name][corruption.name] = curve

    finishers = [method for method in methods if _finished(curves[method.name])]
    decomposed = await asyncio.gather(*(bias_and_variance(runner, dataset, method, search) for method in finishers))
    runner.progress.done_steps += step
    by_method = {method.name: parts for method, parts in zip(finishers, decomposed, strict=True)}
    return _DatasetMeasurements(split.name, measure_traits(dataset), bits, curves, by_method)


def _finished(curves: dict[str, MeasuredCurve | str]) -> list[MeasuredCurve]:
    return [curve for curve in curves.values() if isinstance(curve, MeasuredCurve)]


def _response(
    method: AnyMethod,
    corruption: Corruption,
    measurements: list[_DatasetMeasurements],
    task_cap: float | None,
    made_with: Provenance,
) -> Response:
    by_dataset = {each.dataset: each.curves[method.name][corruption.name] for each in measurements}
    curves = [measured.curve for measured in _finished(by_dataset)]
    bits = []
    if corruption.name == "irrelevant":
        bits = np.mean([each.mutual_information for each in measurements], axis=0).tolist()
    return Response(
        levels=list(corruption.levels),
        error_slope=slope(corruption.levels, mean_curve(curves, "errors")) if curves else None,
        time_slope=slope(corruption.levels, mean_curve(curves, "seconds")) if curves else None,
        curves=curves,
        missed={dataset: cause for dataset, cause in by_dataset.items() if isinstance(cause, str)},
        mutual_information=bits,
        task_cap=task_cap,
        provenance=made_with,
    )


def _representation(method: AnyMethod, measurements: list[_DatasetMeasurements]) -> Representation:
    decomposed = [parts for each in measurements if (parts := each.bias_and_variance.get(method.name))]
    return Representation(
        capabilities=method.capabilities,
        bias=_mean([bias for bias, _ in decomposed]),
        variance=_mean([variance for _, variance in decomposed]),
    )


def _efficiency(
    method: AnyMethod, measurements: list[_DatasetMeasurements], responses: dict[str, Response], folds: int
) -> Efficiency:
    # Every corruption's curve starts at the clean data, so one curve for each dataset is enough.
    by_dataset = {curve.dataset: curve for response in responses.values() for curve in response.curves}
    curves = by_dataset.values()
    finished = [curve for each in measurements for curve in _finished(each.curves[method.name])]
    return Efficiency(
        fit_seconds=_mean([curve.fit_seconds[0] / folds for curve in curves]),
        predict_seconds=_mean([curve.predict_seconds[0] / folds for curve in curves]),
        model_bytes=_mean([curve.model_bytes[0] for curve in curves]),
        structure_unit=finished[0].structure_unit if finished else None,
    )


def _practicality(method: AnyMethod) -> Practicality:
    options = method.own_options if isinstance(method, GridMethod) else {}
    class_names = [learner.name.rpartition(".")[2] for learner in method.learners]
    return Practicality(
        options={f"-{flag}": "a value" if takes_value else "on or off" for flag, takes_value in options.items()},
        tunes_itself=method.tunes_itself,
        readable=len(class_names) == 1 and class_names[0] in READABLE,
    )


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
