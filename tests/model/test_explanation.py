"""Importance and effects say only what is so, and say the same each time."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekatune
from tests.support import FAULTS, ROOT, planted, shipped
from wekatune.core.dataset import Rows
from wekatune.data.splits import Source, load
from wekatune.experiment.archive import load_runs
from wekatune.model.effects import partial_dependence
from wekatune.model.file import read_model
from wekatune.model.unseen import UnseenRows
from wekatune.report.model.explanation import figures
from wekatune.report.model.verdict import relies_on
from wekatune.report.render import drawing


def explanation_of(data, **keywords):
    return wekatune.tune(data, independent=True, **keywords)._run.results[0].analysis.explanation


@pytest.mark.parametrize("keywords", [{"calibrate": True}, {"outer_folds": 5}])
def test_on_noise_hardly_any_column_is_named(keywords):
    def noise(seed):
        random = np.random.default_rng(seed)
        return pd.DataFrame(random.normal(size=(200, 7))).add_prefix("x").assign(y=random.random(200) < 0.5)

    tables = [pd.read_csv(FAULTS / "estimates/noise.csv"), *map(noise, range(19))]
    explanations = [
        explanation_of(table, learner="IBk -K 5", baseline="ZeroR", folds=2, **keywords) for table in tables
    ]
    assert sum("relies most" in relies_on(explanation) for explanation in explanations) <= 2


def test_importance_comes_from_every_folds_test_rows():
    explanation = explanation_of(shipped("labor"), learner="J48", outer_folds=10)
    assert explanation.rows == len(load(Source("labor", shipped("labor"))).train)
    assert explanation.importances[0].mean > 0.05


def test_no_clock_decides_which_rows_are_explained(tmp_path, monkeypatch):
    table = planted(tmp_path / "a.csv", 3600)
    first = explanation_of(table, learner="IBk", folds=2)
    ticks = iter(range(10**9))
    monkeypatch.setattr(time, "thread_time", lambda: 100.0 * next(ticks))  # as on a very busy machine
    assert explanation_of(table, learner="IBk", folds=2) == first
    assert first.importances[0].column == "strong"


def test_a_small_count_has_every_value_on_a_true_axis_and_missing_stands_apart():
    table = pd.read_csv(ROOT / "examples/churn.csv")
    table.loc[::10, "support_calls"] = np.nan
    table.loc[table.support_calls == 5, "support_calls"] = 4
    explanation = explanation_of(table, learner="J48", outer_folds=3)
    calls = next(effect for effect in explanation.effects if effect.column == "support_calls")
    assert calls.positions == sorted(table.support_calls.dropna().unique())
    assert calls.values[-1] == "missing"
    assert calls.positions[np.diff(calls.probabilities["yes"][:-1]).argmax() + 1] == 4

    axes = drawing._panels(figures("a", explanation)[1].chart).axes[explanation.effects.index(calls)]
    line, dots = axes.lines
    assert list(line.get_xdata()) == calls.positions
    assert dots.get_xdata()[-1] > max(calls.positions)


@pytest.mark.parametrize(("most_rows", "tolerance"), [(3000, 1e-9), (100, 0.03)])
@pytest.mark.parametrize("weighted", [False, True])
def test_effects_equal_a_plain_loop_over_all_rows(cli, most_rows, tolerance, weighted):
    cli("tune", planted("a.csv"), "--learner", "J48")
    model = read_model(Path("reports/latest/models/a.model"))
    rows = load(Source("new", planted(Path("new.csv"), 2500, seed=1))).train
    if weighted:
        rows.weights[rows.column(0) > 0.5] = 6
    effect = partial_dependence(UnseenRows.of([(model, Rows.of(rows))]), 1, most_rows)
    for label, shown in enumerate(effect.probabilities["yes"]):
        by_row = model.probabilities(rows.with_column(1, label))[:, 1]
        assert shown == pytest.approx(np.average(by_row, weights=rows.weights), abs=tolerance)


def test_a_stored_explanation_still_shows():
    runs = load_runs(ROOT / "tests/formats/v2")
    stored = [result.analysis.explanation for run in runs for result in run.results if result.analysis]
    assert "It relies most on review." in map(relies_on, stored)
