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
def table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((files("wekatune.papers") / "tables" / f"{name}.csv").read_text().splitlines()))


def fingerprint(split: Split) -> str:
    """A checksum of the values alone: editions of one dataset differ in how they spell its names."""
    checksum = hashlib.sha256()
    for part in filter(None, (split.train, split.test)):
        checksum.update(np.nan_to_num(part.values, nan=-np.inf).astype("<f8").tobytes() + part.weights.tobytes())
    return checksum.hexdigest()[:16]


def recognise(split: Split) -> str | None:
    """`dev/anneal` for that split of the study, None for any other data."""
    if split.train.sparse or split.test is None:  # none of the study's is
        return None
    found = fingerprint(split)
    return next((f"{row['suite']}/{row['dataset']}" for row in table("splits") if row["fingerprint"] == found), None)


def suite_size(suite: str) -> int:
    return sum(row["suite"] == suite for row in table("splits"))


def part_of_suite(study_splits: Sequence[str | None]) -> list[str]:
    """A note for each suite that these splits cover only in part."""
    suites = Counter(split.partition("/")[0] for split in set(study_splits) if split)
    return [
        f"This covers {found} of the {suite_size(suite)} splits of the study's {SUITES[suite]} suite. "
        "If you lack the others, `wekatune data fetch` gets them."
        for suite, found in sorted(suites.items())
        if found < suite_size(suite)
    ]
