"""Decides what the page of an output folder says, and in which order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from wekatune.core.errors import InputError
from wekatune.experiment.archive import load_runs
from wekatune.experiment.run import Insight, Result, Run
from wekatune.experiment.standings import Standings
from wekatune.experiment.sweep import Sweep, as_shown, load_sweeps
from wekatune.papers.boosting_verdicts import boosting_replication
from wekatune.papers.catalogue import part_of_suite
from wekatune.papers.framing import as_contest
from wekatune.papers.resilience_verdicts import resilience_replication
from wekatune.report.render.blocks import Block, Code, Section, Table
from wekatune.report.sections import analysis, comparison, opening, ratios, rivals, searches, single, sweeps, verdict
from wekatune.report.sections.contest import Contest
from wekatune.report.sections.leaderboard import leaderboard
from wekatune.report.sections.resilience import card, resilience
from wekatune.resampling import CrossValidation
from wekatune.resilience.profile import Profile, load_profiles
from wekatune.search.blending.contest import MOST_FOLDS
from wekatune.search.choice import Rules

_BOOSTING, _RESILIENCE = "The boosting study, replicated", "The resilience study, replicated"
_RESULTS, _METHODS = "Results", "Methods compared"
_Contents = dict[str, Sequence[Block | None]]
"""By the title of each section."""


@dataclass(frozen=True)
class Outline:
    answer: list[str]
    """The paragraphs that open the page."""
    sections: list[Section]
    runs: list[Run]
    further_tables: Sequence[Table] = ()
    """These become files only, since the page has their figures elsewhere."""


def outline(out: Path) -> Outline:
    runs, stored_sweeps, profiles = load_runs(out), load_sweeps(out), load_profiles(out)
    if not (runs or stored_sweeps or profiles):
        raise InputError(f"{out}: there are no results here. Run `wekatune tune` first, or name a folder with --out.")
    tuned, swept = [run for run in runs if run.command != "compare"], as_shown(stored_sweeps)
    contests = [as_contest(run) for run in tuned]
    leading = _leading(contests)
    compared = [Standings.of(run) for run in reversed(runs) if run.command == "compare"]
    comparing = {"Contenders compared": [block for each in compared for block in comparison.comparison_blocks(each)]}
    comparison_leads = bool(runs) and runs[-1].command == "compare"
    focus = None if comparison_leads else _focus(contests)
    boosting, tolerance = boosting_replication(tuned, swept), resilience_replication(profiles)
    contents: _Contents = {
        **(analysis.sections(*focus) if focus else {}),
        **(comparing if comparison_leads else {}),
        _RESULTS: [
            *(analysis.other_methods(*focus[:2]) if focus else ()),
            *_results(leading, contests, focus and focus[0]),
        ],
        _METHODS: [b for each in leading for b in (rivals.means_table(each, tuned), *rivals.tests(each, tuned))],
        "What the searches saw": [
            *(searches.grid_figure(contest, folded=contest is not leading[0]) for contest in leading),
            *(searches.votes_table(each) for each in contests if each.several or not each.run.plan.method.blend),
            *(leaderboard(each.run, each.run.results[0]) for each in contests if not each.several),
        ],
        **comparing,
        "Which options matter": [b for each in swept for b in sweeps.sweep_blocks(each, part_of_suite(each.known_as))],
        _BOOSTING: boosting.blocks if boosting else [],
        "As data gets worse": resilience(profiles),
        _RESILIENCE: tolerance.blocks if tolerance else [],
        "Learner profiles": [card(profile) for profile in profiles],
        "How to repeat this": _how_to_repeat(runs, stored_sweeps, profiles),
    }
    if focus:
        return Outline([" ".join([*verdict.headline(*focus), *verdict.decision(*focus)])], _sections(contents), runs)
    if boosting and tolerance and not comparison_leads and _is_the_studys(contests[-1:]):
        return _of_both_studies([boosting.verdict, tolerance.verdict], contents, contests, runs)
    first = comparison.answer(compared[0]) if comparison_leads else opening.run_answer(leading, contests)
    sentences = [*first, *opening.sweep_answer(swept), *opening.profile_answer(profiles)]
    return Outline([" ".join(sentences[:3])], _sections(contents), runs)


def _sections(contents: _Contents) -> list[Section]:
    return [Section(title, found) for title, blocks in contents.items() if (found := list(filter(None, blocks)))]


def _is_the_studys(latest: Sequence[Contest]) -> bool:
    return any(each.several and all(result.known_as for result in each.run.results) for each in latest)


def _of_both_studies(verdicts: list[str], usual: _Contents, contests: Sequence[Contest], runs: list[Run]) -> Outline:
    """The verdicts come first, the many methods share one table for each suite, and the fine print is folded away."""
    leading, tuned = _leading(contests), [each.run for each in contests]
    brief: _Contents = {
        _BOOSTING: usual[_BOOSTING],
        _RESILIENCE: usual[_RESILIENCE],
        **usual,
        _RESULTS: [
            " ".join(opening.run_answer(leading, contests)),
            ratios.summary_table([each for each in contests if each.several]),
            *map(ratios.ratio_figure, leading),
            *(ratios.ratio_table(each, folded=True) for each in leading),
        ],
        _METHODS: [b for each in leading for b in (rivals.others_table(each, tuned), *rivals.tests(each, tuned))],
    }
    shown = {block.name for blocks in brief.values() for block in blocks if isinstance(block, Table)}
    further = [b for blocks in usual.values() for b in blocks if isinstance(b, Table) and b.name not in shown]
    return Outline(verdicts, _sections({t: list(map(_with_notes_folded, b)) for t, b in brief.items()}), runs, further)


def _with_notes_folded(block: Block | None) -> Block | None:
    return replace(block, notes_folded=not block.folded) if isinstance(block, Table) else block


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


def _folds_of(run: Run) -> CrossValidation | Rules | None:
    if run.command == "compare":
        return run.plan.resampling
    rules = run.plan.rules
    return structs.replace(rules, folds=min(rules.folds, MOST_FOLDS)) if run.plan.method.members else rules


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
