"""Runs the examples in the README and the manual: every `sh` and `python` block."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest

from tests.support import ROOT, STUDY

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def lay_out(folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    (folder / "arff").symlink_to(ROOT / "arff")


def gives_a_result(printed, arguments, folder):
    return bool(printed) or (folder / arguments[arguments.index("--out") + 1]).is_file()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples_run(cli, capsys, page):
    lay_out(Path())
    for language, code in blocks(page):
        if language == "python":
            exec(code, {})
            assert capsys.readouterr().out
        else:
            for program, *arguments in (shlex.split(line, comments=True) for line in code.splitlines()):
                assert program == "wekatune"
                assert gives_a_result(cli(*arguments).out, arguments, Path())


def test_the_readmes_examples_run_at_the_lowest_declared_versions(tmp_path):
    lay_out(tmp_path)
    programs = ROOT / ".venv-lowest/bin"
    for language, code in blocks(ROOT / "README.md"):
        commands = [["python", "-c", code]] if language == "python" else map(shlex.split, code.splitlines())
        for program, *arguments in commands:
            done = subprocess.run([programs / program, *arguments], cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            assert gives_a_result(done.stdout, arguments, tmp_path)


@pytest.mark.parametrize("page", [*PAGES, STUDY / "report.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / unquote(name) if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize(
    "command",
    [
        "tune",
        "evaluate",
        "cv",
        "compare",
        "packages list",
        "packages install",
        "predict",
        "score",
        "explain",
        "export",
        "sweep",
        "profile",
        "recommend",
        "report",
    ]
    + [f"data {each}" for each in ("fetch", "split", "show", "corrupt", "convert")],
)
def test_every_command_has_help(cli, command):
    shown = re.sub(r"\x1b\[[\d;]*m", "", cli(*command.split(), "--help").out)
    assert "--quiet" in shown
    assert "<bool>" not in shown
