"""Turns predictors into Weka's own classes and back, so that every saved model loads in plain Weka.

    Vote             Vote, with prebuilt members
    Calibrated       Stacking, with a Logistic over the logarithms of the probabilities
    BoostedTrees     LogitBoost over REPTree, behind filters that turn labels into numbers
    Linear           Logistic
    OnWords          FilteredClassifier, with StringToWordVector
    a decision rule  CostSensitiveClassifier

Weka would fit these wrappers itself, on folds of its own. Ours come fitted, so their private fields are filled in.
"""

from collections import Counter
from functools import cached_property

import jpype
import numpy as np

from wekatune.backends.weka import boosted_trees, instances, label_filters, logistic, serialization
from wekatune.backends.weka.handles import get_private, set_private
from wekatune.backends.weka.jvm import Java, java, translating_errors
from wekatune.backends.weka.learners import parse
from wekatune.backends.weka.predictor import WekaPredictor
from wekatune.backends.weka.training import fit
from wekatune.backends.weka.words import OnWords, WordFilter
from wekatune.core.dataset import Attribute, Dataset, Floats
from wekatune.core.errors import RefusedError
from wekatune.core.learner import FILTERED, VOTE
from wekatune.options.costs import Costs
from wekatune.predictors.calibrated import LOWEST_FLOOR, Calibrated, Calibration
from wekatune.predictors.encoding import width
from wekatune.predictors.linear import Linear
from wekatune.predictors.protocol import Predictor
from wekatune.predictors.trees import BoostedTrees
from wekatune.predictors.vote import Vote


class SerializedPredictor:
    """A model as a task returned it. It is unpacked only if it is asked something, and most never are."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        """The classifier as it was fitted, whatever predicting has done to it since, and then its header."""

    @property
    def is_stateless(self) -> bool:
        return self._unpacked.is_stateless

    def probabilities(self, dataset: Dataset) -> Floats:
        return self._unpacked.probabilities(dataset)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        """Java's objects cannot be pickled."""
        return SerializedPredictor, (self.content,)

    def load(self) -> Java:
        """A new copy in Java."""
        return serialization.load(self.content, serialization.ANY_CLASS).classifier

    @cached_property
    def _unpacked(self) -> Predictor:
        return from_weka(self.load(), calibration=None, has_rule=False)


def check_writable(dataset: Dataset) -> None:
    """Weka names a label's input `column=label`, and refuses two inputs of one name."""
    names = Counter(attribute.name for attribute in dataset.attributes)
    for column in dataset.features:
        attribute = dataset.attributes[column]
        if attribute.labels and width(attribute) > 1:
            names.update(f"{attribute.name}={label}" for label in attribute.labels)
    [(name, count)] = names.most_common(1)
    if count > 1:
        raise RefusedError(f"Weka would give two inputs the name {name}; rename the column")


def to_weka(predictor: Predictor, attributes: tuple[Attribute, ...], class_index: int, rule: Costs | None) -> bytes:
    """A model in the layout of Weka's own files. With a rule, it answers the class of least expected cost."""
    if isinstance(predictor, SerializedPredictor) and rule is None:
        return predictor.content
    with translating_errors():
        header = instances.header(attributes, class_index)
        classifier = _as_classifier(predictor, header)
        if rule is not None:
            classifier = _cost_sensitive(classifier, rule)
        return serialization.dump(classifier, header)


def from_weka(classifier: Java, calibration: Calibration | None, *, has_rule: bool) -> Predictor:
    """The predictor that `to_weka` wrote. Any other classifier becomes a predictor as it is."""
    with translating_errors():
        if has_rule:  # this wrapper gives only probabilities of 0 and 1
            classifier = classifier.getClassifier()
        if calibration:
            return Calibrated(_as_predictor(classifier.getClassifier(0)), calibration)
        return _as_predictor(classifier)


def _as_classifier(predictor: Predictor, header: Java) -> Java:
    match predictor:
        case SerializedPredictor():
            return predictor.load()
        case WekaPredictor():
            return predictor.classifier
        case Vote():
            members = {member: _as_classifier(member, header) for member in dict.fromkeys(predictor.voters)}
            return _vote([members[voter] for voter in predictor.voters], header)
        case Calibrated():
            return _stacking(_as_classifier(predictor.base, header), predictor.calibration, header)
        case BoostedTrees():
            filters = label_filters.write(predictor.shares, header)
            inputs = filters[-1].getOutputFormat() if filters else header
            return _behind(filters, boosted_trees.write(predictor.trees, inputs))
        case Linear():
            return logistic.write(predictor, header)
        case OnWords():
            words = predictor.words.filter
            return _behind([words], _as_classifier(predictor.base, words.getOutputFormat()))
    raise TypeError(f"{type(predictor).__name__} has no counterpart in Weka")


