"""Signs that a score tells less than it seems to."""

import numpy as np

from wekatune.core.dataset import Floats, Rows

_NOTABLE_CLASS_SHIFT = 0.2
_MANY_TWINS = 0.25
_FEWEST_TEST_ROWS = 20
_MOST_CELLS = 5_000_000


def classes_differ(train: Floats, test: Floats) -> bool:
    """True if over a fifth of the test rows would have to change class to match, and twice what chance gives."""
    in_train = train[~np.isnan(train)].astype(int)
    in_test = test[~np.isnan(test)].astype(int)
    classes = max(in_train.max(), in_test.max()) + 1
    train_shares = np.bincount(in_train, minlength=classes) / len(in_train)
    test_shares = np.bincount(in_test, minlength=classes) / len(in_test)
    shift = np.abs(train_shares - test_shares).sum() / 2

    standard_errors = np.sqrt(train_shares * (1 - train_shares) * (1 / len(in_train) + 1 / len(in_test)))
    by_chance = standard_errors.sum() * np.sqrt(2 / np.pi) / 2  # a normal error's mean size is sqrt(2/pi) of its sd
    return bool(shift > max(_NOTABLE_CLASS_SHIFT, 2 * by_chance))


def twin_share(train: Rows, test: Rows) -> float:
    """The share of test rows with the very features of a training row. 0 unless there are suspiciously many.

    A few nominal columns make twins by chance, so they must be three times as common as with each column shuffled.
    Sparse data and texts are not looked at.
    """
    if len(test) < _FEWEST_TEST_ROWS or train.dataset.sparse or train.dataset.texts is not None:
        return 0
    features = train.dataset.features
    seen = {row.tobytes() for row in train.dataset.values[train.index][:, features]}

    def share_seen(rows: Floats) -> float:
        return float(np.mean([row.tobytes() in seen for row in rows]))

    sample = test.dataset.values[test.index[: _MOST_CELLS // len(features)]][:, features]
    share = share_seen(sample)
    by_chance = share_seen(np.random.default_rng(1).permuted(sample, axis=0))
    return share if share >= max(_MANY_TWINS, 3 * by_chance) else 0
