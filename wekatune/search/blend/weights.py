"""How many votes each member gets, and which members are not worth finishing.

Both go by the Brier score, whatever the metric. It rewards honest probabilities, from which every metric and any
threshold follows, and it is far less noisy than a count of errors.
"""

import math
from collections.abc import Sequence

import numpy as np

from wekatune.core.dataset import Floats
from wekatune.metrics.predictions import Predictions

VOTES = 20
"""Weka's Vote can weigh a member only by listing it several times."""
_RIDGE = 3.0
"""Pulls towards equal weights. Its unit is one row's squared error, so it fades as the rows grow."""
_STANDARD_ERRORS = 1.0


def allot_votes(members: Sequence[Predictions]) -> list[int]:
    """From equal shares, move one vote at a time for as long as that lowers the ensemble's squared error."""
    count = len(members)
    residuals = _residuals(members).reshape(count, -1)
    gram = residuals @ residuals.T + _RIDGE * np.eye(count)  # the error of any votes v is v @ gram @ v
    own = gram.diagonal()
    votes = np.bincount(np.arange(VOTES) % count)
    while True:
        gradient = 2 * gram @ votes
        # The change in the error if the row's member gives one vote to the column's.
        changes = gradient - gradient[:, None] + own + own[:, None] - 2 * gram
        changes[votes == 0] = 0
        giver, taker = np.unravel_index(changes.argmin(), changes.shape)
        if changes[giver, taker] > -1e-9 * own.max():
            return list((votes // math.gcd(*votes)).tolist())
        votes[giver] -= 1
        votes[taker] += 1


def clearly_behind(members: Sequence[Predictions]) -> list[bool]:
    """For each member: whether it gets no vote, and its error is above the best one's by more than chance."""
    errors_by_row = (_residuals(members) ** 2).sum(axis=2)
    best = errors_by_row.sum(axis=1).argmin()
    excess = errors_by_row - errors_by_row[best]
    trails = excess.sum(axis=1) > _STANDARD_ERRORS * np.sqrt((excess**2).sum(axis=1))
    has_no_vote = np.array(allot_votes(members)) == 0
    return list((trails & has_no_vote).tolist())


def _residuals(members: Sequence[Predictions]) -> Floats:
    """Probability minus truth, by member, row and class. They are scaled so that their squares carry row weights."""
    rows = members[0]
    truth = np.eye(rows.class_count)[rows.actual]
    scale = np.sqrt(rows.weights / (rows.weights.mean() or 1))[:, None]
    return np.array([(np.nan_to_num(member.probabilities) - truth) * scale for member in members])
