"""The road graph: where lines join, and what hangs together.

Lines join at shared vertices, and where an end lies within the tolerance of a line. They do not
join where they merely cross. Lines of different levels join only where one of them ends.
"""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse import csgraph

from ..arrays import Bools, Floats, Geometries, Ints, Labels, best_of_each
from ..errors import InputError
from ..limits import MAX_ENDS_AT_A_PLACE, MAX_TOLERANCE
from ..progress import SILENT, Progress, in_background, in_chunks
from .lines import Lines, near_squares

_SAME_PLACE = 0.001

Joins = tuple[Floats, Floats]
"""Pairs of positions that are one node."""


@dataclass(frozen=True)
class RoadGraph:
    """An edge is the stretch of one line between two nodes. Edges come in the lines' order."""

    lines: Lines
    start: Floats
    stop: Floats
    """Positions, as `Lines` counts them."""
    from_node: Ints
    to_node: Ints
    component: Ints
    """From 1, in order of falling total length."""

    @property
    def length(self) -> Floats:
        """Each edge's length in metres."""
        return self.stop - self.start

    @property
    def feature(self) -> Ints:
        """The road feature that each edge lies on."""
        return self.lines.feature[self.lines.part_at(self.start)]

    @property
    def degree(self) -> Ints:
        """The number of edge ends at each node."""
        return np.bincount(np.concatenate([self.from_node, self.to_node]))


def build_graph(
    geometries: Geometries,
    tolerance: float,
    levels: Labels | None = None,
    progress: Progress = SILENT,
) -> RoadGraph:
    """Joins lines where they meet within `tolerance` metres. The coordinates are in metres."""
    if tolerance > MAX_TOLERANCE:
        raise InputError(f"The tolerance is in metres, and at most {MAX_TOLERANCE:g}.")
    lines = in_background(lambda: Lines.of(geometries), progress.held())
    if not len(lines.parts):
        raise InputError("The road layer has no line with any length.")
    level = np.zeros(len(lines.parts), dtype=np.int64)
    if levels is not None:
        # A missing level is the ground, as in OpenStreetMap's layer tag.
        names = [name or "0" for name in levels[lines.feature]]
        level = np.unique(names, return_inverse=True)[1]
    tolerance = max(tolerance, _SAME_PLACE)
    _refuse_heaps(lines, tolerance)
    shared = in_background(lambda: _shared_vertices(lines, level), progress.held(0.1))
    near = _ends_near_lines(lines, level, tolerance, progress.part(0.2, 0.8))
    return in_background(lambda: _connect(lines, [shared, near], tolerance), progress.held(0.8))


def connected_groups(size: int, one: Ints, other: Ints) -> Ints:
    """A group number for each of `size` items, where each pair is in one group."""
    links = sparse.coo_matrix((np.ones(len(one), dtype=bool), (one, other)), shape=(size, size))
    return np.asarray(csgraph.connected_components(links, directed=False)[1], dtype=np.int64)


def _refuse_heaps(lines: Lines, tolerance: float) -> None:
    """Every two ends at a place make a pair, so a heap of them would fill the memory."""
    ends = lines.xy[np.concatenate([lines.first, lines.last])]
    cells = np.floor(ends / max(tolerance, 1.0)).astype(np.int64) @ [2**32, 1]
    if (most := np.unique(cells, return_counts=True)[1].max()) > MAX_ENDS_AT_A_PLACE:
        raise InputError(
            f"{most:,} lines end at the same place, and the limit is {MAX_ENDS_AT_A_PLACE:,}. "
            "Delete the duplicates, which a join to crashes makes, or lower the tolerance."
        )


def _shared_vertices(lines: Lines, level: Ints) -> Joins:
    cell = np.round((lines.xy - lines.xy[0]) / _SAME_PLACE)
    order = np.lexsort((level[lines.part], *cell.T))
    keys = np.column_stack([cell, level[lines.part]])[order]
    place = np.empty(len(order), dtype=np.int64)
    place[order] = np.cumsum(np.diff(keys, axis=0, prepend=keys[:1]).any(axis=1))

    # Lines drawn on top of each other share every vertex, but only part where a third way leaves.
    step = np.flatnonzero((np.diff(lines.part) == 0) & (np.diff(place) != 0))
    low, high = np.sort([place[step], place[step + 1]], axis=0)
    ways = np.concatenate(np.divmod(np.unique(low * len(place) + high), len(place)))
    junction = np.bincount(ways, minlength=len(place)) > 2

    vertex = order[junction[place[order]]]
    together = np.flatnonzero(np.diff(place[vertex]) == 0)
    return lines.position[vertex[together]], lines.position[vertex[together + 1]]


