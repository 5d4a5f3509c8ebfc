"""Profiles methods over datasets."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from wekatune.backends.weka import learners
from wekatune.core.dataset import Rows
from wekatune.data.batch import Failure, for_each
from wekatune.data.splits import Source, Split
from wekatune.execution.provenance import Provenance, provenance
from wekatune.execution.resources import Resources
from wekatune.execution.runner import Runner, complete
from wekatune.resilience import profile as parts
from wekatune.resilience.corruptions import Corruption
from wekatune.resilience.measuring import Measured, bias_and_variance, measure_curves
from wekatune.resilience.readable import READABLE
from wekatune.resilience.slopes import mean_curve, slope
from wekatune.resilience.traits import Traits, measure_traits, mutual_information
from wekatune.search.choice import Rules
from wekatune.search.method import Method

_GENERAL_OPTIONS = ("output-debug-info", "do-not-check-capabilities", "num-decimal-places", "batch-size")


@dataclass(frozen=True)
class _Findings:
    """All that was measured on one dataset, by method name."""

    dataset: str
    traits: Traits
    information: list[float]
    curves: dict[str, dict[str, Measured | str]]
    """By corruption first."""
    bias_and_variance: dict[str, tuple[float, float] | None]


def run_profiles(
    sources: Sequence[Source],
    methods: Sequence[Method],
    corruptions: Sequence[Corruption],
    rules: Rules,
    resources: Resources,
) -> tuple[list[parts.Profile], list[Failure]]:
    for method in methods:
        method.check()
    rules = replace(rules, engine="staged")  # a profile is of Weka's own times
    with resources.runner() as runner:
        findings, failures = complete(for_each(sources, lambda s: _examine(runner, s, methods, corruptions, rules)))
    if not findings:
        return [], failures
    made = provenance()
    profiles = [
        _profile(
            method,
            rules,
            findings,
            {c.name: _response(method, c, findings, resources, made) for c in corruptions},
        )
        for method in methods
    ]
    if resources.out:
        for profile in profiles:
            parts.save_profile(resources.out, profile)
    return profiles, failures


async def _examine(
    runner: Runner, split: Split, methods: Sequence[Method], corruptions: Sequence[Corruption], rules: Rules
) -> _Findings:
    dataset, names = split.joined(), [method.name for method in methods]
    information = [
        mutual_information(corruption.apply(dataset, level, rules.seed))
        for corruption in corruptions
        if corruption.name == "irrelevant"
        for level in corruption.levels
    ]
    step = Rows.of(dataset).cells  # a fold of a large dataset is more of the work than a fold of a small one
    runner.progress.planned_steps += step * (len(corruptions) * rules.folds + 1)
    curves = {}
    for corruption in corruptions:
        measured = await measure_curves(runner, split.name, dataset, methods, corruption, rules)
        curves[corruption.name] = dict(zip(names, measured, strict=True))
    able = [m for m in methods if any(isinstance(found[m.name], Measured) for found in curves.values())]
    decomposed = await asyncio.gather(*(bias_and_variance(runner, dataset, method, rules) for method in able))
    runner.progress.done_steps += step
    by_name = {method.name: found for method, found in zip(able, decomposed, strict=True)}
    return _Findings(split.name, measure_traits(dataset), information, curves, by_name)


def _response(
    method: Method, corruption: Corruption, findings: list[_Findings], resources: Resources, made: Provenance
) -> parts.Response:
    found = {each.dataset: each.curves[corruption.name][method.name] for each in findings}
    curves = [each.curve for each in found.values() if isinstance(each, Measured)]
    information = np.mean([each.information for each in findings], axis=0).tolist()
    return parts.Response(
        levels=list(corruption.levels),
        error_slope=slope(corruption.levels, mean_curve(curves, "errors")) if curves else None,
        time_slope=slope(corruption.levels, mean_curve(curves, "seconds")) if curves else None,
        curves=curves,
        missed={dataset: cause for dataset, cause in found.items() if isinstance(cause, str)},
        mutual_information=information if corruption.name == "irrelevant" else [],
        task_cap=resources.task_cap,
        provenance=made,
    )


def _profile(
    method: Method, rules: Rules, findings: list[_Findings], responses: dict[str, parts.Response]
) -> parts.Profile:
    used = [learners.parse(text) for text in [member.learner for member in method.members] or [method.learner]]
    abilities = [learners.capabilities(learner) for learner in used]
    decomposed = [found for each in findings if (found := each.bias_and_variance.get(method.name))]
    clean = {curve.dataset: curve for response in responses.values() for curve in response.curves}.values()
    measured = [by_method[method.name] for each in findings for by_method in each.curves.values()]
    options = {} if method.members else learners.options(used[0].name)
    return parts.Profile(
        parts.VERSION,
        method,
        rules,
        parts.Representation(
            capabilities={name: all(each[name] for each in abilities) for name in abilities[0]},
            bias=_mean(bias for bias, _ in decomposed),
            variance=_mean(variance for _, variance in decomposed),
        ),
        parts.Efficiency(
            fit_seconds=_mean(curve.fit_seconds[0] / rules.folds for curve in clean),
            predict_seconds=_mean(curve.predict_seconds[0] / rules.folds for curve in clean),
            model_bytes=_mean(curve.model_bytes[0] for curve in clean),
            structure_unit=next((each.structure_unit for each in measured if isinstance(each, Measured)), None),
        ),
        responses,
        parts.Practicality(
            options={
                f"-{flag}": "a value" if option.takes_value else "on or off"
                for flag, option in options.items()
                if flag.lstrip("-") not in _GENERAL_OPTIONS
            },
            tunes_itself=bool(method.grid or method.members),
            readable=len(used) == 1 and used[0].name.rpartition(".")[2] in READABLE,
        ),
        {each.dataset: each.traits for each in findings},
    )


def _mean(values: Iterable[float]) -> float | None:
    found = list(values)
    return fmean(found) if found else None
