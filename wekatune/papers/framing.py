"""Gives results the boosting paper's words, where they are its data or follow its two steps on a suite."""

from collections.abc import Sequence

from msgspec.structs import replace

from wekatune.experiment.run import BASELINE, Result, Run
from wekatune.papers.catalogue import SUITES, part_of_suite
from wekatune.report.sections.contest import Contest
from wekatune.search.choice import Rules
from wekatune.search.method import Method, load_method

READINGS = ("l5-printed", "l5")
"""The paper's method as its table was computed, and as it is described."""


def as_contest(run: Run) -> Contest:
    known = [result.known_as for result in run.results]
    if len(known) == 1 and not any(known):
        return Contest(run)
    return Contest(run, SUITES["dev" if run.command == "tune" else "eval"], part_of_suite(known))


def faithful_results(runs: Sequence[Run], name: str, suite: str, *, reshuffled: bool = False) -> dict[str, Result]:
    """That method's results on the study's splits, from runs that kept to the study's rules."""
    return {
        result.known_as.partition("/")[2]: result
        for run in runs
        if _is(run.plan.method, name)
        and _is(run.plan.contenders[BASELINE], "lb")
        and not (run.plan.resampling or run.plan.group or run.plan.time)
        if run.plan.rules.agrees_with(Rules()) and (run.plan.reshuffle is not None) == reshuffled
        for result in run.results
        if result.known_as and result.known_as.startswith(f"{suite}/") and not result.partial
    }


def _is(method: Method, name: str) -> bool:
    return replace(method, name="", title="") == replace(load_method(name), name="", title="")
