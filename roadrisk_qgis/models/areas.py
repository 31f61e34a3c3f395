"""The area that each point lies in."""

import numpy as np
import shapely

from .arrays import Geometries, Ints, Labels
from .progress import SILENT, Progress, in_background, in_chunks

BORDER_METRES = 0.01
"""A point this near a border is on it, whatever rounding a change of CRS has brought."""
_PARTS_AT_ONCE = 16
_MANY_POINTS = 200_000


def area_of_points(
    areas: Geometries,
    points: Geometries,
    progress: Progress = SILENT,
    *,
    names: Labels | None = None,
) -> Ints:
    """Each point's position in `areas`, or -1 if it is None or lies in none of them.

    A point on a shared border, or where areas overlap, goes to the first area by name, then by
    centroid from the west and from the south, then to the smallest. Row order plays no part.
    A line or a polygon among `points` stands for one point on it.
    """
    ranked = _by_precedence(areas, names)
    # Part by part, since the box around a dissolved area can hold every point.
    parts, rank_of_part = shapely.get_parts(areas[ranked], return_index=True)
    points = in_background(lambda: _as_points(points), progress.held())
    tested, stand_in = in_background(lambda: _stand_ins(points, parts), progress.held())
    tree = in_background(lambda: shapely.STRtree(points[tested]), progress.held())

    def pairs(chunk: slice) -> tuple[Ints, Ints]:
        part, point = tree.query(parts[chunk], "dwithin", BORDER_METRES)
        return point, rank_of_part[chunk][part]

    best = np.full(len(tested), len(areas))
    for point, rank in in_chunks(pairs, len(parts), _PARTS_AT_ONCE, progress):
        np.minimum.at(best, point, rank)
    return np.append(ranked, -1)[best][stand_in]


def _stand_ins(points: Geometries, parts: Geometries) -> tuple[Ints, Ints]:
    """The points to test, and for every point the one among them that has the same area.

    On a grid, the cells that no border comes near form patches. One point speaks for its patch.
    """
    rows = np.arange(len(points))
    if len(points) < _MANY_POINTS or shapely.is_empty(parts).all():
        return rows, rows
    from scipy import ndimage

    borders = np.where(shapely.get_dimensions(parts) == 2, shapely.boundary(parts), parts)
    low, high = shapely.total_bounds(parts).reshape(2, 2)
    size = max(
        (high - low).max() / (2 * np.sqrt(len(points))),
        shapely.length(borders).sum() / len(points),
        4 * BORDER_METRES,
    )
    origin, shape = low - 3 * size, ((high - low) / size).astype(int) + 7
    # A border is nowhere over half a cell from these marks, so their neighbours hold all of it.
    marks = shapely.get_coordinates(shapely.segmentize(borders, size))
    crossed = np.zeros(shape, dtype=bool)
    crossed[tuple(((marks - origin) / size).astype(int).T)] = True
    patches, count = ndimage.label(~ndimage.maximum_filter(crossed, 3))

    xy = shapely.bounds(points)[:, :2]
    xy[np.isnan(xy)] = -np.inf  # No place is like one outside all areas.
    patch = patches[tuple(((xy - origin) / size).clip(0, shape - 1).astype(int).T)]
    first = np.full(count + 1, len(points))
    np.minimum.at(first, patch, rows)
    speaker = np.where(patch == 0, rows, first[patch])
    speaks = speaker == rows
    return rows[speaks], (speaks.cumsum() - 1)[speaker]


def _as_points(shapes: Geometries) -> Geometries:
    points, others = shapes.copy(), shapely.get_type_id(shapes) > 0
    points[others] = shapely.point_on_surface(shapes[others])
    return points


def _by_precedence(areas: Geometries, names: Labels | None) -> Ints:
    east, north = np.nan_to_num(shapely.bounds(shapely.centroid(areas))[:, :2]).round().T
    by_name = np.zeros(len(areas)) if names is None else names.astype(str)
    return np.lexsort((shapely.area(areas), north, east, by_name))
