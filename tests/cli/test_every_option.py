"""Every command, flag, metric and format, run through the command line and shown to act or to warn.

A case is a command and a pattern that its output, its messages or the page that it wrote must match. Lines before
the last one prepare the folder, and one that is to fail ends in EXITS and its code. The pattern must be one that
would not match if the flag were ignored. test_reading_flags.py has the flags about reading.
"""

import json
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
import typer

from tests.cli.test_reading_flags import COMMANDS as READING_COMMANDS
from tests.cluster import RealCluster
from tests.support import FAULTS, customers, records, shipped
from wekatune.cli.main import app
from wekatune.cli.printing import Format
from wekatune.metrics.registry import METRICS, find_measure

TREE = "--learner J48 --folds 2"
GRID = f"{TREE} --grid M=2,5,8"
MODEL = "reports/latest/models/a.model"

# Each command that fits: what it needs besides.
WORKERS = {"tune": TREE, "evaluate": TREE, "cv": TREE, "compare": TREE, "sweep": GRID, "profile": TREE}
STRUCTURED = {
    "tune": (TREE, "latest rows.*allowing for the groups of guest"),
    "evaluate": (TREE, "latest rows.*allowing for the groups of guest"),
    "cv": (TREE, "in the order of day"),
    "compare": (TREE, "keeping each guest together, in the order of day"),
    "sweep": ("--learner J48 --grid M=2,5 --folds 10", "allow only 9 folds"),
    "profile": ("--learner ZeroR --corruption size --folds 10", "allow only 9 folds"),
}
OTHERS = {
    "recommend": "recommend a.csv",
    "data show": "data show a.csv",
    "data split": "data split a.csv",
    "data corrupt": "data corrupt a.csv",
    "data fetch": "data fetch here --from . --only labor",
    "packages list": "packages list",
    "predict": f"tune a.csv {TREE}\npredict {MODEL} a.csv",
    "score": f"tune a.csv {TREE}\nscore {MODEL} b.csv",
    "explain": f"tune a.csv {TREE}\nexplain {MODEL} b.csv",
    "data convert": f"tune a.csv {TREE}\ndata convert b.csv --like {MODEL}",
    "export": f"tune a.csv --method portable --folds 2 --time-limit 1h\nexport {MODEL} --out a.sql",
    "report": f"tune a.csv {TREE}\nreport",
}
APPLIERS = ["predict", "score", "explain"]
PLAIN = {name: f"{name} a.csv {rest}" for name, rest in WORKERS.items()} | OTHERS
PREDICT_FORMULAS = f"tune a.csv {TREE}\npredict {MODEL} formulas.csv"
PRINTERS = [*WORKERS, "recommend", "data show", *APPLIERS]
FORMATS = {
    "table": "-----",
    "markdown": r"\|:-+",
    "csv": r"\A[\w,]+\n",
    "json": r"\A\[\n",
    "latex": r"\\begin\{tabular",
}


def searches(command):
    return [
        (f"{command} a.csv --method l5-printed --folds 2", "L5 printed gets"),
        (f"{command} a.csv --method portable --folds 2 --metric auc", r"member +AUC +seconds +weight"),
        (f"{command} a.csv {GRID} --seed 5", "2 folds with seed 5"),
        (f"{command} a.csv b.csv {TREE} --by plan", "Scores by plan on b"),
        (f"{command} a.csv {TREE} --test b.csv", "of the 30 test rows"),
        (f"{command} a.csv {TREE} --outer-folds 3", r"nested cross-validation \(3 folds"),
        (f"{command} here/dev --reshuffle 3 {TREE}", "J48 reshuffled gets"),
        (f"{command} a.csv {TREE} --baseline OneR", "the baseline OneR gets"),
        (f"{command} a.csv {TREE} --grid M=1:40:1 --budget 1 --format csv", r",False,9,J48-tuned,,\n"),
        (f"{command} a.csv {GRID}\n{command} a.csv {GRID} --engine stock", r"J48 tuned \(stock\)"),
        (f"{command} a.csv {GRID} --engine staged --race", "J48 tuned race gets"),
        (f"{command} a.csv {GRID} --time-limit 0.00001s", "Time ran out"),
        (f"{command} a.csv {GRID} --cost-matrix '1 1; 5 0'", r"model's mean cost is \d"),
        (f"{command} a.csv {TREE} --calibrate", "Its probabilities are calibrated"),
        (f"{command} a.csv {TREE} --positive yes --threshold 0.2", "answers yes where .* at least 0.2"),
        (f"{command} a.csv {GRID} --metric error", "cross-validation error in percent"),
        *(
            (f"{command} a.csv {GRID} --metric {metric}", rf"the model's {METRICS[metric].title} is -?\d")
            for metric in METRICS
            if metric != "error"
        ),
    ]


