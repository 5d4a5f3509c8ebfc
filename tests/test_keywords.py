import inspect
import subprocess
import sys

import pytest

import wekatune
from tests.support import ROOT, customers
from wekatune.options import commands
from wekatune.options.declaring import declarations

CALLS = """
import wekatune
wekatune.tune("a.csv", out="here", time_limit="10m", grid={"M": [2, 5]}, ignore="id", cost_matrix=[[0, 1], [5, 0]])
wekatune.compare(["a.csv"], learner={"knn": "IBk"}, metric=["auc"], grid={"knn": {"K": "1:9:2"}}, filter="none")
wekatune.cv("a.csv", lerner="J48")
wekatune.evaluate("a.csv", folds="ten")
"""


@pytest.mark.parametrize("name", ["tune", "evaluate", "cv", "compare"])
def test_the_signature_and_the_help_have_every_option(name):
    function = getattr(wekatune, name)
    options = declarations(getattr(commands, f"{name.capitalize()}Options"))
    assert set(inspect.signature(function).parameters) == {"data", "learner", "method", *options}
    assert all(f"{keyword} : " in function.__doc__ for keyword in options)


def test_a_type_checker_takes_right_calls_and_refuses_wrong_ones(tmp_path):
    (tmp_path / "calls.py").write_text(CALLS)
    done = subprocess.run(
        [sys.executable, "-m", "mypy", tmp_path / "calls.py"], cwd=ROOT, capture_output=True, text=True
    )
    assert [line.split(":")[1] for line in done.stdout.splitlines() if ": error" in line] == ["5", "6"], done.stdout


@pytest.mark.parametrize("function", [wekatune.tune, wekatune.evaluate, wekatune.cv, wekatune.compare])
def test_results_show_as_tables_in_a_notebook(tmp_path, function):
    shown = function(customers(tmp_path / "<b>.csv"), learner="OneR", folds=2)._repr_html_()
    assert "<table>" in shown
    assert "<b>.csv" not in shown
    assert shown.count("<b>") == shown.count("</b>")
