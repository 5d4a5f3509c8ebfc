"""Scores a method, the baseline and Naive Bayes on one dataset, on rows that no search has seen."""

import asyncio
import hashlib
import logging
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from wekatune.bridge import learners
from wekatune.bridge.sampling import Fold, evaluation_folds
from wekatune.data.splits import Split, hold_out_third
from wekatune.dataset import Floats, Ints, Rows
from wekatune.learner import Learner
from wekatune.runs.runner import Runner
from wekatune.runs.task import Keep, Outcome
from wekatune.search.choice import Choice
from wekatune.search.method import Method, load_method
from wekatune.search.metrics import Predictions, error, find_metric
from wekatune.search.tuning import apply_method, fit, tune_and_fit
from wekatune.search.validation import check_enough_rows
from wekatune.study import catalogue
from wekatune.study.records import ROLES, Plan, Result, Role

Fit = tuple[Choice, Outcome]
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scored:
    """A result with the bulky things that its record leaves out."""

    result: Result
    split: Split
    learner: Learner
    model: Outcome
    rows: Ints
    """Where each test row stands in its file."""
    actual: Floats
    probabilities: dict[Role, Floats]


async def score_split(runner: Runner, split: Split, plan: Plan) -> Scored:
    study_split = catalogue.recognise(split)
    if plan.reshuffle is not None:
        split = split.reshuffled(plan.reshuffle)
    return _scored(split, study_split, plan, *await _fit_all(runner, split, plan))


async def _fit_all(runner: Runner, split: Split, plan: Plan) -> tuple[list[Fold], list[dict[Role, Fit]], Fit]:
    """The folds to score on, the three learners' fits on each, and the fit whose model is saved."""
    everything, nothing = Rows.of(split.train), Rows(split.train, np.arange(0))
    tune = apply_method if plan.fixed else tune_and_fit

    for_baseline = _fitting_for(plan.baseline, split)

    async def contest(fold: Fold, keep: Keep = "predictions") -> dict[Role, Fit]:
        fits = await asyncio.gather(
            tune(runner, plan.method, *fold, plan.rules, keep),
            apply_method(runner, plan.baseline, *for_baseline(fold), replace(plan.rules, engine="staged")),
            apply_method(runner, load_method("nb"), *fold, plan.rules),
        )
        return {"tuned": fits[0], "baseline": fits[1], "nb": fits[2]}

    if plan.outer_folds:
        check_enough_rows(everything, plan.outer_folds, "--outer-folds")
        folds = evaluation_folds(everything.labelled(), plan.outer_folds, plan.rules.seed)
        final = tune(runner, plan.method, everything, nothing, plan.rules, "model")
        saved, contests = await asyncio.gather(final, asyncio.gather(*map(contest, folds)))
        return folds, contests, saved
    if split.test:
        fold = everything, Rows.of(split.test)
        fits = await contest(fold, "model")
        return [fold], [fits], fits["tuned"]
    fold = hold_out_third(everything, plan.rules.seed)
    fits = await contest(fold)
    choice = fits["tuned"][0]
    return [fold], [fits], (choice, await fit(runner, choice.learner, everything.labelled(), nothing, "model"))


def _fitting_for(baseline: Method, split: Split) -> Callable[[Fold], Fold]:
    """A baseline that refuses attribute weights, as LB does, must not stand in the method's way."""
    if not split.train.has_attribute_weights or not baseline.learner:
        return lambda fold: fold
    if not learners.refusal(baseline.parsed_learner(), split.train):
        return lambda fold: fold
    _log.warning("%s: %s cannot take attribute weights, so it is fitted without them.", split.name, baseline.heading)
    plain = {part: part.without_attribute_weights() for part in (split.train, split.test) if part}
    return lambda fold: (Rows(plain[fold[0].dataset], fold[0].index), Rows(plain[fold[1].dataset], fold[1].index))


def _scored(
    split: Split, study_split: str | None, plan: Plan, folds: list[Fold], contests: list[dict[Role, Fit]], saved: Fit
) -> Scored:
    choice, model = saved
    supplied = bool(split.test) and not plan.outer_folds
    actual = [split.actual if supplied else test.classes for _, test in folds]
    by_fold = {
        role: [
            Predictions.of(fits[role][1].probabilities, classes, test.weights)
            for fits, classes, (_, test) in zip(contests, actual, folds, strict=True)
        ]
        for role in ROLES
    }
    pooled = {role: Predictions.joined(parts) for role, parts in by_fold.items()}
    tuned = pooled["tuned"]
    result = Result(
        dataset=split.name,
        study_split=study_split,
        checksums=[part.digest for part in (split.train, split.test) if part],
        train_rows=len(folds[0][0]),
        test_rows=sum(len(test) for _, test in folds),
        features=len(split.train.features),
        labels=list(split.labels if supplied else split.train.labels),
        estimate="nested cross-validation" if plan.outer_folds else "test part" if supplied else "held-out third",
        rows_digest=hashlib.sha256("".join(rows.digest for fold in folds for rows in fold).encode()).hexdigest(),
        labelled_rows=len(tuned.actual),
        scored=tuned.total,
        learner=choice.learner.short,
        best=choice.best,
        trials=list(choice.trials),
        partial=choice.partial or any(fits[role][0].partial for fits in contests for role in ROLES),
        model_rows=len(Rows.of(split.train).labelled()),
    )
    if tuned.total:
        score = find_metric(plan.method.metric, plan.rules.costs).score(tuned)
        result = replace(
            result,
            wrong={role: pooled[role].wrong for role in ROLES},
            fold_errors={role: [error(p) for p in by_fold[role] if p.total] for role in ROLES} if folds[1:] else {},
            test_score=None if math.isnan(score) else score,
            confusion=tuned.confusion.tolist(),
            classes_differ=supplied and classes_differ(split.train.classes, split.actual),
        )
    probabilities = {role: np.vstack([fits[role][1].probabilities for fits in contests]) for role in ROLES}
    rows = np.concatenate([test.index for _, test in folds])
    return Scored(result, split, choice.learner, model, rows, np.concatenate(actual), probabilities)


def classes_differ(train: Floats, test: Floats) -> bool:
    """True if over a fifth of the test rows would have to change class to match, and twice what chance gives."""
    parts = [classes[~np.isnan(classes)].astype(int) for classes in (train, test)]
    size = max(part.max() for part in parts) + 1
    first, second = (np.bincount(part, minlength=size) / len(part) for part in parts)
    spread = np.sqrt(first * (1 - first) * sum(1 / len(part) for part in parts))
    by_chance = spread.sum() * np.sqrt(2 / np.pi) / 2
    return bool(np.abs(first - second).sum() / 2 > max(0.2, 2 * by_chance))
