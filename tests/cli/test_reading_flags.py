"""Each command that reads a table obeys each flag about reading. The sample is such that no flag could be guessed."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from wekatune.data.schema import Schema

TREE = "--learner J48 --folds 2"
FORM = ["--encoding cp866", "--separator !", "--decimal ,", "--header-line 2", "--missing 99", "--keep-rows"]
ROLES = ["--class ушёл", "--ignore answer", "--nominal grade", "--numeric age", "--text remark"]
FILES = {"awkward.csv": FORM, "book.xlsx": ["--sheet second", "--keep-rows"]}
TRAINERS = [
    *(f"{name} {TREE}" for name in ("tune", "evaluate", "cv", "compare --repeats 1", "profile --corruption size")),
    f"sweep {TREE} --grid M=2,5",
    *("recommend", "data show", "data split", "data corrupt"),
]
APPLIERS = [f"{name} reports/latest/models/clean.model" for name in ("predict", "score", "explain")]
APPLIERS.append("data convert --like reports/latest/models/clean.model")
CASES = [(command, file, [*form, *ROLES]) for command in TRAINERS for file, form in FILES.items()]
CASES += [(command, file, form) for command in APPLIERS for file, form in FILES.items()]
COMMANDS = [" ".join([command, file, *flags]) for command, file, flags in CASES]

ROWS = np.arange(36)
TABLE = pd.DataFrame(
    {
        "age": [20 + row % 17 if row < 35 else "Total" for row in ROWS],
        "grade": ROWS % 3,
        "ушёл": np.where(ROWS % 2, "нет", "да"),
        "цена": np.where(ROWS == 5, np.nan, 1 + ROWS % 7 / 8),
        "remark": [f"word {row % 5}" for row in ROWS],
        "answer": 1 + ROWS / 7,
    }
)


@pytest.fixture(autouse=True)
def files(cli):
    text = TABLE.to_csv(sep="!", decimal=",", float_format="%.3f", na_rep="99", index=False)
    Path("awkward.csv").write_text(f"{'!'.join(TABLE.columns[::-1])}\n{text}", encoding="cp866")
    TABLE.to_csv("clean.csv", index=False)
    with pd.ExcelWriter("book.xlsx") as book:
        TABLE[::-1].to_excel(book, sheet_name="first", index=False)
        TABLE.to_excel(book, sheet_name="second", index=False)


@pytest.fixture
def read_by(cli, monkeypatch):
    """Runs a command, and gives the first dataset that it made of a table. None if it made none."""
    datasets = []
    encode = Schema.encode

    def noting(*arguments, **keywords):
        datasets.append(encode(*arguments, **keywords))
        return datasets[-1]

    def run(command, code=0):
        if "clean.model" in command:
            cli(*shlex.split(f"tune clean.csv --keep-rows {TREE} {' '.join(ROLES)}"))
        for converted in Path().glob("*.arff") if "convert" in command else ():
            converted.unlink()
        monkeypatch.setattr(Schema, "encode", noting)
        cli(*shlex.split(command), code=code)
        return datasets[0] if datasets else None

    return run


def is_the_table(dataset):
    if dataset is None or [each.name for each in dataset.attributes] != ["age", "grade", "ушёл", "цена", "remark"]:
        return False
    return (
        dataset.class_index == 2
        and dataset.labels == ("да", "нет")
        and dataset.attributes[1].labels == ("0", "1", "2")
        and list(dataset.text_columns) == [4]
        and np.array_equal(dataset.column(0), pd.to_numeric(TABLE.age, errors="coerce"), equal_nan=True)
        and np.array_equal(dataset.column(3), TABLE["цена"], equal_nan=True)
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_it_reads_the_table_as_told(read_by, command):
    assert is_the_table(read_by(command))


@pytest.mark.parametrize(
    ("command", "dropped"),
    [
        (" ".join([command, file, *flags]), flag)
        for command, file, flags in CASES
        if command in ("data show", APPLIERS[0])
        for flag in flags
    ],
)
def test_it_would_not_without_any_one_flag(read_by, command, dropped):
    assert not is_the_table(read_by(command.replace(dropped, ""), code=None))
