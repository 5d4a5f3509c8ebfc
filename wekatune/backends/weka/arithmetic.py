"""Java's own logarithm and exponential, whose last bit may differ from the C library's, and Weka's quantile."""

from functools import cache

import jpype
import numpy as np

from wekatune.backends.weka.handles import as_function, method_handle
from wekatune.backends.weka.jvm import Java, java
from wekatune.core.dataset import Floats


def log(values: Floats) -> Floats:
    return _mapped("log", values)


def exp(values: Floats) -> Floats:
    return _mapped("exp", values)


@cache
def normal_quantile(share: float) -> float:
    return float(java("weka.core.Statistics").normalInverse(share))


def _mapped(name: str, values: Floats) -> Floats:
    stream = java("java.util.Arrays").stream(jpype.JDouble[:](values.ravel()))
    return np.array(stream.map(_operator(name)).toArray(), dtype=np.float64).reshape(values.shape)


@cache
def _operator(name: str) -> Java:
    return as_function(method_handle("java.lang.Math", name, jpype.JDouble.class_), "DoubleUnaryOperator")
