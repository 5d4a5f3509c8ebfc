"""The runs in an output folder."""

from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from wekatune.core.archive import Archive
from wekatune.core.notices import log
from wekatune.experiment.migrations import MIGRATIONS
from wekatune.experiment.record import VERSION, Command, Run
from wekatune.search.titles import Phrases, distinct_titles

_ARCHIVES = {
    command: Archive(Run, "runs", f".{command}.json", VERSION, MIGRATIONS, lambda run, name: replace(run, name=name))
    for command in get_args(Command)
}


def save_run(out: Path, run: Run) -> Run:
    """Returns the run under the name that it got."""
    archive = _ARCHIVES[run.command]
    earlier_names = {earlier.name for earlier in archive.load(out)}
    saved = archive.save(out, run.name, run)
    if saved.name != run.name and saved.name not in earlier_names:
        log.info("This run is recorded as %s, beside %s, which had other flags or other data.", saved.name, run.name)
    return saved


def load_runs(out: Path) -> list[Run]:
    """The folder's runs, oldest first, with titles that tell them apart."""
    runs = sorted((run for archive in _ARCHIVES.values() for run in archive.load(out)), key=lambda run: run.finished)
    titles = distinct_titles([_title_and_phrases(run) for run in runs])
    runs = [replace(run, title=title) for run, title in zip(runs, titles, strict=True)]
    return [replace(run, title=f"{run.title} (run {run.name})") if _has_double(run, runs) else run for run in runs]


def _title_and_phrases(run: Run) -> tuple[str, Phrases]:
    if run.command == "compare":  # its captions go into theses, so its title depends on no other run
        return run.name.capitalize(), {}
    return run.title, run.title_phrases


def _has_double(run: Run, runs: list[Run]) -> bool:
    """Whether another run of the same plan had other data under the name of one of this run's datasets."""
    names = {result.dataset for result in run.results}
    for other in runs:
        is_namesake = other is not run and other.command == run.command and other.title == run.title
        if is_namesake and any(result.dataset in names for result in other.results):
            return True
    return False
