"""Many lines as flat arrays, with one measure that runs along all of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ..arrays import Floats, Geometries, Ints

_BETWEEN_PARTS = 1.0


@dataclass(frozen=True)
class Lines:
    """The single lines ("parts") of some features, those without length left out.

    A position is a distance in metres along all parts laid end to end, with a gap after each.
    So one number names a part and a place on it.
    """

    parts: Geometries
    feature: Ints
    """Each part's feature."""
    xy: Floats
    """The vertices, with immediate repeats removed."""
    part: Ints
    """Each vertex's part."""
    position: Floats
    """Each vertex's position."""
    source_vertex: Ints
    """Each vertex's number within its feature, as that was given."""

    @classmethod
    def of(cls, geometries: Geometries) -> "Lines":
        """Flattens line features whose coordinates are in metres."""
        parts, feature = shapely.get_parts(geometries, return_index=True)
        xy, part = shapely.get_coordinates(parts, return_index=True)
        source_vertex = np.arange(len(xy)) - np.searchsorted(feature[part], feature[part])
        step = np.hypot(*np.diff(xy, axis=0, prepend=xy[:1]).T)
        step[np.diff(part, prepend=-1) != 0] = _BETWEEN_PARTS
        has_length = shapely.length(parts) > 1e-6
        keep = has_length[part] & (step > 0)
        renumbered = (np.cumsum(has_length) - 1)[part[keep]]
        position = np.cumsum(step[keep])
        return cls(
            parts[has_length],
            feature[has_length],
            xy[keep],
            renumbered,
            position,
            source_vertex[keep],
        )

    @cached_property
    def first(self) -> Ints:
        """Each part's first vertex."""
        return np.flatnonzero(np.diff(self.part, prepend=-1))

    @cached_property
    def last(self) -> Ints:
        """Each part's last vertex."""
        return np.flatnonzero(np.diff(self.part, append=-1))

    @cached_property
    def starts(self) -> Floats:
        """The position at which each part begins."""
        return self.position[self.first]

    @cached_property
    def stops(self) -> Floats:
        """The position at which each part ends."""
        return self.position[self.last]

    @cached_property
    def lengths(self) -> Floats:
        """Each part's length in metres."""
        return self.stops - self.starts

    def part_at(self, positions: Floats) -> Ints:
        """The part that holds each position."""
        return np.searchsorted(self.starts - _BETWEEN_PARTS / 2, positions) - 1

    def points_at(self, positions: Floats) -> Floats:
        """The x and y of each position, one row each."""
        if not len(positions):
            return np.empty((0, 2))
        return np.column_stack([np.interp(positions, self.position, axis) for axis in self.xy.T])

    def source_vertices_at(self, positions: Floats) -> Floats:
        """Positions as vertex numbers within their feature: 2.5 is halfway from vertex 2 to 3."""
        part = self.part_at(positions)
        after = np.searchsorted(self.position, positions).clip(
            self.first[part] + 1, self.last[part]
        )
        before, beyond = self.position[after - 1], self.position[after]
        remaining = (beyond - positions) / np.maximum(beyond - before, 1e-300)
        remaining[beyond - positions < 1e-6] = 0.0
        remaining[positions - before < 1e-6] = 1.0
        return np.asarray(self.source_vertex[after] - remaining)


def single_parts(geometries: Geometries) -> tuple[Geometries, Ints]:
    """Each geometry's parts, and whose each one is. One of a single part stands for itself."""
    several = shapely.get_num_geometries(geometries) > 1
    parts, owner = shapely.get_parts(geometries[several], return_index=True)
    owners = np.concatenate([np.flatnonzero(~several), np.flatnonzero(several)[owner]])
    return np.concatenate([geometries[~several], parts]), owners


def near_squares(tree: shapely.STRtree, centres: Floats, radius: Floats | float) -> Ints:
    """Two rows: each centre, and a geometry whose bounding box meets the square around it."""
    # A diagonal has the square's bounds, and is quicker to make.
    corners = centres[:, None] + np.multiply.outer(radius, [[-1, -1], [1, 1]])
    return np.asarray(tree.query(shapely.linestrings(corners)))
