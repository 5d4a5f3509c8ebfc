"""Recognises the runs that belong to the boosting study, and gives them the paper's words."""

from collections.abc import Sequence

from msgspec.structs import replace

from wekatune.experiment.plan import BASELINE, Plan
from wekatune.experiment.record import Result, Run
from wekatune.options.declaring import phrases
from wekatune.options.groups import SearchOptions
from wekatune.papers.catalogue import SUITES, part_of_suite
from wekatune.report.suite.suite_run import SuiteRun
from wekatune.search.method import Method
from wekatune.search.method_file import load_method

READINGS = ("l5-printed", "l5")
"""The paper's method as its table was computed, and as it is described."""


def as_suite_run(run: Run) -> SuiteRun:
    """Any run but that on one dataset of the user's own is called a development or an evaluation suite."""
    study_splits = [result.known_as for result in run.results]
    if len(study_splits) == 1 and not study_splits[0]:
        return SuiteRun(run)
    suite = "dev" if run.command == "tune" else "eval"
    return SuiteRun(run, SUITES[suite], part_of_suite(study_splits))


def faithful_results(runs: Sequence[Run], name: str, suite: str, *, reshuffled: bool = False) -> dict[str, Result]:
    """That method's latest result on each of the suite's splits, from runs that kept to the study's rules."""
    by_dataset = {}
    for run in runs:
        was_reshuffled = run.plan.reshuffle is not None
        if was_reshuffled != reshuffled or not _follows_the_study(run.plan, name):
            continue
        for result in run.results:
            its_suite, _, dataset = (result.known_as or "").partition("/")
            if its_suite == suite and not result.partial:
                by_dataset[dataset] = result
    return by_dataset


def is_the_papers_method(run: Run) -> bool:
    """Whether it is either reading of L5, on the splits as they are and by the study's rules."""
    return run.plan.reshuffle is None and any(_follows_the_study(run.plan, name) for name in READINGS)


def _follows_the_study(plan: Plan, method_name: str) -> bool:
    if plan.resampling or plan.structure.group or plan.structure.time:
        return False
    if not (_is_built_in(plan.method, method_name) and _is_built_in(plan.contenders[BASELINE], "lb")):
        return False
    return phrases(plan.search) == phrases(SearchOptions())


def _is_built_in(method: Method, name: str) -> bool:
    """Whether it is the built-in method of that name, whatever it has been called."""
    return replace(method, name="", title="") == replace(load_method(name), name="", title="")
