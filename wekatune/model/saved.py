"""Model files: Weka's own layout, followed by the conversions that the training table needed."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from wekatune.backends.weka import arff, fitting, serialization
from wekatune.backends.weka.installation import missing_package
from wekatune.backends.weka.instances import to_instances
from wekatune.backends.weka.jvm import translated
from wekatune.core.dataset import Dataset, Floats
from wekatune.core.errors import InputError, RefusedError
from wekatune.core.files import parse_document
from wekatune.core.notices import log
from wekatune.data.reading import check_file
from wekatune.data.schema import Field, Schema
from wekatune.data.text import open_bytes

VERSION = 2
TRUST_VARIABLE = "WEKATUNE_TRUST_CLASSES"


@dataclass(frozen=True)
class _Note:
    version: int
    schema: Schema


def _from_version_1(note: dict[str, Any]) -> dict[str, Any]:
    """It had one decimal mark for all columns, and took a point where it had none."""
    decimal = note["schema"].get("decimal")
    for each in note["schema"]["fields"]:
        each["decimal"] = decimal or "."
    note["schema"]["dialect"] = {"separator": ","}  # so that no later file's form overrules that mark
    return note


def model_file(fitted: bytes, schema: Schema) -> bytes:
    return serialization.with_note(fitted, msgspec.json.encode(_Note(VERSION, schema)).decode())


def warn_if_unloadable(content: bytes, path: Path) -> None:
    try:
        Model(content, path)
    except InputError as refusal:
        log.warning("`wekatune predict` will refuse %s", refusal)


class Model:
    def __init__(self, content: bytes, source: object = "the model", *, trusted: bool = False) -> None:
        """`trusted` is for bytes that this program made, and lifts the limit on Java classes."""
        try:
            self._loaded = serialization.load(content, "*" if trusted else os.environ.get(TRUST_VARIABLE, ""))
        except serialization.BarredClassError as barred:
            raise InputError(
                f"{source}: it holds the Java class {barred}, which Weka's own models do not need, and loading it "
                f"could run code. If you trust the file, set {TRUST_VARIABLE}='{barred}'."
            ) from barred
        except serialization.MissingClassError as missing:
            unknown = f"it needs {missing}, from a Weka package that is not installed. Install that package"
            raise InputError(f"{source}: {missing_package(str(missing)) or unknown}.") from missing
        except RefusedError as error:
            raise InputError(
                f"{source}: not a whole Weka model ({error}). Give a .model file from `wekatune tune`."
            ) from error
        note = self._loaded.note
        self.schema = (
            parse_document(note, _Note, VERSION, source, {1: _from_version_1}).schema
            if note
            else self._plain_schema(source)
        )

    @classmethod
    def read(cls, path: Path) -> "Model":
        check_file(path)
        with open_bytes(path) as file:
            return cls(file.read(), path)

    def _plain_schema(self, source: object) -> Schema:
        """For a model that Weka itself saved."""
        header = self._loaded.header
        fields = []
        for each in arff.declarations(header):
            if each.kind == "relational":
                raise InputError(f"{source}: its attribute {each.name} is relational. Apply this model in Weka.")
            kind, labels = ("text", ()) if each.kind == "string" else (each.kind, each.labels)
            fields.append(Field(each.name, kind, labels, weight=each.weight))  # type: ignore[arg-type]
        if header.classIndex() < 0 or fields[header.classIndex()].kind != "nominal":
            raise InputError(f"{source}: it does not predict a category. Apply this model in Weka.")
        return Schema(tuple(fields), int(header.classIndex()))

    def probabilities(self, dataset: Dataset) -> Floats:
        with translated():
            return fitting.probabilities(self._loaded.classifier, to_instances(dataset, hide_class=True))
