"""Keeps records as versioned JSON files in an output folder. Runs, sweeps and profiles all go through here."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import Generic, Protocol, Self, TypeVar

from wekatune.core.documents import Migrations, parse_document, write_document
from wekatune.core.files import plain_name


class Record(Protocol):
    def in_place_of(self, earlier: Self) -> Self | None:
        """What to store where `earlier` is. None if that would lose something, so that both must be kept."""


Stored = TypeVar("Stored", bound=Record)


@dataclass(frozen=True)
class Archive(Generic[Stored]):
    kind: type[Stored]
    folder: str
    suffix: str
    version: int
    migrations: Migrations = field(default_factory=dict)
    rename: Callable[[Stored, str], Stored] | None = None
    """For records that hold their own name, which changes where another record has it."""

    def load(self, out: Path) -> list[Stored]:
        """The folder's records, each brought up to the current version."""
        return [self._read(path) for path in self._paths(out)]

    def save(self, out: Path, name: str, record: Stored) -> Stored:
        """Write the record in place of one that it repeats, or else beside the others. Returns it as stored."""
        # Of `l5` and `l5-2`, the plain name should have the latest results.
        for path in sorted(self._paths(out), key=lambda path: len(path.name)):
            if replacement := record.in_place_of(self._read(path)):
                write_document(path, replacement)
                return replacement
        name = self._free_name(out, name)
        if self.rename:
            record = self.rename(record, name)
        write_document(self._path(out, name), record)
        return record

    def _paths(self, out: Path) -> list[Path]:
        return sorted((out / self.folder).glob(f"*{self.suffix}"))

    def _path(self, out: Path, name: str) -> Path:
        return out / self.folder / f"{plain_name(name)}{self.suffix}"

    def _read(self, path: Path) -> Stored:
        return parse_document(path.read_bytes(), self.kind, self.version, path, self.migrations)

    def _free_name(self, out: Path, name: str) -> str:
        """`name`, or else `name-2` and so on. Case is ignored, as it is on Windows and macOS."""
        taken = {path.name.casefold() for path in self._paths(out)}
        candidates = chain([name], (f"{name}-{number}" for number in count(2)))
        return next(each for each in candidates if self._path(out, each).name.casefold() not in taken)
