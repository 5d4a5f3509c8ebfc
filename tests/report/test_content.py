"""What the report says about the committed study, apart from any drawing."""

import pytest
from msgspec.structs import replace

from tests.support import STUDY
from wekatune.core.files import plain_name
from wekatune.experiment.archive import load_runs
from wekatune.experiment.plan import BASELINE, METHOD
from wekatune.papers.boosting_verdicts import boosting_replication
from wekatune.papers.framing import as_suite_run
from wekatune.papers.page import outline_with_studies
from wekatune.report.render.blocks import ReportTable
from wekatune.report.render.formats import as_csv
from wekatune.report.suite.ratios import Summary, ratio_figure
from wekatune.report.suite.searches import heat_map


@pytest.fixture(scope="module")
def runs():
    return {(run.name, run.command): run for run in load_runs(STUDY)}


@pytest.fixture(scope="module")
def study():
    return outline_with_studies(STUDY)


def blocks_of(content):
    return [block for section in content.sections for block in section.blocks]


def tables(blocks):
    return {block.name: block for block in blocks if isinstance(block, ReportTable)}


def test_means_are_those_that_stock_weka_gives(runs):
    assert Summary.of(runs["l5", "tune"].results, METHOD).mean == pytest.approx(0.821, abs=5e-4)
    evaluation = Summary.of(runs["l5", "evaluate"].results, BASELINE)
    assert evaluation.mean == pytest.approx(3.72, abs=5e-3)
    [note] = evaluation.outlier_notes("LB")
    assert "dermatology" in note
    assert "2.18" in note


def test_a_ratio_of_0_is_smoothed_on_the_log_axis_only(runs):
    run = runs["l5", "tune"]
    dots = ratio_figure(as_suite_run(run)).chart
    assert dots.series["L5"][dots.rows.index("zoo")] == 0.5 / 1.5
    assert Summary.of(run.results, METHOD).ratios["zoo"] == 0


def test_the_heat_map_marks_the_choice(runs):
    run = runs["l5", "tune"]
    heat = heat_map(run, run.results[0])
    row, column = heat.marked
    assert (heat.title, heat.rows[row], heat.columns[column]) == ("anneal", "80", "40")
    assert (heat.texts[row][column], heat.shades[row][column]) == ("0.5", 0)


def test_the_papers_rows_match_as_far_as_they_are_known_to(runs):
    table = tables(boosting_replication(list(runs.values()), []).blocks)["paper-table1"]
    matches = dict(zip(table.columns, map(str, table.footer[0]), strict=True))
    assert (matches["LB"], matches["L5 printed"]) == ("24 of 24", "23 of 24")


def test_verdicts_follow_the_numbers(runs):
    run = runs["l5", "tune"]

    def verdicts(run):
        claims = tables(boosting_replication([run], []).blocks)["paper-claims"]
        return {verdict for _, _, verdict in claims.rows}

    def without_mistakes(result):
        method, *others = result.entries
        return replace(result, entries=[replace(method, wrong=0), *others])

    assert verdicts(run) == {"does not hold"}
    assert verdicts(replace(run, results=[without_mistakes(result) for result in run.results])) == {"holds"}
    other_data = replace(run, results=[replace(each, known_as=None) for each in run.results])
    assert boosting_replication([other_data], []) is None


def test_the_study_leads_with_the_headline_and_leaves_no_claim_untested(study):
    first, second = study.answer
    assert "beats its baseline LB: it is ahead on 33 of 44" in first
    assert "boosting" in second
    assert "resilience" in second
    assert len(study.sections) == 10
    for section, name, claims in zip(study.sections, ("paper-claims", "resilience-claims"), (9, 12), strict=False):
        verdicts = {claim: verdict for claim, _, verdict, *_ in tables(section.blocks)[name].rows}
        assert len(verdicts) == len(tables(section.blocks)[name].rows) == claims
        assert set(verdicts.values()) <= {"holds", "does not hold"}


def test_the_study_gives_each_table_once_and_folds_its_notes(study):
    shown = [block for block in blocks_of(study) if isinstance(block, ReportTable)]
    assert len({table.caption for table in shown}) == len(shown)
    assert all(table.folded or table.notes_folded for table in shown)
    assert {"auto", "RandomForest", "LightGBM"} <= set(tables(shown)["others-evaluate"].columns)


def test_the_studys_records_give_the_committed_tables(study):
    written = tables([*study.further_tables, *blocks_of(study)])
    assert len(written) > 30
    assert {"table1-auto-tune", "table2", "comparison-tune"} <= written.keys()
    for table in written.values():
        assert as_csv(table) == (STUDY / f"tables/{plain_name(table.name)}.csv").read_text()
