"""`l5` on the development suite: each engine's own time, and then the whole command."""

import os
from collections.abc import Sequence
from unittest.mock import patch

from benchmarks.contest import assert_alike, enter, stock, suite
from benchmarks.measure import DEVELOPMENT, Figures, Measured, compile_kernel, new_folder, tune
from wekatune.search.choice import Rules
from wekatune.search.method import load_method


def engines(only: Sequence[str]) -> Figures:
    l5 = load_method("l5")
    folds = sorted(suite(DEVELOPMENT, only).values(), key=lambda fold: -fold[0].dataset.values.size)  # an even finish
    parts = stock([(l5, fold) for fold in folds])
    seconds = max(each.ended for each in parts) - min(each.started for each in parts)
    yield {"engine": "stock", "seconds": seconds, "CPU seconds": sum(each.cpu_seconds for each in parts)}
    for engine in ("staged", "compiled"):
        ours = enter(l5, folds, Rules(engine=engine))
        assert_alike(ours.fits, [each.fits[0] for each in parts])
        yield {"engine": engine, **ours.times, "stock / this": seconds / ours.seconds}


def whole_commands(only: Sequence[str]) -> Figures:
    data, out = [DEVELOPMENT, *(["--only", ",".join(only)] if only else [])], new_folder()
    usual = tune(*data, out=out)

    def row(name: str, measured: Measured) -> dict[str, object]:
        assert measured.table.equals(usual.table)
        return {"tune": name, "seconds": measured.seconds, "CPU seconds": measured.cpu_seconds, "MB": measured.peak_mb}

    yield row("as usual", usual)
    yield row("repeated from the store", tune(*data, out=out))
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(new_folder())):
        yield row("the first time, while the kernel compiles", tune(*data))


def run(only: Sequence[str] = ()) -> Figures:
    compile_kernel()
    yield from engines(only)
    yield from whole_commands(only)
