"""XGBoost's trees as checked arrays, and their exact SHAP values.

A leaf of value v, below splits on d different columns, adds to the SHAP value of column s

    v (o_s - z_s) * integral from 0 to 1 of the product over j != s of (z_j + (o_j - z_j) t) dt

where z_j is the share of the training weight that follows the leaf's path at column j, and o_j is
1 if the crash does. This is path-dependent TreeSHAP. A crash enters only through its d bits o, so
each leaf's 2^d answers are worked out once and then looked up.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from ..compiled import kernel
from ..limits import MAX_FACTOR_CATEGORIES
from .factors import Encoding, Values

MAX_DEPTH = 8
Booster = Mapping[str, Any]
"""A model in XGBoost's JSON format."""

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(MAX_DEPTH // 2)  # Exact for these polynomials.
_TIMES, _SPANS = (_NODES + 1) / 2, _WEIGHTS / 2
_NODE_LISTS = (
    *("left_children", "right_children", "split_indices", "default_left"),
    *("split_conditions", "sum_hessian"),
)


def trees_of(booster: Booster) -> list[dict[str, Any]]:
    return booster["learner"]["gradient_booster"]["model"]["trees"]


@dataclass(frozen=True)
class Forest:
    """All trees' nodes end to end."""

    starts: Ints
    tree_class: Ints
    links: Ints
    """Per node: left and right child in its tree (-1 at a leaf), column, whether a missing value
    goes left, and its row of `goes_right` (-1 for a split on a number)."""
    numbers: Floats
    """Per node: its threshold or leaf value, and its training weight."""
    goes_right: Bools
    owners: Ints
    class_count: int

    @classmethod
    def of(cls, booster: Booster, encoding: Encoding, class_count: int) -> "Forest":
        """Raises ValueError for trees that the kernel could not walk safely."""
        types = np.array(encoding.types)
        tree_class = np.array(booster["learner"]["gradient_booster"]["model"]["tree_info"], int)
        links, numbers, sets = [], [], list[Bools]()
        for tree in trees_of(booster):
            link = np.array([tree[name] for name in _NODE_LISTS[:4]], dtype=np.int64)
            number = np.array([tree[name] for name in _NODE_LISTS[4:]], dtype=np.float32)
            category_row = np.full(link.shape[1], -1)
            spans = (tree[f"categories_{part}"] for part in ("nodes", "segments", "sizes"))
            for node, start, size in zip(*spans, strict=True):
                category_row[node] = len(sets)
                sets.append(np.zeros(MAX_FACTOR_CATEGORIES, dtype=bool))
                sets[-1][tree["categories"][start : start + size]] = True
            _check_tree(link, number, category_row >= 0, types)
            links.append(np.vstack([link, category_row]).T)
            numbers.append(number.T.astype(float))
        if tree_class.shape != (len(links),) or not np.isin(tree_class, range(class_count)).all():
            raise ValueError("the trees do not match the classes")
        return cls(
            np.cumsum([0, *map(len, links)], dtype=np.int64),
            tree_class.astype(np.int64),
            np.ascontiguousarray(np.vstack(links)),
            np.ascontiguousarray(np.vstack(numbers)),
            np.array(sets, dtype=bool).reshape(-1, MAX_FACTOR_CATEGORIES),
            encoding.owners.astype(np.int64),
            class_count,
        )

    def explain(self, matrix: Values) -> tuple[Floats, Floats, Floats]:
        """SHAP values by crash, class and factor; each class's base value; the trees' output."""
        shap = np.zeros((self.class_count, self.owners[-1] + 1, len(matrix)))
        base, output = np.zeros(self.class_count), np.zeros((self.class_count, len(matrix)))
        trees = self.starts, self.tree_class, self.links, self.numbers, self.goes_right
        _explain(*trees, self.owners, np.ascontiguousarray(matrix.T), shap, base, output)
        return shap.transpose(2, 0, 1), base, output.T


def _check_tree(link: Ints, number: Values, on_category: Bools, types: NDArray[np.str_]) -> None:
    left, right, column, _ = link
    splits = np.flatnonzero(left != -1)
    children = np.concatenate([left[splits], right[splits]])
    if not (
        number.shape == (2, len(left))
        and np.array_equal(np.sort(children), np.arange(1, len(left)))
        and (children > np.tile(splits, 2)).all()
    ):
        raise ValueError("a tree's nodes do not form a tree")
    depth = np.zeros(len(left), dtype=int)
    for node in splits:
        depth[left[node]] = depth[right[node]] = depth[node] + 1
    if depth.max() > MAX_DEPTH:
        raise ValueError(f"a tree is deeper than {MAX_DEPTH}")
    if not np.isfinite(number).all() or (number[1, splits] <= 0).any() or (number[1] < 0).any():
        raise ValueError("a tree holds an impossible number")
    used = column[splits]
    if ((used < 0) | (used >= len(types))).any() or (
        (types[used] == "c") != on_category[splits]
    ).any():
        raise ValueError("the trees do not match the factors")


@kernel
def _explain(
    starts: Ints,
    tree_class: Ints,
    links: Ints,
    numbers: Floats,
    goes_right: Bools,
    owners: Ints,
    columns: Values,
    shap: Floats,
    base: Floats,
    output: Floats,
) -> None:
    count, most = columns.shape[1], np.diff(starts).max()
    # Per node: the columns on its path, their z, and per crash a bit for each o that is 0.
    length = np.zeros(most, np.int64)
    path, share = np.zeros((most, MAX_DEPTH), np.int64), np.ones((most, MAX_DEPTH))
    strayed = np.zeros((most, count), np.uint8)
    turns_right, answers = np.empty(count, np.uint8), np.empty(1 << MAX_DEPTH)
    for tree in range(len(tree_class)):
        first, k = starts[tree], tree_class[tree]
        for node in range(starts[tree + 1] - first):
            at, d, bits = first + node, length[node], strayed[node]
            value = numbers[at, 0]
            if links[at, 0] < 0:
                base[k] += value * share[node, :d].prod()
                total = output[k]
                for row in range(count):
                    total[row] += value * (bits[row] == 0)
                for slot in range(d):
                    _leaf_answers(share[node, :d], slot, value, answers)
                    total = shap[k, owners[path[node, slot]]]
                    for row in range(count):
                        total[row] += answers[bits[row]]
                continue
            column, slot = links[at, 2], 0
            _turns(columns[column], value, links[at, 3], links[at, 4], goes_right, turns_right)
            while slot < d and path[node, slot] != column:
                slot += 1
            for side in range(2):
                child = links[at, side]
                length[child] = max(d, slot + 1)
                for j in range(MAX_DEPTH):
                    path[child, j], share[child, j] = path[node, j], share[node, j]
                path[child, slot] = column
                share[child, slot] *= numbers[first + child, 1] / numbers[at, 1]
                below, bit = strayed[child], np.uint8(1 << slot)
                for row in range(count):
                    below[row] = bits[row] | (bit if turns_right[row] != side else np.uint8(0))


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


@kernel
def _leaf_answers(share: Floats, slot: int, value: float, answers: Floats) -> None:
    for strayed in range(1 << len(share)):
        integral = 0.0
        for point in range(len(_TIMES)):
            product = _SPANS[point]
            for j in range(len(share)):
                step = 1 - ((strayed >> j) & 1) - share[j]
                product *= step if j == slot else share[j] + step * _TIMES[point]
            integral += product
        answers[strayed] = value * integral
