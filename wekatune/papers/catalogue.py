"""The published study's datasets and figures. Its splits are recognised by content, never by name."""

import csv
import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from wekatune.data.splits import Split

SUITES = {"dev": "development", "eval": "evaluation"}


@cache
def shipped_rows(name: str) -> list[dict[str, str]]:
    """The rows of one of the CSV files in this package's `tables` folder."""
    path = files("wekatune.papers") / "tables" / f"{name}.csv"
    return list(csv.DictReader(path.read_text().splitlines()))


def fingerprint(split: Split) -> str:
    """A checksum of the values alone: editions of one dataset differ in how they spell its names."""
    checksum = hashlib.sha256()
    for part in filter(None, (split.train, split.test)):
        values = np.nan_to_num(part.values, nan=-np.inf)  # NaN has many bit patterns
        checksum.update(values.astype("<f8").tobytes())
        checksum.update(part.weights.tobytes())
    return checksum.hexdigest()[:16]


def recognise(split: Split) -> str | None:
    """`dev/anneal` for that split of the study, None for any other data."""
    if split.train.sparse or split.test is None:  # the study's splits are all dense, and have two parts
        return None
    found = fingerprint(split)
    for row in shipped_rows("splits"):
        if row["fingerprint"] == found:
            return f"{row['suite']}/{row['dataset']}"
    return None


def suite_size(suite: str) -> int:
    return sum(row["suite"] == suite for row in shipped_rows("splits"))


def part_of_suite(study_splits: Sequence[str | None]) -> list[str]:
    """A note for each suite that these splits cover only in part."""
    suites = Counter(split.partition("/")[0] for split in set(study_splits) if split)
    return [
        f"This covers {found} of the {suite_size(suite)} splits of the study's {SUITES[suite]} suite. "
        "If you lack the others, `wekatune data fetch` gets them."
        for suite, found in sorted(suites.items())
        if found < suite_size(suite)
    ]
