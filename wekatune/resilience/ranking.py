"""Groups learners' curves so that the learners are only ever ranked on the same datasets."""

from collections.abc import Sequence
from dataclasses import dataclass

from wekatune.resilience.profile import Curve, Profile, Response
from wekatune.resilience.slopes import Quantity, mean_curve, slope


@dataclass(frozen=True)
class Ranking:
    """Learners' curves for one corruption, on the datasets that all of them finished."""

    corruption: str
    levels: list[int]
    datasets: list[str]
    curves: dict[str, list[Curve]]
    """By learner, then by dataset."""

    def slopes(self, quantity: Quantity) -> dict[str, float]:
        """The slope of each learner's mean curve."""
        return {learner: slope(self.levels, mean_curve(curves, quantity)) for learner, curves in self.curves.items()}

    def dataset_slopes(self, learner: str, quantity: Quantity) -> list[float]:
        """One learner's slope on each dataset. Their mean is the slope of the mean curve."""
        return [slope(self.levels, getattr(curve, quantity)) for curve in self.curves[learner]]


def rankings(profiles: Sequence[Profile], corruption: str) -> list[Ranking]:
    """One for each set of datasets that was run, largest first.

    A learner that was run on a few datasets thus meets the others there, and does not shrink their ranking.
    Where a learner missed some, the learners that missed none are also ranked on all.
    """
    responses = {each.name: each.resilience[corruption] for each in profiles if corruption in each.resilience}
    dataset_sets = {response.attempted for response in responses.values()}
    found = []
    for datasets in sorted(dataset_sets, key=lambda names: (-len(names), sorted(names))):
        attempted_all = {learner: each for learner, each in responses.items() if each.attempted >= datasets}
        missed_none = {learner: each for learner, each in attempted_all.items() if datasets.isdisjoint(each.missed)}
        found.append(_on_common_datasets(corruption, attempted_all, datasets))
        if 1 < len(missed_none) < len(attempted_all):
            found.append(_on_common_datasets(corruption, missed_none, datasets))
    return [ranking for ranking in found if ranking]


def widest_rankings(profiles: Sequence[Profile], corruptions: Sequence[str]) -> list[Ranking]:
    """For each corruption that has any ranking, the one over the most datasets."""
    by_corruption = [rankings(profiles, corruption) for corruption in corruptions]
    return [found[0] for found in by_corruption if found]


def _on_common_datasets(corruption: str, responses: dict[str, Response], datasets: frozenset[str]) -> Ranking | None:
    """A learner that finished none of the datasets is left out. Datasets match by name and checksum."""
    finished = {}
    for learner, response in responses.items():
        by_dataset = {(curve.dataset, curve.checksum): curve for curve in response.curves if curve.dataset in datasets}
        if by_dataset:
            finished[learner] = by_dataset
    if not finished:
        return None

    first = next(iter(finished))
    common = sorted(set(finished[first]).intersection(*finished.values()))
    if not common:
        return None
    curves = {learner: [by_dataset[key] for key in common] for learner, by_dataset in finished.items()}
    return Ranking(corruption, responses[first].levels, [name for name, _ in common], curves)
