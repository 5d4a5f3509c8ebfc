"""How many votes each member gets, and which members are not worth finishing.

Both go by the Brier score, whatever the metric. It rewards honest probabilities, from which every metric and any
threshold follows, and it is far less noisy than a count of errors.
"""

import math
from collections.abc import Sequence

import numpy as np

from wekatune.core.dataset import Floats
from wekatune.core.metrics import Predictions

VOTES = 20
"""Weka's Vote can weigh a member only by listing it several times."""
_PULL = 3.0
"""Towards equal weights, in squared errors of single rows. So it fades as the rows grow."""
_STANDARD_ERRORS = 1.0


def _gaps(members: Sequence[Predictions]) -> Floats:
    """By member, row and class: between the probability and the truth, scaled by the row's weight."""
    rows = members[0]
    truth = np.eye(rows.probabilities.shape[1])[rows.actual]
    scale = np.sqrt(rows.weights / (rows.weights.mean() or 1))[:, None]
    return np.array([(np.nan_to_num(each.probabilities) - truth) * scale for each in members])


def allot_votes(members: Sequence[Predictions]) -> list[int]:
    """From equal shares, move one vote at a time for as long as that lowers the squared error."""
    gaps, count = _gaps(members).reshape(len(members), -1), len(members)
    products = gaps @ gaps.T + _PULL * np.eye(count)
    own, votes = products.diagonal(), np.bincount(np.arange(VOTES) % count)
    while True:
        slopes = 2 * products @ votes
        changes = np.where(votes[:, None] > 0, slopes - slopes[:, None] + own + own[:, None] - 2 * products, 0)
        giver, taker = np.unravel_index(changes.argmin(), changes.shape)
        if changes[giver, taker] > -1e-9 * own.max():
            return list((votes // math.gcd(*votes)).tolist())
        votes[giver] -= 1
        votes[taker] += 1


def clearly_behind(members: Sequence[Predictions]) -> list[bool]:
    """Those that get no vote, and whose error is above the best one's by more than chance."""
    errors = (_gaps(members) ** 2).sum(axis=2)
    lags = errors - errors[errors.sum(axis=1).argmin()]
    behind = lags.sum(axis=1) > _STANDARD_ERRORS * np.sqrt((lags**2).sum(axis=1))
    return [bool(trails and not votes) for trails, votes in zip(behind, allot_votes(members), strict=True)]
