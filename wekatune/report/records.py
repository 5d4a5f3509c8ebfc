"""Results as plain rows with fixed column names, for CSV, JSON and DataFrames."""

import math

from wekatune.report.formats import Record
from wekatune.study.records import ROLES, Run
from wekatune.study.sweep import Sweep


def typed(text: str) -> object:
    """An option's value as a number, where it is one."""
    for kind in (int, float):
        try:
            return kind(text) if text[-1:].isdigit() else text
        except ValueError:
            continue
    return text


def _whole(value: float | None) -> float | None:
    return int(value) if value is not None and value == int(value) else value


def _defined(score: float | None) -> float | None:
    return None if score is None or math.isnan(score) else score


def result_records(run: Run) -> list[Record]:
    return [
        {
            "dataset": result.dataset,
            "train_rows": result.train_rows,
            "test_rows": result.test_rows,
            "features": result.features,
            **{f"{role}_wrong": _whole(result.wrong.get(role)) for role in ROLES},
            "baseline_ratio": result.ratio("baseline"),
            "tuned_ratio": result.ratio("tuned"),
            "cv_error": result.best.error,
            "tuned_error": result.error("tuned"),
            "partial": result.partial,
            **(
                {}
                if run.metric == "error"
                else {"cv_score": _defined(result.best.score), "test_score": result.test_score}
            ),
            **{member.name: 0 for member in run.plan.method.members},
            **{path: typed(value) for path, value in result.best.setting.items()},
        }
        for result in run.results
    ]


def trial_records(run: Run) -> list[Record]:
    return [
        {
            "dataset": result.dataset,
            **{path: typed(value) for path, value in trial.setting.items()},
            "cv_error": trial.error,
            "cv_score": _defined(trial.score),
            "chosen": trial.setting == result.best.setting or trial.setting.get("member") in result.best.setting,
            "dropped_after": trial.dropped_after,
            "refusal": trial.refusal,
        }
        for result in run.results
        for trial in result.trials
    ]


def sweep_records(sweep: Sweep) -> list[Record]:
    return [
        {
            "option": curve.option,
            "value": point.value,
            "cv_error": point.mean,
            "effect": curve.effect,
            "rank": rank,
            "refusal": point.refusal,
        }
        for rank, curve in enumerate(sweep.ranked, start=1)
        for point in curve.points
    ]
