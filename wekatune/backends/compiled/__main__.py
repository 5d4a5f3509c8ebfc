"""Compiles the kernel into its cache, by running it on a tiny table."""

import os
import sys

import numpy as np

from wekatune.backends.compiled import cache

_LOWEST_PRIORITY = 19


def compile_kernel() -> None:
    cache.discard_if_damaged()
    # Importing Numba takes a while, so it waits until the process has its priority.
    from wekatune.backends.compiled.kernel import ensemble
    from wekatune.backends.compiled.kernel.recipe import j48_recipe
    from wekatune.backends.compiled.kernel.table import FoldArrays

    values = np.eye(2)
    rows = np.arange(2)
    fold = FoldArrays(
        label_counts=[None, 2],
        class_column=1,
        train_values=values,
        train_rows=rows,
        weights=np.ones(2),
        test_values=values,
        test_rows=rows,
    )
    # The answers are not used, so there is no need to start Java for its arithmetic.
    arithmetic = ensemble.Arithmetic(np.log, np.exp, normal_quantile=lambda share: 1.0)
    # The first stage compiles what a single tree needs, and the second what voting needs.
    ensemble.predict(j48_recipe({}), fold, [1, 2], arithmetic, should_stop=lambda finished_stages: False)
    cache.note_compiled()


if __name__ == "__main__":
    if cache.WHEN_IDLE in sys.argv and hasattr(os, "nice"):
        os.nice(_LOWEST_PRIORITY)
    compile_kernel()
