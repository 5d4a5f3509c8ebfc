"""Turns what a user asks of `compare` into a plan: the contenders, each with its grid, crossed with the filters."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from wekatune.core.errors import InputError, listed, near_match
from wekatune.core.learner import without_packages
from wekatune.core.notices import log, no_effect
from wekatune.experiment.plan import Plan, checksum_of_named_files
from wekatune.metrics.registry import COST, TRAINING_TIME, find_measure, find_metric
from wekatune.options.declaring import Options
from wekatune.options.groups import Axis, ComparisonDesign, DecisionOptions, SearchOptions, Structure
from wekatune.resampling import CrossValidation
from wekatune.search.compose import method_for, with_distinct_names
from wekatune.search.grid.method import GridMethod
from wekatune.search.kinds import AnyMethod, OutsideMethod
from wekatune.search.method_file import load_method

_NAME_AND_TEXT = re.compile(r"\s*((?:(?! -)[^=])+?)\s*=\s*(.*)", re.DOTALL)
"""As in `knn=IBk -K 3`. An `=` after a learner's first option belongs to that learner."""
_NO_FILTER = "none"


class Contender(NamedTuple):
    """One `--learner` or `--method` of a comparison, as it was typed."""

    kind: Literal["learner", "method"]
    text: str


def plan_comparison(contenders: Sequence[Contender], options: Options) -> Plan:
    design = options.part(ComparisonDesign)
    structure = options.part(Structure)
    search = dataclasses.replace(options.part(SearchOptions), folds=design.search_folds)
    methods = _methods(contenders, design)

    measures = [COST.name] if search.cost_matrix else []
    measures += [find_measure(name).name for name in design.metric]
    first_measure, *further_measures = dict.fromkeys(measures or ["error"])

    by_time_alone = structure.time and not structure.group
    if by_time_alone and options.gives("repeats") and design.repeats > 1:
        no_effect("--repeats", "time allows only one way to cut the rows")
    for flag, keyword in (("--search-folds", "search_folds"), ("--search-metric", "search_metric")):
        if options.gives(keyword) and not any(method.tunes_itself for method in methods):
            no_effect(flag, "no contender tunes itself")
    if not design.search_metric:
        _say_what_tunes(methods, measures)

    return Plan(
        contenders=methods,
        search=search,
        decision=options.part(DecisionOptions),
        structure=structure,
        independent=options.gives("independent"),
        measure_name=first_measure,
        further_measures=further_measures,
        resampling=CrossValidation(design.folds, 1 if by_time_alone else design.repeats, design.seed),
        named_files=checksum_of_named_files(methods),
    )


def _methods(contenders: Sequence[Contender], design: ComparisonDesign) -> list[AnyMethod]:
    outside = design.outside or {}
    methods = [*map(_method, contenders), *(OutsideMethod(name=name) for name in outside)]
    if not methods:
        raise InputError("There is nothing to compare. Name each contender with --learner or --method.")
    methods = _with_grids(_with_own_names(methods), design.grid or {})
    if design.search_metric:
        metric = find_metric(design.search_metric).name
        methods = [replace(method, metric=metric) if method.tunes_itself else method for method in methods]
    filters = _filters(design.filter)
    methods = _with_own_names([crossed for method in methods for crossed in _crossed(method, filters, outside)])
    for method in methods:
        method.check()
    return methods


def _method(contender: Contender) -> AnyMethod:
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


def _with_grids(methods: list[AnyMethod], grid: Mapping[str, Axis]) -> list[AnyMethod]:
    """Each key is `NAME:OPTION`. Where there is just one contender, the option is enough."""
    by_name = {method.name: method for method in methods}
    for key, axis in grid.items():
        name, _, option = (part.strip() for part in key.rpartition(":"))
        if not name and len(methods) > 1:
            raise InputError(f"--grid {key}: say which contender to tune, as in {methods[0].name.split()[0]}:{key}=...")
        method = _named(name, by_name) if name else by_name[methods[0].name]
        if not isinstance(method, GridMethod):
            raise InputError(f"--grid {key}: {method.name} is no single learner of Weka's, and has no grid. Drop it.")
        by_name[method.name] = method.with_axes({option: axis})
    return list(by_name.values())


def _named(name: str, by_name: Mapping[str, AnyMethod]) -> AnyMethod:
    """`IBk` also finds the unnamed `IBk -I`, if no other contender starts so."""
    if name in by_name:
        return by_name[name]
    starting_so = [method for whole, method in by_name.items() if whole.startswith(f"{name} -")]
    if len(starting_so) != 1:
        raise InputError(f"--grid names no one contender: {name}. {near_match(name, by_name)}")
    return starting_so[0]


def _filters(texts: Sequence[str]) -> list[tuple[str, str]]:
    """Each filter's name and scheme. Both are empty for no filter."""
    filters = []
    for text in texts or [_NO_FILTER]:
        named = _NAME_AND_TEXT.fullmatch(text)
        name, scheme = named.groups() if named else (without_packages(" ".join(text.split())), text)
        if not scheme.strip():
            raise InputError(f"--filter {text}: name a Weka filter, as in norm=Normalize, or write {_NO_FILTER}.")
        filters.append(("", "") if scheme.strip().lower() == _NO_FILTER else (name, scheme))
    return list(dict.fromkeys(filters))


def _crossed(method: AnyMethod, filters: Sequence[tuple[str, str]], outside: Mapping[str, Any]) -> list[AnyMethod]:
    if isinstance(method, OutsideMethod):
        if isinstance(outside[method.name], str | PathLike):  # its predictions are made already
            return [method]
        method = replace(method, given_as=method.name)
    return [
        replace(method, name=f"{method.name} + {name}", filter=scheme) if scheme else method for name, scheme in filters
    ]


def _say_what_tunes(methods: Sequence[AnyMethod], measures: Sequence[str]) -> None:
    """A contender stays the same whichever metrics are shown, which may not be what the user expects."""
    shown = [name for name in measures if name != TRAINING_TIME.name]
    if not shown or "accuracy" in shown:
        shown.append("error")
    otherwise = [method for method in methods if method.tunes_itself and method.metric not in shown]
    for metric in dict.fromkeys(method.metric for method in otherwise):
        names = listed([method.name for method in otherwise if method.metric == metric], most=3)
        log.info("%s: tuned by %s, not by %s. --search-metric changes that.", names, metric, shown[0])
