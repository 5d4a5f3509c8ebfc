"""Decides what the page of an output folder says, and in which order."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wekatune.core.errors import InputError, counted, listed
from wekatune.experiment.archive import load_runs
from wekatune.experiment.record import Command, ModelAnalysis, Result, Run
from wekatune.experiment.standings import Standings
from wekatune.experiment.sweep_record import SWEEPS, Sweep, merged_sweeps
from wekatune.report import cross_validation, opening, sweeps
from wekatune.report.comparison import opening as comparison_opening
from wekatune.report.comparison.headings import headings_of
from wekatune.report.comparison.tables import comparison_blocks
from wekatune.report.model import analysis, confusion, first_screen, single, subgroups
from wekatune.report.model.leaderboard import leaderboard
from wekatune.report.render.blocks import Block, Code, ReportTable, Section
from wekatune.report.resilience.profiles import card, resilience
from wekatune.report.suite import ratios, rivals, searches
from wekatune.report.suite.suite_run import SuiteRun
from wekatune.resilience.profile import Profile, load_profiles
from wekatune.search.blend.method import Blend

# The titles of the sections that a study's page adds to or rearranges.
RESULTS = "Results"
METHODS = "Methods compared"
OPTIONS = "Which options matter"
RESILIENCE = "As data gets worse"
_CONTENDERS = "Contenders compared"
_MOST_OPENING_SENTENCES = 3
_MOST_IN_A_TITLE = 3

Contents = dict[str, list[Block]]
"""Each section's blocks, by its title. A section without any is not shown."""
SweepRemarks = Callable[[Sweep], list[str]]


@dataclass(frozen=True)
class Records:
    """All that an output folder has stored."""

    runs: list[Run]
    """Oldest first."""
    sweeps: list[Sweep]
    profiles: list[Profile]

    @classmethod
    def load(cls, out: Path) -> Self:
        records = cls(load_runs(out), SWEEPS.load(out), load_profiles(out))
        if not (records.runs or records.sweeps or records.profiles):
            raise InputError(
                f"{out}: there are no results here. Run `wekatune tune` first, or name a folder with --out."
            )
        return records

    @property
    def tuning_runs(self) -> list[Run]:
        """Those of `tune` and `evaluate`."""
        return [run for run in self.runs if run.is_tuning]

    def of(self, command: Command) -> list[Run]:
        return [run for run in self.runs if run.command == command]

    @property
    def latest_command(self) -> Command | None:
        return self.runs[-1].command if self.runs else None


@dataclass(frozen=True)
class Outline:
    title: str
    answer: Sequence[Block]
    """What opens the page."""
    contents: Contents
    runs: list[Run]
    further_tables: Sequence[ReportTable] = ()
    """These become files only, since the page has their figures elsewhere."""

    @property
    def sections(self) -> list[Section]:
        return [Section(title, blocks) for title, blocks in self.contents.items() if blocks]


def outline(records: Records, suite_runs: Sequence[SuiteRun], remarks_on: SweepRemarks) -> Outline:
    """The latest run leads. `suite_runs` are the records' tuning runs, and like `remarks_on` may name a study."""
    leading = leading_runs(suite_runs)
    swept = merged_sweeps(records.sweeps)
    comparisons = records.of("compare")[::-1]
    focus = _analysed_model(records)

    contents: Contents = {}
    if focus:
        contents |= analysis.sections(*focus)
    elif records.latest_command == "cv":
        contents |= cross_validation.sections(records.runs[-1])
    elif records.latest_command == "compare":
        contents[_CONTENDERS] = []  # holds its place at the top
    if len(records.of("cv")) > 1 or records.latest_command != "cv":
        contents["Cross-validations"] = present([cross_validation.overview(records.of("cv"))])
    contents[RESULTS] = _results(leading, suite_runs, focus)
    if not focus and "Warnings" not in contents:  # a model's first screen has its warnings
        shown = [each.run for each in leading] + comparisons
        contents["Warnings"] = list(dict.fromkeys(warning for run in shown for warning in run.warnings))
    contents[METHODS] = _methods(leading, records.tuning_runs)
    contents["What the searches saw"] = _searches(leading, suite_runs)
    contents[_CONTENDERS] = [block for run in comparisons for block in comparison_blocks(run)]
    contents[OPTIONS] = [block for sweep in swept for block in sweeps.sweep_blocks(sweep, remarks_on(sweep))]
    contents[RESILIENCE] = resilience(records.profiles)
    contents["Learner profiles"] = [card(profile) for profile in records.profiles]
    contents["How to repeat this"] = _how_to_repeat(records)
    if focus:
        run, result, _ = focus
        matrix = confusion.confusion_table(run, result)  # the page may have only its pairs
        return Outline(first_screen.title(*focus), first_screen.first_screen(*focus), contents, records.runs, [matrix])
    return Outline(_title(records, swept), _answer(records, suite_runs, swept), contents, records.runs)


