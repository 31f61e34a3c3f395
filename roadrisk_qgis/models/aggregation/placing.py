"""The area that each crash lies in."""

import numpy as np
import shapely

from ..arrays import Geometries, Ints, Labels, best_of_each
from ..places import midpoints, points_in_polygons
from ..progress import Progress, in_background

BORDER_METRES = 0.01
"""A point this near a border is on it, whatever rounding a change of CRS has brought."""


def place_crashes(
    crashes: Geometries, areas: Geometries, ids: Labels | None, progress: Progress
) -> Ints:
    """Each crash's area, or -1. On a border, the first area by id, or else from the west."""
    points = in_background(lambda: _points(crashes), progress.held())
    area, crash = points_in_polygons(points, areas, progress, BORDER_METRES)
    east, north = np.nan_to_num(midpoints(areas)).round().T
    names = np.zeros(len(areas)) if ids is None else ids.astype(str)
    precedence = np.argsort(np.lexsort((shapely.area(areas), north, east, names)))
    chosen = best_of_each(crash, precedence[area])
    placed = np.full(len(crashes), -1)
    placed[crash[chosen]] = area[chosen]
    return placed


def _points(crashes: Geometries) -> Geometries:
    points, others = crashes.copy(), shapely.get_type_id(crashes) > 0
    points[others] = shapely.point_on_surface(crashes[others])
    return points
