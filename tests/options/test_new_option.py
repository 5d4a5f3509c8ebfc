"""A copy of the package gets one more option, by edits of its declaration and its behaviour alone."""

import os
import subprocess
import sys

import pandas as pd

from tests.support import copy_of_package, planted, program, records, replace_in

THROUGH_PYTHON = """
import pandas as pd, wekatune
X = pd.read_csv("a.csv", index_col="id")
print(*wekatune.tune(X, learner="J48", always=1).predict(X).predicted.unique())
y = X.pop("left")
print(*set(wekatune.WekaTuneClassifier("J48", always=1).fit(X, y).predict(X)))
print("always : Answer this class." in wekatune.WekaTuneClassifier.__doc__)
"""


def test_the_command_the_function_and_the_estimator_all_take_it(tmp_path, monkeypatch):
    package = copy_of_package(tmp_path / "edited")
    declaration = '    always: int | None = _search(None, "Answer this class.", "N", whole_number(0))\n'
    replace_in(package / "options/groups.py", "    calibrate: bool =", f"{declaration}    calibrate: bool =")
    behaviour = """        if self.options.always is not None:
            from wekatune.model.decision import DecisionRule
            return Trained(fit, Decision(rule=DecisionRule.at_threshold(0, self.options.always, 2)))
"""
    place = "        return await with_decision("
    replace_in(package / "model/build.py", place, behaviour + place)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    assert pd.read_csv(planted("a.csv", 90)).left.mode()[0] == "no"

    assert "Answer this class." in program("tune", "--help").stdout
    program("tune", "a.csv", "--learner", "J48", "--always", "1")
    program("evaluate", "a.csv")  # which inherits it through the record
    labelled = records(program("predict", "reports/latest/models/a.model", "a.csv").stdout)
    assert {row["predicted"] for row in labelled} == {"yes"}

    python = subprocess.run([sys.executable, "-c", THROUGH_PYTHON], env=os.environ, capture_output=True, text=True)
    assert python.stdout.split() == ["yes", "yes", "True"], python.stderr
