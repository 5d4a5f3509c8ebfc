"""An exported model gives `predict`'s labels and probabilities in onnxruntime, SQLite and DuckDB."""

import sqlite3
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wekatune
from tests.support import customers
from wekatune.data.reading import read_table
from wekatune.data.schema import Field, Schema
from wekatune.export.onnx_graph import as_onnx, input_names
from wekatune.export.portable import as_portable
from wekatune.export.sql import as_sql
from wekatune.model.answers import predict_rows
from wekatune.model.decision import Decision, DecisionRule
from wekatune.model.model import VERSION, Metadata, Model
from wekatune.options.groups import AnswerOptions, Dialect
from wekatune.predictors.calibrated import Calibrated, Calibration
from wekatune.predictors.encoding import encode
from wekatune.predictors.linear import Linear
from wekatune.predictors.trees import LEAF, BoostedTrees, Trees, trees_a_round
from wekatune.predictors.vote import Vote

NAMES = ['a "b"', "x'); DROP TABLE rows; --", "label", "größe €", "select", "x0", "wekatune_1", "two\nlines", "place"]
LABELS = ["it's", '"q"', "a,b", "日本", "--", "1", "007", "back\\slash", "NULL?", "%"]


def in_onnx(content, rows, names):
    onnx.checker.check_model(onnx.load_from_string(content), full_check=True)
    session = onnxruntime.InferenceSession(content)
    feed = {}
    for declared in session.get_inputs():
        cells = rows[names.get(declared.name, declared.name)]
        is_text = declared.type == "tensor(string)"
        feed[declared.name] = (cells.fillna("").to_numpy(object) if is_text else cells.to_numpy(float))[:, None]
    labels, probabilities = session.run(["label", "probabilities"], feed)
    return labels.tolist(), probabilities


def in_sqlite(sql, rows, table="rows"):
    with sqlite3.connect(":memory:") as database:
        rows.to_sql(table, database, index=False)
        return pd.read_sql(sql, database)


def in_duckdb(sql, rows):
    with duckdb.connect() as database:
        cells = {name: pa.array(column, from_pandas=column.dtype != float) for name, column in rows.items()}
        database.register("rows", pa.table(cells))  # so NaN stays NaN, and does not become NULL
        return database.sql(sql).df()


def assert_all_agree(model, rows):
    [expected] = predict_rows(model, rows, Dialect(), AnswerOptions(probabilities=True))
    columns = [f"probability_{label}" for label in model.schema.target.labels]
    portable = as_portable(model, "the model")
    names = {name: portable.columns[position].name for position, name in input_names(portable).items()}
    labels, probabilities = in_onnx(as_onnx(portable), rows, names)
    np.testing.assert_allclose(probabilities, expected[columns], atol=1e-5, rtol=0)
    assert labels == expected.predicted.tolist()
    for run in (in_sqlite, in_duckdb):
        found = run(as_sql(portable, "rows"), rows)
        assert list(found) == ["predicted", *columns]
        np.testing.assert_allclose(found[columns], expected[columns], atol=1e-9, rtol=0)
        assert found.predicted.tolist() == expected.predicted.tolist()


def random_trees(random, inputs, count, leaves):
    """Each threshold is a value that some row has, or the next float. Some trees are one long chain."""
    nodes, roots = [], []
    for _ in range(count):
        roots.append(len(nodes))
        nodes.append(None)
        open_leaves, is_chain = [roots[-1]], random.random() < 0.3
        for _ in range(random.integers(leaves)):
            node = open_leaves.pop(random.integers(-2, 0) % len(open_leaves) if is_chain else 0)
            column = random.integers(inputs.shape[1])
            value = np.nan_to_num(random.choice(inputs[:, column]), nan=np.inf)
            threshold = random.choice([value, np.nextafter(value, np.inf)])
            nodes[node] = column, threshold, random.random() < 0.5, len(nodes)
            open_leaves += [len(nodes), len(nodes) + 1]
            nodes += [None, None]
    nodes = [node or (LEAF, random.normal() / np.sqrt(count), False, 0) for node in nodes]
    return Trees(np.array(roots), *map(np.array, zip(*nodes, strict=True)))