def _ends_near_lines(lines: Lines, level: Ints, tolerance: float, progress: Progress) -> Joins:
    ends = np.concatenate([lines.first, lines.last])
    tree = in_background(lambda: shapely.STRtree(lines.parts), progress.held())

    def join(chunk: slice) -> Joins:
        vertices = ends[chunk]
        xy = lines.xy[vertices]
        end, part = near_squares(tree, xy, tolerance)
        other = part != lines.part[vertices[end]]
        end, part = end[other], part[other]
        to_first = np.hypot(*(lines.xy[lines.first[part]] - xy[end]).T)
        to_last = np.hypot(*(lines.xy[lines.last[part]] - xy[end]).T)
        position = np.where(to_first <= to_last, lines.starts[part], lines.stops[part])
        end_to_end: Bools = np.minimum(to_first, to_last) <= tolerance

        # An end that carries on as another line only passes over or under other levels.
        carries_on = np.bincount(end[end_to_end], minlength=len(xy)) > 0
        same_level = level[part] == level[lines.part[vertices[end]]]
        beside = np.flatnonzero(~end_to_end & (same_level | ~carries_on[end]))
        points, roads = shapely.points(xy[end[beside]]), lines.parts[part[beside]]
        near = shapely.distance(points, roads) <= tolerance
        beside = beside[near]
        along = shapely.line_locate_point(roads[near], points[near])
        position[beside] = np.minimum(lines.starts[part[beside]] + along, lines.stops[part[beside]])
        joined = np.concatenate([np.flatnonzero(end_to_end), beside])
        return lines.position[vertices[end[joined]]], position[joined]

    joins = in_chunks(join, len(ends), 10_000, progress)
    joins += [_end_near_own_line(lines, side, tolerance) for side in (lines.first, lines.last)]
    one, other = map(np.concatenate, zip(*joins, strict=True))
    return one, other


def _end_near_own_line(lines: Lines, ends: Ints, tolerance: float) -> Joins:
    """Rings and turning loops: a line that goes away and comes back to its own end."""
    step = np.flatnonzero(np.diff(lines.part) == 0)
    end = ends[lines.part[step]]
    direction, offset = lines.xy[step + 1] - lines.xy[step], lines.xy[end] - lines.xy[step]
    fraction = ((direction * offset).sum(axis=1) / np.square(direction).sum(axis=1)).clip(0, 1)
    distance = np.hypot(*(offset - fraction[:, None] * direction).T)
    position = lines.position[step] + fraction * (lines.position[step + 1] - lines.position[step])
    came_back = np.abs(position - lines.position[end]) > 4 * tolerance
    near = np.flatnonzero((distance <= tolerance) & came_back)
    nearest = near[best_of_each(end[near], distance[near])]
    return lines.position[end[nearest]], position[nearest]


def _connect(lines: Lines, joins: list[Joins], tolerance: float) -> RoadGraph:
    one, other = map(np.concatenate, zip(*joins, strict=True))
    cuts = np.unique(np.concatenate([lines.starts, lines.stops, one, other]))
    part = lines.part_at(cuts)
    moved = _without_slivers(cuts, lines.starts[part], lines.stops[part], tolerance)
    stations, station_of_cut = np.unique(moved, return_inverse=True)
    pairs = (station_of_cut[np.searchsorted(cuts, side)] for side in (one, other))
    node = connected_groups(len(stations), *pairs)

    edge = np.flatnonzero(np.diff(lines.part_at(stations)) == 0)
    start, stop, from_node, to_node = stations[edge], stations[edge + 1], node[edge], node[edge + 1]
    group = connected_groups(int(node.max()) + 1, from_node, to_node)[from_node]
    by_length = np.argsort(-np.bincount(group, stop - start).round(3), kind="stable")
    return RoadGraph(lines, start, stop, from_node, to_node, np.argsort(by_length)[group] + 1)


def _without_slivers(cuts: Floats, starts: Floats, stops: Floats, tolerance: float) -> Floats:
    """Move each sorted cut onto its line's end, or onto the cut before, if that is within reach."""
    to_start, to_stop = cuts - starts, stops - cuts
    at_end = np.minimum(to_start, to_stop) <= tolerance
    moved = np.where(at_end, np.where(to_start <= to_stop, starts, stops), cuts)
    for cut in np.flatnonzero(~at_end & (np.diff(cuts, prepend=-np.inf) <= tolerance)):
        if cuts[cut] - moved[cut - 1] <= tolerance:
            moved[cut] = moved[cut - 1]
    return moved