def _title(records: Records, swept: Sequence[Sweep]) -> str:
    if not records.runs:
        if swept:
            return f"The options of {swept[0].learner} on {_on(swept[0].datasets)}"
        return f"{counted(len(records.profiles), 'learner')} as data gets worse"
    run = records.runs[-1]
    where = _on([result.dataset for result in run.results])
    if run.command == "compare":
        return f"{listed(list(headings_of(run.plan.contenders).values()), _MOST_IN_A_TITLE)} compared on {where}"
    return f"{run.title}: cross-validation" if run.command == "cv" else f"{run.title} on {where}"


def _on(datasets: Sequence[str]) -> str:
    return listed(datasets) if len(datasets) <= _MOST_IN_A_TITLE else counted(len(datasets), "dataset")


def _answer(records: Records, suite_runs: Sequence[SuiteRun], swept: Sequence[Sweep]) -> list[str]:
    if records.latest_command == "cv":
        return [cross_validation.answer(records.runs[-1])]
    if records.latest_command == "compare":
        return [comparison_opening.answer(standings) for standings in Standings.by_measure(records.runs[-1])]
    sentences = opening.run_answer(leading_runs(suite_runs), suite_runs)
    sentences += [*opening.sweep_answer(swept), *opening.profile_answer(records.profiles)]
    return [" ".join(sentences[:_MOST_OPENING_SENTENCES])]


def present(blocks: Iterable[Block | None]) -> list[Block]:
    return [block for block in blocks if block]


def leading_runs(suite_runs: Sequence[SuiteRun]) -> list[SuiteRun]:
    """The latest run of `tune` and of `evaluate`, by preference those of the method that was run last."""
    tuning = [each for each in suite_runs if each.run.command == "tune"]
    of_last_method = [each for each in suite_runs if each.run.title == suite_runs[-1].run.title]
    latest = {each.run.command: each for each in [*tuning, *of_last_method]}
    return [latest[command] for command in ("tune", "evaluate") if command in latest]


def _analysed_model(records: Records) -> tuple[Run, Result, ModelAnalysis] | None:
    """The latest run, if it looked closely at one dataset's model."""
    if not records.runs:
        return None
    run = records.runs[-1]
    result = run.results[0]
    return (run, result, result.analysis) if result.analysis else None


def _results(
    leading: Sequence[SuiteRun], suite_runs: Sequence[SuiteRun], focus: tuple[Run, Result, ModelAnalysis] | None
) -> list[Block]:
    blocks: list[Block | None] = []
    if focus:  # its own sections stand above, with more than the details and the chart would tell
        run, result, _ = focus
        blocks += analysis.other_methods(run, result)
    else:
        for alone in (each.run for each in leading if not each.several):
            blocks += single.details(alone, alone.results[0])
        blocks += [table for each in leading for table in subgroups.breakdown_tables(each.run)]
    if suites := [each for each in suite_runs if each.several]:
        blocks.append(ratios.summary_table(suites))
    blocks += [ratios.ratio_figure(each) for each in leading if each.several or not focus]
    blocks += [ratios.ratio_table(each) for each in leading]
    blocks += [ratios.ratio_table(each, folded=True) for each in suite_runs if each not in leading]
    if suite_runs:
        blocks.append(ratios.size_table(suite_runs))
    return present(blocks)


def _methods(leading: Sequence[SuiteRun], runs: Sequence[Run]) -> list[Block]:
    blocks: list[Block | None] = []
    for suite_run in leading:
        blocks += [rivals.means_table(suite_run, runs), *rivals.tests(suite_run, runs)]
    return present(blocks)


def _searches(leading: Sequence[SuiteRun], suite_runs: Sequence[SuiteRun]) -> list[Block]:
    """A blend on one dataset gets a leaderboard, which says more than a table of votes."""
    grids = [searches.grid_figure(each, folded=each is not leading[0]) for each in leading]
    without_leaderboard = [each for each in suite_runs if each.several or not isinstance(each.run.plan.method, Blend)]
    votes = [searches.votes_table(each) for each in without_leaderboard]
    leaderboards = [leaderboard(each.run, each.run.results[0]) for each in suite_runs if not each.several]
    return present([*grids, *votes, *leaderboards])


def _how_to_repeat(records: Records) -> list[Block]:
    provenances = [run.provenance for run in records.runs] + [sweep.provenance for sweep in records.sweeps]
    for profile in records.profiles:
        provenances += [response.provenance for response in profile.resilience.values()]
    versions = sorted({f"wekatune {made.wekatune}, Weka {made.weka} and Java {made.java}" for made in provenances})

    searches = [sweep.search for sweep in records.sweeps] + [profile.search for profile in records.profiles]
    cuts = [_folds_and_seed(run) for run in records.runs] + [(search.folds, search.seed) for search in searches]
    folds = sorted({f"{count} folds with seed {seed}" for count, seed in cuts})
    text = (
        f"Made with {'; '.join(versions)}, on {'; '.join(folds)}. "
        "The JSON files in runs/ and profiles/ hold each method, its seeds and the data's checksums."
    )
    commands = "\n".join(dict.fromkeys(made.command for made in provenances if made.command))
    return [text, Code(commands)] if commands else [text]


def _folds_and_seed(run: Run) -> tuple[int, int]:
    plan = run.plan
    if not run.is_tuning and plan.resampling:
        return plan.resampling.folds, plan.resampling.seed
    return plan.method.search_folds(plan.search), plan.search.seed