def _as_predictor(classifier: Java) -> Predictor:
    """Weka's Vote would ask a member once for each of its votes, so it is taken apart where that is safe."""
    voters = _prebuilt_voters(classifier)
    if not voters:
        return _as_arrays(classifier) or WekaPredictor(classifier)
    members = {member: _as_predictor(member) for member in dict.fromkeys(voters)}
    vote = Vote([members[voter] for voter in voters])
    return vote if vote.is_stateless else WekaPredictor(classifier)


def _as_arrays(classifier: Java) -> Predictor | None:
    """None unless it was written from arrays, which predict many times as fast as Weka does."""
    filters = []
    while classifier.getClass() == java(FILTERED).class_:
        filters.append(classifier.getFilter())
        classifier = classifier.getClassifier()
    predictor: Predictor
    if boosted_trees.is_written_here(classifier):
        predictor = BoostedTrees(boosted_trees.read(classifier), label_filters.read(filters))
    elif logistic.is_written_here(classifier):
        predictor = logistic.read(classifier)
    else:
        return None
    reads_words = filters and isinstance(filters[0], java(WordFilter.CLASS))
    return OnWords(WordFilter(filters[0]), predictor) if reads_words else predictor


def _behind(filters: list[Java], classifier: Java) -> Java:
    """The classifier behind fitted filters, which a row passes from first to last."""
    for fitted in reversed(filters):
        wrapper = java(FILTERED)()
        wrapper.setFilter(fitted)
        wrapper.setClassifier(classifier)
        set_private(wrapper, "m_FilteredInstances", fitted.getOutputFormat())
        classifier = wrapper
    return classifier


def _vote(voters: list[Java], header: Java) -> Java:
    """Serialization keeps one copy of a member that is listed several times."""
    vote = java(VOTE)()
    vote.setClassifiers([])
    for voter in voters:
        vote.addPreBuiltClassifier(voter)
    set_private(vote, "m_structure", header)
    return vote


def _prebuilt_voters(classifier: Java) -> list[Java]:
    """The voters of a Vote that `_vote` could have made. Any other classifier has none."""
    if classifier.getClass() != java(VOTE).class_ or len(classifier.getClassifiers()):
        return []
    if classifier.getCombinationRule().getSelectedTag().getID() != java(VOTE).AVERAGE_RULE:
        return []
    return list(get_private(classifier, "m_preBuiltClassifiers"))


def _stacking(classifier: Java, calibration: Calibration, header: Java) -> Java:
    labels = instances.labels(header.classAttribute())
    examples = instances.to_instances(_one_row_a_class(labels))
    tail = f"{calibration.tail:f}*log(A+pow(10,{LOWEST_FLOOR}))"
    logarithm = f"MathExpression -E log(A+pow(10,{calibration.floor}))+{tail}"
    # Without -C, Logistic's memory grows with the fourth power of the classes.
    meta = fit(parse(f'FilteredClassifier -F "{logarithm}" -W Logistic -- -C -M 1'), examples)

    coefficients = np.vstack([calibration.offsets, calibration.slope * np.eye(len(labels))])
    against_last_class = coefficients[:, :-1] - coefficients[:, -1:]  # Logistic fixes the last class's score at 0
    set_private(meta.getClassifier(), "m_Par", jpype.JArray.of(np.ascontiguousarray(against_last_class)))

    stacking = java("weka.classifiers.meta.Stacking")()
    stacking.setClassifiers([classifier])
    stacking.setMetaClassifier(meta)
    set_private(stacking, "m_BaseFormat", header)
    set_private(stacking, "m_MetaFormat", examples.stringFreeStructure())
    return stacking


def _one_row_a_class(labels: tuple[str, ...]) -> Dataset:
    """Just enough data for Weka to set up the calibration's Logistic, whose coefficients are then replaced."""
    attributes = (*(Attribute(f"probability of {label}") for label in labels), Attribute("class", labels))
    count = len(labels)
    values = np.column_stack([np.eye(count), np.arange(count)])
    return Dataset(attributes, values, np.ones(count), class_index=count)


def _cost_sensitive(classifier: Java, costs: Costs) -> Java:
    matrix = java("weka.classifiers.CostMatrix")(len(costs))
    for (actual, predicted), cost in np.ndenumerate(costs):
        matrix.setElement(actual, predicted, float(cost))
    wrapper = java("weka.classifiers.meta.CostSensitiveClassifier")()
    wrapper.setClassifier(classifier)
    wrapper.setCostMatrix(matrix)
    wrapper.setMinimizeExpectedCost(True)
    wrapper.setOnDemandDirectory(java("java.io.File")("."))  # the default would put this machine's path in the model
    return wrapper
