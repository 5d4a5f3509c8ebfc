"""An outcome's key in the store: a checksum of all that can change the outcome."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

from wekatune.backends.weka import packages
from wekatune.backends.weka.fitting import BOOSTERS, FILTERED
from wekatune.backends.weka.stateless import is_stateless
from wekatune.backends.weka.voting import VOTE
from wekatune.core.dataset import Dataset
from wekatune.core.learner import Learner, all_words
from wekatune.core.task import Task

_COSTS_ON_DEMAND = "data.cost"
"""What a cost-sensitive learner reads from a folder that it is given, since our relation is named data."""


def outcome_keys(task: Task, weka_version: str) -> list[bytes]:
    """A key for each outcome. The rows carry the data's content and the seed's effect."""
    shared = f"{weka_version}\n{task.train.digest}\n{task.test.digest}\n{task.keep}{task.series}"
    shared += named_files_digest(task.learner) + packages.versions(task.learner)
    if _first_release_could_be_wrong(task):
        shared += "\nrevised"
    return [hashlib.sha256(f"{shared}\n{learner}".encode()).digest() for learner in task.learners]


def key_for(kernel: str, key: bytes) -> bytes:
    """The key under which this version of the kernel keeps an outcome. With no version, it is Weka's."""
    return key + f"kernel {kernel}".encode() if kernel else key


def distrust_key(kernel: str, dataset: Dataset) -> bytes:
    """A store has this key if that kernel has differed from Weka on this dataset."""
    return key_for(kernel, f"differs on {dataset.digest}".encode())


def named_files_digest(learner: Learner) -> str:
    """An option may name a file, such as a cost matrix, whose content is then part of the learner."""
    files = filter(os.path.isfile, _possible_paths(learner))
    return "".join(hashlib.sha256(Path(file).read_bytes()).hexdigest() for file in files)


@lru_cache(maxsize=1024)
def _possible_paths(learner: Learner) -> list[str]:
    words = [word for word in all_words(learner.arguments) if not word.startswith("-") and not word.isdecimal()]
    return [path for word in words for path in (word, f"{word}/{_COSTS_ON_DEMAND}")]


def _first_release_could_be_wrong(task: Task) -> bool:
    """Stores that wekatune 0.1 filled may hold outcomes unlike Weka's for these tasks, so they get other keys.

    It predicted from one model at several counts of rounds, passed test rows through filters all at once, and
    fitted a Vote's members without resampling weighted rows.
    """
    learner = task.learner
    if learner.name == VOTE:
        members = [member for _, member in learner.options]
        return task.train.dataset.weighted or (len(set(members)) < len(members) and not is_stateless(learner))
    if learner.name in BOOSTERS and learner.base:
        return task.keep == "predictions" and not is_stateless(learner.base)
    return FILTERED in str(learner) and not is_stateless(learner)
