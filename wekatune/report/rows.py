"""Results as plain rows with fixed column names, for CSV, JSON and DataFrames."""

from wekatune.experiment.plan import BASELINE, METHOD, YARDSTICK
from wekatune.experiment.record import Entry, Result, Run, SearchSummary
from wekatune.experiment.standings import Standings, defined_mean
from wekatune.experiment.sweep_record import Sweep
from wekatune.metrics import statistics
from wekatune.metrics.measure import defined
from wekatune.metrics.registry import TRAINING_TIME
from wekatune.report.render.formats import Row
from wekatune.search.blend.method import Blend, Ensemble
from wekatune.search.choice import Trial
from wekatune.search.grid.axes import as_python_value


def result_rows(run: Run) -> list[Row]:
    """One for each dataset."""
    return [_result_row(run, result, result.search) for result in run.results if result.search]


def _result_row(run: Run, result: Result, search: SearchSummary) -> Row:
    row: dict[str, object] = {
        "dataset": result.dataset,
        "train_rows": result.train_rows,
        "test_rows": result.test_rows,
        "features": result.features,
        "nb_wrong": _int_if_whole(result.entries[YARDSTICK].wrong),
        "baseline_wrong": _int_if_whole(result.entries[BASELINE].wrong),
        "tuned_wrong": _int_if_whole(result.entries[METHOD].wrong),
        "baseline_ratio": result.ratio(BASELINE),
        "tuned_ratio": result.ratio(METHOD),
        "cv_error": search.best.error,
        "tuned_error": result.error(METHOD),
        "partial": result.partial,
    }
    if run.plan.measure_name != "error":
        row["cv_score"] = defined(search.best.score)
        row["test_score"] = result.entries[METHOD].score
    if isinstance(run.plan.method, Ensemble):
        for member in run.plan.method.members:
            row[member.name] = search.votes.get(member.name, 0)
    structure = result.structure
    how = {"method": run.plan.method.name, "group": structure.group, "time": structure.time}
    return row | _setting_columns(search.best) | how


def trial_rows(run: Run) -> list[Row]:
    """One for each dataset and each setting or member that was tried on it."""
    rows = []
    for result in run.results:
        if search := result.search:
            rows += [_trial_row(run, result.dataset, search, trial) for trial in search.trials]
    return rows


def _trial_row(run: Run, dataset: str, search: SearchSummary, trial: Trial) -> Row:
    row: dict[str, object] = {
        "dataset": dataset,
        **_setting_columns(trial),
        "cv_error": trial.error,
        "cv_score": defined(trial.score),
        "chosen": trial.setting == search.best.setting or trial.name in search.votes,
        "dropped_after": trial.dropped_after,
        "refusal": trial.refusal,
    }
    if isinstance(run.plan.method, Blend):
        row["seconds"] = trial.seconds
        row["sample"] = trial.sample
    return row


def _setting_columns(trial: Trial) -> dict[str, object]:
    return {option: as_python_value(value) for option, value in trial.setting.items()}


def comparison_rows(run: Run) -> list[Row]:
    """One for each measure, dataset and contender."""
    return [
        row
        for standings in Standings.by_measure(run)
        for dataset in range(len(run.results))
        for row in _contender_rows(standings, dataset)
    ]


def _contender_rows(standings: Standings, dataset: int) -> list[Row]:
    result = standings.run.results[dataset]
    scores = {contender: by_dataset[dataset] for contender, by_dataset in standings.scores.items()}
    corrected = statistics.holm([score.p for score in scores.values()])
    is_of_one_class = standings.measure.over_classes and result.positive is not None
    return [
        {
            "dataset": result.dataset,
            "contender": contender,
            "metric": standings.measure.name,
            "mean": score.mean,
            "sd": score.sd,
            "versus_first": score.verdict,
            "p": score.p,
            "ratio": result.ratio(position),
            "training_seconds": defined_mean(result.entries[position].by_fold.get(TRAINING_TIME.name, [])),
            "refusal": result.entries[position].refusal,
            "p_holm": corrected[position],
            "class": result.positive_label if is_of_one_class else None,
        }
        for position, (contender, score) in enumerate(scores.items())
    ]


def fold_rows(run: Run) -> list[Row]:
    """One for each dataset, contender and fold, with every measure."""
    rows = []
    for result in run.results:
        # The entries end with one for Naive Bayes, which is no contender.
        for contender, entry in zip(run.plan.contenders, result.entries, strict=False):
            if entry.by_fold:
                rows += _fold_rows(result, contender.name, entry)
    return rows


def _fold_rows(result: Result, contender: str, entry: Entry) -> list[Row]:
    return [
        {
            "dataset": result.dataset,
            "contender": contender,
            "repeat": result.folds.repeat[fold],
            "fold": number,
            "train_rows": result.folds.train[fold],
            "test_rows": _int_if_whole(result.folds.test[fold]),
            **{measure.replace("-", "_"): by_fold[fold] for measure, by_fold in entry.by_fold.items()},
            "setting": entry.settings[fold] if entry.settings else None,
        }
        for fold, number in enumerate(result.folds.numbers)
    ]


def sweep_rows(sweep: Sweep) -> list[Row]:
    """One for each value of each option."""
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


def _int_if_whole(weight: float | None) -> float | None:
    """Counts of rows are stored as weights, but should print as 3 and not as 3.0."""
    if weight is not None and weight == int(weight):
        return int(weight)
    return weight
