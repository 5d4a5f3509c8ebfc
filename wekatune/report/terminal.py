"""What `tune` and `evaluate` print for people."""

from wekatune.report.model import verdict
from wekatune.report.model.leaderboard import leaderboard
from wekatune.report.model.subgroups import breakdown_tables
from wekatune.report.outline import present
from wekatune.report.render.blocks import Block
from wekatune.report.suite import ratios, searches
from wekatune.report.suite.suite_run import SuiteRun


def run_blocks(suite_run: SuiteRun, tuned: SuiteRun | None) -> list[Block]:
    """`tuned` is the run of `tune` that an `evaluate` follows, and is summarised beside it."""
    run = suite_run.run
    is_evaluation = run.command == "evaluate"
    if suite_run.several:
        blocks = present([ratios.ratio_table(suite_run), searches.votes_table(suite_run), *breakdown_tables(run)])
    else:
        [result] = run.results
        blocks = present([*verdict.terminal_blocks(run, result), leaderboard(run, result), *breakdown_tables(run)])
        if not (is_evaluation and suite_run.suite):
            return blocks
        blocks.insert(0, ratios.ratio_table(suite_run))
    if is_evaluation:
        blocks.append(ratios.summary_table([tuned, suite_run] if tuned else [suite_run]))
    return blocks
