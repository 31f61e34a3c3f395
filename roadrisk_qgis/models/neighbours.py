"""Nearest neighbours in the plane, for targets that come in spatial order.

SciPy's tree starts each search afresh, which would be most of the time of kriging a raster.
Here the previous target's neighbours bound the search, and a search can be limited to earlier
points, as the likelihood needs.
"""

import numpy as np

from .arrays import Floats, Ints
from .compiled import kernel

_LEAF_SIZE = 16


class PointTree:
    """A balanced k-d tree. Node i has the children 2i and 2i + 1, and node 1 is the root."""

    def __init__(self, points: Floats) -> None:
        leaves = 2 ** max(0, int(np.ceil(np.log2(len(points) / _LEAF_SIZE))))
        self.order = np.arange(len(points))
        """The points' indices, in an order that keeps near points together."""
        self._xy = np.array(points.T, dtype=float, order="C")
        self._boxes = np.empty((2 * leaves, 4))
        self._spans = np.empty((2 * leaves, 2), dtype=np.int64)
        _build(self._xy, self.order, self._boxes, self._spans)

    def nearest(self, targets: Floats, count: int, before: Ints | None = None) -> Ints:
        """Each target's `count` nearest points in no order, padded with -1.

        With `before`, only points whose index is below the target's entry are considered.
        """
        if before is None:
            before = np.full(len(targets), len(self.order))
        found = np.full((len(targets), count), -1, dtype=np.int64)
        targets = np.ascontiguousarray(targets, dtype=float)
        _search(self._xy, self.order, self._boxes, self._spans, targets, before, found)
        return found


@kernel
def _build(xy: Floats, order: Ints, boxes: Floats, spans: Ints) -> None:
    spans[1, 0], spans[1, 1] = 0, len(order)
    for node in range(1, len(boxes)):
        start, stop = spans[node, 0], spans[node, 1]
        for axis in range(2):
            least, most = np.inf, -np.inf
            for i in range(start, stop):
                least, most = min(least, xy[axis, i]), max(most, xy[axis, i])
            boxes[node, axis], boxes[node, axis + 2] = least, most
        if 2 * node < len(boxes):
            middle = (start + stop) // 2
            wide = boxes[node, 2] - boxes[node, 0] >= boxes[node, 3] - boxes[node, 1]
            _partition(xy, order, 0 if wide else 1, start, stop - 1, middle)
            spans[2 * node, 0], spans[2 * node, 1] = start, middle
            spans[2 * node + 1, 0], spans[2 * node + 1, 1] = middle, stop


@kernel
def _partition(xy: Floats, order: Ints, axis: int, left: int, right: int, middle: int) -> None:
    """Hoare's selection: afterwards nothing left of `middle` exceeds anything right of it."""
    while left < right:
        pivot, i, j = xy[axis, middle], left, right
        while i <= j:
            while xy[axis, i] < pivot:
                i += 1
            while xy[axis, j] > pivot:
                j -= 1
            if i <= j:
                xy[0, i], xy[0, j] = xy[0, j], xy[0, i]
                xy[1, i], xy[1, j] = xy[1, j], xy[1, i]
                order[i], order[j] = order[j], order[i]
                i, j = i + 1, j - 1
        if j < middle:
            left = i
        if middle < i:
            right = j


@kernel
def _search(
    xy: Floats, order: Ints, boxes: Floats, spans: Ints, targets: Floats, before: Ints, found: Ints
) -> None:
    count = found.shape[1]
    held = np.empty(2 * count + _LEAF_SIZE + 1, np.int64)
    squares = np.empty(len(held))
    stack = np.empty(128, np.int64)
    size = 0
    for target in range(len(targets)):
        x, y, limit = targets[target, 0], targets[target, 1], before[target]
        bound = np.inf
        if size == count and limit >= before[target - 1]:
            bound = 0.0
            for i in range(count):
                bound = max(bound, (xy[0, held[i]] - x) ** 2 + (xy[1, held[i]] - y) ** 2)
            bound *= 1 + 1e-12  # Rounding must not shut out the point that set the bound.
        size, depth, stack[0] = 0, 1, 1
        while depth:
            depth -= 1
            node = stack[depth]
            if _square_to_box(boxes, node, x, y) > bound:
                continue
            if 2 * node < len(boxes):
                near, far = 2 * node, 2 * node + 1
                if _square_to_box(boxes, far, x, y) < _square_to_box(boxes, near, x, y):
                    near, far = far, near
                stack[depth], stack[depth + 1] = far, near
                depth += 2
                continue
            for i in range(spans[node, 0], spans[node, 1]):
                square = (xy[0, i] - x) ** 2 + (xy[1, i] - y) ** 2
                held[size], squares[size] = i, square
                # Stored either way and then counted, since a branch here cannot be predicted.
                size += 1 if (square <= bound) & (order[i] < limit) else 0
            if size > 2 * count:
                bound, size = _drop_farthest(held, squares, size, count), count
        if size > count:
            _drop_farthest(held, squares, size, count)
            size = count
        for i in range(size):
            found[target, i] = order[held[i]]


@kernel
def _square_to_box(boxes: Floats, node: int, x: float, y: float) -> float:
    across = max(boxes[node, 0] - x, x - boxes[node, 2], 0.0)
    up = max(boxes[node, 1] - y, y - boxes[node, 3], 0.0)
    return across * across + up * up


@kernel
def _drop_farthest(held: Ints, squares: Floats, size: int, count: int) -> float:
    """Keep `count` candidates, and return the squared distance of the last one dropped.

    Ties go by place in the tree, so that the result does not depend on the previous target.
    """
    worst = np.inf
    while size > count:
        at, worst = 0, squares[0]
        for i in range(1, size):
            if squares[i] >= worst and (squares[i] > worst or held[i] > held[at]):
                at, worst = i, squares[i]
        size -= 1
        held[at], squares[at] = held[size], squares[size]
    return worst
