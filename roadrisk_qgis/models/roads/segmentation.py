"""Roads cut at junctions, and then into equal pieces."""

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Floats, Geometries, Ints, expand
from ..errors import InputError
from ..limits import MAX_SEGMENTS
from .graph import RoadGraph


@dataclass(frozen=True)
class Segments:
    """In the order of their parents. A parent with no length stays as one row, mostly NaN."""

    parent: Ints
    start: Floats
    """A position, as `Lines` counts them."""
    from_vertex: Floats
    to_vertex: Floats
    """The stretch of the parent, in vertex numbers: 2.5 is halfway from vertex 2 to 3."""
    length: Floats
    share: Floats
    """Of the parent's length."""
    component: Floats

    @property
    def without_length(self) -> int:
        """How many rows stand for a road feature that has no length to cut."""
        return int(np.isnan(self.start).sum())

    def row_at(self, positions: Floats) -> Ints:
        """The segment that holds each position."""
        rows = np.flatnonzero(~np.isnan(self.start))
        return rows[np.searchsorted(self.start[rows], positions, side="right") - 1]


def split_edges(graph: RoadGraph, geometries: Geometries, max_length: float) -> Segments:
    """Cut each edge into the fewest equal pieces that are no longer than `max_length` metres."""
    counts = np.maximum(np.ceil((graph.length - 1e-6) / max_length), 1)
    if counts.sum() > MAX_SEGMENTS:
        raise InputError(
            f"Pieces of at most {max_length:g} m would make {counts.sum():,.0f} segments, and the "
            f"limit is {MAX_SEGMENTS:,}. The maximum length is in metres whatever the CRS."
        )
    edge, piece = expand(counts.astype(np.int64))
    length = (graph.length / counts)[edge]
    start = graph.start[edge] + piece * length
    stop = np.where(piece + 1 < counts[edge], np.roll(start, -1), graph.stop[edge])
    parent = graph.feature[edge]
    share = length / np.bincount(parent, length)[parent]

    whole = np.flatnonzero(np.bincount(parent, minlength=len(geometries)) == 0)
    parent = np.concatenate([parent, whole])
    order = np.argsort(parent, kind="stable")

    def with_whole(values: Floats | Ints, filler: float | Floats = np.nan) -> Floats:
        return np.concatenate([values, np.broadcast_to(filler, len(whole))])[order]

    return Segments(
        parent=parent[order],
        start=with_whole(start),
        from_vertex=with_whole(graph.lines.source_vertices_at(start)),
        to_vertex=with_whole(graph.lines.source_vertices_at(stop)),
        length=with_whole(
            np.minimum(length.round(6), max_length), shapely.length(geometries[whole])
        ),
        share=with_whole(share, 1.0),
        component=with_whole(graph.component[edge]),
    )
