"""Points that stand for features."""

import numpy as np
import shapely

from .arrays import Floats, Geometries, Ints, expand
from .roads.lines import Lines

_MAX_OUTLINE_POINTS = 2_000_000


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


def _is_line(geometries: Geometries) -> np.ndarray:
    return np.asarray((shapely.get_dimensions(geometries) == 1) & (shapely.length(geometries) > 0))
