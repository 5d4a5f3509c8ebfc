"""Judges the resilience paper's claims, and how much each verdict depends on the choice of datasets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from wekatune.core.dataset import Floats, Ints
from wekatune.core.errors import counted
from wekatune.metrics import statistics
from wekatune.papers.claims import Claim
from wekatune.papers.stand_ins import STAND_IN
from wekatune.resilience.profile import Profile, Response
from wekatune.resilience.ranking import Ranking
from wekatune.resilience.slopes import Quantity, fitted_line
from wekatune.search.grid.method import GridMethod

_RESAMPLES = 1000
_BOOSTED = "Boosted C5.0"
_TREE = "C5.0 tree"
_NETWORKS = ["MLP", "RBF network"]
RULES = [
    "Ranks are among the ten stand-ins, and 1 is the lowest slope or error.",
    f"Firmness is the share of {_RESAMPLES:,} bootstrap resamples of the datasets that give the same verdict. "
    "Where it is below about 90%, other datasets could well give the opposite.",
]


def resilience_claims(ranking: Ranking, profiles: Sequence[Profile]) -> list[Claim]:
    """The ranking goes by the paper's names for the learners."""
    claims = _with_firmness(_Evidence(ranking).claims, len(ranking.datasets))
    claims.append(_about_the_hidden_layer(profiles))
    return claims


def _with_firmness(judge: Callable[[Ints], Iterable[Claim]], dataset_count: int) -> list[Claim]:
    """Judge on all datasets, then on bootstrap resamples of them. `judge` takes the datasets' positions."""
    claims = list(judge(np.arange(dataset_count)))
    if dataset_count < statistics.FEWEST_DATASETS:
        return claims
    resamples = np.random.default_rng(1).integers(dataset_count, size=(_RESAMPLES, dataset_count))
    verdicts = np.array([claim.holds for claim in claims])
    resampled_verdicts = np.array([[claim.holds for claim in judge(resample)] for resample in resamples])
    agreement = (resampled_verdicts == verdicts).mean(axis=0)
    return [replace(claim, firmness=float(share)) for claim, share in zip(claims, agreement, strict=True)]


class _Evidence:
    """Each learner's figures, in arrays with a row for each dataset, so that any resample is quick to judge."""

    def __init__(self, ranking: Ranking) -> None:
        def slopes(quantity: Quantity) -> dict[str, Floats]:
            return {learner: np.array(ranking.dataset_slopes(learner, quantity)) for learner in ranking.curves}

        self._error_slopes = slopes("errors")
        self._time_slopes = slopes("seconds")
        self._errors = {
            learner: np.array([curve.errors for curve in curves]) for learner, curves in ranking.curves.items()
        }
        self._boosted_nodes = np.array([curve.structure for curve in ranking.curves[_BOOSTED]])
        self._tree_nodes = np.array([curve.structure for curve in ranking.curves[_TREE]])

    def claims(self, datasets: Ints) -> Iterator[Claim]:
        error_slopes = {learner: slopes[datasets].mean() for learner, slopes in self._error_slopes.items()}
        time_slopes = {learner: 1000 * slopes[datasets].mean() for learner, slopes in self._time_slopes.items()}

        yield from _about_tolerance(statistics.ranks(error_slopes))
        yield from _about_boosting(error_slopes, time_slopes)
        yield self._about_tree_size(datasets)
        yield from self._about_errors(datasets)
        text = "Ripper pays for its tolerance in time (the slower half)"
        yield _ranked_within(text, statistics.ranks(time_slopes), ["Ripper"], best=6, worst=10)
        yield self._networks_slow_down_most(datasets)

    def _about_tree_size(self, datasets: Ints) -> Claim:
        ratios = self._boosted_nodes[datasets].mean(axis=0) / self._tree_nodes[datasets].mean(axis=0)
        return Claim(
            "Boosted trees are about the size of a single one (within a quarter)",
            f"{min(ratios):.2f} to {max(ratios):.2f} times a single tree's nodes, by level",
            holds=bool((abs(ratios - 1) <= 0.25).all()),
        )

    def _about_errors(self, datasets: Ints) -> Iterator[Claim]:
        mean_curves = np.array([errors[datasets].mean(axis=0) for errors in self._errors.values()])
        ranks_by_level = []
        for errors_at_level in mean_curves.T.tolist():
            by_learner = dict(zip(self._errors, errors_at_level, strict=True))
            ranks_by_level.append(statistics.ranks(by_learner))

        text = "Boosted trees have the lowest error at every level"
        yield _ranked_at_every_level(text, ranks_by_level, _BOOSTED, best=1, worst=1)
        text = "Naive Bayes has one of the highest errors (the last 3)"
        yield _ranked_at_every_level(text, ranks_by_level, "Naive Bayes", best=8, worst=10)

    def _networks_slow_down_most(self, datasets: Ints) -> Claim:
        """Judged dataset by dataset: a few on which Logistic converges erratically swamp the RBF network's mean."""
        second_steepest = np.sort(list(self._time_slopes.values()), axis=0)[-2]
        counts = {}
        for network in _NETWORKS:
            among_the_steepest = self._time_slopes[network] >= second_steepest
            counts[network] = among_the_steepest[datasets].sum()
        return Claim(
            "The networks slow down most (each is among the two steepest in time, on most datasets)",
            "; ".join(f"{STAND_IN[network]}: on {count} of {len(datasets)}" for network, count in counts.items()),
            holds=all(count > len(datasets) / 2 for count in counts.values()),
        )


