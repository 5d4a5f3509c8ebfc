"""The sentences that open the page of several datasets, a sweep or profiles."""

from collections.abc import Sequence

from wekatune.core.errors import counted
from wekatune.experiment.run import BASELINE, METHOD
from wekatune.experiment.sweep import Sweep
from wekatune.report.sections import ratios, rivals, single
from wekatune.report.sections.contest import Contest
from wekatune.resilience.corruptions import CORRUPTIONS
from wekatune.resilience.profile import Profile
from wekatune.resilience.slopes import comparisons


def run_answer(leading: Sequence[Contest], contests: Sequence[Contest]) -> list[str]:
    if not contests:
        return []
    run = contests[-1].run
    scored = [result for result in run.results if result.scored]
    if len(scored) < 2:
        result = (scored or run.results)[0]
        return [single.estimate(run, result), *([single.rivals(run, result)] if scored else [])]
    tuned, baseline = ratios.Summary.of(scored, METHOD), ratios.Summary.of(scored, BASELINE)
    if tuned.mean is None:
        return [
            "Naive Bayes makes no error on any of these datasets, so no ratio is defined.",
            rivals.against_baseline(run),
        ]
    kind = f"{contests[-1].suite} " if len(leading) > 1 else ""
    sentences = [
        f"Over {len(tuned.ratios)} {kind}datasets, {run.title} makes {tuned.mean:.2f} times as many errors as "
        f"Naive Bayes on average, and the baseline {run.heading(BASELINE)} {baseline.mean:.2f} times as many.",
        rivals.against_baseline(run),
    ]
    field = rivals.rivals(run, [each.run for each in contests])
    means = {heading: each.summary.mean or 0 for heading, each in field.items() if each.at == METHOD}
    if len(means) > 1:
        best = min(means, key=means.__getitem__)
        sentences.append(f"Of the {len(means)} methods run here, {best} has the lowest mean ratio, {means[best]:.2f}.")
    return sentences


def sweep_answer(swept: Sequence[Sweep]) -> list[str]:
    effects = [(c.option, 100 * c.effect) for sweep in swept[:1] for c in sweep.ranked if c.effect is not None]
    if not effects:
        return ["Weka refused every value that was swept."] if swept else []
    (first, most), (last, least) = effects[0], effects[-1]
    sentences = [f"For {swept[0].learner}, {first} moves the mean error by {most:.1f} points."]
    return sentences + [f"{last} matters least, at {least:.1f}."] * (last != first)


def profile_answer(profiles: Sequence[Profile]) -> list[str]:
    for name, corruption in CORRUPTIONS.items():
        for found in comparisons(profiles, name):
            slopes = sorted(found.slopes("errors").items(), key=lambda item: item[1])
            (best, low), (worst, high) = slopes[0], slopes[-1]
            sentences = [
                f"Over {counted(len(found.datasets), 'dataset')}, the error of {best} changes by {10 * low:+.2f} "
                f"points for every 10{corruption.level_means}."
            ]
            return sentences + [f"That is the best here; {worst} fares worst, at {10 * high:+.2f}."] * (len(slopes) > 1)
    return []
