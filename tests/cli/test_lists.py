"""From a model to a file that a person acts on, or that plain Weka takes."""

import datetime
import shlex
import subprocess
from io import StringIO
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import wekatune
from tests.support import planted, records

MODEL = "models/a.model"
HOSTILE = ["=1+1", "@SUM(A1)", "007", "https://example.org", "<r>x</r>", "{=1}", "12345678901234567890"]


@pytest.fixture
def tuned(cli):
    planted("new.csv", 50, seed=1)
    return wekatune.tune(planted("a.csv", 200), learner="NaiveBayes", folds=2, out=".")


def printed(cli, *flags, file="new.csv"):
    return pd.read_csv(StringIO(cli("predict", MODEL, file, *flags).out))


def test_the_top_rows_are_the_likeliest_of_a_file_of_many_chunks(cli, tuned):
    pd.read_csv(planted("new.csv", 60_000, seed=1)).round(1).to_parquet("new.parquet", row_group_size=7000)
    best_first = printed(cli, "--probabilities", file="new.parquet").sort_values(
        "probability_yes", ascending=False, kind="stable"
    )
    for top, count in (("250", 250), ("0.5%", 300)):
        listed = printed(cli, "--top", top, file="new.parquet")
        assert list(listed) == ["rank", "row", "id", "predicted", "probability_yes"]
        assert listed["rank"].tolist() == list(range(1, count + 1))
        assert listed.id.tolist() == best_first.id[:count].tolist() == [f"R{row - 1}" for row in listed.row]


def test_another_class_a_threshold_and_all_columns(cli, tuned):
    plain = printed(cli, "--probabilities")
    assert printed(cli, "--top", "1", "--positive", "no").id[0] == plain.id[plain.probability_no.idxmax()]
    assert len(printed(cli, "--top", "999")) == 50
    lower = printed(cli, "--threshold", "5%").predicted
    assert (lower == "yes").tolist() == (plain.probability_yes >= 0.05).tolist() != (plain.predicted == "yes").tolist()
    pd.testing.assert_frame_equal(printed(cli, "--all-columns").drop(columns="predicted"), pd.read_csv("new.csv"))
    new = pd.read_csv("new.csv", index_col="id")
    listed = tuned.predict(new, top=3, reasons=True)
    assert listed.index.tolist() == plain.nlargest(3, "probability_yes").id.tolist()
    assert listed.reasons.str.startswith("strong=").all()
    for flags in (["--top", "0"], ["--top", "150%"], ["--threshold", "auto"], ["--out", "calls.txt"]):
        assert flags[0] in cli("predict", MODEL, "new.csv", *flags, code=2).err


def test_a_workbook_has_numbers_as_numbers_and_text_as_text(cli, tuned):
    new = pd.read_csv("new.csv").head(len(HOSTILE)).assign(id=HOSTILE).rename(columns={"left": "=note"})
    new.to_csv("new.csv", index=False)
    cli("predict", MODEL, "new.csv", "--all-columns", "--probabilities", "--out", "calls.XLSX")
    sheet = openpyxl.load_workbook("calls.XLSX").active
    columns = {header.value: cells for header, *cells in sheet.columns}
    assert list(columns) == [*new, "predicted", "probability_no", "probability_yes"]
    assert [cell.value for cell in columns["id"]] == HOSTILE
    assert [cell.value for cell in columns["strong"]] == new.strong.tolist()
    np.testing.assert_allclose(
        [cell.value for cell in columns["probability_yes"]], printed(cli, "--probabilities").probability_yes
    )
    assert {cell.number_format for cell in columns["probability_yes"]} == {"0.0%"}
    assert not any(cell.data_type == "f" or cell.hyperlink for row in sheet for cell in row)
    assert sheet.freeze_panes == "A2"


def test_typed_cells_keep_their_types_in_parquet_and_in_a_workbook(cli, tuned):
    new = pd.read_csv("new.csv").assign(since=pd.Timestamp("2024-02-29"), paid=True, number=range(50))
    new.to_parquet("new.parquet")
    for out in ("calls.parquet", "calls.xlsx"):
        cli("predict", MODEL, "new.parquet", "--all-columns", "--out", out)
    pd.testing.assert_frame_equal(pd.read_parquet("calls.parquet")[list(new)], new, check_dtype=False)
    first = [cell.value for cell in openpyxl.load_workbook("calls.xlsx").active[2]]
    assert first[5:8] == [datetime.datetime(2024, 2, 29), True, 0]


@pytest.mark.parametrize("flags", [["--learner", "J48"], ["--method", "portable", "--threshold", "0.2"]])
def test_the_two_steps_in_the_models_text_give_its_labels_in_plain_weka(cli, flags):
    def as_exported(name, seed):
        rows = pd.read_csv(planted(name, 90, seed)).assign(
            since=lambda rows: [f"2020-01-{13 + n % 9}" for n in rows.index]
        )
        return rows.assign(noise=[f"${1000 * abs(each):,.2f}" for each in rows.noise])

    as_exported("a.csv", 0).iloc[:, [4, 0, 1, 2, 3, 5]].to_csv("a.csv", index=False)
    as_exported("new-rows.csv", 1).drop(columns="left").replace("low", "unseen").to_csv("new-rows.csv", index=False)
    cli("tune", "a.csv", "--class", "left", *flags, "--folds", "2", "--independent", "--out", ".")
    lines = Path("models/a.txt").read_text().splitlines()
    convert, weka = (shlex.split(line) for line in lines if "new-rows.arff" in line)
    assert shlex.join(weka) in cli(*convert[1:]).err
    output = subprocess.run(weka, check=True, capture_output=True, text=True).stdout
    by_weka = [row["predicted"].partition(":")[2] for row in records(output[output.index("inst#") :].strip())]
    assert by_weka == printed(cli, file="new-rows.csv").predicted.tolist()
    assert "already exists" in cli(*convert[1:], code=2).err
