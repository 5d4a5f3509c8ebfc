"""Opens what the commands that fit nothing are given."""

from collections.abc import Sequence
from pathlib import Path

from wekatune.core.errors import InputError
from wekatune.data.splits import Split, load, sources_for
from wekatune.execution.machine import set_up_heap
from wekatune.model.file import read_model
from wekatune.model.model import Model
from wekatune.options.declaring import Options
from wekatune.options.groups import Heap, NewDecision


def load_one_dataset(file: Path, options: Options) -> Split:
    if file.is_dir():
        raise InputError(f"{file}: a folder. Name one file.")
    set_up_heap(options.part(Heap))
    return load(sources_for(file, options)[0])


def load_model(file: Path, options: Options, *, for_streaming: bool = False) -> Model:
    set_up_heap(options.part(Heap), for_streaming=for_streaming)
    return read_model(file).deciding_by(options.part(NewDecision))


def refuse_as_output(out: Path, endings: Sequence[str], inputs: Sequence[Path]) -> None:
    if out.is_dir() or out.resolve() in [each.resolve() for each in inputs]:
        raise InputError(f"--out {out}: name a new file, which is neither a folder nor one of the inputs.")
    if out.suffix.lower() not in endings:
        raise InputError(f"--out {out}: the ending sets the format, so end it in one of {', '.join(endings)}.")