ACTS = [
    *(
        (f"{name} a.csv b.csv --only b {rest} --format json", r"\A(?!(.|\n)*a\.csv: left)")
        for name, rest in WORKERS.items()
    ),
    ("data show a.csv b.csv --only b --format csv", r"missing\nb,"),
    *((f"{name} a.csv {rest} --out o --jobs 1", "Report: o/report.html") for name, rest in WORKERS.items()),
    *((f"{PLAIN[name]}\n{PLAIN[name]} --fresh", r"\A(?!(.|\n)*from the store)") for name in WORKERS),
    *((f"{PLAIN[name]} --scheduler CLUSTER --jobs 2", "--jobs has no effect") for name in WORKERS),
    *(
        (f"{PLAIN[name]} --memory 2g", "heap stays as it is")
        for name in [*WORKERS, "recommend", "export", "data convert", *APPLIERS]
    ),
    *((f"{PLAIN[name]} --format {style}", sign) for name in PRINTERS for style, sign in FORMATS.items()),
    *((f"{command} --quiet --debug", "--quiet has no effect") for command in PLAIN.values()),
    *((f"{name} visits.csv {rest} --group guest --time day", sign) for name, (rest, sign) in STRUCTURED.items()),
    *searches("tune"),
    *searches("evaluate"),
    (f"tune a.csv {GRID}\nevaluate b.csv --fixed --metric auc", r"auc only scores it(.|\n)*model's AUC is "),
    (f"{PREDICT_FORMULAS} --no-formula-guard", r"predicted\n=1\+1,"),
    (f"{PREDICT_FORMULAS} --no-formula-guard --formula-guard", r"predicted\n'=1\+1,(.|\n)*no effect"),
    (f"{PLAIN['predict']} --probabilities", "predicted,probability_no,probability_yes"),
    (f"{PLAIN['predict']} --probabilities --out p.csv\ndata show p.csv --class predicted", "predicted +class"),
    (f"{PLAIN['predict']} --top 1 --positive no --all-columns", r"\Arank,row,customer,age,.*_no\n1,.*\n(?!2)"),
    (f"{PLAIN['predict']} --threshold 0 --positive yes", r"\A(?!(.|\n)*,no\n)"),
    (f"{PLAIN['score']} --by plan --positive no --threshold 0", r"basic .* 100% \(\d+ to 100\)"),
    (f"{PLAIN['data convert']} --out c.arff", "-T c.arff"),
    (f"{PLAIN['predict']} --reasons", r"predicted,reasons\n.*,age=\d"),
    (f"{PLAIN['explain']} --metric auc --repeats 2 --seed 3", r"the AUC gets\s+worse(.|\n)*2\s+shuffles"),
    ("sweep a.csv --method boosted.toml --folds 2 --seed 4", r"(?s)\A(?!.*base\.C).*no effect.*2 folds with seed 4"),
    ("profile a.csv --learners default --learner OneR --folds 2 --seed 4", "IBk(.|\n)*seed 4"),
    ("profile a.csv --method nb --corruption size --folds 2", r"Slopes with fewer rows(.|\n)*NB"),
    (
        "profile a.csv --learner 'MultilayerPerceptron -N 999999999' --task-cap 3 --folds 2 EXITS 1",
        "more than 3 s",
    ),
    (
        "compare a.csv --learner ZeroR --learner 'MultilayerPerceptron -N 999999999' --task-cap 3 --repeats 1",
        "more than 3 s",
    ),
    *(
        (f"{name} visits.csv --learner J48 {rest} --group guest --folds 13", "only 12 folds")
        for name, rest in [("sweep", "--grid M=2,5"), ("profile", "--corruption size")]
    ),
    *(
        (f"{PLAIN['compare']} --metric {name}", f"Comparison: {find_measure(name).title}")
        for name in (*METRICS, "training-time")
    ),
    (
        f"{PLAIN['compare']} --cost-matrix '0 1; 5 0' --repeats 3 --seed 4",
        "mean cost(.|\n)*3 repeats of 2 folds(.|\n)*seed 4",
    ),
    (f"{PLAIN['compare']} --filter norm=Normalize --grid M=2,5 --search-folds 2 --search-metric mcc", "by mcc"),
    (f"{PLAIN['compare']} --predictions", "predictions/a.comparison.csv"),
    (f"{PLAIN['compare']} --metric auc --cost-matrix '0 1; 2 0'", "mean cost by(.|\n)*AUC by"),
    ("cv a.csv --method l5-printed --folds 2 --search-folds 3 --seed 4", r"-x 2 -s 4 .*-S 4 -X 3"),
    (f"cv a.csv {TREE} --grid M=1:40:1 --budget 1", "J48 -M 9,"),
    (f"cv a.csv {GRID} --engine staged --race", "J48 tuned race on a"),
    (f"cv a.csv {GRID} --metric kappa", "J48 tuned kappa on a"),
    (f"cv a.csv {TREE} --cost-matrix '1 1; 5 0'", r"Average cost +\d"),
    (f"cv a.csv {TREE} --calibrate --positive yes --threshold 0.2", r"calibrated(.|\n)*yes where"),
    ("compare a.csv --method l5-printed --search-folds 2 --folds 2 --repeats 1", "with P tuned inside each fold"),
    (f"{PLAIN['compare']} --repeats 1 --outside always=no.csv", "always is a method from outside"),
    ("packages list --format json", r"\[\]"),
    ("packages install absent.zip --quiet --debug EXITS 2", "--quiet has no effect"),
    ("recommend a.csv --readable", r"\A(?!(.|\n)*RandomForest)"),
    ("profile a.csv --learner OneR --folds 2 --out o\nrecommend b.csv --profiles o", "OneR.*wrong on the sample"),
    (f"tune a.csv {TREE} --out o\nreport --out o", "o/report.html"),
    ("data fetch --out here --from . --only labor", "1 of 1 splits are in here"),
    ("data fetch empty --from . --only labor EXITS 1", "labor.*No such file"),
    ("data split a.csv --out o", "o/a_train.arff"),
    ("data corrupt a.csv --corruption missing --level 20 --out o", "o/a-missing-20.arff"),
    (f"tune a.csv {TREE} --out ''", "Report: report.html"),
    ("--version", r"wekatune \d"),
    ("tune --help", "P=10:100:10"),
]
# A command, and a flag that must change what it prints or writes.
CHANGES = [
    (f"{PLAIN['explain']} --metric auc", "--seed 3"),
    (f"{PLAIN['compare']} --metric f1", "--positive yes"),
    *((f"{name} {FAULTS / 'estimates/groups.csv'} {TREE}", "--independent") for name in ("tune", "evaluate")),
    ("data split a.csv --no-shuffle", "--shuffle"),
    ("data split a.csv", "--seed 1"),
    *((PLAIN["export"], flag) for flag in ("--table t --keep customer", "--threshold 0.1")),
    (f"{PLAIN['export']} --threshold 0.1", "--positive yes"),
    ("data corrupt a.csv", "--seed 2"),
]
WARNS = [
    (f"tune a.csv --learner IBk {TREE}", "An earlier --learner"),
    (f"tune a.csv {TREE} --seed=1 --seed 2", "An earlier --seed"),
    ("tune a.csv --method portable --folds 2 --race", "--race"),
    ("tune a.csv --method portable --folds 2 --budget 2", "--budget"),
    ("tune a.csv --method portable --folds 6", "--folds above 5"),
    (f"tune a.csv {TREE} --race", "--race"),
    (f"tune a.csv {TREE} --time-limit 9", "--time-limit"),
    (f"tune a.csv {GRID} --budget 3", "--budget"),
    (f"tune a.csv {TREE} --reshuffle 1", "--reshuffle"),
    (f"tune a.csv {TREE} --test b.csv --independent", "--independent"),
    (f"compare visits.csv {TREE} --group guest --independent", "--independent"),
    (f"tune a.csv {TREE} --metric auc --threshold auto", "--threshold auto"),
    (f"tune a.csv {TREE} --test b.csv --outer-folds 2", "The test part"),
    (f"tune a.csv {TREE} --metric error --cost-matrix '0 1; 2 0'", "--metric"),
    *(
        (f"tune a.csv {GRID}\nevaluate b.csv --fixed {flag}", flag.split()[0])
        for flag in ("--grid M=7", "--race", "--budget 1", "--folds 3", "--engine stock", "--time-limit 9")
    ),
    ("sweep a.csv --method boosted.toml --folds 2", "The metric of boosted"),
    ("sweep a.csv --method boosted.toml --folds 2", "The budget of boosted"),
    ("sweep a.csv --method boosted.toml --folds 2 --grid P=50,100", "The grid of boosted"),
    (f"compare visits.csv {TREE} --time day --repeats 3", "--repeats"),
    (f"{PLAIN['compare']} --search-folds 3", "--search-folds"),
    (f"{PLAIN['compare']} --search-metric auc", "--search-metric"),
    (f"{PLAIN['cv']} --metric auc", "--metric"),
    (f"{PLAIN['cv']} --search-folds 3", "--search-folds"),
    (f"cv visits.csv {TREE} --group guest --independent", "--independent"),
    (f"tune a.csv {TREE} --metric recall --threshold auto", "--threshold auto"),
    (f"{PLAIN['predict']} --no-formula-guard --format json", "--no-formula-guard"),
    (f"{PLAIN['predict']} --positive no", "--positive"),
    (f"{PLAIN['export'].replace('.sql', '.onnx')} --keep customer", "--keep"),
    ("data show a.csv --sheet one", "--sheet"),
    ("data show book.xlsx --encoding utf-8", "--encoding"),
    ("data show here/dev --decimal ,", "--decimal"),
    ("data split a.csv --no-shuffle --seed 1", "--seed"),
    ("data fetch here --out there --from . --only labor", "--out"),
    (f"tune a.csv {TREE} --out o\nreport o --out p", "--out"),
]


