"""`l5` on the development suite: each engine, a first run that must compile, and a repeat from the store."""

import os
from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks import peers
from benchmarks.measure import SUITE, Measured, full_search, new_folder, tune

RESULT = ["nb_wrong", "baseline_wrong", "tuned_wrong", "cv_error", "P", "I"]


def run() -> Iterator[dict[str, object]]:
    compiled, out = full_search(1)

    def row(name: str, measured: Measured) -> dict[str, object]:
        assert measured.table.equals(compiled.table)
        return {"run": name, "seconds": measured.seconds, "CPU seconds": measured.cpu_seconds, "MB": measured.peak_mb}

    yield row("compiled", compiled)
    yield row("repeated from the store", tune(SUITE, out=out))
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(new_folder())):
        yield row("compiled, the first time", tune(SUITE))
    yield row("staged", tune(SUITE, "--engine", "staged"))

    largest_first = sorted(SUITE.glob("*_train.arff"), key=lambda file: -file.stat().st_size)  # for an even finish
    seconds, results = peers.one_process_a_core([partial(peers.stock, file) for file in largest_first])
    stock = pd.DataFrame(results).set_index("dataset").loc[compiled.table.index]
    np.testing.assert_allclose(stock[RESULT].astype(float), compiled.table[RESULT], atol=1e-12)
    yield {"run": "stock", "seconds": seconds, "times compiled": seconds / compiled.seconds}
