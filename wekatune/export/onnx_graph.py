"""A model as an ONNX graph, of the operators of ai.onnx and ai.onnx.ml. It computes in doubles."""

import json
from collections.abc import Sequence
from importlib.metadata import version
from itertools import count
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from wekatune.data.schema import Field
from wekatune.export.portable import LinearMember, Portable, TreesMember, spellings
from wekatune.predictors.calibrated import LOWEST_FLOOR, Calibration
from wekatune.predictors.trees import LEAF, Trees, trees_a_round

_ML = "ai.onnx.ml"
_OPERATOR_SETS = {"": 17, _ML: 3}  # old enough for the runtimes that services have
_IR_VERSION = 8
_OUTPUTS = ("label", "probabilities")


def input_names(model: Portable) -> dict[int, str]:
    """By column. In ONNX, no input can have an output's name."""
    taken = {field.name for field in model.columns.values()}
    names = {}
    for position, field in model.columns.items():
        name = field.name
        while name in _OUTPUTS or (name != field.name and name in taken):
            name += " (input)"
        names[position] = name
    return names


def as_onnx(model: Portable) -> bytes:
    names = input_names(model)
    graph = _Graph(taken=set(names.values()))
    cells = {
        position: _cell(graph, names[position], field, model.missing_numbers)
        for position, field in model.columns.items()
    }
    probabilities = _vote(graph, model, cells)
    if model.decision.calibration:
        probabilities = _calibrated(graph, probabilities, model.decision.calibration)
    graph.add("Identity", probabilities, output="probabilities")
    _add_label(graph, model, probabilities)

    conversions = model.conversions(reads_dates=False)
    inputs = [
        helper.make_tensor_value_info(
            names[position],
            TensorProto.STRING if field.kind == "nominal" else TensorProto.DOUBLE,
            ["N", 1],
            doc_string=conversions.get(field.name, ""),
        )
        for position, field in model.columns.items()
    ]
    labels = model.target.labels
    outputs = [
        helper.make_tensor_value_info("label", TensorProto.STRING, ["N"]),
        helper.make_tensor_value_info("probabilities", TensorProto.DOUBLE, ["N", len(labels)]),
    ]
    written = helper.make_model(
        helper.make_graph(graph.nodes, f"predicts {model.target.name}", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid(domain, number) for domain, number in _OPERATOR_SETS.items()],
        ir_version=_IR_VERSION,
        producer_name="wekatune",
        producer_version=version("wekatune"),
    )
    helper.set_model_props(written, {"classes": json.dumps(labels, ensure_ascii=False)})
    return bytes(written.SerializeToString())


class _Graph:
    def __init__(self, taken: set[str]) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._names = (name for name in map("wekatune_{}".format, count()) if name not in taken)

    def add(self, operator: str, *inputs: Any, output: str | None = None, **attributes: Any) -> str:
        """Gives the name of its output. An input is a name, or else a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = output or next(self._names)
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), next(self._names)))
        return str(self.constants[-1].name)


def _cell(graph: _Graph, name: str, field: Field, missing_numbers: Sequence[float]) -> str:
    """A column of numbers, with NaN for a missing one. Or each label's position, where a missing one comes last."""
    if field.kind == "nominal":
        known = spellings(field)
        positions = graph.add(
            "LabelEncoder",
            name,
            domain=_ML,
            keys_strings=list(known),
            values_int64s=list(known.values()),
            default_int64=len(field.labels),
        )
        return graph.add("Reshape", positions, np.array([-1], dtype=np.int64))
    number = graph.add("Where", graph.add("IsInf", name), np.nan, name)
    for missing in missing_numbers:
        number = graph.add("Where", graph.add("Equal", number, missing), np.nan, number)
    return number if field.scale == 1 else graph.add("Mul", number, float(field.scale))


def _vote(graph: _Graph, model: Portable, cells: dict[int, str]) -> str:
    classes = len(model.target.labels)
    total = None
    for member in model.members:
        if isinstance(member, LinearMember):
            scores = _linear_scores(graph, member, cells)
            given = classes - 1
        else:
            given = trees_a_round(classes)
            scores = _tree_scores(graph, member, cells, given)
        if given < classes:
            scores = graph.add("Pad", scores, np.array([0, 0, 0, 1], dtype=np.int64))
        weighted = graph.add("Mul", graph.add("Softmax", scores, axis=1), member.weight)
        total = weighted if total is None else graph.add("Add", total, weighted)
    assert total is not None
    return total


