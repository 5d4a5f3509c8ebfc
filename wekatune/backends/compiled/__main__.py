"""Compiles the kernel into its cache, by running it on a tiny table."""

import os
import sys

import numpy as np

from wekatune.backends.compiled import cache
from wekatune.core.dataset import Attribute, Dataset, Rows


def compile_kernel() -> None:
    from wekatune.backends.compiled.kernel import boosting, j48, predicting
    from wekatune.backends.compiled.kernel.pruning import Confidence
    from wekatune.backends.compiled.kernel.table import table_of

    rows = Rows.of(Dataset((Attribute("x"), Attribute("class", ("a", "b"))), np.eye(2), np.ones(2), class_index=1))
    table = table_of(rows, rows)
    learner = j48.new_j48(table, 2, Confidence(0.25, 0.7))
    booster = boosting.new_booster(table, rows.weights, percent=100, resamples=False, seed=1)
    boosting.boost(booster, learner, table, False, np.empty(1), np.empty((1, 2), np.int64))
    predicting.fill_probabilities(learner.tree, learner.walker, table, np.empty((2, 2)))
    boosting.tally(np.zeros((1, 2), np.int64), np.ones(1), np.zeros((2, 2)))
    cache.note_compiled()


if __name__ == "__main__":
    if "--when-idle" in sys.argv and hasattr(os, "nice"):
        os.nice(19)
    compile_kernel()
