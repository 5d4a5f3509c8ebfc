"""Model files: Weka's own layout, followed by the conversions that the training table needed."""

import os
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import astuple

from wekatune.backends.weka import arff, fitting, serialization, wrapping
from wekatune.backends.weka.installation import missing_package
from wekatune.backends.weka.instances import to_instances
from wekatune.backends.weka.jvm import translated
from wekatune.backends.weka.stateless import stays_as_it_is
from wekatune.core.dataset import Dataset, Floats, Ints
from wekatune.core.errors import InputError, RefusedError
from wekatune.core.files import parse_document
from wekatune.core.metrics import Metric, Predictions, find_metric
from wekatune.core.notices import log
from wekatune.data.reading import check_file
from wekatune.data.schema import Field, Schema
from wekatune.data.text import open_bytes
from wekatune.model.decision import Decision
from wekatune.model.reference import Spread

VERSION = 2
TRUST_VARIABLE = "WEKATUNE_TRUST_CLASSES"


class Note(msgspec.Struct, frozen=True, omit_defaults=True):
    """All that wekatune knows of a model beyond Weka's part."""

    version: int
    schema: Schema
    positive: int | None = None
    decision: Decision = Decision()
    metric: str = "error"
    costs: list[list[float]] | None = None
    poor_probabilities: bool = False
    """They scored no better than the classes' shares alone."""
    reference: dict[str, Spread] = {}
    importance: dict[str, float] = {}
    learner: str = ""
    search_score: float | None = None


def _from_version_1(note: dict[str, Any]) -> dict[str, Any]:
    """It had one decimal mark for all columns, and took a point where it had none."""
    decimal = note["schema"].get("decimal")
    for each in note["schema"]["fields"]:
        each["decimal"] = decimal or "."
    note["schema"]["dialect"] = {"separator": ","}  # so that no later file's form overrules that mark
    return note


def model_file(fitted: bytes, note: Note) -> bytes:
    """From a task's model. The note's calibration and rule are built in, so that plain Weka applies them too."""
    calibration, rule = note.decision.calibration, note.decision.rule
    if calibration or rule:
        loaded = serialization.load(fitted, "*")
        with translated():
            classifier = loaded.classifier
            if calibration:
                classifier = wrapping.calibrated(classifier, loaded.header, *astuple(calibration))
            fitted = serialization.dump(
                wrapping.deciding(classifier, rule.costs) if rule else classifier, loaded.header
            )
    return serialization.with_note(fitted, msgspec.json.encode(note).decode())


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
        if text := self._loaded.note:
            self.note = parse_document(text, Note, VERSION, source, {1: _from_version_1})
        else:
            self.note = Note(VERSION, self._plain_schema(source))
        self.schema = self.note.schema
        # The rule's wrapper answers only 0 or 1, and the calibration's would ask a Vote's member once for each vote.
        self._rater = self._loaded.classifier.getClassifier() if self.note.decision.rule else self._loaded.classifier
        self._rater = self._rater.getClassifier(0) if self.note.decision.calibration else self._rater
        self._in_use = threading.Lock()  # filters and networks keep the current row in their fields

    @property
    def is_reusable(self) -> bool:
        """Whether its answers are independent of the rows that it was asked about before."""
        with translated():
            return stays_as_it_is(self._loaded.classifier)

    @property
    def metric(self) -> Metric:
        return find_metric(self.note.metric, self.note.costs)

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
        with self._in_use, translated():
            found = fitting.probabilities(self._rater, to_instances(dataset, hide_class=True))
        return self.note.decision.probabilities(found)

    def labels(self, probabilities: Floats) -> Ints:
        return self.note.decision.labels(probabilities)

    def predictions(self, probabilities: Floats, classes: Floats, weights: Floats) -> Predictions:
        """For scoring. A model that names no class of interest gets the rarer of these rows' two."""
        found = Predictions.of(probabilities, classes, weights, self.note.positive)
        if found.positive is None and probabilities.shape[1] == 2:
            found = replace(found, positive=int(np.mean(found.actual == 1) <= 0.5))
        return self.note.decision.labelled(found)
