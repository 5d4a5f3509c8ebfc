"""Notices to the user, and the wording of remedies in all messages.

Messages are written with flags, as in `--header-line 0`. A Python caller reads `header_line=0` instead.
"""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("wekatune")
_FLAG = re.compile(
    r"(?<![\w-])--([a-z][a-z-]*[a-z])(?: (\d+\b(?![\w.]*[a-z])|[,.](?= for)|\d+[a-z]\b|staged|stock|auto\b))?"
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
    """Empty for a call from Python."""
    return _command


def as_the_caller_writes(message: str) -> str:
    return message if _command else _FLAG.sub(_as_keyword, message)


def _as_keyword(found: re.Match[str]) -> str:
    flag, value = found.groups()
    if flag in _ONLY_ON_THE_COMMAND_LINE:
        return found[0]
    keyword = "class_name" if flag == "class" else flag.replace("-", "_")
    return f"{keyword}={value or ''}" if not value or value.isdecimal() else f'{keyword}="{value}"'


def _reworded(record: logging.LogRecord) -> bool:
    record.msg, record.args = as_the_caller_writes(record.getMessage()), None
    return True


log.addFilter(_reworded)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """The warnings that are logged meanwhile, for a record."""
    found: list[str] = []

    def collect(record: logging.LogRecord) -> bool:
        found.extend([record.getMessage()] * (record.levelno == logging.WARNING))
        return True

    log.addFilter(collect)
    try:
        yield found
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


def no_effect(option: str, reason: str) -> None:
    """Warn of an option that is accepted and does nothing."""
    log.warning("%s has no effect: %s.", option, reason)
