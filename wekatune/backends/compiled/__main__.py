"""Compiles the kernel into its cache, by running it on a tiny table."""

import os
import sys

import numpy as np

from wekatune.backends.compiled import cache

_LOWEST_PRIORITY = 19


def compile_kernel() -> None:
    cache.discard_if_damaged()
    # Importing Numba takes a while, so it waits until the process has its priority.
    from wekatune.backends.compiled.kernel import boosting, ensemble
    from wekatune.backends.compiled.kernel.recipe import j48_recipe
    from wekatune.backends.compiled.kernel.table import FoldArrays

    values = np.eye(2)
    rows = np.arange(2)
    arrays = FoldArrays(
        label_counts=[None, 2],
        class_column=1,
        train_values=values,
        train_rows=rows,
        weights=np.ones(2),
        test_values=values,
        test_rows=rows,
    )
    fold = ensemble.prepare(arrays)
    assert fold
    # The answers are not used, so there is no need to start Java for its arithmetic.
    arithmetic = ensemble.Arithmetic(np.log, np.exp, normal_quantile=lambda share: 1.0)
    ensemble.predict(j48_recipe({}), fold, [1], arithmetic, should_stop=lambda finished_stages: False)
    boosting.tally(np.empty((0, 0), np.int64), np.empty(0), np.empty((0, 0)))  # so small a table gets no votes
    cache.note_compiled()


if __name__ == "__main__":
    if cache.WHEN_IDLE in sys.argv and hasattr(os, "nice"):
        os.nice(_LOWEST_PRIORITY)
    compile_kernel()
