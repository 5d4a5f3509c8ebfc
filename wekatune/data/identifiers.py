"""Tells a column of whole numbers that identifies the rows from one that measures something."""

import re

import numpy as np

from wekatune.core.dataset import Floats, Ints

_FEWEST_ROWS = 10
_TRIAL_ROWS = 100
_LEAST_SHARE_DISTINCT = 0.9
_LARGEST_MEAN_STEP = 3
_LARGEST_FIRST_NUMBER = 3
_FEWEST_DIGITS_OF_A_CODE = 7
_LARGEST_EXACT_NUMBER = 2**53
_LEAST_SHARE_CONSECUTIVE = 0.7
_RANGES = 5
_LEVEL = 0.01

_SURE_NAME = re.compile(r"(?i:(^|[\W_])(id|key|uuid)$|^unnamed|^column 1$|^id[\W_])|[a-z]I[dD]$")
_LIKELY_NAME = re.compile(r"(?i)(^|[\W_])(no|nr)\.?$|(index|num|number|code)$")
"""Measurements have such names too, as `platelet_number` does."""


def are_distinct_and_whole(values: Floats) -> bool:
    """The first rows are tried alone, because they settle it for most columns."""
    if (values[:_TRIAL_ROWS] % 1 > 0).any():
        return False
    known = values[~np.isnan(values)]
    return len(known) >= _FEWEST_ROWS and _all_pass(known[:_TRIAL_ROWS]) and _all_pass(known)


def _all_pass(known: Floats) -> bool:
    if known.min() > _LARGEST_EXACT_NUMBER:  # rounding has made different ones equal
        return True
    return not (known % 1).any() and len(np.unique(known)) >= _LEAST_SHARE_DISTINCT * len(known)


def counts_the_rows(name: str, values: Floats) -> bool:
    """Such a column tells only how the file is sorted, however well that predicts the class."""
    known = values[~np.isnan(values)]
    steps = np.diff(known)
    if not ((steps >= 0).all() or (steps <= 0).all()):
        return False
    counts_from_the_start = 0 <= known[0] <= _LARGEST_FIRST_NUMBER and (steps == 1).mean() >= _LEAST_SHARE_CONSECUTIVE
    return bool(
        counts_from_the_start or _SURE_NAME.search(name) or (_LIKELY_NAME.search(name) and _leave_few_gaps(known))
    )


def look_like_codes(name: str, values: Floats) -> bool:
    known = values[~np.isnan(values)]
    fewest_digits, most_digits = (len(f"{number:.0f}") for number in (known.min(), known.max()))
    are_long_alike = fewest_digits == most_digits >= _FEWEST_DIGITS_OF_A_CODE
    return bool(_SURE_NAME.search(name) or _LIKELY_NAME.search(name) or are_long_alike or _leave_few_gaps(known))


def _leave_few_gaps(known: Floats) -> bool:
    return bool(np.ptp(known) <= _LARGEST_MEAN_STEP * len(known))


def tell_the_class(values: Floats, classes: Ints) -> bool:
    """Whether the classes' shares differ between ranges of the values, by the chi-squared test."""
    from scipy.special import chdtrc

    is_known = ~np.isnan(values) & (classes >= 0)
    _, in_order = np.unique(classes[is_known][np.argsort(values[is_known])], return_inverse=True)
    ranges = np.array_split(in_order, min(_RANGES, len(in_order) // _FEWEST_ROWS + 1))
    counts = np.array([np.bincount(part, minlength=in_order.max(initial=0) + 1) for part in ranges])
    if min(counts.shape) < 2:
        return False
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return bool(chdtrc(freedom, ((counts - expected) ** 2 / expected).sum()) < _LEVEL)
