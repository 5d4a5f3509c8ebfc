"""`compare` on one dataset: every contender on the same folds."""

import asyncio
from dataclasses import dataclass

from wekatune.core.dataset import Rows
from wekatune.core.errors import InputError, RefusedError
from wekatune.data.splits import Split
from wekatune.experiment.contenders import ContenderFitter
from wekatune.experiment.plan import Plan
from wekatune.experiment.record import Entry, Result
from wekatune.experiment.scoring import ScoringFolds, as_in_the_experimenter, result_of, score_entry
from wekatune.model.build import Trained
from wekatune.options.costs import check_costs_fit
from wekatune.search.kinds import AnyMethod, OutsideMethod


@dataclass(frozen=True)
class Compared:
    """A result, with the bulky things that its record leaves out."""

    result: Result
    folds: ScoringFolds
    scored: dict[str, list[Trained]]
    """By contender, then by fold. It is empty unless the predictions were asked for."""


async def compare_on_dataset(fitter: ContenderFitter, split: Split, plan: Plan, *, keep_predictions: bool) -> Compared:
    assert plan.resampling is not None
    check_costs_fit(plan.search.cost_matrix, split.train.labels)
    folds = ScoringFolds(split, "cross-validation", plan.resampling.by_repeat(Rows.of(split.joined())))
    if any(method.tunes_itself for method in plan.contenders):
        folds.check_room_to_search(plan.search.folds, "--search-folds")
    scored: dict[str, list[Trained]] = {}

    async def score(method: AnyMethod) -> Entry:
        """A contender that cannot take the data gets an entry that says why, and the others go on."""
        by_fold = await _fit(fitter, method, folds)
        if isinstance(by_fold, str):
            return Entry(refusal=by_fold)
        if keep_predictions and method in plan.contenders:
            scored[method.name] = by_fold
        return as_in_the_experimenter(score_entry(folds, by_fold, plan), folds.predictions(by_fold))

    entries = await asyncio.gather(*map(score, plan.scored_methods))
    *contenders, _yardstick = entries
    if all(entry.refusal for entry in contenders):
        raise RefusedError(f"No contender could be scored. {entries[0].refusal}")
    in_order = {method.name: scored[method.name] for method in plan.contenders if method.name in scored}
    return Compared(result_of(folds, entries), folds, in_order)


async def _fit(fitter: ContenderFitter, method: AnyMethod, folds: ScoringFolds) -> list[Trained] | str:
    """The fit in each fold, or else the first refusal."""
    fits = (fitter.fit(method, fold, number) for number, fold in folds.numbered.items())
    by_fold = []
    for result in await asyncio.gather(*fits, return_exceptions=True):
        if not isinstance(result, BaseException):
            by_fold.append(result)
        elif _is_refusal(result, method):
            return str(result)
        else:
            raise result
    return by_fold


def _is_refusal(error: BaseException, method: AnyMethod) -> bool:
    """A fault in an outside method's file of predictions is the user's to mend, so it stops the comparison."""
    if isinstance(error, InputError):
        return not isinstance(method, OutsideMethod)
    return isinstance(error, RefusedError)
