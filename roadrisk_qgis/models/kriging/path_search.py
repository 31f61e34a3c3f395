"""Shortest paths along roads, by Dijkstra searches that stop as early as they can."""

import heapq

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import kernel
from ..latent.network_field import Mesh

_UNIT = 0.001
"""Lengths are whole millimetres, so that equal paths tie exactly."""
_VERTEX_BITS = 25
"""A heap key is a distance with the vertex in its low bits: one integer compares fastest."""
_FAR = 1 << (62 - _VERTEX_BITS)


class Paths:
    """A mesh renumbered so that vertex i is row i of the sample, which also breaks ties."""

    def __init__(self, mesh: Mesh, observed: Ints) -> None:
        # Of features that share a midpoint, all but the first get a vertex beside it.
        vertex = mesh.vertex.copy()
        repeats = np.delete(observed, np.unique(vertex[observed], return_index=True)[1])
        vertex[repeats] = mesh.size + np.arange(len(repeats))
        one = np.append(mesh.one, mesh.vertex[repeats])
        other = np.append(mesh.other, vertex[repeats])
        length = np.append(np.round(mesh.length / _UNIT), np.ones(len(repeats))).astype(np.int64)

        size, self._observed = mesh.size + len(repeats), len(observed)
        number = np.argsort(
            np.append(vertex[observed], np.delete(np.arange(size), vertex[observed]))
        )
        self.vertex = number[vertex]
        """Each feature's."""
        tails, heads = number[np.append(one, other)], number[np.append(other, one)]
        order = np.argsort(tails)
        starts = np.append(0, np.cumsum(np.bincount(tails, minlength=size)))
        self._graph = starts, heads[order], np.tile(length, 2)[order]

    def nearest(
        self, sources: Ints, count: int, reach: float, with_own: bool
    ) -> tuple[Ints, Floats]:
        """Each source's `count` nearest sample rows within reach, nearest first, and their metres.

        Rows are padded with -1.
        """
        limit = int(min(reach / _UNIT, _FAR / 4))
        rows, lengths = _nearest(*self._graph, self._observed, sources, count, limit, with_own)
        return rows, np.asarray(lengths * _UNIT)

    def between(self, rows: Ints, metres: Floats) -> Floats:
        """For the result of `nearest`: the metres between each two neighbours of each source."""
        lengths = np.round(metres / _UNIT).astype(np.int64)
        # No two are farther apart than by way of the source.
        limits = lengths + lengths.max(axis=1, keepdims=True)
        order = np.argsort(rows, axis=None)
        return _between(*self._graph, rows, limits, order)


@kernel
def _search(
    starts: Ints,
    heads: Ints,
    lengths: Ints,
    source: int,
    limit: int,
    observed: int,
    found: Ints,
    distance: Ints,
    touched: Ints,
) -> tuple[int, int]:
    """Settle vertices up to `limit`, or until `found` is full of those below `observed`.

    Returns how many were found, and how many `touched` entries of `distance` need resetting.
    """
    distance[source], touched[0] = 0, source
    count, changed = 0, 1
    heap = [source]
    while heap:
        key = heapq.heappop(heap)
        so_far, vertex = key >> _VERTEX_BITS, key & ((1 << _VERTEX_BITS) - 1)
        if so_far > distance[vertex]:
            continue
        if vertex < observed:
            found[count] = vertex
            count += 1
            if count == len(found):
                break
        for edge in range(starts[vertex], starts[vertex + 1]):
            head, further = heads[edge], so_far + lengths[edge]
            if further < distance[head] and further <= limit:
                if distance[head] == _FAR:
                    touched[changed] = head
                    changed += 1
                distance[head] = further
                heapq.heappush(heap, further << _VERTEX_BITS | head)
    return count, changed


@kernel
def _nearest(
    starts: Ints,
    heads: Ints,
    lengths: Ints,
    observed: int,
    sources: Ints,
    count: int,
    limit: int,
    with_own: bool,
) -> tuple[Ints, Ints]:
    rows, apart = np.full((len(sources), count), -1), np.zeros((len(sources), count), np.int64)
    distance, touched = np.full(len(starts), _FAR), np.empty(len(starts), np.int64)
    skipped = 0 if with_own else 1
    found = np.empty(count + skipped, np.int64)
    for i in range(len(sources)):
        reached, changed = _search(
            starts, heads, lengths, sources[i], limit, observed, found, distance, touched
        )
        for j in range(skipped, reached):
            rows[i, j - skipped], apart[i, j - skipped] = found[j], distance[found[j]]
        for j in range(changed):
            distance[touched[j]] = _FAR
    return rows, apart


@kernel
def _between(
    starts: Ints, heads: Ints, lengths: Ints, rows: Ints, limits: Ints, order: Ints
) -> Floats:
    """One search from each distinct neighbour serves all the neighbourhoods that hold it."""
    count = rows.shape[1]
    flat_rows, flat_limits = rows.reshape(-1), limits.reshape(-1)
    metres = np.zeros((len(rows), count, count))
    distance, touched = np.full(len(starts), _FAR), np.empty(len(starts), np.int64)
    first = 0
    while first < len(order):
        source, stop, limit = flat_rows[order[first]], first, 0
        while stop < len(order) and flat_rows[order[stop]] == source:
            limit = max(limit, flat_limits[order[stop]])
            stop += 1
        if source >= 0:
            _, changed = _search(
                starts, heads, lengths, source, limit, 0, touched, distance, touched
            )
            for use in order[first:stop]:
                target, own = divmod(use, count)
                for j in range(count):
                    if rows[target, j] >= 0:
                        metres[target, own, j] = distance[rows[target, j]] * _UNIT
            for j in range(changed):
                distance[touched[j]] = _FAR
        first = stop
    return metres
