"""Keeps each chart and table of an output folder once, so that the study is small enough to commit.

python scripts/slim_study.py reports/study

A chart stays as the PNG that report.md shows; report.html has its own copy inside it. A table stays as CSV.
`wekatune report` brings the other forms back.
"""

import shutil
import sys
from pathlib import Path

from wekatune.core.folder import LEDGER, OutputFolder

KEPT = ("report.md", "report.html", "charts/*.png", "tables/*.csv")
OTHER_FORMS = ("charts/*.svg", "charts/*.pdf", "tables/*.md", "tables/*.tex")
UNCOMMITTED = ("models", "predictions")


def slim(folder: Path) -> None:
    for pattern in OTHER_FORMS:
        for path in list(folder.glob(pattern)):
            path.unlink()
    for name in UNCOMMITTED:
        shutil.rmtree(folder / name, ignore_errors=True)

    # The list of checksums only ever grows. Writing the kept files anew gives one with exactly those.
    (folder / LEDGER).unlink()
    out = OutputFolder(folder)
    for pattern in KEPT:
        for path in sorted(folder.glob(pattern)):
            content = path.read_bytes()
            path.unlink()
            out.write(path.relative_to(folder).as_posix(), content)


if __name__ == "__main__":
    slim(Path(sys.argv[1]))
