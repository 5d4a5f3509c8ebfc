"""Signs that a score tells less than it seems to."""

import numpy as np

from wekatune.core.dataset import Floats, Ints, Rows
from wekatune.core.metrics import Predictions

_MANY_TWINS = 0.25
_MOST_CELLS = 5_000_000


def classes_differ(train: Floats, test: Floats) -> bool:
    """True if over a fifth of the test rows would have to change class to match, and twice what chance gives."""
    parts = [classes[~np.isnan(classes)].astype(int) for classes in (train, test)]
    size = max(part.max() for part in parts) + 1
    first, second = (np.bincount(part, minlength=size) / len(part) for part in parts)
    spread = np.sqrt(first * (1 - first) * sum(1 / len(part) for part in parts))
    by_chance = spread.sum() * np.sqrt(2 / np.pi) / 2
    return bool(np.abs(first - second).sum() / 2 > max(0.2, 2 * by_chance))


def twin_share(train: Rows, test: Rows) -> float:
    """The share of test rows with the very features of a training row. 0 unless there are suspiciously many.

    A few nominal columns make twins by chance, so they must be three times as common as with each column shuffled.
    Sparse data and texts are not looked at.
    """
    if len(test) < 20 or train.dataset.sparse or train.dataset.texts is not None:
        return 0
    features = train.dataset.features
    seen = {row.tobytes() for row in train.dataset.values[train.index][:, features]}
    sample = test.dataset.values[test.index[: _MOST_CELLS // len(features)]][:, features]
    found, by_chance = (
        float(np.mean([row.tobytes() in seen for row in rows]))
        for rows in (sample, np.random.default_rng(1).permuted(sample, axis=0))
    )
    return found if found >= max(_MANY_TWINS, 3 * by_chance) else 0


def independent_rows(predictions: Predictions, groups: Ints) -> float:
    """The count of independent rows whose error would vary as much as that of these groups does."""
    _, group_of = np.unique(groups, return_inverse=True)
    count, error = int(group_of.max()) + 1, predictions.wrong / predictions.total
    surplus = np.bincount(group_of, predictions.weights * (predictions.mistakes - error))
    variance = surplus @ surplus / predictions.total**2 * count / max(count - 1, 1)
    if count < 2 or not 0 < error < 1:  # nothing shows how alike a group's rows are, so take the worst
        return count
    return float(np.clip(error * (1 - error) / max(variance, 1e-300), count, len(groups)))
