"""Models as bytes, in the layout of Weka's own model files: the classifier, then its header."""

from dataclasses import dataclass

import jpype

from wekatune.bridge.jvm import Java, java, translated
from wekatune.errors import RefusedError

# Reading a Java object runs its class's code, so only what Weka's models are made of gets in.
_BARRED = "gui.** knowledgeflow.** experiment.** core.converters.** core.scripting.**"
_LANG = "Boolean Byte Character Double Enum Float Integer Long Number Object Short String StringBuffer StringBuilder"
_UTIL = (
    "ArrayDeque ArrayList Arrays$ArrayList BitSet Collections$* Date HashMap HashSet Hashtable LinkedHashMap "
    "LinkedHashSet LinkedList List Locale Map$Entry Random Stack TreeMap TreeSet Vector concurrent.atomic.*"
)
# These three would read further objects, from bytes or from a file, past the filter.
_READERS = "core.SerializedObject classifiers.misc.SerializedClassifier core.xml.**"
_ALLOWED = ";".join(
    [
        *(f"!weka.{name}" for name in f"{_BARRED} {_READERS}".split()),
        "weka.**",
        "no.uib.cipr.matrix.**",
        "java.io.File",
        *(f"java.lang.{name}" for name in _LANG.split()),
        *(f"java.util.{name}" for name in _UTIL.split()),
    ]
)


@dataclass(frozen=True)
class Loaded:
    classifier: Java
    header: Java
    note: str | None
    """Text stored after the header, where Weka does not look."""


def dump(*objects: Java) -> bytes:
    buffer = java("java.io.ByteArrayOutputStream")()
    stream = java("java.io.ObjectOutputStream")(buffer)
    for each in objects:
        stream.writeObject(each)
    stream.close()
    return bytes(memoryview(buffer.toByteArray()))


def with_note(model: bytes, note: str) -> bytes:
    """Append a string to a model. A string refers to no earlier object, so its bytes stand anywhere."""
    stream_header_size = 4
    with translated():
        return model + dump(note)[stream_header_size:]


def load(model: bytes, also_allowed: str = "") -> Loaded:
    with translated():
        source = java("java.io.ByteArrayInputStream")(jpype.JArray(jpype.JByte)(model))
        stream = java("weka.core.SerializationHelper").getObjectInputStream(source)
        pattern = ";".join(filter(None, [also_allowed, _ALLOWED, "!*"]))
        stream.setObjectInputFilter(java("java.io.ObjectInputFilter$Config").createFilter(pattern))
        classifier, header = stream.readObject(), _next_object(stream)
        if not isinstance(classifier, java("weka.classifiers.Classifier")):
            raise RefusedError("it holds no classifier")
        if not isinstance(header, java("weka.core.Instances")):
            raise RefusedError("it has no header")
        note = _next_object(stream)
        return Loaded(classifier, header, str(note) if isinstance(note, str | jpype.JString) else None)


def _next_object(stream: Java) -> Java:
    """The next object, or None at the end of the stream."""
    try:
        return stream.readObject()
    except java("java.io.EOFException") as error:
        # Only an end between objects is met in peekByte; any other means a cut-off file.
        if error.getStackTrace()[0].getMethodName() != "peekByte":
            raise
        return None
