"""`compare` on one dataset: every contender on the same folds."""

import asyncio
from dataclasses import dataclass

from wekatune.core.dataset import Rows
from wekatune.core.errors import InputError, RefusedError
from wekatune.data.splits import Split
from wekatune.experiment.fitting import Fitter
from wekatune.experiment.run import Entry, Plan, Result
from wekatune.experiment.scoring import Cut, result_of, scored_entry
from wekatune.resampling import SearchFolds
from wekatune.search.costs import check_costs
from wekatune.search.method import Method


@dataclass(frozen=True)
class Compared:
    result: Result
    cut: Cut


async def compare_on_dataset(fitter: Fitter, split: Split, plan: Plan) -> Compared:
    assert plan.resampling is not None
    check_costs(plan.rules.costs, split.train.labels)
    cut = Cut(split, "cross-validation", plan.resampling.by_repeat(Rows.of(split.joined())))
    if any(method.grid or method.members for method in plan.contenders):
        smallest = min((train for train, _ in cut.folds), key=len)
        SearchFolds(plan.rules.folds).cut(smallest, "--search-folds")  # so that a refusal names the right flag

    async def enter(method: Method) -> Entry:
        places = {(r, f): fold for r, folds in enumerate(cut.repeats, 1) for f, fold in enumerate(folds, 1)}
        fits = await asyncio.gather(
            *(fitter.fit(method, fold, place=place) for place, fold in places.items()), return_exceptions=True
        )
        for failure in (each for each in fits if isinstance(each, BaseException)):
            if isinstance(failure, RefusedError) or (isinstance(failure, InputError) and not method.is_outside):
                return Entry(refusal=str(failure))
            raise failure
        return scored_entry(cut, [each for each in fits if not isinstance(each, BaseException)], plan)

    entries = await asyncio.gather(*map(enter, plan.entrants))
    if all(entry.refusal for entry in entries[:-1]):
        raise RefusedError(f"No contender could be scored. {entries[0].refusal}")
    return Compared(result_of(cut, entries), cut)
