"""Finds Java, starts the one JVM of this process, and turns Java's exceptions into ours."""

import locale
import logging
import os
import re
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import jpype

from wekatune.backends.weka.installation import jars, missing_package
from wekatune.core.errors import InputError, OutOfHeapError, RefusedError, WekatuneError
from wekatune.core.notices import log

Java = Any
"""A Java object or class. JPype offers no static types."""

INSTALL_JAVA = (
    "Install a 64-bit Java 11 or newer with `sudo apt-get install default-jre-headless` or "
    "`conda install -c conda-forge openjdk`, or point JAVA_HOME at one."
)
WRONG_NUMBER = "an option needs another kind of number"
MEMORY_VARIABLE = "WEKATUNE_MEMORY"
WEKA_FLAGS = ("--add-opens=java.base/java.lang=ALL-UNNAMED", "-Dweka.packageManager.offline=true")
_YOUNG_MB_A_CORE = 96
_MOST_YOUNG_MB_AT_FIRST = 192
_STREAMING_YOUNG_MB = 16
_SMALLEST_HEAP_MB = 32
_LARGEST_HEAP_MB = 4096 * 1024
# Our threads keep every core busy, so Java's compiler takes its time from them. Less inlining saves much of that.
_LIGHTER_COMPILING = (
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:MaxRecursiveInlineLevel=0",
    "-XX:FreqInlineSize=120",
    "-XX:InlineSmallCode=1000",
    "-XX:LoopOptsCount=5",
    # So does optimising only code that has run some thirty times as often as Java would ask.
    "-XX:Tier4InvocationThreshold=150000",
    "-XX:Tier4MinInvocationThreshold=20000",
    "-XX:Tier4CompileThreshold=400000",
    "-XX:Tier4BackEdgeThreshold=1000000",
)
# JPype builds a class's wrapper when it first meets the class. If another thread looks among a method's overloads at
# that moment, and one of them takes that class, the process crashes. So these are met before threads start: the
# parameter types of the overloaded methods that tasks call.
_PARAMETER_TYPES = (
    "byte[] double[] int[] long[] java.lang.Class[] java.lang.Object[] java.lang.String[] java.io.File "
    "java.io.OutputStream java.io.PrintStream java.io.PrintWriter java.io.Reader java.lang.invoke.MethodHandle[] "
    "java.lang.invoke.MethodHandle java.lang.invoke.MethodType java.util.List weka.core.Attribute weka.core.Instances "
    "weka.core.ProtectedProperties weka.core.SparseInstance"
)

_starting = threading.Lock()
_ready = False
_forked = False
_streaming = False


def _note_fork() -> None:
    global _forked
    _forked = jpype.isJVMStarted()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def set_memory(size: str) -> None:
    """Set the heap of the JVM that this process and its workers are yet to start."""
    _megabytes(size)  # refuses a size that makes no sense
    if jpype.isJVMStarted() and os.environ.get(MEMORY_VARIABLE) != size:
        log.warning("Java is already running, so its heap stays as it is.")
    os.environ[MEMORY_VARIABLE] = size


def keep_garbage_small() -> None:
    """For a process that only streams rows through Java, so that its memory stays flat. Call before Java starts."""
    global _streaming
    _streaming = True


def _megabytes(size: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([mg])i?b?", size.strip().lower())
    if match:
        number, unit = match.groups()
        megabytes = int(float(number) * {"m": 1, "g": 1024}[unit])
        if _SMALLEST_HEAP_MB <= megabytes <= _LARGEST_HEAP_MB:
            return megabytes
    raise InputError(f"--memory {size}: give a size from {_SMALLEST_HEAP_MB}m to 4096g, such as 4g.")


def _library() -> str:
    """JAVA_HOME's JVM if that is set, else that of the `java` on the path, else any that JPype finds."""
    if home := os.environ.get("JAVA_HOME"):
        if library := _library_in(Path(home)):
            return library
        raise WekatuneError(f"No Java in JAVA_HOME ({home}). {INSTALL_JAVA}")
    program = shutil.which("java")
    if program and (library := _library_in(Path(program).resolve().parents[1])):
        return library
    try:
        return str(jpype.getDefaultJVMPath())
    except (ValueError, OSError, subprocess.CalledProcessError) as error:  # JPype's own are the first, macOS's the last
        raise WekatuneError(f"No Java found that suits this Python. {INSTALL_JAVA}") from error


def _library_in(home: Path) -> str | None:
    libraries = (file for file in home.glob("*/server/*jvm.*") if file.suffix in (".so", ".dylib", ".dll"))
    return next(map(str, libraries), None)


def _heap_flags(library: str) -> list[str]:
    """Left alone, the young generation swells to a third of the heap, and each step of growth costs a collection."""
    size = os.environ.get(MEMORY_VARIABLE)
    heap = f"-Xmx{_megabytes(size)}m" if size else "-XX:MaxRAMPercentage=60"
    defaults = _default_settings(library, heap)
    if "MaxNewSize" not in defaults:
        return [heap]
    young = _STREAMING_YOUNG_MB if _streaming else _YOUNG_MB_A_CORE * defaults["ParallelGCThreads"]
    young = min(young, defaults["MaxNewSize"] >> 20)
    at_first = min(young, _MOST_YOUNG_MB_AT_FIRST)
    return [heap, f"-Xms{2 * at_first}m", f"-XX:NewSize={at_first}m", f"-XX:MaxNewSize={young}m"]


def _default_settings(library: str, heap: str) -> dict[str, int]:
    """Java's own, which follow the memory and the cores that a container allows."""
    launcher = Path(library).parents[2] / "bin" / "java"
    command = [str(launcher), heap, "-XX:+UseParallelGC", "-XX:+PrintFlagsFinal", "-version"]
    try:
        printed = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL).stdout
    except OSError:
        return {}
    return {name.decode(): int(value) for name, value in re.findall(rb"(\w+) += (\d+) ", printed)}


