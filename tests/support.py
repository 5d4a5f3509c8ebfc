"""Small datasets, and plain Weka as the oracle."""

import csv
import io
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from wekatune.backends.protocol import Conditions
from wekatune.backends.registry import WEKA
from wekatune.backends.weka import jvm
from wekatune.backends.weka.installation import jars
from wekatune.backends.weka.instances import to_instances
from wekatune.backends.weka.jvm import java
from wekatune.backends.weka.learners import create, parse
from wekatune.core.dataset import Attribute, Dataset, Rows
from wekatune.data.splits import find_sources, load
from wekatune.execution.event_loop import complete
from wekatune.execution.resources import open_runner
from wekatune.options.groups import MethodOptions, Resources, SearchOptions
from wekatune.search.compose import compose
from wekatune.search.context import SearchContext
from wekatune.search.tuning import tune_and_fit

ROOT = Path(__file__).parents[1]
FAULTS = ROOT / "tests/faults"
FORMATS = ROOT / "tests/formats"
STUDY = ROOT / "reports/study"
PROGRAM = [sys.executable, "-m", "wekatune"]
SMALL_GRID = ["--grid", "P=50,100", "--grid", "I=2,4", "--folds", "3"]


def shipped(name):
    return next(ROOT.glob(f"arff/*/{name}_train.arff"))


def split(name):
    return load(find_sources([shipped(name)])[0])


def invented(rows=60, seed=0, classes=3, noise=0.8):
    random = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    colour = np.where(random.random(rows) < 0.6, y % 3, random.integers(3, size=rows))
    values = np.column_stack([y + random.normal(0, noise, rows), random.random(rows), colour, y]).astype(float)
    attributes = (
        Attribute("signal"),
        Attribute("noise"),
        Attribute("colour", ("red", "green", "blue")),
        Attribute("class", tuple("abcdef"[:classes])),
    )
    return Dataset(attributes, values, np.ones(rows), class_index=3)


def with_values(dataset, where, value):
    values = dataset.values.copy()
    values[where] = value
    return replace(dataset, values=values)


def composed(method=None, **changes):
    """A method as the flags --method, --learner, --grid and so on would give it."""
    return compose(MethodOptions(method=method, **changes))


def perform(task):
    return WEKA.perform(task, Conditions())


def run(work, listener=None, **resources):
    """Run `work(runner)` to its end. Gives the result and the runner's progress."""
    with open_runner(Resources(**resources), listener) as runner:
        return complete(work(runner)), runner.progress


def tuned(method, train, test=None, search=None, keep="predictions", **resources):
    """The method's `Fit`. It predicts the training rows, unless there are test rows."""

    def work(runner):
        context = SearchContext(runner, search or SearchOptions())
        return tune_and_fit(context, method, Rows.of(train), Rows.of(test or train), keep)

    fit, _ = run(work, **resources)
    return fit


def weka_cross_validation(learner, dataset, folds=10, seed=1):
    data = to_instances(dataset)
    evaluation = java("weka.classifiers.Evaluation")(data)
    evaluation.crossValidateModel(create(parse(learner)), data, folds, java("java.util.Random")(seed))
    return evaluation


def weka_classes(kind):
    java("weka.gui.GenericObjectEditor").determineClasses()
    return [str(name) for name in java("weka.core.PluginManager").getPluginNamesOfTypeList(kind)]


def own_package(folder, version="1.0.0"):
    """A Weka package with the classifier OwnR, which is Weka's OneR renamed in its class files."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "Description.props").write_text(f"PackageName=ownRules\nVersion={version}\nDepends=weka (>=3.7.1)\n")
    weka = next(jar for jar in jars() if jar.name == "weka.jar")
    with zipfile.ZipFile(weka) as source, zipfile.ZipFile(folder / "ownRules.jar", "w") as target:
        for name in source.namelist():
            if name.startswith("weka/classifiers/rules/OneR"):
                target.writestr(name.replace("OneR", "OwnR"), source.read(name).replace(b"OneR", b"OwnR"))
    return folder


def program(*arguments, code=0, **environment):
    """The real program, in a process of its own."""
    command = [*PROGRAM, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == code, done.stderr
    return done


def copy_of_package(folder):
    """A copy that a test may edit. A process imports it if `folder` is on its PYTHONPATH and it runs elsewhere."""
    return shutil.copytree(ROOT / "wekatune", folder / "wekatune")


def replace_in(path, old, new):
    text = path.read_text()
    assert text.count(old) == 1
    path.write_text(text.replace(old, new))


def plain_weka(*arguments):
    """Weka's command line in its own process, with nothing of ours on the class path."""
    launcher = shutil.which("java") or Path(os.environ["JAVA_HOME"]) / "bin" / "java"
    quick_start = "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"
    flags = [*jvm.WEKA_FLAGS, *quick_start, "-Dfile.encoding=UTF-8"]
    command = [launcher, *flags, "-cp", os.pathsep.join(map(str, jars())), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def _weka_output(classifier, model, test, *flags):
    output = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 14"
    printed = plain_weka(classifier, "-l", model, "-T", test, *flags, "-classifications", output)
    return [line.split(",") for line in printed[printed.index("inst#") :].splitlines()[1:] if line]


def weka_predictions(classifier, model, test):
    return [row[2].partition(":")[2] for row in _weka_output(classifier, model, test)]


def weka_probabilities(classifier, model, test, class_index=None):
    rows = _weka_output(classifier, model, test, "-c", "last" if class_index is None else class_index + 1)
    return np.array([[float(cell.lstrip("*")) for cell in row[4:]] for row in rows])


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def customers(path, rows=45):
    """A spreadsheet as a user might bring it."""
    random = np.random.default_rng(3)
    lines = ["customer,age,plan,churned"]
    for row in range(rows):
        age = int(random.integers(18, 80))
        churned = "yes" if age + random.normal(0, 12) > 50 else "no"
        lines.append(f"C-{row},{age},{random.choice(['basic', 'pro'])},{churned}")
    path.write_text("\n".join(lines) + "\n")
    return path


def planted(path, rows=600, seed=0, shift=0.0):
    """A table whose class follows `strong` and, less, `weak`. About a sixth of the rows are `yes`."""
    random = np.random.default_rng(seed)
    strong, weak, noise = random.normal(size=(3, rows)).round(3)
    left = 2.5 * strong + 1.2 * (weak > 0) + random.logistic(size=rows) > 3.6
    columns = {"strong": strong, "weak": np.where(weak > 0, "high", "low"), "noise": noise + shift}
    table = {"id": [f"R{row}" for row in range(rows)], **columns, "left": np.where(left, "yes", "no")}
    pd.DataFrame(table).to_csv(path, index=False)
    return path
