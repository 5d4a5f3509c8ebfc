"""The compiled engine beside the staged one on all 44 splits: the same errors at every setting, and stock's results."""

import time
from collections.abc import Iterator

import pandas as pd

import wekatune
from benchmarks.measure import SUITE, compile_kernel
from tests.papers.test_reference import assert_equals_reference


def run() -> Iterator[dict[str, object]]:
    compile_kernel()
    for engine in ("staged", "compiled"):  # so that the first dataset does not pay for starting up
        wekatune.tune(SUITE / "vehicle_train.arff", engine=engine, folds=3)
    for file in sorted(SUITE.parent.glob("*/*_train.arff")):
        seconds = {}
        for method in ("l5", "l5-printed"):
            results = []
            for engine in ("compiled", "staged"):
                started = time.perf_counter()
                results.append(wekatune.tune(file, method=method, engine=engine))
                seconds[f"{method}, {engine}"] = time.perf_counter() - started
            for table in ("table", "trials"):
                pd.testing.assert_frame_equal(*(getattr(each, table) for each in results), check_exact=True)
            assert_equals_reference(results[0].table.to_dict("records"), method)
        yield {"dataset": file.name.removesuffix("_train.arff"), **seconds}
