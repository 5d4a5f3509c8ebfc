"""Decides what the page of an output folder says, and in which order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from wekatune.core.errors import InputError, counted
from wekatune.experiment.archive import load_runs
from wekatune.experiment.run import BASELINE, METHOD, Insight, Result, Run
from wekatune.experiment.standings import Standings
from wekatune.experiment.sweep import Sweep, load_sweeps
from wekatune.papers.boosting_verdicts import replication
from wekatune.papers.catalogue import part_of_suite
from wekatune.papers.framing import as_contest
from wekatune.papers.resilience_verdicts import resilience_replication
from wekatune.report.render.blocks import Block, Code, Section
from wekatune.report.sections import analysis, comparison, ratios, rivals, searches, single, sweeps, verdict
from wekatune.report.sections.contest import Contest
from wekatune.report.sections.leaderboard import leaderboard
from wekatune.report.sections.resilience import card, resilience
from wekatune.resampling import CrossValidation
from wekatune.resilience.corruptions import CORRUPTIONS
from wekatune.resilience.profile import Profile, load_profiles
from wekatune.resilience.slopes import comparisons
from wekatune.search.blending.contest import MOST_FOLDS
from wekatune.search.choice import Rules


@dataclass(frozen=True)
class Outline:
    answer: list[str]
    sections: list[Section]
    runs: list[Run]


def outline(out: Path) -> Outline:
    runs, swept, profiles = load_runs(out), load_sweeps(out), load_profiles(out)
    if not (runs or swept or profiles):
        raise InputError(f"{out}: there are no results here. Run `wekatune tune` first, or name a folder with --out.")
    tuned = [run for run in runs if run.command != "compare"]
    contests = [as_contest(run) for run in tuned]
    leading = _leading(contests)
    compared = [Standings.of(run) for run in reversed(runs) if run.command == "compare"]
    comparing = {"Contenders compared": [block for each in compared for block in comparison.comparison_blocks(each)]}
    comparison_leads = bool(runs) and runs[-1].command == "compare"
    focus = None if comparison_leads else _focus(contests)
    sections: dict[str, Sequence[Block | None]] = {
        **(analysis.sections(*focus) if focus else {}),
        **(comparing if comparison_leads else {}),
        "Results": [
            *(analysis.other_methods(*focus[:2]) if focus else ()),
            *_results(leading, contests, focus and focus[0]),
        ],
        "Methods compared": [block for contest in leading for block in rivals.side_by_side(contest, tuned)],
        "What the searches saw": [
            *(searches.grid_figure(contest, folded=contest is not leading[0]) for contest in leading),
            *(searches.votes_table(each) for each in contests if each.several or not each.run.plan.method.blend),
            *(leaderboard(each.run, each.run.results[0]) for each in contests if not each.several),
        ],
        **comparing,
        "Which options matter": [b for each in swept for b in sweeps.sweep_blocks(each, part_of_suite(each.known_as))],
        "The boosting study, replicated": replication(tuned, swept),
        "As data gets worse": resilience(profiles),
        "The resilience study, replicated": resilience_replication(profiles),
        "Learner profiles": [card(profile) for profile in profiles],
        "How to repeat this": _how_to_repeat(runs, swept, profiles),
    }
    filled = [Section(title, found) for title, blocks in sections.items() if (found := _present(blocks))]
    if focus:
        return Outline([*verdict.headline(*focus), *verdict.decision(*focus)], filled, runs)
    opening = comparison.answer(compared[0]) if comparison_leads else _run_answer(leading, contests)
    return Outline([*opening, *_sweep_answer(swept), *_profile_answer(profiles)][:3], filled, runs)


def _present(blocks: Iterable[Block | None]) -> list[Block]:
    return [block for block in blocks if block]


def _leading(contests: Sequence[Contest]) -> list[Contest]:
    """The latest run, and its method's run of the other command. Tuning comes first."""
    latest = {each.run.command: each for each in contests if each.run.title == contests[-1].run.title}
    latest = {each.run.command: each for each in contests if each.run.command == "tune"} | latest
    return sorted(latest.values(), key=lambda each: each.run.command != "tune")


def _focus(contests: Sequence[Contest]) -> tuple[Run, Result, Insight] | None:
    """The latest run, if it looked closely at one dataset."""
    for run in (contest.run for contest in contests[-1:]):
        if insight := run.results[0].insight:
            return run, run.results[0], insight
    return None


def _results(leading: Sequence[Contest], contests: Sequence[Contest], told: Run | None) -> list[Block | None]:
    """`told` has its own sections above."""
    alone = [contest.run for contest in leading if not contest.several and not told]
    suites = [contest for contest in contests if contest.several]
    return [
        *(block for run in alone for block in single.details(run, run.results[0])),
        ratios.summary_table(suites) if suites else None,
        *(ratios.ratio_figure(contest) for contest in leading if contest.several or not told),
        *map(ratios.ratio_table, leading),
        *(ratios.ratio_table(contest, folded=True) for contest in contests if contest not in leading),
        ratios.size_table(contests) if contests else None,
    ]


def _run_answer(leading: Sequence[Contest], contests: Sequence[Contest]) -> list[str]:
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


def _sweep_answer(swept: Sequence[Sweep]) -> list[str]:
    effects = [(c.option, 100 * c.effect) for sweep in swept[:1] for c in sweep.ranked if c.effect is not None]
    if not effects:
        return ["Weka refused every value that was swept."] if swept else []
    (first, most), (last, least) = effects[0], effects[-1]
    sentences = [f"For {swept[0].learner}, {first} moves the mean error by {most:.1f} points."]
    return sentences + [f"{last} matters least, at {least:.1f}."] * (last != first)


def _profile_answer(profiles: Sequence[Profile]) -> list[str]:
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


def _folds_of(run: Run) -> CrossValidation | Rules | None:
    if run.command == "compare":
        return run.plan.resampling
    rules = run.plan.rules
    return replace(rules, folds=min(rules.folds, MOST_FOLDS)) if run.plan.method.members else rules


def _how_to_repeat(runs: Sequence[Run], swept: Sequence[Sweep], profiles: Sequence[Profile]) -> list[Block]:
    records: list[Run | Sweep] = [*runs, *swept]
    made = [each.provenance for each in records] + [r.provenance for p in profiles for r in p.resilience.values()]
    versions = sorted({f"wekatune {each.wekatune}, Weka {each.weka} and Java {each.java}" for each in made})
    rules = [_folds_of(run) for run in runs] + [each.rules for each in swept] + [each.rules for each in profiles]
    folds = sorted({f"{each.folds} folds with seed {each.seed}" for each in rules if each})
    commands = "\n".join(dict.fromkeys(each.command for each in made if each.command))
    text = (
        f"Made with {'; '.join(versions)}, on {'; '.join(folds)}. "
        "The JSON files in runs/ and profiles/ hold each method, its seeds and the data's checksums."
    )
    return [text, Code(commands)] if commands else [text]
