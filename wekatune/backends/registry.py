"""Every back end."""

from wekatune.backends.compiled.backend import CompiledBackend
from wekatune.backends.native.backend import NativeBackend
from wekatune.backends.protocol import Backend
from wekatune.backends.weka.backend import WekaBackend
from wekatune.core.learner import LIGHTGBM, RIDGE

WEKA: Backend = WekaBackend()
KERNEL: Backend = CompiledBackend(WEKA)
NATIVE = {
    LIGHTGBM: NativeBackend("lightgbm", LIGHTGBM, library="LightGBM"),
    RIDGE: NativeBackend("ridge", RIDGE, library="SciPy"),
}
"""For the learners that Weka does not train, by their names."""
BACKENDS = (WEKA, KERNEL, *NATIVE.values())
DEFAULT_BACKENDS = (*NATIVE.values(), WEKA)
"""Those that any task may go to, in the order in which they are asked. A search adds the kernel where it checks it."""
