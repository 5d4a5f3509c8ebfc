"""The search behind `auto-1`: a portfolio of learners in one vote, each weighted by its own score.

Cross-validation on small data is too noisy to pick one winner or to fit free weights. So all members start
equal, and each loses votes only as far as it trails the best by more than noise.
"""

import asyncio
import math
from dataclasses import replace

import numpy as np

from wekatune.backends.weka import learners
from wekatune.backends.weka.voting import VOTE
from wekatune.backends.weka.words import suited_to
from wekatune.core.dataset import Dataset, Rows
from wekatune.core.errors import RefusedError
from wekatune.core.learner import Learner
from wekatune.core.metrics import Metric, Predictions, find_metric
from wekatune.execution.runner import Runner
from wekatune.search.blending.contest import MOST_FOLDS
from wekatune.search.blending.entrants import unsuited
from wekatune.search.choice import Choice, Rules, Trial
from wekatune.search.method import Member, Method
from wekatune.search.validation import cross_validate

_FULL_VOTES = 4
_PATIENCE = 4.0
"""The standard errors by which a member trails the best when its votes have shrunk by a factor of e."""
_RESAMPLES = 100


async def combine(runner: Runner, method: Method, rows: Rows, rules: Rules) -> Choice:
    metric, dataset = find_metric(method.metric, rules.costs), rows.copy_out()
    folds = rules.resampling(MOST_FOLDS).cut(rows)
    left_out = {member: cause for member in method.members if (cause := _unfit(member, dataset))}
    entered = [member for member in method.members if member not in left_out]
    results = await asyncio.gather(
        *(
            cross_validate(runner, learners.parse(member.learner), [{}], folds, lambda p: p, first_turn=turn)
            for turn, member in enumerate(entered)
        )
    )
    by_member = {member: result for member, [result] in zip(entered, results, strict=True)}
    left_out |= {member: str(result) for member, result in by_member.items() if isinstance(result, RefusedError)}
    scored = {member: result for member, result in by_member.items() if isinstance(result, Predictions)}
    if not scored:
        raise RefusedError(f"No member of {method.name} could be scored: {'; '.join(left_out.values())}.")

    votes = {member: n for member, n in zip(scored, allot_votes([*scored.values()], metric), strict=True) if n}
    average = np.average([scored[member].probabilities for member in votes], axis=0, weights=[*votes.values()])
    combined = replace(next(iter(scored.values())), probabilities=average)
    copies = (
        ("B", str(suited_to(dataset, learners.parse(member.learner)))) for member, n in votes.items() for _ in range(n)
    )
    trials = (
        Trial.scored({"member": member.name}, scored[member], metric)
        if member in scored
        else Trial.unscored({"member": member.name}, left_out.get(member))
        for member in method.members
    )
    by_name = {member.name: count for member, count in votes.items()}
    return Choice(Learner(VOTE, tuple(copies)), Trial.scored({}, combined, metric), tuple(trials), by_name, combined)


def allot_votes(members: list[Predictions], metric: Metric) -> list[int]:
    """Whole numbers, since Weka's Vote can weigh a member only by listing it several times."""
    losses = np.array([metric.loss(metric.score(each)) for each in members])
    if np.isinf(losses).all():  # the metric is undefined on these rows
        return [1] * len(members)
    variances = np.nan_to_num([_variance(each, metric) for each in members])
    noise = np.sqrt(variances + variances[losses.argmin()]) + 1e-12
    votes = np.rint(_FULL_VOTES * np.exp(-(losses - losses.min()) / noise / _PATIENCE)).astype(int).tolist()
    return [each // math.gcd(*votes) for each in votes]


def _variance(predictions: Predictions, metric: Metric) -> float:
    """Of the score, by the Bayesian bootstrap, which serves every metric alike."""
    random = np.random.default_rng(1)
    weights = (predictions.weights * random.exponential(size=len(predictions.weights)) for _ in range(_RESAMPLES))
    return float(np.var([metric.score(replace(predictions, weights=each)) for each in weights]))


def _unfit(member: Member, dataset: Dataset) -> str | None:
    learner = suited_to(dataset, learners.parse(member.learner))
    return unsuited(member, dataset, dataset.inputs) or learners.refusal(learner, dataset)
