"""Opens what the commands that fit nothing are given."""

from pathlib import Path

from wekatune.core.errors import InputError
from wekatune.data.splits import Split, load, sources_for
from wekatune.execution.machine import set_up_heap
from wekatune.model.file import read_model
from wekatune.model.model import Model
from wekatune.options.declaring import Options
from wekatune.options.groups import Heap


def load_one_dataset(file: Path, options: Options) -> Split:
    if file.is_dir():
        raise InputError(f"{file}: a folder. Name one file.")
    set_up_heap(options.part(Heap))
    return load(sources_for(file, options)[0])


def load_model(file: Path, options: Options, *, for_streaming: bool = False) -> Model:
    set_up_heap(options.part(Heap), for_streaming=for_streaming)
    return read_model(file)
