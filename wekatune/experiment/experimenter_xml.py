"""Reads an experiment that Weka's Experimenter saved as XML.

It is read as plain data. Weka's own reader would create whatever Java classes the file names.
"""

from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from wekatune.core.errors import InputError
from wekatune.core.learner import join_words
from wekatune.core.notices import log
from wekatune.core.text import open_bytes
from wekatune.data.reading import check_file

_EXPERIMENTS = ("weka.experiment.Experiment", "weka.experiment.RemoteExperiment")
_CROSS_VALIDATION = "weka.experiment.CrossValidationResultProducer"
_CLASSIFICATION = "weka.experiment.ClassifierSplitEvaluator"
_REMEDY = 'In the Experimenter, choose "Cross-validation" and "Classification", and save it again.'


@dataclass(frozen=True)
class SavedExperiment:
    datasets: list[Path]
    learners: list[str]
    folds: int
    first_run: int
    last_run: int
    class_is_first: bool
    class_of_interest: int
    """Its position among each dataset's classes, from 0."""


def read_saved_experiment(path: Path) -> SavedExperiment:
    check_file(path)
    try:
        with open_bytes(path) as file:
            root = ElementTree.parse(file).getroot()
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not whole XML ({error}). Save it again from the Experimenter.") from error
    if root.get("class") not in _EXPERIMENTS:
        raise InputError(f"{path}: not an experiment of Weka's. Give the XML file that the Experimenter's Save writes.")
    try:
        return _experiment(root, path)
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise InputError(f"{path}: a setting is missing or damaged ({error}). Save it again.") from error


def _experiment(root: Element, path: Path) -> SavedExperiment:
    producer = _child(root, "resultProducer")
    producer_options, evaluator_options = _at_dashes(_options(producer))
    if producer.get("class") != _CROSS_VALIDATION or _value(producer_options, "-W") != _CLASSIFICATION:
        raise InputError(f"{path}: wekatune takes only the cross-validation of classifiers. {_REMEDY}")
    evaluator_options, learner_options = _at_dashes(evaluator_options)

    if _child(root, "usePropertyIterator").text == "true":
        varied = _child(_child(root, "propertyPath")[-1], "property").text
        if varied != "classifier":
            raise InputError(f"{path}: it varies {varied}, and not the classifier. {_REMEDY}")
        learners = [join_words([each.attrib["class"], *_options(each)]) for each in _child(root, "propertyArray")]
    else:
        learners = [join_words([_value(evaluator_options, "-W"), *learner_options])]

    datasets = [_find_dataset(each.text or "", path) for each in _child(root, "datasets")]
    if not (datasets and learners):
        raise InputError(f"{path}: it lists no datasets or no algorithms. Add them in the Experimenter, and save it.")
    return SavedExperiment(
        datasets=datasets,
        learners=learners,
        folds=int(_value(producer_options, "-X")),
        first_run=int(_child(root, "runLower").text or ""),
        last_run=int(_child(root, "runUpper").text or ""),
        class_is_first=root.findtext("object[@name='classFirst']") == "true",
        class_of_interest=int(_value(evaluator_options, "-C")) - 1,
    )


def _child(parent: Element, name: str) -> Element:
    child = parent.find(f"object[@name='{name}']")
    if child is None:
        raise KeyError(name)
    return child


def _options(element: Element) -> list[str]:
    return [word.text for word in element.findall("object[@name='options']/object") if word.text]


def _at_dashes(words: list[str]) -> tuple[list[str], list[str]]:
    """An object's own options, and those of the object inside it."""
    position = words.index("--") if "--" in words else len(words)
    return words[:position], words[position + 1 :]


def _value(words: list[str], flag: str) -> str:
    return words[words.index(flag) + 1]


def _find_dataset(written: str, experiment: Path) -> Path:
    """The file has the paths of the machine that it was saved on, and the data may since have moved with it."""
    as_written = Path(PureWindowsPath(written).as_posix())
    for place in (experiment.parent / as_written, as_written):
        if place.is_file():
            return place
    beside = experiment.parent / as_written.name
    if not beside.is_file():
        raise InputError(f"{experiment}: its dataset {written} is not here. Copy it to {beside}.")
    log.info("%s is not here, so %s stands in for it.", written, beside)
    return beside
