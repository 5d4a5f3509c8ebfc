"""Models as bytes, in the layout of Weka's own model files: the classifier, then its header."""

import re
from contextlib import suppress
from dataclasses import dataclass

import jpype

from wekatune.backends.weka.jvm import Java, java, translated
from wekatune.core.errors import RefusedError

# Reading a Java object runs its class's code, so only what Weka's models are made of gets in. The first match counts.
_WRAPPER = "weka.core.SerializedObject"
_CLASSES = {
    "weka.experiment.": "Stats",
    # The last two would read further objects, from a file, past the filter.
    "!weka.": "gui.** knowledgeflow.** experiment.** core.converters.** core.scripting.** "
    "classifiers.misc.SerializedClassifier core.xml.**",
    "weka.": "**",
    "no.uib.cipr.matrix.": "**",
    "java.io.": "File",
    "java.lang.": "Boolean Byte Character Double Enum Float Integer Long Number Object Short String StringBuffer "
    "StringBuilder",
    "java.util.": "ArrayDeque ArrayList Arrays$ArrayList BitSet Calendar Collections$* Date GregorianCalendar HashMap "
    "HashSet Hashtable LinkedHashMap LinkedHashSet LinkedList List Locale Map$Entry Random SimpleTimeZone Stack "
    "TimeZone TreeMap TreeSet Vector concurrent.atomic.*",
    # A date attribute holds its format.
    "java.text.": "DateFormat DateFormatSymbols DecimalFormat DecimalFormatSymbols Format NumberFormat "
    "SimpleDateFormat",
    "java.math.": "RoundingMode",
    "sun.util.calendar.": "ZoneInfo",
}
_ALLOWED = ";".join(package + name for package, names in _CLASSES.items() for name in names.split())
_STREAM_START, _GZIP_START = b"\xac\xed\x00\x05", b"\x1f\x8b\x08"
_STRING_TAGS = (b"\x74", b"\x7c")


class BarredClassError(RefusedError):
    """The message is the name of a class that is not let in."""


class MissingClassError(RefusedError):
    """The message is the name of a class that is not installed."""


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
    with translated():
        return model + dump(note).removeprefix(_STREAM_START)


def load(model: bytes, also_allowed: str = "") -> Loaded:
    with translated():
        content = jpype.JArray(jpype.JByte)(model)
        rules = [also_allowed, f"!{_WRAPPER}" if _wraps_more_than_text(model, content) else "", _ALLOWED, "!*"]
        guard = java("java.io.ObjectInputFilter$Config").createFilter(";".join(filter(None, rules)))
        try:
            return _read(content, guard)
        except java("java.lang.ClassNotFoundException") as error:
            raise MissingClassError(str(error.getMessage()).rpartition(" ")[2]) from None
        except java("java.io.InvalidClassException") as error:
            if "REJECTED" not in str(error.getMessage()):
                raise
            raise BarredClassError(_barred_class(content, guard)) from None


def _read(content: Java, guard: Java) -> Loaded:
    stream = java("weka.core.SerializationHelper").getObjectInputStream(java("java.io.ByteArrayInputStream")(content))
    stream.setObjectInputFilter(guard)
    classifier, header = stream.readObject(), _next_object(stream)
    if not isinstance(classifier, java("weka.classifiers.Classifier")):
        raise RefusedError("it holds no classifier")
    if not isinstance(header, java("weka.core.Instances")):
        raise RefusedError("it has no header")
    note = _next_object(stream)
    return Loaded(classifier, header, str(note) if isinstance(note, str | jpype.JString) else None)


def _barred_class(content: Java, guard: Java) -> str:
    """Java does not say which class it refused, so read again, slowly, and watch."""
    barred = []

    def check(candidate: Java) -> Java:
        verdict = guard.checkInput(candidate)
        if verdict == java("java.io.ObjectInputFilter$Status").REJECTED:
            barred.append(str(candidate.serialClass().getTypeName()).rstrip("[]"))
        return verdict

    with suppress(java("java.io.InvalidClassException")):
        _read(content, jpype.JProxy("java.io.ObjectInputFilter", {"checkInput": check}))
    return barred[0]


def _wraps_more_than_text(model: bytes, content: Java) -> bool:
    """Weka keeps a long label as a stream of its own, often packed, and later reads that past any filter.

    So the wrapper is let in only if every such stream in the file holds a plain string.
    """
    for found in re.finditer(b"(?=%s|%s)" % (_STREAM_START, _GZIP_START), model):
        start = found.start()
        size = int.from_bytes(model[max(start - 4, 0) : start])  # an array's length stands before it
        if 0 < size <= len(model) - start:
            stream = java("java.io.ByteArrayInputStream")(content, start, size)
            with suppress(java("java.io.IOException")):  # bytes that only look like gzip
                if model.startswith(_GZIP_START, start):
                    stream = java("java.util.zip.GZIPInputStream")(stream)
                opening = bytes(memoryview(stream.readNBytes(len(_STREAM_START) + 1)))
                if opening.startswith(_STREAM_START) and not opening.endswith(_STRING_TAGS):
                    return True
    return False


def _next_object(stream: Java) -> Java:
    """The next object, or None at the end of the stream."""
    try:
        return stream.readObject()
    except java("java.io.EOFException") as error:
        # Only an end between objects is met in peekByte; any other means a cut-off file.
        if error.getStackTrace()[0].getMethodName() != "peekByte":
            raise
        return None
