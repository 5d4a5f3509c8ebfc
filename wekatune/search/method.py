"""A method: a learner, a grid and a way to choose, or a portfolio to combine. Plain data, kept as TOML."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import chain, count
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec.structs import replace

from wekatune.backends.weka import learners, words
from wekatune.core.errors import InputError, near_match
from wekatune.core.learner import Learner, without_packages
from wekatune.core.metrics import find_metric
from wekatune.core.options import Axis
from wekatune.data.text import read_text
from wekatune.search.grid import Grid, resolve, settings, spelled_out

VERSION = 1
DEFAULT = "l5"
Scalar = str | int | float | bool
_BUILT_IN = files("wekatune.search") / "methods"


class Member(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A learner in a portfolio."""

    name: str
    learner: str
    # The sizes past which it is too slow.
    max_rows: int | None = None
    max_inputs: int | None = None
    """Attributes, with a nominal one counted once a label."""
    max_cells: int | None = None
    """Rows times attributes times classes."""
    min_rows: int | None = None
    """With fewer, it does not repay its time."""
    # How a blend suits it to the data.
    sample: Annotated[int, msgspec.Meta(ge=1)] | None = None
    """The most rows that it is fitted on."""
    labels: Annotated[int, msgspec.Meta(ge=2)] | None = None
    """The most labels of one attribute that it sees. The rarer ones are merged."""
    gamma: Annotated[float, msgspec.Meta(gt=0)] | None = None
    """For an RBF kernel: its G, times the data's spread."""
    growth: Annotated[float, msgspec.Meta(ge=1)] = 1.2
    """Its time grows with the rows to this power."""


class Method(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    version: int
    name: str = ""
    title: str = ""
    """The name in table headings."""
    learner: str = ""
    grid: dict[str, Scalar | list[Scalar]] = msgspec.field(default_factory=dict)
    members: tuple[Member, ...] = ()
    blend: bool = False
    """Whether the members' weights are fitted together, as `auto` does it, or set by each one's own score."""
    metric: str = "error"
    budget: Annotated[int, msgspec.Meta(ge=1)] | None = None

    @property
    def heading(self) -> str:
        return self.title or self.name

    @property
    def is_outside(self) -> bool:
        """A method from outside Weka has only a name, and is known by its predictions."""
        return not (self.learner or self.members)

    @property
    def reads_text(self) -> bool:
        texts = filter(None, [self.learner, *(member.learner for member in self.members)])
        return any(words.reads_text(learners.parse(text)) for text in texts)

    def parsed_learner(self) -> Learner:
        return learners.parse(self.learner)

    def parsed_grid(self) -> Grid:
        return resolve(self.parsed_learner(), self.grid)

    def renamed(self, suffix: str) -> "Method":
        return replace(self, name=f"{self.name}-{suffix}", title=f"{self.heading} {suffix}")

    def check(self) -> None:
        """Refuse a wrong name or option before any work."""
        find_metric(self.metric)
        for text in filter(None, [self.learner, *(member.learner for member in self.members)]):
            if refusal := learners.refusal(learners.parse(text)):
                remedy = "" if "packages install" in refusal else " Correct the learner's options."
                raise InputError(f"Weka refuses {text}: {refusal.rstrip('.')}.{remedy}")
        if self.grid:
            settings(self.parsed_grid(), self.budget)


@cache
def built_in_names() -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in _BUILT_IN.iterdir() if file.name.endswith(".toml"))


@cache
def _built_in(name: str) -> Method:
    return _decode((_BUILT_IN / f"{name}.toml").read_text(), Path(name))


def load_method(name_or_file: str | Path) -> Method:
    if (name := str(name_or_file).lower()) in built_in_names():
        return _built_in(name)
    if not (path := Path(name_or_file)).is_file():
        raise InputError(f"{path} is neither a built-in method nor a file. {near_match(name, built_in_names())}")
    return _decode(read_text(path), path)


def _decode(text: str, path: Path) -> Method:
    try:
        fields = {"version": VERSION, "name": path.stem} | msgspec.toml.decode(text)
        if isinstance(fields["version"], int) and fields["version"] > VERSION:
            raise InputError(f"{path}: format {fields['version']} comes from a newer wekatune. Upgrade to open it.")
        method = msgspec.convert(fields | {"grid": _dotted(fields.get("grid", {}))}, Method)
    except msgspec.DecodeError as error:
        raise InputError(
            f"{path}: {error}. A method file is TOML with `learner` and a [grid], or with [[members]]."
        ) from error
    if bool(method.learner) == bool(method.members) or (method.members and method.grid):
        raise InputError(f"{path}: give either `learner` with an optional [grid], or [[members]].")
    if not method.blend and any(each.sample or each.labels or each.gamma for each in method.members):
        raise InputError(f"{path}: `sample`, `labels` and `gamma` need `blend = true`. Add that, or remove them.")
    if odd := next((each.name for each in method.members if each.gamma and "RBFKernel" not in each.learner), None):
        raise InputError(f"{path}: {odd} has a `gamma` and no RBFKernel. Remove it, or give SMO -K RBFKernel.")
    if len({member.name for member in method.members}) < len(method.members):
        raise InputError(f"{path}: two members have the same name. Give each its own.")
    return method


def _dotted(grid: object) -> object:
    """TOML reads the key base.C as a table inside a table."""
    if not isinstance(grid, dict):
        return grid
    flat: dict[str, object] = {}
    for path, values in grid.items():
        inner = _dotted(values)
        flat |= {f"{path}.{key}": each for key, each in inner.items()} if isinstance(inner, dict) else {path: values}
    return flat


def method_for(text: str) -> Method:
    """A method by name or file, or else a learner used as it stands."""
    if text.lower() in built_in_names() or text.lower().endswith(".toml"):
        return load_method(text)
    learners.parse(text)  # an empty text would pass for a method from outside
    return Method(VERSION, name=without_packages(" ".join(text.split())), learner=text)


def with_distinct_names(methods: Sequence[Method]) -> list[Method]:
    """A name that is taken, as by two files called tree.toml, gets a number."""
    named: list[Method] = []
    for method in methods:
        versions = chain([method], (method.renamed(str(number)) for number in count(2)))
        named.append(next(v for v in versions if all(v.name != n.name and v.heading != n.heading for n in named)))
    return named


def compose(
    method: str | Path | Method | None = None,
    learner: str | None = None,
    axes: Mapping[str, Axis] | None = None,
    metric: str | None = None,
    budget: int | None = None,
) -> Method:
    """The method that a set of arguments describes. A changed method gets a changed name."""
    if method and learner is not None:
        raise InputError("Both a method and a learner are given. Drop one; --grid works with either.")
    if learner is not None:
        chosen = method_for(learner)
    else:
        chosen = method if isinstance(method, Method) else load_method(method or DEFAULT)
    if axes:
        if chosen.members:
            raise InputError(f"{chosen.name} combines several learners and has no grid. Drop --grid.")
        given = {path: list[Scalar](spelled_out(path, axis)) for path, axis in axes.items()}
        chosen = replace(chosen.renamed("tuned" if not chosen.grid else "custom"), grid=chosen.grid | given)
    if metric and (name := find_metric(metric).name) != chosen.metric:
        chosen = replace(chosen.renamed(name), metric=name)
    if budget is not None:
        chosen = replace(chosen, budget=budget)
    chosen.check()
    return chosen
