"""Models as bytes, in the layout of Weka's own model files: the classifier, then its header."""

import re
from contextlib import suppress
from dataclasses import dataclass

import jpype

from wekatune.backends.weka.jvm import Java, java, translating_errors
from wekatune.core.errors import RefusedError

ANY_CLASS = "*"
"""For `load`, where the bytes are our own."""
_WRAPPER = "weka.core.SerializedObject"
# Reading a Java object runs its class's code, so only what Weka's models are made of gets in.
# The first match counts, and `!` bars a class.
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
_STREAM_START = b"\xac\xed\x00\x05"
_GZIP_START = b"\x1f\x8b\x08"
_STRING_TAGS = (b"\x74", b"\x7c")


class BarredClassError(RefusedError):
    """The message is the name of a class that is not let in."""


class MissingClassError(RefusedError):
    """The message is the name of a class that is not installed."""


@dataclass(frozen=True)
class WekaFile:
    classifier: Java
    header: Java
    appendix: str | None
    """Text stored after the header, where Weka does not look."""


def dump(*objects: Java) -> bytes:
    buffer = java("java.io.ByteArrayOutputStream")()
    stream = java("java.io.ObjectOutputStream")(buffer)
    for item in objects:
        stream.writeObject(item)
    stream.close()
    return bytes(memoryview(buffer.toByteArray()))


def class_name(model: bytes) -> str:
    """The classifier's class, without loading it. Java writes that name first, after six bytes and its length."""
    length = int.from_bytes(model[6:8])
    return model[8 : 8 + length].decode(errors="replace")


def with_appendix(model: bytes, text: str) -> bytes:
    """Append a string to a model. A string refers to no earlier object, so its bytes stand anywhere."""
    with translating_errors():
        return model + dump(text).removeprefix(_STREAM_START)


def load(model: bytes, also_allowed: str = "") -> WekaFile:
    with translating_errors():
        content = jpype.JArray(jpype.JByte)(model)
        rules = [also_allowed] if also_allowed else []
        if also_allowed != ANY_CLASS and _wraps_more_than_text(model, content):
            rules.append(f"!{_WRAPPER}")
        rules += [_ALLOWED, "!*"]
        guard = java("java.io.ObjectInputFilter$Config").createFilter(";".join(rules))
        try:
            return _read(content, guard)
        except java("java.lang.ClassNotFoundException") as error:
            raise MissingClassError(str(error.getMessage()).rpartition(" ")[2]) from None
        except java("java.io.InvalidClassException") as error:
            if "REJECTED" not in str(error.getMessage()):
                raise
            raise BarredClassError(_barred_class(content, guard)) from None


def _read(content: Java, guard: Java) -> WekaFile:
    stream = java("weka.core.SerializationHelper").getObjectInputStream(java("java.io.ByteArrayInputStream")(content))
    stream.setObjectInputFilter(guard)
    classifier = stream.readObject()
    header = _next_object(stream)
    if not isinstance(classifier, java("weka.classifiers.Classifier")):
        raise RefusedError("it holds no classifier")
    if not isinstance(header, java("weka.core.Instances")):
        raise RefusedError("it has no header")
    appendix = _next_object(stream)
    return WekaFile(classifier, header, str(appendix) if isinstance(appendix, str | jpype.JString) else None)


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
    for match in re.finditer(b"(?=%s|%s)" % (_STREAM_START, _GZIP_START), model):
        opening = _opening_of_inner_stream(model, content, match.start())
        if opening.startswith(_STREAM_START) and not opening.endswith(_STRING_TAGS):
            return True
    return False


def _opening_of_inner_stream(model: bytes, content: Java, start: int) -> bytes:
    """The first bytes, unpacked, of the byte array that starts there. They are empty if no array does."""
    size = int.from_bytes(model[max(start - 4, 0) : start])  # an array's length stands before it
    if not 0 < size <= len(model) - start:
        return b""
    stream = java("java.io.ByteArrayInputStream")(content, start, size)
    try:
        if model.startswith(_GZIP_START, start):
            stream = java("java.util.zip.GZIPInputStream")(stream)
        return bytes(memoryview(stream.readNBytes(len(_STREAM_START) + 1)))
    except java("java.io.IOException"):  # the bytes only looked like gzip
        return b""


def _next_object(stream: Java) -> Java:
    """The next object, or None at the end of the stream."""
    try:
        return stream.readObject()
    except java("java.io.EOFException") as error:
        # A clean end between two objects is raised in peekByte. Any other means that the file is cut off.
        if error.getStackTrace()[0].getMethodName() != "peekByte":
            raise
        return None
