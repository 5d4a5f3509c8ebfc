"""Gives results the boosting paper's words, where they are its data or follow its two steps on a suite."""

from wekatune.experiment.run import Run
from wekatune.papers.catalogue import SUITES, part_of_suite
from wekatune.report.sections.contest import Contest


def as_contest(run: Run) -> Contest:
    known = [result.known_as for result in run.results]
    if len(known) == 1 and not any(known):
        return Contest(run)
    return Contest(run, SUITES["dev" if run.command == "tune" else "eval"], part_of_suite(known))
