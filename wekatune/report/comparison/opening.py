"""The sentences that open a comparison's page: who leads, and every difference that is beyond chance."""

from wekatune.core.errors import counted, listed
from wekatune.experiment.standings import Standings, Verdict
from wekatune.metrics import statistics
from wekatune.report import significance
from wekatune.report.comparison.headings import headings_of

_MOST_NAMED = 3


def answer(standings: Standings) -> str:
    """One paragraph, for one measure."""
    title = standings.measure.title
    if not standings.complete:
        return f"No dataset has a score by {title} for every contender."
    run = standings.run
    headings = headings_of(run.plan.contenders)
    ranks = statistics.mean_ranks(standings.losses)
    leaders = [headings[name] for name, rank in ranks.items() if rank == min(ranks.values())]

    where = counted(len(standings.complete), "dataset") if len(run.results) > 1 else run.results[0].dataset
    verb = "share" if len(leaders) > 1 else "has"
    field = counted(len(headings), "contender")
    sentences = [f"Of {field} on {where}, {listed(leaders, _MOST_NAMED)} {verb} the best rank by {title}."]
    if len(headings) > 1:
        sentences += _against_the_first(standings, headings)
    if friedman := statistics.friedman(standings.losses):
        sentences.append(significance.friedman_verdict(friedman))
    return " ".join(sentences)


def _against_the_first(standings: Standings, headings: dict[str, str]) -> list[str]:
    first = next(iter(headings.values()))
    sentences = []
    if winners := _those_that_are("better", standings, headings):
        sentences.append(f"Significantly better than {first}: {winners}.")
    if losers := _those_that_are("worse", standings, headings):
        sentences.append(f"Significantly worse{'' if winners else f' than {first}'}: {losers}.")
    return sentences or [f"None differs significantly from {first}."]


def _those_that_are(verdict: Verdict, standings: Standings, headings: dict[str, str]) -> str:
    """Those with most such datasets first, each with where."""
    results = standings.run.results
    datasets = {
        name: [result.dataset for result, score in zip(results, scores, strict=True) if score.verdict == verdict]
        for name, scores in standings.scores.items()
    }
    phrases = []
    for name in sorted(filter(datasets.get, datasets), key=lambda name: -len(datasets[name])):
        where = datasets[name][0] if len(datasets[name]) == 1 else counted(len(datasets[name]), "dataset")
        phrases.append(f"{headings[name]} ({where})" if len(results) > 1 else headings[name])
    return listed(phrases, _MOST_NAMED)
