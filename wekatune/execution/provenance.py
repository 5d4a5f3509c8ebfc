"""What a result was made with, so that it can be made again."""

from importlib.metadata import version

import msgspec

from wekatune.backends.weka import jvm
from wekatune.core.notices import typed_command


class Provenance(msgspec.Struct, frozen=True):
    command: str
    """Empty for a call from Python."""
    wekatune: str
    weka: str
    java: str


def provenance() -> Provenance:
    return Provenance(typed_command(), version("wekatune"), jvm.weka_version(), jvm.java_version())