def random_case(seed, classes, rounds, leaves):
    random = np.random.default_rng(seed)
    fields, cells = [], {}
    for name in random.choice(NAMES, random.integers(1, 7), replace=False).tolist():
        if random.random() < 0.5:
            fields.append(Field(name, "numeric", decimal=".", scale=random.choice([1.0, 1e6])))
            values = random.normal(size=40) * 10.0 ** random.integers(-3, 4) / fields[-1].scale
            cells[name] = np.where(random.random(40) < 0.15, random.choice([np.nan, -999]), values)
        else:
            labels = random.choice([*LABELS, "(blank)"], random.integers(1, 6), replace=False).tolist()
            fields.append(Field(name, "nominal", tuple(labels)))
            cells[name] = pd.Series(random.choice(np.array([*labels, "unseen", None], dtype=object), 40))
    class_index = int(random.integers(len(fields) + 1))
    fields.insert(class_index, Field("the\nclass", "nominal", tuple(LABELS[:classes])))
    schema, rows = Schema(tuple(fields), class_index, dialect=Dialect(missing=("-999",))), pd.DataFrame(cells)
    dataset = schema.encode(read_table(rows))

    nominal = [column for column in dataset.features if fields[column].labels]
    shares = {each: random.random((len(fields[each].labels), classes)) for each in nominal if random.random() < 0.5}
    trees = random_trees(random, encode(dataset, shares), rounds * trees_a_round(classes), leaves)
    spread = np.nanmax(np.abs(encode(dataset)), axis=0, initial=1)[:, None]
    coefficients = random.normal(size=(len(spread), classes - 1)) / spread
    fill_values = np.array([len(field.labels) - 1 if field.labels else 0.25 for field in fields], dtype=float)
    members = [BoostedTrees(trees, shares), Linear(fill_values, coefficients, random.normal(size=classes - 1), 1.0)]
    predictor = Vote([members[0], *(members[each] for each in random.integers(2, size=3))])

    calibration = Calibration(-3, 1.7, random.normal(size=classes).tolist(), 0.001) if seed % 2 else None
    costs = DecisionRule("least cost", (random.random((classes, classes)) * (1 - np.eye(classes))).tolist())
    rule = [None, costs, DecisionRule.at_threshold(0.3, 1, classes)][seed % 3]
    predictor = Calibrated(predictor, calibration) if calibration else predictor
    return Model(predictor, Metadata(VERSION, schema, 1, Decision(calibration, rule))), rows


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([2, 3, 5]), st.integers(1, 12), st.sampled_from([1, 6, 128]))
def test_random_models(seed, classes, rounds, leaves):
    assert_all_agree(*random_case(seed, classes, rounds if leaves < 100 else 2, leaves))


def test_a_model_of_over_a_thousand_trees():
    assert_all_agree(*random_case(seed=5, classes=2, rounds=1100, leaves=12))