@pytest.fixture(autouse=True)
def files(cli, monkeypatch):
    monkeypatch.setenv("WEKATUNE_MEMORY", "")
    customers(Path("a.csv"))
    customers(Path("b.csv"), 30)
    Path("boosted.toml").write_text('learner = "AdaBoostM1 -W J48"\nmetric = "kappa"\nbudget = 1\n[grid]\nI = [2, 3]')
    Path("here/dev").mkdir(parents=True)
    for part in shipped("labor").parent.glob("labor_*"):
        shutil.copy(part, "here/dev")
    Path("no.csv").write_text("row,predicted\n" + "".join(f"{row},no\n" for row in range(1, 46)))
    visits = (f"{guest},{day},{guest * day % 7},{'ab'[guest % 2]}\n" for guest in range(12) for day in range(10))
    Path("visits.csv").write_text("guest,day,spent,class\n" + "".join(visits))
    Path("formulas.csv").write_text("customer,age,plan\n=1+1,30,pro\n")
    pd.read_csv("a.csv").to_excel("book.xlsx", index=False)


def everything_said(cli, commands):
    for line in commands.splitlines():
        command, _, code = line.partition(" EXITS ")
        done = cli(*shlex.split(command), code=int(code or 0))
    page = re.search(r"Report: (.*)\.html", done.err)
    return done.out + done.err + (Path(f"{page[1]}.md").read_text() if page else "")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    cluster = RealCluster(tmp_path_factory.mktemp("cluster"))
    cluster.add_workers(1)
    yield cluster.address
    cluster.close()


