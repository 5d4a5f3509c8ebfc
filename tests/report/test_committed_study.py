"""The committed study keeps each chart and table once. Users' folders get every form."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.report.viewers import compiled, opened
from tests.support import ROOT, STUDY
from wekatune.core.folder import LEDGER, OutputFolder
from wekatune.papers.page import write_report


@pytest.fixture(scope="module")
def remade_study(tmp_path_factory):
    """The committed study's records, with everything that `report` makes of them."""
    out = tmp_path_factory.mktemp("study")
    for folder in ("runs", "profiles"):
        shutil.copytree(STUDY / folder, out / folder)
    write_report(out, every_form=True)
    return out


def file_names(folder):
    """The store is left out, as it is from git."""
    files = [path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("store.sqlite")]
    return {path.relative_to(folder).as_posix() for path in files}


def assert_lists_exactly_its_files(folder):
    written = [name for name in file_names(folder) if name.startswith(("charts/", "tables/", "report."))]
    out = OutputFolder(folder)
    for name in written:
        assert out.place(name) == folder / name  # an unlisted file would count as the user's
    _version, *checksums = (folder / LEDGER).read_text().splitlines()
    assert len(checksums) == len(written)


def test_the_charts_are_just_those_that_the_page_shows():
    shown = set(re.findall(r"\]\((charts/[^)]+)\)", (STUDY / "report.md").read_text()))
    assert shown
    assert {name for name in file_names(STUDY) if name.startswith("charts/")} == shown


def test_the_html_page_needs_no_other_file():
    targets = re.findall(r'(?:src|href)="([^"]*)"', (STUDY / "report.html").read_text())
    assert targets
    assert all(target.startswith(("data:", "#")) for target in targets)


def test_each_table_is_kept_as_csv_only():
    assert {path.suffix for path in (STUDY / "tables").iterdir()} == {".csv"}


def test_the_files_that_the_docs_point_to_are_kept():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    linked = {name for page in pages for name in re.findall(r"reports/study/([\w/-]+\.\w+)", page.read_text())}
    assert linked
    assert linked <= file_names(STUDY)


def test_the_checksums_are_those_of_the_kept_files(tmp_path):
    assert_lists_exactly_its_files(shutil.copytree(STUDY, tmp_path / "study"))


def test_a_users_folder_gets_every_form(remade_study):
    assert {path.suffix for path in remade_study.glob("charts/ratios-l5-tune.*")} == {".pdf", ".png", ".svg"}
    assert {path.suffix for path in remade_study.glob("tables/table3.*")} == {".csv", ".md", ".tex"}


@pytest.mark.parametrize("width", [400, 1400])
def test_the_studys_page_opens_offline_and_sorts(remade_study, width):
    with opened(remade_study / "report.html", width) as page:
        claims = page.locator("#paper-claims")
        assert page.locator("details").first.get_attribute("id") == "paper-table3"
        assert page.locator(".answer").first.inner_text().startswith("L5, the paper's boosted trees, beats")
        assert width < 1400 or page.locator("#paper-table3 tbody tr").first.bounding_box()["y"] < 900
        assert not claims.locator(".note").first.is_visible()
        claims.get_by_text("Notes").click()
        assert claims.locator(".note").first.is_visible()
        table = page.locator("#table1-l5-tune")
        table.locator("summary").click()
        for expected in ("zoo", "mushroom"):
            table.get_by_role("button", name="L5").click()
            assert table.locator("tbody td").first.inner_text() == expected


def test_the_studys_tables_compile(remade_study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert r"\label{tab:table3}" in compiled(remade_study / "tables")


def test_slimming_a_remade_study_gives_the_committed_files(remade_study, tmp_path):
    slimmed = shutil.copytree(remade_study, tmp_path / "study")
    OutputFolder(slimmed).write("predictions/zoo.csv", "predicted")
    subprocess.run([sys.executable, "-m", "scripts.slim_study", slimmed], cwd=ROOT, check=True)
    assert file_names(slimmed) == file_names(STUDY)
    assert (slimmed / "report.md").read_text() == (STUDY / "report.md").read_text()
    assert_lists_exactly_its_files(slimmed)


def test_remaking_the_study_ends_with_slimming_it():
    last_command = (ROOT / "scripts/full_study").read_text().splitlines()[-1]
    assert "slim_study.py reports/study" in last_command
