"""Grows gradient-boosted trees with LightGBM, and reads them into arrays."""

import re
from typing import Annotated, Any

import msgspec
import numpy as np

from wekatune.backends.native.target_encoding import encode_for_training
from wekatune.core.dataset import Dataset, Floats
from wekatune.core.errors import RefusedError
from wekatune.predictors.encoding import encode
from wekatune.predictors.trees import LEAF, BoostedTrees, Trees, probabilities_of, trees_a_round

_Share = Annotated[float, msgspec.Meta(gt=0, le=1)]
_SAME_ON_EVERY_RUN = {"num_threads": 1, "deterministic": True, "force_col_wise": True, "seed": 1}
# A split's `decision_type` has one bit for the side of a missing value, and two for whether training saw any.
_MISSING_GOES_LEFT = 0b0010
_SAW_MISSING = 0b1100
_INFINITY = 1e300
"""As LightGBM writes it, in a split that only parts the missing values from all others."""
_MOST_INPUTS_WITH_FINE_BINS = 100
"""Counted once for each tree of a round. Beyond that, most of the time would go into scanning bins."""
_COARSE_BINS = 63
_FEWEST_ROWS_IN_A_BAG = 25
"""LightGBM fails on an empty bag."""
_FEWEST_INPUTS_A_TREE = 4
"""A tree that gets one column of two cannot learn how they act together."""


class _Options(msgspec.Struct, forbid_unknown_fields=True):
    """LightGBM's own, with its names, but for `max_leaves`. Some others would give trees that Weka cannot hold."""

    num_leaves: Annotated[int, msgspec.Meta(ge=2, le=4096)] = 31
    learning_rate: _Share = 0.1
    min_data_in_leaf: Annotated[int, msgspec.Meta(ge=1)] = 20
    feature_fraction: _Share = 1.0
    feature_fraction_bynode: _Share = 1.0
    bagging_fraction: _Share = 1.0
    lambda_l2: Annotated[float, msgspec.Meta(ge=0)] = 0.0
    max_bin: Annotated[int, msgspec.Meta(ge=2, le=65535)] = 255
    extra_trees: bool = False
    max_leaves: Annotated[int, msgspec.Meta(ge=1)] = 60_000
    """Growing ends at the first checkpoint at which all trees together have this many.

    Each takes about 120 bytes in a model file.
    """


class LightGBMTrainer:
    CHECKPOINTS: tuple[int, ...] = tuple(round(10 * 1.25**step) for step in range(24))
    TYPICAL_ROUNDS = 60
    REFIT_FACTOR = 1.15
    patience = 2

    def __init__(self, options: dict[str, str], train: Dataset, test: Dataset) -> None:
        parameters = msgspec.structs.asdict(msgspec.convert(options, _Options, strict=False))
        self._leaves_left = parameters.pop("max_leaves")
        inputs, self._shares = encode_for_training(train)
        self._booster = _new_booster(parameters, inputs, train)
        self._test_inputs = encode(test, self._shares)
        self._test_scores = np.zeros((len(test), trees_a_round(len(train.labels))))
        self._parts: list[Trees] = []
        self._rounds = 0
        self._rounds_read = 0
        self._is_finished = False

    @staticmethod
    def check(options: dict[str, str]) -> None:
        msgspec.convert(options, _Options, strict=False)

    def advance(self) -> None:
        if self._is_finished:
            return
        self._booster.update()
        self._rounds += 1
        if self._rounds in self.CHECKPOINTS:
            self._read_new_trees()
            self._is_finished = self._leaves_left <= 0

    def probabilities(self) -> Floats:
        self._read_new_trees()
        return probabilities_of(self._test_scores)

    def predictor(self) -> BoostedTrees:
        self._read_new_trees()
        return BoostedTrees(Trees.joined(self._parts), self._shares)

    def description(self) -> str:
        trees = self.predictor().trees
        return (
            f"{len(trees.roots):,} trees with {trees.leaf_count:,} leaves. LightGBM grew them, not Weka. "
            "They are stored as a LogitBoost over REPTree, which Weka prints in full."
        )

    def _read_new_trees(self) -> None:
        """The test rows are scored by these arrays, as the saved model will score them, and not by LightGBM."""
        grown = self._booster.current_iteration()  # it drops a round in which no tree could split
        if grown > self._rounds_read:
            trees = _parse_trees(self._booster.model_to_string(grown - self._rounds_read, self._rounds_read))
            trees.add_scores(self._test_inputs, self._test_scores)
            self._parts.append(trees)
            self._leaves_left -= trees.leaf_count
            self._rounds_read = grown