def _flags(library: str) -> list[str]:
    return [
        *_heap_flags(library),
        "-XX:+UseParallelGC",
        "-XX:+DisableExplicitGC",  # JPype would ask for a full collection whenever the process has grown
        "-XX:MetaspaceSize=128m",  # and Java would make one each time that the loaded classes outgrew this
        "-Xlog:disable",
        "-Xrs",  # signals belong to Python
        *_LIGHTER_COMPILING,
        *WEKA_FLAGS,
        "-Djava.awt.headless=true",
        "-Duser.timezone=UTC",
        "-Duser.language=en",
    ]


def start() -> None:
    """Start the JVM, or adopt the one that the user has started."""
    global _ready
    if _forked:
        raise WekatuneError(
            "This process was forked after Java started, and Java does not survive a fork. "
            'Start workers with multiprocessing.get_context("spawn"), or use joblib\'s default backend.'
        )
    if _ready and jpype.isJVMStarted():
        return
    with _starting:
        if not jpype.isJVMStarted():
            _launch()
        elif not _ready:
            _adopt()
        if not _ready:
            _load_packages()
            for name in _PARAMETER_TYPES.split():
                _class(name)
            _ready = True


def start_in_background() -> None:
    """So that Python can import meanwhile. If it fails, the next `start` fails too, and says why."""

    def attempt() -> None:
        with suppress(Exception):
            start()
            detach_thread()

    with suppress(locale.Error):  # Java does this as it starts, and an import that meets the change midway fails
        locale.setlocale(locale.LC_ALL, "")
    threading.Thread(target=attempt, daemon=True).start()


def _load_packages() -> None:
    """Left to itself, Weka would first ask its package repository for news."""
    manager = jpype.JClass("weka.core.WekaPackageManager")
    was_offline = manager.m_offline
    manager.m_offline = True
    manager.loadPackages(False, False, False)
    manager.m_offline = was_offline


def _launch() -> None:
    library = _library()
    try:
        jpype.startJVM(library, *_flags(library), classpath=[str(jar) for jar in jars()], interrupt=False)
    except (OSError, RuntimeError, ValueError) as error:
        if "cannot be restarted" in str(error):
            raise WekatuneError(
                "Java was stopped, and cannot start twice in a process. Restart Python, and call jvm.stop() last."
            ) from error
        raise WekatuneError(f"Java did not start ({error}). {INSTALL_JAVA}") from error
    if threading.current_thread() is not threading.main_thread():
        jpype.JClass("java.lang.Thread").detach()  # its next call attaches it as a daemon, which no exit waits for
    if not log.isEnabledFor(logging.DEBUG):
        silence = jpype.JClass("java.io.PrintStream")(jpype.JClass("java.io.OutputStream").nullOutputStream())
        jpype.JClass("java.lang.System").setOut(silence)
        jpype.JClass("java.lang.System").setErr(silence)


def _adopt() -> None:
    """Put Weka on the class path of a JVM that somebody else started, unless it is there."""
    try:
        jpype.JClass("weka.core.Version")
    except TypeError:
        for jar in jars():
            jpype.addClassPath(jar)


def java(name: str) -> Java:
    """A Java class by its full name."""
    start()
    return _class(name)


@cache
def _class(name: str) -> Java:
    return jpype.JClass(name)


def detach_thread() -> None:
    """Let Java forget the calling thread, which is about to end."""
    if jpype.isJVMStarted():
        _class("java.lang.Thread").detach()


def processors() -> int:
    return int(java("java.lang.Runtime").getRuntime().availableProcessors())


def weka_version() -> str:
    return str(java("weka.core.Version").VERSION).strip()


def java_version() -> str:
    return str(java("java.lang.System").getProperty("java.version"))


@contextmanager
def translating_errors() -> Iterator[None]:
    """Let no Java exception past: a full heap is an `OutOfHeapError`, all else a `RefusedError`."""
    full_heap = java("java.lang.OutOfMemoryError")
    megabytes = _heap_megabytes()  # asked beforehand, since a full heap allows few calls
    try:
        yield
    except full_heap:
        raise OutOfHeapError(
            f"Java's heap of {megabytes} MB is too small for this data. "
            f"Give it more, such as --memory {megabytes // 512 + 1}g."
        ) from None
    except jpype.JException as error:
        log.debug("%s", error.stacktrace())
        raise RefusedError(_cause(error)) from None


@cache
def _heap_megabytes() -> int:
    return int(java("java.lang.Runtime").getRuntime().maxMemory()) >> 20


def _cause(error: Java) -> str:
    if isinstance(error, java("java.lang.reflect.UndeclaredThrowableException")):  # thrown inside a stream
        error = error.getCause()
    cause = " ".join(str(error.getMessage() or error.getClass().getSimpleName()).split()).removesuffix("!")
    if isinstance(error, java("java.lang.NumberFormatException")):
        return f"{WRONG_NUMBER} ({cause})"
    if isinstance(error, java("java.lang.ClassNotFoundException")) or "class called: " in cause:
        name = cause.rpartition(" ")[2]
        return missing_package(name) or f"there is no class {name} of the kind that is needed there"
    if cause == "Class index is negative (not set)":
        return "a filter removes the class column"
    if cause == "Model selection method not implemented":
        return (
            f"reduced-error pruning (-R) is broken in Weka {weka_version()}. "
            "It works in 3.9.6, which you get with `pip install python-weka-wrapper3==0.3.2`"
        )
    return cause
