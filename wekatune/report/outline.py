"""Decides what the page of an output folder says, and in which order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from wekatune.errors import InputError, counted
from wekatune.report import ratios, searches, single, sweeps
from wekatune.report.blocks import Block, Code, Section
from wekatune.report.comparison import against_baseline, comparison, contenders
from wekatune.report.replication import replication
from wekatune.report.resilience import card, resilience
from wekatune.report.resilience_claims import resilience_replication
from wekatune.resilience.corruptions import CORRUPTIONS
from wekatune.resilience.profile import Profile, load_profiles
from wekatune.resilience.slopes import comparisons
from wekatune.study.records import Run, load_runs
from wekatune.study.sweep import Sweep, load_sweeps


@dataclass(frozen=True)
class Outline:
    answer: list[str]
    sections: list[Section]
    runs: list[Run]


def outline(out: Path) -> Outline:
    runs, swept, profiles = load_runs(out), load_sweeps(out), load_profiles(out)
    if not (runs or swept or profiles):
        raise InputError(f"{out}: there are no results here. Run `wekatune tune` first, or name a folder with --out.")
    leading = _leading(runs)
    others = [run for run in runs if run not in leading]
    several = [run for run in runs if run.results[1:]]
    sections: dict[str, Sequence[Block | None]] = {
        "Results": [
            *(block for run in leading if not run.results[1:] for block in single.details(run, run.results[0])),
            ratios.summary_table(several) if several else None,
            *map(ratios.ratio_figure, leading),
            *map(ratios.ratio_table, leading),
            *(ratios.ratio_table(run, folded=True) for run in others),
            ratios.size_table(runs) if runs else None,
        ],
        "Methods compared": [block for run in leading for block in comparison(run, runs)],
        "What the searches saw": [
            *(searches.grid_figure(run, folded=run is not leading[0]) for run in leading),
            *map(searches.votes_table, runs),
        ],
        "Which options matter": [block for each in swept for block in sweeps.sweep_blocks(each)],
        "The boosting study, replicated": replication(runs, swept),
        "As data gets worse": resilience(profiles),
        "The resilience study, replicated": resilience_replication(profiles),
        "Learner profiles": [card(profile) for profile in profiles],
        "How to repeat this": _how_to_repeat(runs, swept, profiles),
    }
    filled = [Section(title, found) for title, blocks in sections.items() if (found := _present(blocks))]
    answer = [*_run_answer(leading, runs), *_sweep_answer(swept), *_profile_answer(profiles)][:3]
    return Outline(answer, filled, runs)


def _present(blocks: Iterable[Block | None]) -> list[Block]:
    return [block for block in blocks if block]


def _leading(runs: Sequence[Run]) -> list[Run]:
    """The latest run, and its method's run of the other stage. Tuning comes first."""
    latest = {run.stage: run for run in runs if run.title == runs[-1].title}
    latest = {run.stage: run for run in runs if run.stage == "tune"} | latest
    return sorted(latest.values(), key=lambda run: run.stage != "tune")


def _run_answer(leading: Sequence[Run], runs: Sequence[Run]) -> list[str]:
    if not runs:
        return []
    run = runs[-1]
    scored = [result for result in run.results if result.scored]
    if len(scored) < 2:
        result = (scored or run.results)[0]
        return [single.estimate(run, result), *([single.rivals(run, result)] if scored else [])]
    tuned, baseline = ratios.Summary.of(scored, "tuned"), ratios.Summary.of(scored, "baseline")
    if tuned.mean is None:
        return [
            "Naive Bayes makes no error on any of these datasets, so no ratio is defined.",
            against_baseline(run),
        ]
    kind = f"{ratios.suite_name(run)} " if leading[1:] else ""
    sentences = [
        f"Over {len(tuned.ratios)} {kind}datasets, {run.title} makes {tuned.mean:.2f} times as many errors as "
        f"Naive Bayes on average, and the baseline {run.heading('baseline')} {baseline.mean:.2f} times as many.",
        against_baseline(run),
    ]
    means = {heading: each.summary.mean or 0 for heading, each in contenders(run, runs).items() if each.role == "tuned"}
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
            return sentences + [f"That is the best here; {worst} fares worst, at {10 * high:+.2f}."] * bool(slopes[1:])
    return []


def _how_to_repeat(runs: Sequence[Run], swept: Sequence[Sweep], profiles: Sequence[Profile]) -> list[Block]:
    records: list[Run | Sweep] = [*runs, *swept]
    made = [each.provenance for each in records] + [r.provenance for p in profiles for r in p.resilience.values()]
    versions = sorted({f"wekatune {each.wekatune}, Weka {each.weka} and Java {each.java}" for each in made})
    rules = [run.plan.rules for run in runs] + [each.rules for each in swept] + [each.rules for each in profiles]
    folds = sorted({f"{each.folds} folds with seed {each.seed}" for each in rules})
    commands = "\n".join(dict.fromkeys(each.command for each in made if each.command))
    text = (
        f"Made with {'; '.join(versions)}, on {'; '.join(folds)}. "
        "The JSON files in runs/ and profiles/ hold each method, its seeds and the data's checksums."
    )
    return [text, Code(commands)] if commands else [text]