TRAINER = LightGBMTrainer


def _new_booster(parameters: dict[str, Any], inputs: Any, train: Dataset) -> Any:
    import lightgbm  # it may fail to load, which must not keep a method file from being read
    from scipy.sparse import csr_matrix

    if len(train.labels) == 2:
        objective = {"objective": "binary"}
        target = (train.classes == 0).astype(float)
    else:
        objective = {"objective": "multiclass", "num_class": str(len(train.labels))}
        target = train.classes
    parameters = parameters | objective | _SAME_ON_EVERY_RUN | {"bagging_freq": 1, "metric": "none", "verbose": -1}
    if inputs.shape[1] * trees_a_round(len(train.labels)) > _MOST_INPUTS_WITH_FINE_BINS:
        parameters["max_bin"] = min(parameters["max_bin"], _COARSE_BINS)
    parameters["bagging_fraction"] = _at_least(_FEWEST_ROWS_IN_A_BAG, len(train), parameters["bagging_fraction"])
    parameters["feature_fraction"] = _at_least(_FEWEST_INPUTS_A_TREE, inputs.shape[1], parameters["feature_fraction"])
    rows = inputs if isinstance(inputs, np.ndarray) else csr_matrix(inputs)
    try:
        return lightgbm.Booster(parameters, lightgbm.Dataset(rows, target, weight=train.weights, params=parameters))
    except lightgbm.basic.LightGBMError as error:
        raise RefusedError(f"LightGBM cannot take these rows ({str(error).strip()})") from error


def _at_least(fewest: int, count: int, fraction: float) -> float:
    """The fraction, raised as far as is needed to leave so many of the count."""
    return max(fraction, fewest / max(count, fewest))


def _parse_trees(text: str) -> Trees:
    """LightGBM's text has a line for each field of each tree, with a number for each of its splits or leaves."""

    of_trees = text[: text.index("end of trees")]

    def field(name: str, kind: type = np.int64) -> Any:
        lines = re.findall(rf"\n{name}=(.*)", of_trees)
        return np.array(" ".join(lines).split(), dtype=kind)

    leaf_counts = field("num_leaves")
    first_leaves = np.cumsum(leaf_counts) - leaf_counts
    first_splits = first_leaves - np.arange(len(leaf_counts))
    roots = first_leaves + first_splits
    tree_of_split = np.repeat(np.arange(len(leaf_counts)), leaf_counts - 1)
    split_count = len(tree_of_split)

    # Here, splits and then leaves are numbered through all trees. LightGBM numbers them by tree, and leaves from -1.
    def children(name: str) -> Any:
        own = field(name)
        return np.where(own >= 0, first_splits[tree_of_split] + own, split_count + first_leaves[tree_of_split] + ~own)

    # A tree's root stands first, and then the two children of each of its splits in turn.
    left_places = roots[tree_of_split] + 1 + 2 * (np.arange(split_count) - first_splits[tree_of_split])
    order = np.empty(split_count + leaf_counts.sum(), dtype=np.int64)
    order[roots] = np.where(leaf_counts > 1, first_splits, split_count + first_leaves)
    order[left_places] = children("left_child")
    order[left_places + 1] = children("right_child")

    def in_order(of_splits: Any, of_leaves: Any) -> Any:
        return np.concatenate([of_splits, np.broadcast_to(of_leaves, leaf_counts.sum())])[order]

    thresholds = field("threshold", np.float64)  # LightGBM sends a value that equals one to the left
    kinds = field("decision_type")
    goes_left_like_0 = thresholds >= 0
    missing_goes_left = np.where(kinds & _SAW_MISSING, kinds & _MISSING_GOES_LEFT > 0, goes_left_like_0)
    least_of_right = np.where(thresholds < _INFINITY, np.nextafter(thresholds, np.inf), np.inf)
    return Trees(
        roots=roots,
        inputs=in_order(field("split_feature"), LEAF),
        values=in_order(least_of_right, field("leaf_value", np.float64)),
        missing_goes_right=in_order(~missing_goes_left, False),
        left_children=in_order(left_places, 0),
    )
