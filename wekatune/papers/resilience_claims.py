"""Judges the resilience paper's claims, and how much each verdict depends on the choice of datasets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from wekatune.core.dataset import Floats, Ints
from wekatune.core.errors import counted
from wekatune.experiment import statistics
from wekatune.papers.claims import Claim
from wekatune.papers.stand_ins import STAND_IN
from wekatune.resilience.profile import Profile, Response
from wekatune.resilience.slopes import Comparison, fitted_line

_RESAMPLES = 1000
_BOOSTED, _TREE = "Boosted C5.0", "C5.0 tree"
_NETWORKS = ["MLP", "RBF network"]
RULES = [
    "Ranks are among the ten stand-ins, and 1 is the lowest slope or error.",
    f"Firmness is the share of {_RESAMPLES:,} bootstrap resamples of the datasets that give the same verdict. "
    "Where it is below about 90%, other datasets could well give the opposite.",
]


def resilience_claims(ours: Comparison, profiles: Sequence[Profile]) -> list[Claim]:
    """`ours` goes by the paper's names for the learners."""
    return [*_with_firmness(_Figures(ours).claims, len(ours.datasets)), _about_the_hidden_layer(profiles)]


def _with_firmness(judge: Callable[[Ints], Iterable[Claim]], datasets: int) -> list[Claim]:
    """`judge` takes the positions of the datasets to go by."""
    claims = list(judge(np.arange(datasets)))
    if datasets < statistics.FEWEST_DATASETS:
        return claims
    draws = np.random.default_rng(1).integers(datasets, size=(_RESAMPLES, datasets))
    agreeing = np.array([[claim.holds for claim in judge(draw)] for draw in draws]) == [c.holds for c in claims]
    return [replace(claim, firmness=float(share)) for claim, share in zip(claims, agreeing.mean(axis=0), strict=True)]


class _Figures:
    """By learner, each with a row for each dataset."""

    def __init__(self, ours: Comparison) -> None:
        def slopes(measure: str) -> dict[str, Floats]:
            return {name: np.array(ours.dataset_slopes(name, measure)) for name in ours.curves}

        self._error_slopes, self._time_slopes = slopes("errors"), slopes("seconds")
        self._errors = {name: np.array([each.errors for each in curves]) for name, curves in ours.curves.items()}
        self._nodes = [np.array([each.structure for each in ours.curves[name]]) for name in (_BOOSTED, _TREE)]

    def claims(self, datasets: Ints) -> Iterator[Claim]:
        errors = {name: each[datasets].mean() for name, each in self._error_slopes.items()}
        times = {name: 1000 * each[datasets].mean() for name, each in self._time_slopes.items()}
        tolerance, speed = statistics.ranks(errors), statistics.ranks(times)

        yield _ranked("Naive Bayes is the most tolerant", tolerance, ["Naive Bayes"], 1, 1)
        yield _ranked("Ripper comes second", tolerance, ["Ripper"], 2, 2)
        middle = [_TREE, "C5.0 rules", "Ltree", "Linear discriminant"]
        yield _ranked("Trees, rules and linear discriminants are in the middle (ranks 3 to 7)", tolerance, middle, 3, 7)
        sensitive = [*_NETWORKS, "IB1"]
        yield _ranked("Networks and nearest neighbours are the most sensitive", tolerance, sensitive, 8, 10)
        yield Claim(
            "Boosting makes a tree slightly more sensitive in error (under twice)",
            f"a slope of {errors[_BOOSTED]:.3f} against {errors[_TREE]:.3f}",
            bool(errors[_TREE] < errors[_BOOSTED] < 2 * errors[_TREE]),
        )
        yield Claim(
            "Boosting makes a tree much more sensitive in time (over 3 times)",
            f"a slope of {times[_BOOSTED]:.2f} ms against {times[_TREE]:.2f} ms",
            bool(times[_BOOSTED] > 3 * times[_TREE]),
        )
        member, single = (nodes[datasets].mean(axis=0) for nodes in self._nodes)
        yield Claim(
            "Boosted trees are about the size of a single one (within a quarter)",
            f"{min(member / single):.2f} to {max(member / single):.2f} times a single tree's nodes, by level",
            bool((abs(member / single - 1) <= 0.25).all()),
        )
        means = np.array([each[datasets].mean(axis=0) for each in self._errors.values()])
        by_level = [statistics.ranks(dict(zip(self._errors, level, strict=True))) for level in means.T.tolist()]
        yield _at_every_level("Boosted trees have the lowest error at every level", by_level, _BOOSTED, 1, 1)
        yield _at_every_level("Naive Bayes has one of the highest errors (the last 3)", by_level, "Naive Bayes", 8, 10)
        yield _ranked("Ripper pays for its tolerance in time (the slower half)", speed, ["Ripper"], 6, 10)
        yield self._networks_slow_down_most(datasets)

    def _networks_slow_down_most(self, datasets: Ints) -> Claim:
        """Dataset by dataset: a few on which Logistic converges erratically swamp the RBF network's mean slope."""
        second_steepest = np.sort(list(self._time_slopes.values()), axis=0)[-2]
        counts = {name: (self._time_slopes[name] >= second_steepest)[datasets].sum() for name in _NETWORKS}
        return Claim(
            "The networks slow down most (each is among the two steepest in time, on most datasets)",
            "; ".join(f"{STAND_IN[name]}: on {count} of {len(datasets)}" for name, count in counts.items()),
            all(2 * count > len(datasets) for count in counts.values()),
        )


def _ranked(text: str, ranks: dict[str, int], names: Sequence[str], low: int, high: int) -> Claim:
    measured = "; ".join(f"{STAND_IN[name]}: rank {ranks[name]}" for name in names)
    return Claim(text, measured, all(low <= ranks[name] <= high for name in names))


def _at_every_level(text: str, by_level: Sequence[dict[str, int]], name: str, low: int, high: int) -> Claim:
    ranks = [level[name] for level in by_level]
    return Claim(text, f"ranks by level: {', '.join(map(str, ranks))}", all(low <= rank <= high for rank in ranks))


def _about_the_hidden_layer(profiles: Sequence[Profile]) -> Claim:
    """Weka's default size is a formula in the number of attributes, so only a tuned size can show anything."""
    text = "The MLP's hidden layer doubles (1.75 times or more)"
    if not (response := _tuned_network(profiles)):
        return Claim(text, "This needs a profile of MultilayerPerceptron with a grid over H", None)
    sizes = np.array([curve.structure for curve in response.curves])

    def judge(datasets: Ints) -> Iterator[Claim]:
        first, *_, last = fitted_line(response.levels, sizes[datasets].mean(axis=0))  # since each choice is noisy
        measured = f"{first:.1f} to {last:.1f} units, chosen by cross-validation on {counted(len(sizes), 'dataset')}"
        yield Claim(text, measured, bool(last >= 1.75 * first))

    return _with_firmness(judge, len(sizes))[0]


def _tuned_network(profiles: Sequence[Profile]) -> Response | None:
    for profile in profiles:
        response = profile.resilience.get("irrelevant")
        if profile.method.learner == STAND_IN["MLP"] and "H" in profile.method.grid and response and response.curves:
            return response
    return None
