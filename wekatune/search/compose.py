"""Puts a method together from what a user asked for."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from wekatune.core.errors import InputError
from wekatune.core.learner import without_packages
from wekatune.core.notices import log, no_effect
from wekatune.metrics.measure import Metric
from wekatune.metrics.registry import find_metric
from wekatune.options.declaring import Options, flag_of
from wekatune.options.groups import Axis, DecisionOptions, MethodOptions, SearchOptions, Threshold
from wekatune.search.blend.method import Blend
from wekatune.search.grid import stock
from wekatune.search.grid.method import GridMethod
from wekatune.search.kinds import AnyMethod
from wekatune.search.method_file import built_in_names, load_method

STUDY_METHOD = "l5"
_FOR_ONE_TABLE = "auto"
_OPTIONS_OF_A_GRID_SEARCH = ("grid", "budget", "race", "engine")


def default_method(options: Options, *, for_one_table: bool) -> GridMethod | Blend:
    """For where the user names neither a method nor a learner."""
    searches_a_grid = any(map(options.gives, _OPTIONS_OF_A_GRID_SEARCH))
    return load_method(_FOR_ONE_TABLE if for_one_table and not searches_a_grid else STUDY_METHOD)


def method_for(text: str) -> GridMethod | Blend:
    """A method by its name or file, or else a learner that is used as it stands."""
    if text.lower() in built_in_names() or text.lower().endswith(".toml"):
        return load_method(text)
    return GridMethod(name=without_packages(" ".join(text.split())), learner=text)


def compose(options: MethodOptions, default: AnyMethod | None = None) -> AnyMethod:
    """The method that the options name, or else the default, with their changes. A changed method gets a new name."""
    method = _named_method(options) or default or load_method(STUDY_METHOD)
    if options.grid:
        method = _with_grid(method, options.grid)
    if options.metric:
        metric = find_metric(options.metric).name
        if metric != method.metric:
            method = replace(method.renamed(metric), metric=metric)
    if options.budget is not None and isinstance(method, GridMethod):
        method = replace(method, budget=options.budget)
    method.check()
    return method


def _named_method(options: MethodOptions) -> AnyMethod | None:
    if options.method and options.learner is not None:
        raise InputError("Both a method and a learner are given. Drop one; --grid works with either.")
    if options.learner is not None:
        return method_for(options.learner)
    return load_method(options.method) if options.method else None


def _with_grid(method: AnyMethod, grid: Mapping[str, Axis]) -> GridMethod:
    if not isinstance(method, GridMethod):
        raise InputError(f"{method.name} combines several learners and has no grid. Drop --grid.")
    return method.renamed("custom" if method.grid else "tuned").with_axes(grid)


def with_distinct_names(methods: Sequence[AnyMethod]) -> list[AnyMethod]:
    """A name that is taken, as by two files called tree.toml, gets a number."""
    named: list[AnyMethod] = []
    for method in methods:
        candidate = method
        number = 1
        while any(candidate.name == other.name or candidate.heading == other.heading for other in named):
            number += 1
            candidate = method.renamed(str(number))
        named.append(candidate)
    return named


def check_search(method: AnyMethod, search: SearchOptions, options: Options, folds_keyword: str = "folds") -> None:
    """Refuse options that cannot go together, and warn of those that the method gives nothing to do."""
    if search.engine == "stock":
        stock.check_method(method, search)
        if options.gives("time_limit"):
            raise InputError("--engine stock cannot stop early. Drop --time-limit, or drop --engine stock.")
    if options.gives("metric") and search.cost_matrix:
        no_effect("--metric", "a cost matrix chooses by mean cost")
    _check_threshold(method, method.choosing_metric(search), options.part(DecisionOptions).threshold)
    if options.gives(folds_keyword) and method.search_folds(search) < search.folds:
        no_effect(f"{flag_of(folds_keyword)} above {method.search_folds(search)}", f"{method.name} uses no more")
    has_budget = options.gives("budget") or (isinstance(method, GridMethod) and method.budget is not None)
    given = {"--race": search.race, "--budget": has_budget, "--time-limit": options.gives("time_limit")}
    for flag, reason in method.unused_options.items():
        if given[flag]:
            no_effect(flag, reason)


def _check_threshold(method: AnyMethod, metric: Metric, threshold: Threshold | None) -> None:
    if threshold == "auto" and not metric.of_labels:
        no_effect("--threshold auto", f"{metric.name} scores probabilities, whatever the threshold")
    if metric.best_answer != "an extreme":
        return
    reason = (
        f"{metric.name} alone is best where nearly every row gets the same answer. For another trade, give a number "
        "as --threshold, a --cost-matrix, or the metric f1 or mcc"
    )
    if threshold == "auto":
        no_effect("--threshold auto", reason)
    elif threshold is None and method.is_automatic:
        log.warning("The model answers the likeliest class, since %s.", reason)
