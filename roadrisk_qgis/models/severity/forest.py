"""XGBoost's trees as checked arrays, so that no library has to read a model file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from ..limits import MAX_FACTOR_CATEGORIES
from .factors import Encoding, Values

MAX_DEPTH = 8
Booster = Mapping[str, Any]
"""A model in XGBoost's JSON format."""

_NODE_LISTS = (
    *("left_children", "right_children", "split_indices", "default_left"),
    *("split_conditions", "sum_hessian"),
)


def trees_of(booster: Booster) -> list[dict[str, Any]]:
    """The trees inside the model, each as lists with an entry per node."""
    return booster["learner"]["gradient_booster"]["model"]["trees"]


@dataclass(frozen=True)
class LeafPaths:
    """A row per node, about the different columns that are split on above it, in their order."""

    factors: Ints
    """Each column's factor; -1 after the last."""
    shares: Floats
    """The share of the training weight that follows the path in each column; 1 after the last."""
    slots: Ints
    """For a split: the place of its own column in its children's rows."""

    @property
    def widths(self) -> Ints:
        """How many different columns each path has."""
        return np.asarray((self.factors >= 0).sum(axis=1))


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
    """Each column's factor."""
    class_count: int

    @classmethod
    def of(cls, booster: Booster, encoding: Encoding, class_count: int) -> "Forest":
        """The checked trees. Raises ValueError for any that could not be walked safely."""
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

    @property
    def is_leaf(self) -> Bools:
        """Per node: whether it has no children."""
        return np.asarray(self.links[:, 0] < 0)

    def paths(self) -> LeafPaths:
        """The path to every node, worked out for all trees a level at a time."""
        count, weight, is_leaf = len(self.links), self.numbers[:, 1], self.is_leaf
        columns, shares = np.full((count, MAX_DEPTH), -1), np.ones((count, MAX_DEPTH))
        slots, level = np.zeros(count, dtype=np.int64), self.starts[:-1]
        children = self.links[:, :2] + np.repeat(level, np.diff(self.starts))[:, None]
        while len(splits := level[~is_leaf[level]]):
            column = self.links[splits, 2]
            # The place that the column has from an earlier split, or else the first free one.
            slot = ((columns[splits] == column[:, None]) | (columns[splits] < 0)).argmax(axis=1)
            slots[splits] = slot
            for child in children[splits].T:
                columns[child], shares[child] = columns[splits], shares[splits]
                columns[child, slot] = column
                shares[child, slot] *= weight[child] / weight[splits]
            level = children[splits].ravel()
        return LeafPaths(np.where(columns < 0, -1, self.owners[columns]), shares, slots)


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
