"""A learner: a Weka class name with its options, as plain data."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

Value = str | bool
"""An option's argument, or whether a flag that takes none is on."""

FILTERED = "weka.classifiers.meta.FilteredClassifier"
PARAMETER_SELECTION = "weka.classifiers.meta.CVParameterSelection"
VOTE = "weka.classifiers.meta.Vote"
# The two learners that are not Weka's.
LIGHTGBM = "LightGBM"
RIDGE = "RidgeLogistic"

_WORD = re.compile(r'"((?:[^"\\]|\\.)*)"|(\S+)')
# Classes that share their name with another, and so keep the end of their package when they are shown.
_NAMESAKES = r"(?:un)?supervised\.\w+\.(?:Discretize|NominalToBinary|Resample)\b|(?:local|global)\.[A-Z]"
_PACKAGE = re.compile(rf"\bweka\.(?:(?!{_NAMESAKES})[a-z]\w*\.)+")


def split_words(text: str) -> list[str]:
    """Split an option string as Weka does: double quotes group, and a backslash escapes inside them."""
    return [bare or re.sub(r"\\([\\\"'%])", r"\1", quoted) for quoted, bare in _WORD.findall(text)]


def join_words(words: Iterable[str]) -> str:
    def quoted(word: str) -> str:
        return '"' + re.sub(r'([\\"])', r"\\\1", word) + '"'

    return " ".join(word if re.fullmatch(r'[^\s"]+', word) else quoted(word) for word in words)


def without_packages(text: str) -> str:
    """Class names without their packages, but for the part that tells two classes of one name apart."""
    return _PACKAGE.sub("", text)


def all_words(words: Iterable[str]) -> Iterator[str]:
    """These words, and those of every option string nested in them."""
    for word in words:
        yield word
        inner = split_words(word)
        if inner != [word]:
            yield from all_words(inner)


@dataclass(frozen=True)
class Learner:
    name: str
    options: tuple[tuple[str, Value], ...] = ()
    base: "Learner | None" = None
    tail: tuple[str, ...] = ()
    """Words from `--` on that are not a base learner's, as BayesNet's search takes them."""

    def __post_init__(self) -> None:
        # One order, so that the same learner has the same key however it was typed.
        object.__setattr__(self, "options", tuple(sorted(self.options, key=lambda option: option[0])))

    def __str__(self) -> str:
        return self._command

    @cached_property
    def _command(self) -> str:
        """It goes into the store's key for every fold."""
        return join_words([self.name, *self.arguments])

    @property
    def short(self) -> str:
        """The command without package names: `AdaBoostM1 -Q -W J48`."""
        return without_packages(str(self))

    @property
    def is_wekas(self) -> bool:
        """Whether Weka can train it, and every learner inside it."""
        return not {LIGHTGBM, RIDGE} & set(all_words([self.name, *self.arguments]))

    @property
    def arguments(self) -> list[str]:
        words = []
        for flag, value in self.options:
            words += _words_of(flag, value)
        if self.base:
            words += ["-W", self.base.name]
            if base_arguments := self.base.arguments:
                words += ["--", *base_arguments]
        return [*words, *self.tail]

    def option(self, flag: str) -> Value:
        return dict(self.options).get(flag, False)

    def with_setting(self, setting: Mapping[str, Value]) -> "Learner":
        learner = self
        # Outer options go first, since W replaces the base learner that base.C then reaches.
        for path in sorted(setting, key=lambda path: path.count(".")):
            learner = learner._with_option(path, setting[path])
        return learner

    def _with_option(self, path: str, value: Value) -> "Learner":
        flag, _, inner = path.partition(".")
        if self.base and flag == "base":
            return replace(self, base=self.base._with_option(inner, value))
        if self.base and flag == "W":
            return self if value == self.base.name else replace(self, base=Learner(str(value)))
        if inner:
            value = _with_nested_option(str(self.option(flag)), inner, value)
        others = tuple(option for option in self.options if option[0] != flag)
        return replace(self, options=others if value is False else (*others, (flag, value)))


def filtered(scheme: str, learner: Learner) -> Learner:
    """The learner behind a filter, which then is fitted on each fold's training rows and saved in the model."""
    return Learner(FILTERED, (("F", scheme),), learner)


def _words_of(flag: str, value: Value) -> list[str]:
    return [f"-{flag}", value] if isinstance(value, str) else [f"-{flag}"]


def _with_nested_option(scheme: str, flag: str, value: Value) -> str:
    """Set an option inside an argument that is itself a scheme, such as SMO's kernel."""
    words = split_words(scheme)
    if f"-{flag}" in words:
        start = words.index(f"-{flag}")
        del words[start : start + len(_words_of(flag, value))]
    if value is not False:
        words[1:1] = _words_of(flag, value)
    return join_words(words)
