"""Brings the run records of earlier versions up to date, as they are read. The files stay as they are."""

from typing import cast

from wekatune.core.documents import Json, Migrations
from wekatune.search.choice import State
from wekatune.search.kinds import search_options_from_rules, with_kind


def _from_version_1(run: Json) -> Json:
    """Version 1 had three fixed roles in place of contenders."""
    plan = run["plan"]
    method = plan["method"]
    outer_folds = plan["outer_folds"]
    plan["contenders"] = [method, plan["baseline"]]
    plan["measure"] = "cost" if plan["rules"]["costs"] else method.get("metric", "error")
    plan["resampling"] = {"folds": outer_folds, "seed": plan["rules"]["seed"]} if outer_folds else None
    results = [
        result
        | {
            "known_as": result.get("study_split"),
            "folds": _fold_sizes_from_version_1(result, outer_folds or 1),
            "entries": _entries_from_version_1(result),
            "search": _search_from_version_1(result, is_ensemble="members" in method),
        }
        for result in run["results"]
    ]
    return run | {"command": run["stage"], "results": results}


def _entries_from_version_1(result: Json) -> list[Json]:
    wrong = result.get("wrong", {})
    errors = result.get("fold_errors", {})
    tuned, baseline, naive_bayes = (
        {"wrong": wrong.get(role), "by_fold": {"error": errors[role]} if errors else {}}
        for role in ("tuned", "baseline", "nb")
    )
    tuned["score"] = result.get("test_score")
    tuned["confusion"] = result.get("confusion", [])
    tuned["partial"] = result.get("partial", False)
    return [tuned, baseline, naive_bayes]


def _search_from_version_1(result: Json, *, is_ensemble: bool) -> Json:
    best = result["best"]
    search = {
        "learner": result["learner"],
        "best": best | {"state": State.SCORED if "score" in best else State.UNTRIED},
        "model_rows": result["model_rows"],
        "trials": [trial | {"state": _state_in_version_1(trial)} for trial in result.get("trials", [])],
    }
    if is_ensemble:  # the votes stood in the setting
        search["votes"] = {member: int(votes) for member, votes in best["setting"].items()}
        search["best"]["setting"] = {}
    return search


def _state_in_version_1(trial: Json) -> State:
    if "refusal" in trial:
        return State.REFUSED
    if "dropped_after" in trial:
        return State.DROPPED
    return State.SCORED if "score" in trial else State.OUT_OF_TIME


def _fold_sizes_from_version_1(result: Json, folds: int) -> Json:
    """Only the first fold's size was kept, and the others differ from it by a row at most."""
    test = result["train_rows"] / (folds - 1) if folds > 1 else result["scored"]
    return {"repeat": [1] * folds, "train": [result["train_rows"]] * folds, "test": [test] * folds}


def _from_version_2(run: Json) -> Json:
    """Version 2 stored no kind with a method, and kept most options loose in the plan."""
    plan = run["plan"]
    plan["contenders"] = [with_kind(method) for method in plan["contenders"]]
    plan["search"] = search_options_from_rules(plan["rules"])
    plan["decision"] = {key: plan[key] for key in ("positive", "calibrate", "threshold") if key in plan}
    plan["structure"] = {key: plan[key] for key in ("group", "time") if key in plan}
    for result in run["results"]:
        result["structure"] = plan["structure"]
        result["positive"] = _positive_class(result, plan.get("positive"))
        if result["estimate"] == "nested cross-validation":  # which had no interval; see `scoring.independent_rows`
            result["independent_rows"] = (result.get("independent_rows") or result["labelled_rows"]) / 2
        if explanation := (result.get("insight") or {}).get("explanation"):
            _update_explanation(explanation)
    return run


def _positive_class(result: Json, named: str | None) -> int | None:
    """It was not kept. It is the one that was named, or else the rarer of two."""
    if insight := result.get("insight"):
        return cast(int | None, insight["positive"])
    if named in result["labels"]:
        return int(result["labels"].index(named))
    matrices = [entry["confusion"] for entry in result["entries"] if entry.get("confusion")]
    if not matrices or len(matrices[0]) != 2:
        return None
    first, second = map(sum, matrices[0])
    return 1 if second <= first else 0


def _update_explanation(explanation: Json) -> None:
    """Version 2 judged an importance by its spread over the shuffles, and spaced an effect's values evenly."""
    for importance in explanation["importances"]:
        importance["is_clear"] = importance["mean"] > importance["sd"]
    for effect in explanation["effects"]:
        known = [value for value in effect["values"] if value != "missing"]
        effect["positions"] = list(range(len(known))) if effect["is_ordered"] else []


MIGRATIONS: Migrations = {1: _from_version_1, 2: _from_version_2}
