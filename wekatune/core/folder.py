"""An output folder, in which wekatune replaces only what it wrote itself."""

import hashlib
import re
from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path

from wekatune.core.documents import check_version
from wekatune.core.files import make_folder, write
from wekatune.core.notices import log

LEDGER = ".wekatune-written"
"""A checksum of the name and content of each file written here. Lines are only added, so processes may share it."""
VERSION = 1


class OutputFolder:
    def __init__(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        """`inputs` are never replaced, even if an earlier run wrote them."""
        make_folder(path)
        self.path = path
        self._inputs = {file.resolve() for file in inputs}
        self._checksums: set[str] = set()
        if not (path / LEDGER).exists():
            self._add_to_ledger(f"version {VERSION}")
        self._read_ledger()

    def place(self, name: str) -> Path:
        """Where the file of that name goes: there, or beside a file that is not ours to replace."""
        wanted = self.path / name
        beside = wanted.with_stem(f"{wanted.stem}.wekatune")
        numbered = (beside.with_stem(f"{beside.stem}{number}") for number in count(2))
        return next(path for path in chain([wanted, beside], numbered) if self._is_free(path))

    def write(self, name: str, content: str | bytes) -> Path:
        if isinstance(content, str):
            content = content.encode(errors="replace")
        target = self.place(name)
        if target != self.path / name:
            log.warning("%s is yours, so it stays. The new one is %s.", self.path / name, target.name)
        if target.exists() and target.read_bytes() == content:
            return target
        checksum = self._checksum(target, content)
        if checksum not in self._checksums:
            self._add_to_ledger(checksum)  # first, so that a crash cannot leave a file of ours unlisted
        write(target, content)
        return target

    def _is_free(self, path: Path) -> bool:
        if path.is_symlink() or path.is_dir() or path.resolve() in self._inputs:
            return False
        if not path.exists():
            return True
        checksum = self._checksum(path, path.read_bytes())
        if checksum not in self._checksums:
            self._read_ledger()  # another process may just have written the file
        return checksum in self._checksums

    def _checksum(self, path: Path, content: bytes) -> str:
        name = path.relative_to(self.path).as_posix().encode(errors="replace")
        return hashlib.sha256(name + hashlib.sha256(content).digest()).hexdigest()[:24]

    def _add_to_ledger(self, line: str) -> None:
        with (self.path / LEDGER).open("a", encoding="ascii") as ledger:
            ledger.write(f"{line}\n")
        self._checksums.add(line)

    def _read_ledger(self) -> None:
        text = (self.path / LEDGER).read_text(encoding="ascii", errors="replace")
        if version := re.match(r"version (\d+)", text):
            check_version(int(version[1]), VERSION, self.path / LEDGER)
        self._checksums.update(text.splitlines())
