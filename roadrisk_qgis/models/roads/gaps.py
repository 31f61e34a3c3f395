"""Near misses: dead ends that almost reach another road."""

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Bools, Floats, Geometries, Ints, best_of_each
from ..errors import InputError
from ..limits import MAX_TOLERANCE
from ..progress import SILENT, Progress, in_background, in_chunks
from .graph import RoadGraph, connected_groups


@dataclass(frozen=True)
class Gaps:
    """A line from each such dead end to the nearest point of the road that it misses."""

    geometry: Geometries
    length: Floats
    from_position: Floats
    to_position: Floats
    separates: Bools
    """Whether mending it would join two components."""


def find_gaps(graph: RoadGraph, max_gap: float, progress: Progress = SILENT) -> Gaps:
    """Gaps of up to `max_gap` metres, shortest first. Roads just round the corner do not count."""
    if max_gap > MAX_TOLERANCE:
        raise InputError(f"The widest gap to report is in metres, and at most {MAX_TOLERANCE:g}.")
    lines, edges = graph.lines, np.arange(len(graph.start))
    node = np.concatenate([graph.from_node, graph.to_node])
    dead = graph.degree[node] == 1
    node, own_edge = node[dead], np.tile(edges, 2)[dead]
    position = np.concatenate([graph.start, graph.stop])[dead]
    points = shapely.points(lines.points_at(position))

    short = graph.length <= 2 * max_gap
    corner = connected_groups(len(graph.degree), graph.from_node[short], graph.to_node[short])
    tree = in_background(lambda: shapely.STRtree(lines.parts), progress.held())

    def nearest(chunk: slice) -> tuple[Ints, Ints, Floats, Floats]:
        end, part = tree.query(points[chunk], "dwithin", max_gap)
        end += chunk.start
        along = shapely.line_locate_point(lines.parts[part], points[end])
        reached = np.minimum(lines.starts[part] + along, lines.stops[part])
        edge = np.searchsorted(graph.start, reached, side="right") - 1
        length = shapely.distance(lines.parts[part], points[end])
        here = corner[node[end]]
        missed = np.flatnonzero(
            (corner[graph.from_node[edge]] != here) & (corner[graph.to_node[edge]] != here)
        )
        best = missed[best_of_each(end[missed], length[missed])]
        return end[best], edge[best], reached[best], length[best]

    found = in_chunks(nearest, len(points), 10_000, progress)
    end, edge, reached, length = map(np.concatenate, zip(*found, strict=True))
    # Two dead ends that face each other are one gap.
    pairs = np.sort([position[end], reached], axis=0).T.round(3)
    once = np.unique(pairs, axis=0, return_index=True)[1]
    once = once[np.argsort(length[once], kind="stable")]
    end, edge, reached = end[once], edge[once], reached[once]
    ends = np.stack([lines.points_at(position[end]), lines.points_at(reached)], axis=1)
    separates = graph.component[own_edge[end]] != graph.component[edge]
    return Gaps(shapely.linestrings(ends), length[once], position[end], reached, separates)
