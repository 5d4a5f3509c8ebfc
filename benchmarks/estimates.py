"""Whether the default's interval holds the true error, and whether the check for dependent rows is right."""

import json
import logging
import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.common import CORES, ROOT, Figures, new_folder
from benchmarks.known_truth import CASES, Population
from wekatune import workflows
from wekatune.data.arff_output import write_arff
from wekatune.data.splits import Source, load
from wekatune.model.build import ModelBuilder
from wekatune.model.prediction import predict_labelled
from wekatune.options.commands import TuneOptions
from wekatune.options.declaring import Options
from wekatune.options.groups import Dialect

TABLES = 100
_KEPT = ROOT / "build/estimates"
"""Finished tables stay here, so that a stopped run goes on. Delete the folder to measure anew."""


def as_input(population: Population) -> object:
    """Only ARFF can give `tune` weights. Its dates become numbers, so the date is left out there."""
    if population.weights is None:
        return population.table
    dataset = load(Source("table", population.table.drop(columns="joined"))).train
    file = new_folder() / "table.arff"
    write_arff(file, replace(dataset, weights=population.weights), "table")
    return file


def measure(case: str, seed: int) -> Figures:
    kept = _KEPT / f"{case}-{seed}.json"
    if kept.exists():
        return dict(json.loads(kept.read_text()))
    logging.getLogger("wekatune").setLevel(logging.ERROR)
    population = CASES[case](np.random.default_rng(seed))
    with patch.object(ModelBuilder, "explain", return_value=None):  # it takes long, and changes no estimate
        finished = workflows.tune("tune", as_input(population), Options(TuneOptions, {"jobs": 1}))
    [result] = finished.run.results
    [tuned] = finished.tuned.values()
    estimate = result.error_estimate
    assert estimate is not None and tuned.model is not None
    truth = predict_labelled(tuned.model, population.new_rows, Dialect()).predictions.mistakes.mean()
    figures: Figures = {
        "holds the truth": bool(estimate.low <= truth <= estimate.high),
        "check fires": result.dependence is not None,
        "estimate": estimate.error,
        "truth": float(truth),
        "width": estimate.high - estimate.low,
    }
    _KEPT.mkdir(parents=True, exist_ok=True)
    kept.write_text(json.dumps(figures))
    return figures


def run(tables: int = TABLES, processes: int = len(CORES)) -> Iterator[Figures]:
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        for case in CASES:
            found = pd.DataFrame(pool.map(measure, [case] * tables, range(tables)))
            counts = found[["holds the truth", "check fires"]].sum()
            yield {"case": case, "tables": tables, **counts, **found[["estimate", "truth", "width"]].mean()}