def _linear_scores(graph: _Graph, member: LinearMember, cells: dict[int, str]) -> str:
    terms = [graph.add("Gather", table, cells[column], axis=0) for column, table in member.by_label.items()]
    if member.slopes:
        numbers = graph.add("Concat", *(cells[column] for column in member.slopes), axis=1)
        filled = graph.add("Where", graph.add("IsNaN", numbers), member.fill_values[list(member.slopes)], numbers)
        terms.append(graph.add("MatMul", filled, np.array(list(member.slopes.values()))))
    return graph.add("Add", graph.add("Sum", *terms), member.intercepts)


def _tree_scores(graph: _Graph, member: TreesMember, cells: dict[int, str], targets: int) -> str:
    trees = member.trees
    tested = np.union1d(trees.inputs[trees.inputs != LEAF], [0]).astype(int)  # even bare leaves need some input
    columns = []
    for column, by_label in (member.inputs[position] for position in tested):
        with_missing = None if by_label is None else np.append(by_label, np.nan)[:, None]
        columns.append(cells[column] if with_missing is None else graph.add("Gather", with_missing, cells[column]))
    inputs = graph.add("Concat", *columns, axis=1)
    scores = graph.add("TreeEnsembleRegressor", inputs, domain=_ML, **_ensemble(trees, tested, targets))
    return graph.add("Cast", scores, to=TensorProto.DOUBLE)  # it adds in doubles, but gives floats


def _ensemble(trees: Trees, tested: Any, targets: int) -> dict[str, Any]:
    """TreeEnsembleRegressor's attributes. It lists each tree's nodes together, and numbers them from the root."""
    nodes: list[int] = []
    tree_of_node: list[int] = []
    number = np.zeros(len(trees.inputs), dtype=np.int64)
    for tree, root in enumerate(trees.roots.tolist()):
        own = [root]
        for node in own:
            if trees.inputs[node] != LEAF:
                own += [trees.left_children[node], trees.left_children[node] + 1]
        number[own] = np.arange(len(own))
        nodes += own
        tree_of_node += [tree] * len(own)

    is_leaf = trees.inputs[nodes] == LEAF
    left = np.where(is_leaf, 0, trees.left_children[nodes])
    right = np.where(is_leaf, 0, left + 1)
    tree_of_leaf = np.array(tree_of_node)[is_leaf]
    return {
        "n_targets": targets,
        "nodes_treeids": tree_of_node,
        "nodes_nodeids": number[nodes].tolist(),
        "nodes_modes": np.where(is_leaf, "LEAF", "BRANCH_GTE").tolist(),
        "nodes_featureids": np.searchsorted(tested, trees.inputs[nodes]).tolist(),
        "nodes_values_as_tensor": numpy_helper.from_array(np.where(is_leaf, 0.0, trees.values[nodes])),
        "nodes_truenodeids": np.where(is_leaf, 0, number[right]).tolist(),
        "nodes_falsenodeids": np.where(is_leaf, 0, number[left]).tolist(),
        "nodes_missing_value_tracks_true": trees.missing_goes_right[nodes].astype(int).tolist(),
        "target_treeids": tree_of_leaf.tolist(),
        "target_nodeids": number[nodes][is_leaf].tolist(),
        "target_ids": (tree_of_leaf % targets).tolist(),
        "target_weights_as_tensor": numpy_helper.from_array(trees.values[nodes][is_leaf]),
    }


def _calibrated(graph: _Graph, probabilities: str, calibration: Calibration) -> str:
    floored = graph.add("Log", graph.add("Add", probabilities, 10.0**calibration.floor))
    tail = graph.add("Log", graph.add("Add", probabilities, 10.0**LOWEST_FLOOR))
    logarithms = graph.add("Add", floored, graph.add("Mul", tail, float(calibration.tail)))
    scores = graph.add("Add", graph.add("Mul", logarithms, float(calibration.slope)), np.array(calibration.offsets))
    return graph.add("Softmax", scores, axis=1)


def _add_label(graph: _Graph, model: Portable, probabilities: str) -> None:
    if rule := model.decision.rule:
        expected_costs = graph.add("MatMul", probabilities, np.array(rule.costs, dtype=np.float64))
        position = graph.add("ArgMin", expected_costs, axis=1, keepdims=0)
    else:
        position = graph.add("ArgMax", probabilities, axis=1, keepdims=0)
    graph.add("Gather", np.array(model.target.labels, dtype=object), position, output="label")
