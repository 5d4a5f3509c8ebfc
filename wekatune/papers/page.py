"""Adds the studies to what a report says: their names for the data, their tables and their verdicts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from wekatune.data.splits import Split
from wekatune.experiment.planning import latest_tuning
from wekatune.experiment.record import Run
from wekatune.experiment.sweep_record import merged_sweeps
from wekatune.papers.boosting_verdicts import beside_the_paper, boosting_replication, headline
from wekatune.papers.catalogue import part_of_suite, recognise
from wekatune.papers.framing import as_suite_run, is_the_papers_method
from wekatune.papers.resilience_verdicts import resilience_replication
from wekatune.report import datasets, opening, outline
from wekatune.report.outline import Contents, Outline, Records, present
from wekatune.report.page import write_page
from wekatune.report.render.blocks import Block, ReportTable
from wekatune.report.suite import ratios, rivals
from wekatune.report.suite.suite_run import SuiteRun
from wekatune.report.terminal import run_blocks

_BOOSTING = "The boosting study, replicated"
_BOTH = "Boosted J48, and learners as data gets worse: two studies replicated"
_RESILIENCE = "The resilience study, replicated"


def write_report(out: Path, *, every_form: bool = False) -> Path:
    """Write the folder's page, tables and charts, and return the page's path."""
    return write_page(out, outline_with_studies(out), every_form=every_form)


def terminal_blocks(run: Run, out: Path) -> list[Block]:
    tuned = latest_tuning(out, run.plan.method, any_grid=run.plan.fixed) if run.command == "evaluate" else None
    ours = run_blocks(as_suite_run(run), as_suite_run(tuned) if tuned else None)
    return [*ours, *beside_the_paper(run, tuned)]


def dataset_blocks(splits: Sequence[Split]) -> list[Block]:
    known = [recognise(split) for split in splits]
    title = "Table 2. The datasets" if any(known) else "The datasets"
    return datasets.describe(splits, title, part_of_suite(known))


def outline_with_studies(out: Path) -> Outline:
    """A study gets a section wherever the folder holds any of its results."""
    records = Records.load(out)
    suite_runs = [as_suite_run(run) for run in records.tuning_runs]
    usual = outline.outline(records, suite_runs, lambda sweep: part_of_suite(sweep.known_as))
    boosting = boosting_replication(records.tuning_runs, merged_sweeps(records.sweeps))
    resilience = resilience_replication(records.profiles)

    contents: Contents = {}
    for title, blocks in usual.contents.items():
        contents[title] = blocks
        if title == outline.OPTIONS and boosting:
            contents[_BOOSTING] = boosting.blocks
        if title == outline.RESILIENCE and resilience:
            contents[_RESILIENCE] = resilience.blocks
    opening_lines = headline(records.tuning_runs)
    if not (boosting and opening_lines and _latest_run_is_the_studys(records)):
        return replace(usual, contents=contents)
    if resilience:
        verdicts = f"{boosting.verdict} {resilience.verdict}"
        return _of_both_studies([opening_lines, verdicts], contents, suite_runs, records)
    if not is_the_papers_method(records.runs[-1]):
        return replace(usual, contents=contents)
    contents = {_BOOSTING: boosting.blocks, **contents}
    return replace(usual, title=_BOOSTING, answer=[opening_lines], contents=contents)


def _latest_run_is_the_studys(records: Records) -> bool:
    if not (records.runs and records.runs[-1].is_tuning):
        return False
    results = records.runs[-1].results
    return len(results) > 1 and all(result.known_as for result in results)


def _of_both_studies(answer: list[str], usual: Contents, suite_runs: Sequence[SuiteRun], records: Records) -> Outline:
    """The studies come first, the many methods share one table for each suite, and the fine print is folded away."""
    leading = outline.leading_runs(suite_runs)
    results = [
        " ".join(opening.run_answer(leading, suite_runs)),
        ratios.summary_table([each for each in suite_runs if each.several]),
        *(ratios.ratio_figure(each) for each in leading),
        *(ratios.ratio_table(each, folded=True) for each in leading),
    ]
    methods: list[Block | None] = []
    for suite_run in leading:
        methods += [rivals.others_table(suite_run, records.tuning_runs), *rivals.tests(suite_run, records.tuning_runs)]

    brief = {_BOOSTING: usual[_BOOSTING], _RESILIENCE: usual[_RESILIENCE], **usual}
    brief[outline.RESULTS] = present(results)
    brief[outline.METHODS] = present(methods)
    shown = {table.name for table in _tables(brief)}
    further = [table for table in _tables(usual) if table.name not in shown]
    contents = {title: [_with_notes_folded(block) for block in blocks] for title, blocks in brief.items()}
    return Outline(_BOTH, answer, contents, records.runs, further)


def _tables(contents: Contents) -> list[ReportTable]:
    return [block for blocks in contents.values() for block in blocks if isinstance(block, ReportTable)]


def _with_notes_folded(block: Block) -> Block:
    return replace(block, notes_folded=not block.folded) if isinstance(block, ReportTable) else block
