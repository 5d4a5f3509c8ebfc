"""Results as plain rows with fixed column names, for CSV, JSON and DataFrames."""

import math

from wekatune.experiment.run import BASELINE, METHOD, TIME, YARDSTICK, Result, Run, Search
from wekatune.experiment.standings import Standings, score_of
from wekatune.experiment.sweep import Sweep
from wekatune.report.render.formats import Row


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


def result_rows(run: Run) -> list[Row]:
    return [_result_row(run, result, result.search) for result in run.results if result.search]


def _result_row(run: Run, result: Result, search: Search) -> Row:
    scores = {"cv_score": _defined(search.best.score), "test_score": result.entries[METHOD].score}
    return {
        "dataset": result.dataset,
        "train_rows": result.train_rows,
        "test_rows": result.test_rows,
        "features": result.features,
        "nb_wrong": _whole(result.entries[YARDSTICK].wrong),
        "baseline_wrong": _whole(result.entries[BASELINE].wrong),
        "tuned_wrong": _whole(result.entries[METHOD].wrong),
        "baseline_ratio": result.ratio(BASELINE),
        "tuned_ratio": result.ratio(METHOD),
        "cv_error": search.best.error,
        "tuned_error": result.error(METHOD),
        "partial": result.partial,
        **({} if run.plan.measure == "error" else scores),
        **{member.name: search.votes.get(member.name, 0) for member in run.plan.method.members},
        **{path: typed(value) for path, value in search.best.setting.items()},
    }


def trial_rows(run: Run) -> list[Row]:
    return [
        {
            "dataset": result.dataset,
            **{path: typed(value) for path, value in trial.setting.items()},
            "cv_error": trial.error,
            "cv_score": _defined(trial.score),
            "chosen": trial.setting == search.best.setting or trial.setting.get("member") in search.votes,
            "dropped_after": trial.dropped_after,
            "refusal": trial.refusal,
            **({"seconds": trial.seconds, "sample": trial.sample} if run.plan.method.blend else {}),
        }
        for result in run.results
        if (search := result.search)
        for trial in search.trials
    ]


def comparison_rows(standings: Standings) -> list[Row]:
    """One for each dataset and contender."""
    return [
        {
            "dataset": result.dataset,
            "contender": name,
            "metric": standings.run.plan.measure,
            "mean": scores[position].mean,
            "sd": scores[position].sd,
            "versus_first": scores[position].verdict,
            "p": scores[position].p,
            "ratio": result.ratio(at),
            "training_seconds": score_of(result, at, TIME).mean,
            "refusal": result.entries[at].refusal,
        }
        for position, result in enumerate(standings.run.results)
        for at, (name, scores) in enumerate(standings.scores.items())
    ]


def fold_rows(run: Run) -> list[Row]:
    """One for each dataset, contender and fold, with every measure."""
    rows: list[Row] = []
    for result in run.results:
        repeats = result.folds.repeat
        for contender, entry in zip(run.plan.contenders, result.entries, strict=False):
            rows += (
                {
                    "dataset": result.dataset,
                    "contender": contender.name,
                    "repeat": repeat,
                    "fold": at - repeats.index(repeat) + 1,
                    "train_rows": result.folds.train[at],
                    "test_rows": _whole(result.folds.test[at]),
                    **{name.replace("-", "_"): figures[at] for name, figures in entry.by_fold.items()},
                    "setting": entry.settings[at] if entry.settings else None,
                }
                for at, repeat in enumerate(repeats)
                if entry.by_fold
            )
    return rows


def sweep_rows(sweep: Sweep) -> list[Row]:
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
