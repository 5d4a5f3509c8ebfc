"""The types of the functions' keywords, for editors and type checkers.

`options/groups.py` declares each option with the type that it has once it is checked. Here is what a caller may give.
"""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias, TypedDict, TypeVar, get_type_hints

from wekatune.core.notices import with_keywords
from wekatune.metrics.registry import METRICS
from wekatune.options.declaring import declarations
from wekatune.options.groups import Axis, Engine

File: TypeAlias = str | PathLike[str]
Names: TypeAlias = str | Iterable[str]
Contenders: TypeAlias = File | Sequence[File] | Mapping[str, File]
Function = TypeVar("Function", bound=Callable[..., Any])


class _Common(TypedDict, total=False):
    only: Names | None
    class_name: str | int | None
    ignore: Names | None
    nominal: Names | None
    numeric: Names | None
    text: Names | None
    group: str | None
    time: str | None
    independent: bool
    positive: str | float | None
    folds: int | None
    seed: int | None
    cost_matrix: File | Iterable[Iterable[float]] | None
    missing: Names | None
    encoding: str | None
    separator: str | None
    decimal: str | None
    header_line: int | None
    keep_rows: bool
    sheet: str | None
    out: File | None
    jobs: int | None
    memory: str | None
    scheduler: Any
    client: Any
    fresh: bool


class _OfOneMethod(_Common, total=False):
    method: File | None
    learner: str | None
    grid: Mapping[str, Axis] | Names | None
    metric: str | None
    budget: int | None
    engine: Engine | None
    race: bool
    calibrate: bool
    threshold: float | str | None


class TuneKeywords(_OfOneMethod, total=False):
    test: Any
    by: str | None
    outer_folds: int | None
    reshuffle: int | None
    baseline: str | None
    time_limit: float | str | None


class EvaluateKeywords(TuneKeywords, total=False):
    fixed: bool


class CvKeywords(_OfOneMethod, total=False):
    search_folds: int | None


class CompareKeywords(_Common, total=False):
    learner: Contenders | None
    method: Contenders | None
    metric: Names | None
    filter: Mapping[str, str | None] | Names | None
    grid: Mapping[str, Axis | Mapping[str, Axis]] | Names | None
    repeats: int | None
    search_folds: int | None
    search_metric: str | None
    predictions: bool
    outside: Mapping[str, Any] | Names | None


def listing_keywords(keywords: type, options: type) -> Callable[[Function], Function]:
    """Spells the keywords out in a function's signature and help, where a notebook looks for them."""

    def spell_out(function: Function) -> Function:
        signature = inspect.signature(function)
        parameters = [signature.parameters["data"]]
        for name, kind in get_type_hints(keywords).items():
            default = False if kind is bool else None
            parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind))
        function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]

        helps = [f"{name} : {declared.help}" for name, declared in declarations(options).items()]
        listing = with_keywords("\n".join(helps).replace("{metrics}", ", ".join(METRICS)))
        function.__doc__ = f"{inspect.getdoc(function)}\n\nKeywords:\n{textwrap.indent(listing, '    ')}"
        return function

    return spell_out
