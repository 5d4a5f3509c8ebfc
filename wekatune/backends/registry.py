"""Every back end."""

from wekatune.backends.compiled.backend import CompiledBackend
from wekatune.backends.protocol import Backend
from wekatune.backends.weka.backend import WekaBackend

WEKA: Backend = WekaBackend()
KERNEL: Backend = CompiledBackend(WEKA)
BACKENDS = (WEKA, KERNEL)
DEFAULT_BACKENDS = (WEKA,)
"""Those that any task may go to, in the order in which they are asked. A search adds the kernel where it checks it."""