@pytest.mark.parametrize(("commands", "sign"), ACTS)
def test_it_acts(cli, request, commands, sign):
    if "CLUSTER" in commands:
        commands = commands.replace("CLUSTER", request.getfixturevalue("address"))
    said = everything_said(cli, commands)
    assert re.search(sign, said), said
    assert "no effect" in sign or "no effect" not in said


@pytest.mark.parametrize(("commands", "flag"), CHANGES)
def test_it_changes_the_result(cli, commands, flag):
    *before, last = commands.splitlines()
    for line in before:
        cli(*shlex.split(line))

    def result(command):
        printed = cli(*shlex.split(command)).out
        written = {file: file.read_text() for file in [*Path().glob("*.arff"), *Path().glob("*.sql")]}
        for file in written:
            file.unlink()
        return printed, written

    assert result(last) == result(last) != result(f"{last} {flag}")


@pytest.mark.parametrize(("commands", "option"), WARNS)
def test_it_warns_that_it_does_not(cli, commands, option):
    assert f"warning: {option} has no effect" in everything_said(cli, commands)


@pytest.mark.parametrize("name", [name for name in PRINTERS if name != "profile"])  # its times differ from run to run
def test_csv_and_json_say_the_same(cli, name):
    *before, last = PLAIN[name].splitlines()
    everything_said(cli, "\n".join([*before, last]))
    as_csv, as_json = (cli(*shlex.split(last), "--format", style).out for style in ("csv", "json"))
    assert records(as_csv) == [{k: "" if v is None else str(v) for k, v in row.items()} for row in json.loads(as_json)]


def commands_and_flags(command, path=()):
    for parameter in command.params:
        yield from ((path, flag) for flag in (*parameter.opts, *parameter.secondary_opts) if flag.startswith("--"))
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands_and_flags(inner, (*path, name))


def test_no_flag_or_format_is_without_a_case():
    cases = [commands for commands, _ in ACTS + WARNS] + [" ".join(case) for case in CHANGES] + READING_COMMANDS
    lines = [shlex.split(line) for commands in cases for line in commands.splitlines()]
    flags = list(commands_and_flags(typer.main.get_command(app)))
    assert len(flags) > 150
    untried = [
        (path, flag)
        for path, flag in flags
        if not any(tuple(line[: len(path)]) == path and flag in line for line in lines)
    ]
    assert untried == []
    assert set(FORMATS) == set(Format)
