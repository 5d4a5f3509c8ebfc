import csv
import re
import shlex
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.report.viewers import compiled, opened
from tests.support import SMALL_GRID, planted, shipped
from wekatune.report.render.escaping import latex_text

HOSTILE = ["<script>alert(1)", "a_b & 5%|x", "=1+1", "$\\frac{ [日本]"]


def test_the_slider_gives_the_counts_and_the_cost_of_each_threshold(cli):
    cli("tune", planted("a.csv"), "--learner", "NaiveBayes", "--cost-matrix", "0 1; 5 0", "--threshold", "0.3")
    rows = pd.read_csv("reports/latest/predictions/a.csv")
    with opened(Path("reports/latest/report.html"), 400) as page:
        slider = page.get_by_role("slider")
        assert slider.input_value() == "0.3"
        for key, threshold in (("ArrowRight", 0.301), ("PageUp", 0.401), ("End", 1), ("Home", 0)):
            slider.press(key)
            picked = rows.probability_yes >= threshold
            truly = rows.actual == "yes"
            misses = sum(truly & ~picked)
            false_alarms = sum(~truly & picked)
            counts = [sum(truly & picked), misses, false_alarms, sum(~truly & ~picked)]
            assert page.locator(".slider td").all_inner_texts() == [str(count) for count in counts]
            cost = (5 * misses + false_alarms) / len(rows)
            assert f"{cost:.3f}" in page.locator(".slider output[name=summary]").inner_text()


def test_the_slider_has_a_name_a_mark_and_a_command_and_is_right_after_back(cli):
    cli("tune", planted("my table.csv"), "--learner", "NaiveBayes", "--threshold", "0.3")
    rows = pd.read_csv("reports/latest/predictions/my table.csv")
    Path("other.html").write_text('<link rel="icon" href="data:,">')
    with opened(Path("reports/latest/report.html"), 1400) as page:
        slider = page.get_by_role("slider", name="Answer yes when its probability is at least")
        track, mark = slider.bounding_box(), page.locator(".saved").bounding_box()
        assert (mark["x"] + mark["width"] / 2 - track["x"]) / track["width"] == pytest.approx(0.3, abs=0.01)

        def assert_all_agree():
            threshold = slider.input_value()
            expect(page.locator(".slider")).to_contain_text(
                f"picks {sum(rows.probability_yes >= float(threshold))} of 200"
            )
            expect(page.locator(".slider pre")).to_contain_text(re.compile(f"--threshold {threshold}$"))

        slider.fill("0.07")
        assert_all_agree()
        _, *arguments = shlex.split(page.locator(".slider pre").inner_text())
        labelled = pd.read_csv(StringIO(cli(*arguments, "--probabilities").out))
        assert (labelled.predicted == "yes").tolist() == (labelled.probability_yes >= 0.07).tolist()
        page.goto(Path("other.html").resolve().as_uri())
        page.go_back()
        assert_all_agree()
        slider.fill("0.9")
        page.get_by_role("button", name="Go back to it").click()
        assert slider.input_value() == "0.3"
        assert_all_agree()

        first_screen = page.locator("header")
        assert first_screen.bounding_box()["height"] < 900
        assert page.title() == "my table: predicting left with NaiveBayes"
        assert re.search(r'As strong goes from .*, the chance of "yes" rises', first_screen.inner_text())
        cli(*shlex.split(first_screen.locator("pre").inner_text())[1:])
        assert len(pd.read_excel("list.xlsx", engine="openpyxl")) == 60

    best_first = rows.sort_values("probability_yes", ascending=False).actual.to_numpy().reshape(10, 20) == "yes"
    lift = pd.read_csv("reports/latest/tables/lift-NaiveBayes-tune.csv")
    assert lift["truly yes"].tolist() == [f"{share:.0%}" for share in best_first.mean(axis=1)]


def test_a_page_of_19_classes_hides_nothing_on_a_phone_a_desk_or_paper(cli):
    cli("tune", shipped("soybean"), "--learner", "J48", "--folds", "2", "--by", "date")
    rows = pd.read_csv("reports/latest/predictions/soybean.csv")
    for width, medium in ((400, "screen"), (1400, "screen"), (700, "print")):
        with opened(Path("reports/latest/report.html"), width) as page:
            page.emulate_media(media=medium)
            if medium == "screen":
                page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            cut_off = (
                "[...document.querySelectorAll('.scrolls')].filter(each => each.scrollWidth > each.clientWidth + 1)"
            )
            assert page.evaluate(f"{cut_off}.map(each => each.parentNode.id)") == []
            counts = page.locator("[id^=confused-] tbody td:nth-child(3)")
            assert counts.last.is_visible()
            assert sum(map(int, counts.all_inner_texts())) == (rows.actual != rows.predicted).sum()
    assert len(pd.read_csv("reports/latest/tables/confusion-J48-soybean.csv")) == 19


def test_hostile_names_stay_text_everywhere(cli):
    for name in HOSTILE:
        with Path(f"{name}.csv").open("w") as file:
            csv.writer(file).writerows(
                [["x", "class"], *([row % 4 + row / 100, HOSTILE[row % 4]] for row in range(24))]
            )
    cli("tune", *(f"{name}.csv" for name in HOSTILE), *SMALL_GRID, "--out", "all")
    cli("tune", "=1+1.csv", *SMALL_GRID, "--out", "one")
    for out in map(Path, ("all", "one")):
        with opened(out / "report.html", 400) as page:
            assert set(HOSTILE) <= set(page.locator("td").all_inner_texts())
            assert page.locator("script").count() == 1
            assert "Which options matter" not in page.locator("h2").all_inner_texts()
        markdown = (out / "report.md").read_text()
        assert all(line.startswith("    ") for line in markdown.splitlines() if "<script>" in line)  # only as code
        assert r"a_b &amp; 5%\|x" in markdown
        cells = [
            cell for file in out.rglob("*.csv") for row in csv.reader(file.read_text().splitlines()) for cell in row
        ]
        assert "'=1+1" in cells
        assert not any(cell.startswith("=") for cell in cells)
        assert latex_text("a_b & 5%|x") in compiled(out / "tables")


def test_an_empty_or_damaged_folder(cli):
    assert "no results" in cli("report", code=2).err
    Path("runs").mkdir()
    for text, message in (("{", "damaged"), ('{"version": 99}', "newer")):
        Path("runs/x.tune.json").write_text(text)
        assert message in cli("report", ".", code=2).err


def test_a_charts_other_forms_are_never_left_stale(cli):
    for seed in (0, 1):
        planted(f"{seed}.csv", 60, seed)
    command = "compare", "0.csv", "--learner", "OneR", "--folds", "2", "--repeats", "1"
    cli(*command)
    cli("report")
    chart = Path("reports/latest/charts/comparison-scores.pdf")
    before = chart.read_bytes()
    cli(*command, "1.csv")
    assert chart.read_bytes() != before
