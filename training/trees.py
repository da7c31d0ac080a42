"""The second pass: boosted trees, fitted by LightGBM and rewritten as plain arrays."""

from typing import Any

import lightgbm
import numpy as np

from sitefold._extract.selection.forest import LEAVES, Forest
from sitefold._extract.selection.words import Floats

_TREES = 250
_SETTINGS = {
    "objective": "cross_entropy",
    "num_leaves": LEAVES,
    "learning_rate": 0.12,
    # Blocks of one page are much alike, so trees overfit unless their splits are mostly random.
    "extra_trees": True,
    "feature_fraction": 0.25,
    "min_data_in_leaf": 200,
    "lambda_l2": 50,
    "max_bin": 63,
    "bin_construct_sample_cnt": 30_000,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "seed": 0,
    "verbose": -1,
}


def fit_forest(columns: Floats, labels: Floats, weights: Floats) -> Forest:
    data = lightgbm.Dataset(columns.T, labels, weight=weights)
    return as_forest(lightgbm.train(_SETTINGS, data, _TREES))


def as_forest(booster: lightgbm.Booster) -> Forest:
    trees = booster.dump_model()["tree_info"]
    shape = (LEAVES - 1, len(trees))
    forest = Forest(
        features=np.zeros(shape, np.intp),
        thresholds=np.zeros(shape, np.float32),
        ruled_out=np.zeros(shape, np.uint16),
        values=np.zeros((len(trees), LEAVES), np.float32),
    )
    for number, tree in enumerate(trees):
        _write(forest, number, tree["tree_structure"], 0)
    return forest


def _write(forest: Forest, tree: int, node: dict[str, Any], first: int) -> int:
    """Write a subtree whose leaves are numbered from `first`; return the number after its last."""
    if "leaf_value" in node:
        forest.values[tree, first] = node["leaf_value"]
        return first + 1
    middle = _write(forest, tree, node["left_child"], first)
    split = node["split_index"], tree
    forest.features[split] = node["split_feature"]
    forest.thresholds[split] = _round_down(node["threshold"])
    forest.ruled_out[split] = (1 << middle) - (1 << first)
    return _write(forest, tree, node["right_child"], middle)


def _round_down(threshold: float) -> np.float32:
    """Rounded up, a threshold could reach a value that the split sends to the right."""
    rounded = np.float32(threshold)
    return rounded if float(rounded) <= threshold else np.nextafter(rounded, np.float32("-inf"))
