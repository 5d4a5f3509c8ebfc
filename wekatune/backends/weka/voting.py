"""Weka's Vote has no weights, so a member is listed several times. Here it is fitted, stored and asked only once."""

from collections.abc import Sequence

import numpy as np

from wekatune.backends.weka import serialization
from wekatune.backends.weka.handles import private_field
from wekatune.backends.weka.jvm import Java, java, translated
from wekatune.core.dataset import Floats

VOTE = "weka.classifiers.meta.Vote"


def vote_of(fitted: Sequence[Java]) -> Java:
    vote = java(VOTE)()
    vote.setClassifiers([])
    for member in fitted:
        vote.addPreBuiltClassifier(member)
    return vote


def assembled(models: Sequence[bytes]) -> bytes:
    """A Vote's model, from a model for each of its votes."""
    with translated():
        loaded = {model: serialization.load(model, "*") for model in set(models)}
        vote, header = vote_of([loaded[model].classifier for model in models]), loaded[models[0]].header
        private_field(vote, "m_structure").set(vote, header)
        return serialization.dump(vote, header)


def shared_members(classifier: Java) -> list[Java]:
    """Those of a Vote that `vote_of` could have made, or else none."""
    if classifier.getClass() != java(VOTE).class_ or len(classifier.getClassifiers()):
        return []
    if classifier.getCombinationRule().getSelectedTag().getID() != java(VOTE).AVERAGE_RULE:
        return []
    return list(private_field(classifier, "m_preBuiltClassifiers").get(classifier))


def averaged(probabilities: Sequence[Floats]) -> Floats:
    """To the last bit as a Vote does it, which adds in order and normalises twice."""
    total = sum(probabilities[1:], start=probabilities[0])
    for _ in range(2):
        sums = total.cumsum(axis=1)[:, -1:]
        total = total / np.where(sums > 0, sums, 1)
    return total
