"""The runs in an output folder."""

import re
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from wekatune.core.archive import Archive
from wekatune.core.errors import listed
from wekatune.core.notices import log
from wekatune.experiment.migrations import MIGRATIONS
from wekatune.experiment.record import VERSION, Command, Run
from wekatune.search.titles import distinct_titles

_FIRST_COMPARISON = "comparison"
_LONGEST_NAME = 50
_MOST_NAMED = 3
_ARCHIVES = {
    command: Archive(Run, "runs", f".{command}.json", VERSION, MIGRATIONS, lambda run, name: replace(run, name=name))
    for command in get_args(Command)
}


def save_run(out: Path, run: Run) -> Run:
    """Returns the run under the name that it got."""
    archive = _ARCHIVES[run.command]
    earlier = {each.name: each for each in archive.load(out)}
    name = run.name
    if run.command == "compare" and name in earlier:
        name = "-".join([name, *re.findall(r"[a-z0-9]+", _difference(run, earlier[name]).lower())])[:_LONGEST_NAME]
    saved = archive.save(out, name, run)
    if saved.name != run.name and saved.name not in earlier:
        log.info("This run is recorded as %s, beside %s, which had other flags or other data.", saved.name, run.name)
    return _with_comparisons_title(saved, earlier.get(run.name)) if run.command == "compare" else saved


def load_runs(out: Path) -> list[Run]:
    """The folder's runs, oldest first, with titles that tell them apart."""
    runs = sorted((run for archive in _ARCHIVES.values() for run in archive.load(out)), key=lambda run: run.finished)
    titles = distinct_titles([(run.title, {} if run.command == "compare" else run.title_phrases) for run in runs])
    first = next((run for run in runs if run.command == "compare" and run.name == _FIRST_COMPARISON), None)
    runs = [replace(run, title=title) for run, title in zip(runs, titles, strict=True)]
    runs = [_with_comparisons_title(run, first) if run.command == "compare" else run for run in runs]
    return [replace(run, title=f"{run.title} (run {run.name})") if _has_double(run, runs) else run for run in runs]


def _with_comparisons_title(run: Run, first: Run | None) -> Run:
    """Its captions go into theses, so the folder's first comparison keeps its title whatever follows it."""
    if first is None or run.name == first.name:
        return run
    return replace(run, title=f"{run.title} {_difference(run, first)}")


def _difference(run: Run, first: Run) -> str:
    """What sets a comparison apart from the folder's first one, as in `by AUC` or `of SMO`."""
    if run.plan.measures != first.plan.measures:
        return f"by {listed([measure.title for measure in run.plan.measures], _MOST_NAMED)}"
    datasets = [result.dataset for result in run.results]
    if datasets != [result.dataset for result in first.results]:
        return f"on {listed(datasets, _MOST_NAMED)}"
    if run.plan.contenders != first.plan.contenders:
        new = [contender for contender in run.plan.contenders if contender not in first.plan.contenders]
        names = [contender.name.partition(" -")[0] for contender in new or run.plan.contenders]
        return f"of {listed(names, _MOST_NAMED)}"
    earlier = first.plan.title_phrases
    changed = [phrase or f"no {key}" for key, phrase in run.plan.title_phrases.items() if phrase != earlier.get(key)]
    return f"({', '.join(changed) or 'other data'})"


def _has_double(run: Run, runs: list[Run]) -> bool:
    """Whether another run of the same plan had other data under the name of one of this run's datasets."""
    names = {result.dataset for result in run.results}
    for other in runs:
        is_namesake = other is not run and other.command == run.command and other.title == run.title
        if is_namesake and any(result.dataset in names for result in other.results):
            return True
    return False
