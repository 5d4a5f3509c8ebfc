"""Notices to the user, and the wording of remedies in all messages.

Messages are written with flags, as in `--header-line 0`. A Python caller reads `header_line=0` instead.
"""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wekatune.core.shell import command_line

log = logging.getLogger("wekatune")
_FLAG = re.compile(
    r"""
    (?<![\w-])--([a-z][a-z-]*[a-z])
    (?:[ ](                        # the next word, if it is the flag's value:
        \d+\b(?![\w.]*[a-z])       # a number,
        | [,.](?=[ ]for)           # a decimal mark,
        | \d+[a-z]\b               # a size or a time,
        | staged | stock | auto\b | l5  # or a name
    ))?
    """,
    re.VERBOSE,
)
_ONLY_ON_THE_COMMAND_LINE = ("from", "debug", "quiet", "format", "task-cap", "learners", "readable", "no-shuffle")
_command = ""


@contextmanager
def on_the_command_line(command: str) -> Iterator[None]:
    global _command
    _command = command
    try:
        yield
    finally:
        _command = ""


def typed_command() -> str:
    """The command as the user typed it. It is empty for a call from Python."""
    return _command


def in_callers_terms(message: str) -> str:
    return message if _command else with_keywords(message)


def with_value(flag: str, value: str) -> str:
    """A flag with text of the user's, quoted so that it works when pasted into a command or a call."""
    return command_line([flag, value]) if _command else f"{with_keywords(flag)}{value!r}"


def with_keywords(message: str) -> str:
    """The message with each flag written as a Python keyword."""
    return _FLAG.sub(_as_keyword, message)


def _as_keyword(match: re.Match[str]) -> str:
    flag, value = match.groups()
    if flag in _ONLY_ON_THE_COMMAND_LINE:
        return match[0]
    keyword = "class_name" if flag == "class" else flag.replace("-", "_")
    if value is None:
        return f"{keyword}="
    return f"{keyword}={value}" if value.isdecimal() else f'{keyword}="{value}"'


def _reword(record: logging.LogRecord) -> bool:
    record.msg = in_callers_terms(record.getMessage())
    record.args = None
    return True


log.addFilter(_reword)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """The warnings that are logged meanwhile, for a record."""
    warnings: list[str] = []

    def collect(record: logging.LogRecord) -> bool:
        if record.levelno == logging.WARNING:
            warnings.append(record.getMessage())
        return True

    log.addFilter(collect)
    try:
        yield warnings
    finally:
        log.removeFilter(collect)


@contextmanager
def silenced() -> Iterator[None]:
    def drop(_: logging.LogRecord) -> bool:
        return False

    log.addFilter(drop)
    try:
        yield
    finally:
        log.removeFilter(drop)


@contextmanager
def opening_line(text: str | None) -> Iterator[Callable[[], None]]:
    """Log this just before the first notice, or when told to. Bad input that ends the work sooner gets one message."""
    pending = [text] if text else []

    def say() -> None:
        if pending:
            log.info("%s", pending.pop())

    def say_first(_: logging.LogRecord) -> bool:
        say()
        return True

    log.addFilter(say_first)
    try:
        yield say
    finally:
        log.removeFilter(say_first)


def no_effect(option: str, reason: str) -> None:
    """Warn of an option that is accepted and does nothing."""
    log.warning("%s has no effect: %s.", option, reason)