@pytest.mark.parametrize("classes", [2, 3])
def test_a_tuned_model_through_the_command(cli, classes):
    random = np.random.default_rng(classes)
    town = random.integers(30, size=400)
    bill = random.normal(50, 20, 400).round(1)
    rows = pd.DataFrame({"id": [f"R{row}" for row in range(400)], "bill": bill, "town": [f"t{each}" for each in town]})
    rows["member"] = random.random(400) < 0.5
    score = np.abs(bill - 50) / 10 + town % 2 + rows.member + random.normal(0, 0.5, 400)
    rows.loc[::9, "bill"] = np.nan
    rows.assign(level=pd.qcut(score, classes, labels=list("abc")[:classes])).to_csv("a.csv", index=False)
    wekatune.tune("a.csv", method="portable", metric="f1", calibrate=True, folds=2, outer_folds=2, out=".")
    cli("predict", "models/a.model", "a.csv", "--probabilities", "--out", "p.csv")
    expected = pd.read_csv("p.csv")
    columns = [name for name in expected if name.startswith("probability")]

    assert "--keep id" in cli("export", "models/a.model", "--out", "a.sql").err
    cli("export", "models/a.model", "--out", "kept.sql", "--table", 'new "rows"', "--keep", "id")
    as_imported = pd.read_csv("a.csv", dtype=str, keep_default_na=False)  # as by SQLite's .import
    kept = in_sqlite(Path("kept.sql").read_text(), as_imported, table='new "rows"')
    assert kept.id.tolist() == rows.id.tolist()
    for found in (kept, *(run(Path("a.sql").read_text(), rows) for run in (in_sqlite, in_duckdb))):
        np.testing.assert_allclose(found[columns], expected[columns], atol=1e-9, rtol=0)
        assert found.predicted.tolist() == expected.predicted.tolist()
    with pytest.raises(pd.errors.DatabaseError, match="no such column"):
        in_sqlite(Path("a.sql").read_text(), rows.drop(columns="town"))

    cli("export", "models/a.model", "--out", "a.onnx")
    labels, probabilities = in_onnx(Path("a.onnx").read_bytes(), rows.astype({"member": str}), {})
    np.testing.assert_allclose(probabilities, expected[columns], atol=1e-5, rtol=0)
    assert labels == expected.predicted.tolist()
    assert {node.domain for node in onnx.load("a.onnx").graph.node} <= {"", "ai.onnx.ml"}


def test_it_says_what_it_expects_of_a_converted_column():
    model, _ = random_case(seed=6, classes=2, rounds=1, leaves=1)
    units = [Field("since\n", "date"), Field("bill", "numeric", unit="$"), Field("rate", "numeric", unit="%")]
    portable = as_portable(model, "the model")
    heading = as_sql(replace(portable, columns=portable.columns | dict(enumerate(units, 20))), "rows").split("WITH")[0]
    assert all(line.startswith("-- ") for line in heading.splitlines())
    assert all(words in heading for words in ("milliseconds since 1970", "without $", "0.05 for 5%"))


def test_any_other_model_or_ending_is_refused(cli):
    wekatune.tune(customers(Path("a.csv")), learner="J48", out=".")
    assert "--method portable" in cli("export", "models/a.model", "--out", "a.sql", code=2).err
    assert ".onnx, .sql" in cli("export", "models/a.model", "--out", "a.pmml", code=2).err
    assert not list(Path().glob("a.[sp]*"))


def test_sql_takes_dates_as_databases_hold_them_and_codes_as_numbers():
    fields = (
        Field("day", "date"),
        Field("zip", "nominal", ("00501", "10001", "x")),
        Field("class", "nominal", ("a", "b")),
    )
    linear = Linear(np.zeros(3), np.array([[1e-12], [1], [-1], [0]]), np.zeros(1), 1.0)
    model = Model(linear, Metadata(VERSION, Schema(fields, 2)))
    days = ["1969-12-31 23:59:58", "2000-02-29", "2023-03-01 07:05", "2100-01-01", None]
    rows = pd.DataFrame({"day": pd.to_datetime(days, format="ISO8601"), "zip": [501, 10001, 501, 7, 501]})
    [expected] = predict_rows(model, rows, Dialect(), AnswerOptions(probabilities=True))
    sql = as_sql(as_portable(model, "the model"), "rows")
    in_milliseconds = (rows.day - pd.Timestamp(0)) / pd.Timedelta(milliseconds=1)
    for run in (in_sqlite, in_duckdb):
        for day in (rows.day, days, in_milliseconds):
            np.testing.assert_allclose(
                run(sql, rows.assign(day=day)).probability_a, expected.probability_a, atol=1e-12, rtol=0
            )
