"""The sentences that open the page of several datasets, a sweep or profiles."""

from collections.abc import Sequence

from wekatune.core.errors import counted
from wekatune.experiment.plan import BASELINE, METHOD
from wekatune.experiment.record import Run
from wekatune.experiment.sweep_record import Sweep
from wekatune.report.model import single
from wekatune.report.suite import ratios, rivals
from wekatune.report.suite.suite_run import SuiteRun
from wekatune.resilience.corruptions import CORRUPTIONS
from wekatune.resilience.profile import Profile
from wekatune.resilience.ranking import widest_rankings


def run_answer(leading: Sequence[SuiteRun], suite_runs: Sequence[SuiteRun]) -> list[str]:
    if not suite_runs:
        return []
    run = suite_runs[-1].run
    scored = [result for result in run.results if result.scored]
    if not scored:
        return [single.estimate(run, run.results[0])]
    if len(scored) == 1:
        return [single.estimate(run, scored[0]), single.baseline_errors(run, scored[0])]

    tuned = ratios.Summary.of(scored, METHOD)
    baseline = ratios.Summary.of(scored, BASELINE)
    if tuned.mean is None:
        return [
            "Naive Bayes makes no error on any of these datasets, so no ratio is defined.",
            rivals.against_baseline(run),
        ]
    datasets = f"{suite_runs[-1].suite} datasets" if len(leading) > 1 else "datasets"
    sentences = [
        f"Over {len(tuned.ratios)} {datasets}, {run.title} makes {tuned.mean:.2f} times as many errors as "
        f"Naive Bayes on average, and the baseline {run.heading(BASELINE)} {baseline.mean:.2f} times as many.",
        rivals.against_baseline(run),
    ]
    return sentences + _best_method(run, [each.run for each in suite_runs])


def _best_method(latest: Run, runs: Sequence[Run]) -> list[str]:
    methods = {heading: rival for heading, rival in rivals.rivals(latest, runs).items() if rival.position == METHOD}
    if len(methods) < 2:
        return []
    means = {heading: rival.summary.mean or 0 for heading, rival in methods.items()}
    best = min(means, key=lambda heading: means[heading])
    return [f"Of the {len(means)} methods run here, {best} has the lowest mean ratio, {means[best]:.2f}."]


def sweep_answer(sweeps: Sequence[Sweep]) -> list[str]:
    """The options that matter most and least in the first sweep."""
    if not sweeps:
        return []
    sweep = sweeps[0]
    effects = [(curve.option, 100 * curve.effect) for curve in sweep.ranked if curve.effect is not None]
    if not effects:
        return ["Weka refused every value that was swept."]
    strongest, largest_effect = effects[0]
    weakest, smallest_effect = effects[-1]
    sentences = [f"For {sweep.learner}, {strongest} moves the mean error by {largest_effect:.1f} points."]
    if weakest != strongest:
        sentences.append(f"{weakest} matters least, at {smallest_effect:.1f}.")
    return sentences


def profile_answer(profiles: Sequence[Profile]) -> list[str]:
    """The most and the least tolerant learner, for the first corruption that has a ranking."""
    rankings = widest_rankings(profiles, list(CORRUPTIONS))
    if not rankings:
        return []
    ranking = rankings[0]
    slopes = ranking.slopes("errors")
    learners = sorted(slopes, key=lambda learner: slopes[learner])
    best = learners[0]
    worst = learners[-1]
    sentences = [
        f"Over {counted(len(ranking.datasets), 'dataset')}, the error of {best} changes by {10 * slopes[best]:+.2f} "
        f"points for every 10{CORRUPTIONS[ranking.corruption].level_unit}."
    ]
    if worst != best:
        sentences.append(f"That is the best here; {worst} fares worst, at {10 * slopes[worst]:+.2f}.")
    return sentences
