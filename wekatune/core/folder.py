"""An output folder, in which wekatune replaces only what it wrote itself."""

import hashlib
import math
import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from wekatune.core.errors import InputError
from wekatune.core.files import make_folder, write
from wekatune.core.notices import log

LEDGER = ".wekatune-written"
"""A checksum of the name and content of each file written here. Lines are only added, so processes may share it."""
VERSION = 1
_SAME_MOMENT_SECONDS = 0.25


class OutputFolder:
    def __init__(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        """`inputs` are never replaced, even if an earlier run wrote them."""
        make_folder(path)
        self.path = path
        self._inputs = {each.resolve() for each in inputs}
        self._marks: set[str] = set()
        if not (path / LEDGER).exists():
            self._enter([f"version {VERSION}", *(self._mark(each, each.read_bytes()) for each in _unlisted(path))])
        self._read_ledger()

    def place(self, name: str) -> Path:
        """Where the file of that name goes: there, or beside a file that is not ours to replace."""
        wanted = self.path / name
        others = (wanted.with_stem(f"{wanted.stem}.wekatune{number if number > 1 else ''}") for number in count(1))
        return wanted if self._is_free(wanted) else next(filter(self._is_free, others))

    def write(self, name: str, content: str | bytes) -> Path:
        content = content.encode(errors="replace") if isinstance(content, str) else content
        target = self.place(name)
        if target != self.path / name:
            log.warning("%s is yours, so it stays. The new one is %s.", self.path / name, target.name)
        if (mark := self._mark(target, content)) not in self._marks:
            self._enter([mark])  # first, so that a crash cannot leave a file of ours unlisted
        write(target, content)
        return target

    def _is_free(self, path: Path) -> bool:
        if path.is_symlink() or path.is_dir() or path.resolve() in self._inputs:
            return False
        if not path.exists():
            return True
        if (mark := self._mark(path, path.read_bytes())) not in self._marks:
            self._read_ledger()  # another process may just have written it
        return mark in self._marks

    def _mark(self, path: Path, content: bytes) -> str:
        name = path.relative_to(self.path).as_posix().encode(errors="replace")
        return hashlib.sha256(name + hashlib.sha256(content).digest()).hexdigest()[:24]

    def _enter(self, lines: list[str]) -> None:
        with (self.path / LEDGER).open("a", encoding="ascii") as ledger:
            ledger.write("".join(f"{line}\n" for line in lines))
        self._marks.update(lines)

    def _read_ledger(self) -> None:
        text = (self.path / LEDGER).read_text(encoding="ascii", errors="replace")
        if (found := re.match(r"version (\d+)", text)) and int(found[1]) > VERSION:
            raise InputError(f"{self.path / LEDGER}: format {found[1]} comes from a newer wekatune. Upgrade to go on.")
        self._marks.update(text.splitlines())


def _unlisted(folder: Path) -> Iterator[Path]:
    """The files that wekatune 0.1 left, which kept no ledger.

    They are known by their content. It wrote its page last, so a file that is newer has been edited.
    """
    page = folder / "report.html"
    finished = page.stat().st_mtime + _SAME_MOMENT_SECONDS if page.is_file() else math.inf
    return (path for path in _in_our_style(folder) if path.stat().st_mtime <= finished)


def _in_our_style(folder: Path) -> Iterator[Path]:
    def having(pattern: str, sign: bytes) -> list[Path]:
        return [path for path in folder.glob(pattern) if path.is_file() and re.search(sign, path.read_bytes())]

    pages = having("report.md", rb"\A# wekatune report") + having("report.html", b"<title>wekatune report</title>")
    charts = having("charts/*.svg", rb"<!-- [0-9a-f]{64} -->\s\Z")
    texts = having("models/*.txt", rb"\ARebuild it with:")
    companions = [
        *(folder.glob("tables/*.*") if pages else []),
        *(chart.with_suffix(suffix) for chart in charts for suffix in (".png", ".pdf")),
        *(text.with_suffix(".arff") for text in texts if f"models/{text.stem}.arff".encode() in text.read_bytes()),
    ]
    yield from (*pages, *charts, *texts, *filter(Path.is_file, companions))
    yield from having("models/*.model", rb'\{"version":\d+,"schema":')
    yield from having("predictions/*.csv", rb"\Arow,actual,predicted,probability,baseline_predicted,nb_predicted")
