"""An option may name a file, such as a cost matrix. That file's content is then part of the learner."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

from wekatune.core.learner import Learner, all_words

_COSTS_ON_DEMAND = "data.cost"
"""The file that a cost-sensitive learner reads from a folder that it is given, since our relation is named data."""


def named_files_digest(learner: Learner) -> str:
    """A checksum of each file that the learner's options name. It is empty if they name none."""
    files = filter(os.path.isfile, _possible_paths(learner))
    return "".join(hashlib.sha256(Path(file).read_bytes()).hexdigest() for file in files)


@lru_cache(maxsize=1024)
def _possible_paths(learner: Learner) -> list[str]:
    words = [word for word in all_words(learner.arguments) if not word.startswith("-") and not word.isdecimal()]
    return [path for word in words for path in (word, f"{word}/{_COSTS_ON_DEMAND}")]
