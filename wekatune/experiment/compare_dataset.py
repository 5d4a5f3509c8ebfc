"""`compare` on one dataset: every contender on the same folds."""

import asyncio

from wekatune.core.dataset import Rows
from wekatune.core.errors import InputError, RefusedError
from wekatune.data.splits import Split
from wekatune.experiment.contenders import ContenderFitter
from wekatune.experiment.plan import Plan
from wekatune.experiment.record import Entry, Result
from wekatune.experiment.scoring import ScoringFolds, result_of, score_entry
from wekatune.options.costs import check_costs_fit
from wekatune.resampling import SearchFolds
from wekatune.search.kinds import AnyMethod, OutsideMethod


async def compare_on_dataset(fitter: ContenderFitter, split: Split, plan: Plan) -> tuple[Result, ScoringFolds]:
    assert plan.resampling is not None
    check_costs_fit(plan.search.cost_matrix, split.train.labels)
    folds = ScoringFolds(split, "cross-validation", plan.resampling.by_repeat(Rows.of(split.joined())))
    if any(method.tunes_itself for method in plan.contenders):
        smallest = min((train for train, _ in folds.folds), key=len)
        SearchFolds(plan.search.folds).cut(smallest, "--search-folds")  # so that a refusal names the right flag

    entries = await asyncio.gather(*(_score(fitter, method, folds, plan) for method in plan.scored_methods))
    *contenders, _yardstick = entries
    if all(entry.refusal for entry in contenders):
        raise RefusedError(f"No contender could be scored. {entries[0].refusal}")
    return result_of(folds, entries), folds


async def _score(fitter: ContenderFitter, method: AnyMethod, folds: ScoringFolds, plan: Plan) -> Entry:
    """A contender that cannot take the data gets an entry that says why, and the others go on."""
    fits = (fitter.fit(method, fold, number) for number, fold in folds.numbered.items())
    by_fold = []
    for result in await asyncio.gather(*fits, return_exceptions=True):
        if not isinstance(result, BaseException):
            by_fold.append(result)
        elif _is_refusal(result, method):
            return Entry(refusal=str(result))
        else:
            raise result
    return score_entry(folds, by_fold, plan)


def _is_refusal(error: BaseException, method: AnyMethod) -> bool:
    """A fault in an outside method's file of predictions is the user's to mend, so it stops the comparison."""
    if isinstance(error, InputError):
        return not isinstance(method, OutsideMethod)
    return isinstance(error, RefusedError)
