"""Path-dependent TreeSHAP values from the shap package, with each distinct row explained once.

SHAP values add up over the leaves of a forest. A leaf below splits on d different columns sees only
whether a crash follows its path in each of them, so to the leaf there are 2^d distinct rows,
however many crashes there are. `shap.TreeExplainer` explains those rows, and each crash looks up
its own. Yes-or-no columns also let shap take splits on sets of categories, for which its
dictionary form has no place.
"""

import warnings
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from ..compiled import kernel
from ..progress import Progress, in_background
from .factors import Values
from .forest import MAX_DEPTH, Forest, LeafPaths

_ROWS_AT_ONCE = 16_384
"""Leaves times their distinct rows. shap holds the GIL, so a cancel waits for one such batch."""
_LEAST_WEIGHT = 1e-30
"""shap refuses a node that no training crash reached."""

# Importing shap sets up its plots, and QGIS would show users what matplotlib says of that.
warnings.filterwarnings("ignore", category=PendingDeprecationWarning, module=r"shap\.plots")


@dataclass(frozen=True)
class ForestExplainer:
    """A forest with the SHAP values of each leaf's distinct rows."""

    forest: Forest
    paths: LeafPaths
    starts: Ints
    """Per node: where a leaf's values begin in `table`."""
    table: Floats
    """By leaf, column of its path, and distinct row. Bit j of a row's number is 1 if it leaves the
    path in column j."""

    @classmethod
    def of(cls, forest: Forest, progress: Progress) -> "ForestExplainer":
        """Has shap explain the leaves, in batches whose paths have equally many columns."""
        paths = forest.paths()
        widths = np.where(forest.is_leaf, paths.widths, 0)
        sizes = widths * 2**widths
        starts, table = np.cumsum(sizes) - sizes, np.empty(sizes.sum())
        for width in np.unique(widths[widths > 0]).tolist():
            leaves, batch = np.flatnonzero(widths == width), _ROWS_AT_ONCE // 2**width
            for some in np.split(leaves, range(batch, len(leaves), batch)):
                work = partial(_leaf_values, forest.numbers[some, 0], paths.shares[some, :width])
                places = starts[some, None] + np.arange(width * 2**width)
                table[places] = in_background(work, progress.held())
        return cls(forest, paths, starts, table)

    @cached_property
    def base(self) -> Floats:
        """Each class's mean output: the sum of leaf value times share of the training weight."""
        forest = self.forest
        node_class = np.repeat(forest.tree_class, np.diff(forest.starts))
        parts = np.where(forest.is_leaf, forest.numbers[:, 0] * self.paths.shares.prod(axis=1), 0)
        return np.bincount(node_class, parts, forest.class_count).astype(float)

    def explain(self, matrix: Values) -> tuple[Floats, Floats]:
        """SHAP values by crash, class and factor, and the trees' output by crash and class."""
        forest, paths = self.forest, self.paths
        values = np.zeros((forest.class_count, forest.owners[-1] + 1, len(matrix)))
        output = np.zeros((forest.class_count, len(matrix)))
        trees = forest.starts, forest.tree_class, forest.links, forest.numbers, forest.goes_right
        leaves = paths.slots, paths.factors, self.starts, self.table
        _look_up(*trees, *leaves, np.ascontiguousarray(matrix.T), values, output)
        return values.transpose(2, 0, 1), output.T


def _leaf_values(values: Floats, shares: Floats) -> Floats:
    """A row per leaf, with its part of `ForestExplainer.table`.

    Each leaf becomes a tree with columns of its own: a chain of splits, at each of which `shares`
    of the weight goes on to the left, and the rest ends on the right with the value 0.
    """
    import shap

    count, width = shares.shape
    # Nodes: the `width` splits, the leaf itself, then each split's dead end.
    splits, ends = np.arange(width), np.full(width + 1, -1)
    left, right = np.append(splits + 1, ends), np.append(splits + width + 1, ends)
    reached = np.cumprod(np.column_stack([np.ones(count), shares]), axis=1)
    weights = np.maximum(np.hstack([reached, -np.diff(reached, axis=1)]), _LEAST_WEIGHT)
    columns = np.full(weights.shape, -1)
    columns[:, :width] = np.arange(count * width).reshape(count, width)
    outputs = np.zeros((*weights.shape, 1))
    outputs[:, width, 0] = values
    shape = {"children_left": left, "children_right": right, "children_default": left}
    shape["thresholds"] = np.full(len(left), 0.5)
    trees = [
        {**shape, "features": own, "values": output, "node_sample_weight": weight}
        for own, output, weight in zip(columns, outputs, weights, strict=True)
    ]
    explainer = shap.TreeExplainer({"trees": trees}, feature_perturbation="tree_path_dependent")
    rows = ((np.arange(2**width)[:, None] >> splits) & 1).astype(float)
    found = explainer.shap_values(np.tile(rows, count), check_additivity=False)
    return np.asarray(found).T.reshape(count, -1)


@kernel
def _look_up(
    tree_starts: Ints,
    tree_class: Ints,
    links: Ints,
    numbers: Floats,
    goes_right: Bools,
    slots: Ints,
    factors: Ints,
    leaf_starts: Ints,
    table: Floats,
    columns: Values,
    values: Floats,
    output: Floats,
) -> None:
    count = columns.shape[1]
    # Per node of a tree and per crash: the number of its distinct row so far.
    distinct = np.zeros((np.diff(tree_starts).max(), count), np.uint8)
    turns_right = np.empty(count, np.uint8)
    for tree in range(len(tree_class)):
        first, k = tree_starts[tree], tree_class[tree]
        for node in range(tree_starts[tree + 1] - first):
            at, own = first + node, distinct[node]
            number = numbers[at, 0]
            if links[at, 0] >= 0:
                column = columns[links[at, 2]]
                _turns(column, number, links[at, 3], links[at, 4], goes_right, turns_right)
                bit = np.uint8(1 << slots[at])
                for side in range(2):
                    below = distinct[links[at, side]]
                    for row in range(count):
                        below[row] = own[row] | (bit if turns_right[row] != side else np.uint8(0))
                continue
            total = output[k]
            for row in range(count):
                total[row] += number if own[row] == 0 else 0.0
            width = 0
            while width < MAX_DEPTH and factors[at, width] >= 0:
                width += 1
            for slot in range(width):
                answers = table[leaf_starts[at] + slot * (1 << width) :]
                total = values[k, factors[at, slot]]
                for row in range(count):
                    total[row] += answers[own[row]]


@kernel
def _turns(
    values: Values,
    threshold: float,
    missing_left: int,
    category_row: int,
    goes_right: Bools,
    turns_right: NDArray[np.uint8],
) -> None:
    if category_row >= 0:
        for row in range(len(values)):
            missing = np.isnan(values[row])
            right = not missing_left if missing else goes_right[category_row, int(values[row])]
            turns_right[row] = right
    elif missing_left:
        for row in range(len(values)):
            turns_right[row] = values[row] >= threshold
    else:
        for row in range(len(values)):
            turns_right[row] = not values[row] < threshold
