"""`l5` on the development suite: each engine's own time, and then the whole command."""

import os
from collections.abc import Iterator, Sequence
from unittest.mock import patch

from benchmarks.commands import compile_kernel, time_tune
from benchmarks.common import DEVELOPMENT, Figures, new_folder
from benchmarks.datasets import load_suite
from benchmarks.own_time import assert_same_fits, time_in_new_process, time_stock
from wekatune.core.dataset import Fold
from wekatune.options.groups import SearchOptions
from wekatune.search.method_file import load_method


def training_cells(fold: Fold) -> int:
    train, _ = fold
    return int(train.dataset.values.size)


def engines(only: Sequence[str]) -> Iterator[Figures]:
    l5 = load_method("l5")
    # With the largest first, Weka's two processes finish at about the same time.
    folds = sorted(load_suite(DEVELOPMENT, only).values(), key=training_cells, reverse=True)

    by_dataset = time_stock([(l5, fold) for fold in folds])
    stock_fits = [timed.fits[0] for timed in by_dataset]
    stock_seconds = max(timed.ended for timed in by_dataset) - min(timed.started for timed in by_dataset)
    stock_cpu_seconds = sum(timed.cpu_seconds for timed in by_dataset)
    yield {"engine": "stock", "seconds": stock_seconds, "CPU seconds": stock_cpu_seconds}

    for search in (SearchOptions(engine="staged"), SearchOptions(engine="compiled")):
        ours = time_in_new_process(l5, folds, search)
        assert_same_fits(ours.fits, stock_fits)
        yield {"engine": search.engine, **ours.times, "stock / this": stock_seconds / ours.seconds}


def whole_commands(only: Sequence[str]) -> Iterator[Figures]:
    only_flags = [f"--only={name}" for name in only]
    out = new_folder()
    usual = time_tune(DEVELOPMENT, *only_flags, out=out)
    yield {"tune": "as usual", **usual.usage}

    repeated = time_tune(DEVELOPMENT, *only_flags, out=out)
    assert repeated.table.equals(usual.table)
    yield {"tune": "repeated from the store", **repeated.usage}

    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(new_folder())):  # an empty cache, as after installing
        first = time_tune(DEVELOPMENT, *only_flags)
    assert first.table.equals(usual.table)
    yield {"tune": "the first time, while the kernel compiles", **first.usage}


def run(only: Sequence[str] = ()) -> Iterator[Figures]:
    compile_kernel()
    yield from engines(only)
    yield from whole_commands(only)
