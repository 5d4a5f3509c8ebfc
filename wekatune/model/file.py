"""Model files: Weka's own layout, followed by our metadata as JSON, where Weka does not look."""

import os
from pathlib import Path

import msgspec

from wekatune.backends.weka import arff, conversion, instances, serialization
from wekatune.backends.weka.command_line import prediction_command
from wekatune.backends.weka.installation import missing_package
from wekatune.core.documents import Json, Migrations, parse_document
from wekatune.core.errors import InputError, RefusedError
from wekatune.core.notices import log
from wekatune.core.text import open_bytes
from wekatune.data.reading import check_file
from wekatune.data.schema import Field, Schema
from wekatune.model.model import VERSION, Metadata, Model

TRUST_VARIABLE = "WEKATUNE_TRUST_CLASSES"


def to_bytes(model: Model) -> bytes:
    """The calibration and the decision rule are built into Weka's part, so that plain Weka applies them too."""
    attributes = tuple(field.attribute for field in model.schema.fields)
    rule = model.metadata.decision.rule
    for_weka = conversion.to_weka(model.predictor, attributes, model.schema.class_index, rule.costs if rule else None)
    return serialization.with_appendix(for_weka, msgspec.json.encode(model.metadata).decode())


def from_bytes(content: bytes, source: object = "the model", *, trusted: bool = False) -> Model:
    """Also takes a model that plain Weka saved. `trusted` is for our own bytes, and lifts the limit on Java classes."""
    file = _load(content, source, trusted)
    if file.appendix:
        metadata = parse_document(file.appendix, Metadata, VERSION, source, _MIGRATIONS)
    elif file.header.relationName() == instances.RELATION:
        raise InputError(
            f"{source}: wekatune made this model, but its end is missing, which says how to read new rows. "
            "Copy the file again, or run `wekatune tune` anew."
        )
    else:
        metadata = Metadata(VERSION, _schema_of_header(file, source))
    decision = metadata.decision
    predictor = conversion.from_weka(file.classifier, decision.calibration, has_rule=decision.rule is not None)
    return Model(predictor, metadata)


def read_bytes(path: Path) -> bytes:
    check_file(path)
    with open_bytes(path) as file:
        return file.read()


def read_model(path: Path) -> Model:
    return from_bytes(read_bytes(path), path)


def weka_command(content: bytes, schema: Schema, path: Path, rows: Path) -> str:
    """The command with which plain Weka applies the model to an ARFF file."""
    return prediction_command(serialization.class_name(content), path, rows, schema.class_index)


def warn_if_unloadable(content: bytes, path: Path) -> None:
    try:
        from_bytes(content, path)
    except InputError as refusal:
        log.warning("`wekatune predict` will refuse %s", refusal)


def _load(content: bytes, source: object, trusted: bool) -> serialization.WekaFile:
    also_allowed = serialization.ANY_CLASS if trusted else os.environ.get(TRUST_VARIABLE, "")
    try:
        return serialization.load(content, also_allowed)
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


def _schema_of_header(file: serialization.WekaFile, source: object) -> Schema:
    fields = []
    for declared in arff.declarations(file.header):
        if declared.kind == "relational":
            raise InputError(f"{source}: its attribute {declared.name} is relational. Apply this model in Weka.")
        if declared.kind == "string":
            fields.append(Field(declared.name, "text", weight=declared.weight))
        else:
            fields.append(Field(declared.name, declared.kind, declared.labels, weight=declared.weight))
    class_index = int(file.header.classIndex())
    if class_index < 0 or fields[class_index].kind != "nominal":
        raise InputError(f"{source}: it does not predict a category. Apply this model in Weka.")
    return Schema(tuple(fields), class_index)


def _from_version_1(metadata: Json) -> Json:
    """Version 1 had one decimal mark for all columns, and took a point where it had none."""
    schema = metadata["schema"]
    for field in schema["fields"]:
        field["decimal"] = schema.get("decimal") or "."
    schema["dialect"] = {"separator": ","}  # so that no later file's form overrules that mark
    return metadata


_MIGRATIONS: Migrations = {1: _from_version_1, 2: lambda metadata: metadata}  # version 3 only added fields
