"""This process's share of the machine, which Java manages, and the software that it runs."""

from importlib.metadata import version

import msgspec

from wekatune.backends.weka import jvm
from wekatune.core.notices import typed_command
from wekatune.options.groups import Heap


def set_up_heap(heap: Heap, *, for_streaming: bool = False) -> None:
    """Call this before Java starts. A process that only streams rows through Java can keep its memory flat."""
    if heap.memory is not None:
        jvm.set_memory(heap.memory)
    if for_streaming:
        jvm.keep_garbage_small()


def start_java_early(heap: Heap) -> None:
    """For a command that is sure to need Java, and has slow imports ahead of it."""
    set_up_heap(heap)
    jvm.start_in_background()


def usable_cores() -> int:
    """Unlike Python's count, Java's honours a container's quota."""
    return jvm.processors()


class Provenance(msgspec.Struct, frozen=True):
    """What a result was made with, so that it can be made again."""

    command: str
    """Empty for a call from Python."""
    wekatune: str
    weka: str
    java: str


def provenance() -> Provenance:
    return Provenance(typed_command(), version("wekatune"), jvm.weka_version(), jvm.java_version())
