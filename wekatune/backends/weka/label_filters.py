"""Weka's filters for what `predictors/encoding.py` does to nominal columns."""

import jpype
import numpy as np

from wekatune.backends.weka.handles import get_private, set_private
from wekatune.backends.weka.jvm import Java, java
from wekatune.predictors.encoding import ClassShares

_SHARES = "weka.filters.supervised.attribute.ClassConditionalProbabilities"
_INDICATORS = "weka.filters.unsupervised.attribute.NominalToBinary"


def write(shares: ClassShares, header: Java) -> list[Java]:
    """The filters in the order in which a row passes them."""
    filters = []
    if shares:
        filters.append(_shares_filter(shares, header))
        header = filters[-1].getOutputFormat()
    if any(attribute.isNominal() for attribute in header.enumerateAttributes()):
        filters.append(java(_INDICATORS)())
        filters[-1].setInputFormat(header)
    return filters


def _shares_filter(shares: ClassShares, header: Java) -> Java:
    """This filter looks up a number for each label and class. It is set up on one row, and then given ours."""
    made = java(_SHARES)()
    made.setExcludeNumericAttributes(True)
    made.setNominalConversionThreshold(min(len(table) for table in shares.values()))
    one_row = java("weka.core.Instances")(header, 1)
    one_row.add(java("weka.core.DenseInstance")(1.0, jpype.JDouble[header.numAttributes()]))
    made.setInputFormat(one_row)
    java("weka.filters.Filter").useFilter(one_row, made)
    estimators = get_private(made, "m_estimatorLookup")
    for column, table in shares.items():
        for estimator, of_class in zip(estimators.get(header.attribute(column).name()), table.T, strict=True):
            set_private(estimator, "m_Counts", jpype.JDouble[:](of_class.copy()))
            set_private(estimator, "m_SumOfCounts", jpype.JDouble(1))
    return made


def read(filters: list[Java]) -> ClassShares:
    shares = {}
    for each in filters:
        if isinstance(each, java(_SHARES)):
            header = each.getCopyOfInputFormat()
            for name, estimators in get_private(each, "m_estimatorLookup").items():
                by_class = [np.array(get_private(estimator, "m_Counts")) for estimator in estimators]
                shares[int(header.attribute(name).index())] = np.column_stack(by_class)
    return shares
