"""Keeps runs in an output folder, and reads those of every format version."""

from pathlib import Path
from typing import Any, get_args

from msgspec.structs import replace

from wekatune.core.files import free_name, plain_name, read_document, write_document
from wekatune.core.notices import log
from wekatune.experiment.run import VERSION, Command, Run
from wekatune.search.choice import State
from wekatune.search.titles import told_apart

Json = dict[str, Any]


def save_run(out: Path, run: Run) -> Run:
    """In place of a run that it repeats, or else beside the others. Gives it back under the name that it got."""
    suffix = f".{run.command}.json"
    name = free_name(out / "runs", run.name, suffix)
    fullest_first = sorted(_stored(out).items(), key=lambda stored: len(stored[1].gaps))
    places = [(path, earlier.name) for path, earlier in fullest_first if run.repeats(earlier)]
    path, name = places[0] if places else (out / "runs" / f"{plain_name(name)}{suffix}", name)
    if not places and name != run.name:
        log.info("This run is recorded as %s, beside %s, which had other flags or other data.", name, run.name)
    write_document(path, named := replace(run, name=name))
    return named


def load_runs(out: Path) -> list[Run]:
    """The folder's runs, oldest first, with titles that tell different plans apart."""
    runs = sorted(_stored(out).values(), key=lambda run: run.finished)
    # A comparison's captions go into theses, so its title depends on no other run.
    titles = told_apart(
        [(run.name.capitalize(), {}) if run.command == "compare" else (run.title, run.facts) for run in runs]
    )
    runs = [replace(run, title=title) for run, title in zip(runs, titles, strict=True)]
    return [replace(run, title=f"{run.title} (run {run.name})") if _has_double(run, runs) else run for run in runs]


def _has_double(run: Run, runs: list[Run]) -> bool:
    """Whether another run of the same plan had other data under one of this one's names."""
    names = {result.dataset for result in run.results}
    others = (other for other in runs if other is not run and (other.command, other.title) == (run.command, run.title))
    return any(result.dataset in names for other in others for result in other.results)


def _stored(out: Path) -> dict[Path, Run]:
    paths = [path for command in get_args(Command) for path in sorted(out.glob(f"runs/*.{command}.json"))]
    return {path: read_document(path, Run, VERSION, {1: _from_version_1}) for path in paths}


def _from_version_1(run: Json) -> Json:
    """Version 1 had three fixed roles in place of contenders."""
    plan = run["plan"]
    method, rules, outer_folds = plan["method"], plan["rules"], plan["outer_folds"]
    plan |= {
        "contenders": [method, plan["baseline"]],
        "measure": "cost" if rules["costs"] else method.get("metric", "error"),
        "resampling": outer_folds and {"folds": outer_folds, "seed": rules["seed"]},
    }
    results = [_result_from_version_1(each, outer_folds or 1, "members" in method) for each in run["results"]]
    return run | {"command": run["stage"], "results": results}


def _result_from_version_1(result: Json, folds: int, combined: bool) -> Json:
    wrong, errors = result.get("wrong", {}), result.get("fold_errors", {})
    entries = [
        {"wrong": wrong.get(role), "by_fold": {"error": errors[role]} if errors else {}}
        for role in ("tuned", "baseline", "nb")
    ]
    entries[0] |= {
        "score": result.get("test_score"),
        "confusion": result.get("confusion", []),
        "partial": result.get("partial", False),
    }
    best = result["best"]
    search = {
        "learner": result["learner"],
        "best": best | {"state": State.SCORED if "score" in best else State.UNTRIED},
        "model_rows": result["model_rows"],
        "trials": [trial | {"state": _state_in_version_1(trial)} for trial in result.get("trials", [])],
    }
    if combined:  # the votes stood in the setting
        search["votes"] = {member: int(votes) for member, votes in best["setting"].items()}
        search["best"]["setting"] = {}
    # Only the first fold's size was kept, and the others differ from it by a row at most.
    test = result["train_rows"] / (folds - 1) if folds > 1 else result["scored"]
    sizes = {"repeat": [1] * folds, "train": [result["train_rows"]] * folds, "test": [test] * folds}
    return result | {"known_as": result.get("study_split"), "folds": sizes, "entries": entries, "search": search}


def _state_in_version_1(trial: Json) -> State:
    signs = {"refusal": State.REFUSED, "dropped_after": State.DROPPED, "score": State.SCORED}
    return next((state for key, state in signs.items() if key in trial), State.OUT_OF_TIME)
