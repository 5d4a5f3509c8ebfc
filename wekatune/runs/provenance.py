"""What a result was made with, so that it can be made again."""

from importlib.metadata import version

import msgspec

from wekatune.bridge import jvm


class Provenance(msgspec.Struct, frozen=True):
    command: str
    """Empty for a call from Python."""
    wekatune: str
    weka: str
    java: str


def provenance(command: str) -> Provenance:
    return Provenance(command, version("wekatune"), jvm.weka_version(), jvm.java_version())
