"""Points that stand for features."""

import numpy as np
import shapely

from .arrays import Floats, Geometries, Ints, expand
from .progress import Progress, in_background, in_chunks
from .roads.lines import Lines

_MAX_OUTLINE_POINTS = 2_000_000
_POLYGONS_AT_ONCE = 16


def midpoints(geometries: Geometries) -> Floats:
    """Halfway along a line, and the centroid of anything else; NaN with no geometry."""
    lines = _is_line(geometries)
    points = np.empty(len(geometries), dtype=object)
    points[lines] = shapely.line_interpolate_point(geometries[lines], 0.5, normalized=True)
    points[~lines] = shapely.centroid(geometries[~lines])
    return np.ascontiguousarray(shapely.bounds(points)[:, :2])


def outline_points(geometries: Geometries, spacing: float) -> tuple[Floats, Ints]:
    """Points about `spacing` apart along lines, one for anything else, and whose each one is."""
    is_line = _is_line(geometries)
    lines, others = Lines.of(geometries[is_line]), np.flatnonzero(~is_line)
    spacing = max(spacing, lines.lengths.sum() / _MAX_OUTLINE_POINTS)
    counts = np.ceil(lines.lengths / spacing).astype(np.int64)
    part, step = expand(counts)
    along = lines.starts[part] + lines.lengths[part] * (step + 0.5) / counts[part]
    owners = np.concatenate([np.flatnonzero(is_line)[lines.feature[part]], others])
    return np.vstack([lines.points_at(along), midpoints(geometries[others])]), owners


def as_points(places: Floats) -> Geometries:
    """None where a place is unknown."""
    known = np.isfinite(places).all(axis=1)
    return np.where(known, shapely.points(np.nan_to_num(places)), np.array(None))


def points_in_polygons(
    points: Geometries, polygons: Geometries, progress: Progress, margin: float = 0.0
) -> Ints:
    """Two rows: each polygon, and a point that lies in it or within `margin` metres of it."""
    tree = in_background(lambda: shapely.STRtree(points), progress.held())
    test = ("dwithin", margin) if margin else ("intersects",)

    def pairs(part: slice) -> Ints:
        return np.asarray(tree.query(polygons[part], *test) + np.array([[part.start], [0]]))

    return np.hstack(in_chunks(pairs, len(polygons), _POLYGONS_AT_ONCE, progress))


def _is_line(geometries: Geometries) -> np.ndarray:
    return np.asarray((shapely.get_dimensions(geometries) == 1) & (shapely.length(geometries) > 0))