def _about_tolerance(ranks: dict[str, int]) -> Iterator[Claim]:
    """The ranks are those of the error slopes."""
    yield _ranked_within("Naive Bayes is the most tolerant", ranks, ["Naive Bayes"], best=1, worst=1)
    yield _ranked_within("Ripper comes second", ranks, ["Ripper"], best=2, worst=2)
    text = "Trees, rules and linear discriminants are in the middle (ranks 3 to 7)"
    yield _ranked_within(text, ranks, [_TREE, "C5.0 rules", "Ltree", "Linear discriminant"], best=3, worst=7)
    text = "Networks and nearest neighbours are the most sensitive"
    yield _ranked_within(text, ranks, [*_NETWORKS, "IB1"], best=8, worst=10)


def _about_boosting(error_slopes: dict[str, float], time_slopes: dict[str, float]) -> Iterator[Claim]:
    yield Claim(
        "Boosting makes a tree slightly more sensitive in error (under twice)",
        f"a slope of {error_slopes[_BOOSTED]:.3f} against {error_slopes[_TREE]:.3f}",
        holds=bool(error_slopes[_TREE] < error_slopes[_BOOSTED] < 2 * error_slopes[_TREE]),
    )
    yield Claim(
        "Boosting makes a tree much more sensitive in time (over 3 times)",
        f"a slope of {time_slopes[_BOOSTED]:.2f} ms against {time_slopes[_TREE]:.2f} ms",
        holds=bool(time_slopes[_BOOSTED] > 3 * time_slopes[_TREE]),
    )


def _ranked_within(text: str, ranks: dict[str, int], learners: Sequence[str], *, best: int, worst: int) -> Claim:
    measured = "; ".join(f"{STAND_IN[learner]}: rank {ranks[learner]}" for learner in learners)
    return Claim(text, measured, holds=all(best <= ranks[learner] <= worst for learner in learners))


def _ranked_at_every_level(
    text: str, ranks_by_level: Sequence[dict[str, int]], learner: str, *, best: int, worst: int
) -> Claim:
    own_ranks = [ranks[learner] for ranks in ranks_by_level]
    measured = f"ranks by level: {', '.join(map(str, own_ranks))}"
    return Claim(text, measured, holds=all(best <= rank <= worst for rank in own_ranks))


def _about_the_hidden_layer(profiles: Sequence[Profile]) -> Claim:
    """Weka's default size is a formula in the number of attributes, so only a tuned size can show anything."""
    text = "The MLP's hidden layer doubles (1.75 times or more)"
    response = _tuned_network(profiles)
    if response is None:
        return Claim(text, "This needs a profile of MultilayerPerceptron with a grid over H", holds=None)
    sizes = np.array([curve.structure for curve in response.curves])

    def judge(datasets: Ints) -> Iterator[Claim]:
        # The chosen sizes are noisy, so the ends of the fitted line stand for the first and the last.
        first, *_, last = fitted_line(response.levels, sizes[datasets].mean(axis=0))
        measured = f"{first:.1f} to {last:.1f} units, chosen by cross-validation on {counted(len(sizes), 'dataset')}"
        yield Claim(text, measured, holds=bool(last >= 1.75 * first))

    [claim] = _with_firmness(judge, len(sizes))
    return claim


def _tuned_network(profiles: Sequence[Profile]) -> Response | None:
    for profile in profiles:
        response = profile.resilience.get("irrelevant")
        method = profile.method
        tunes_its_size = isinstance(method, GridMethod) and method.learner == STAND_IN["MLP"] and "H" in method.grid
        if tunes_its_size and response and response.curves:
            return response
    return None
