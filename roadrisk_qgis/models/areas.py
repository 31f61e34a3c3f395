"""The area that each point lies in."""

import numpy as np
import shapely

from .arrays import Geometries, Ints, Labels
from .progress import SILENT, Progress, in_background, in_chunks

BORDER_METRES = 0.01
"""A point this near a border is on it, whatever rounding a change of CRS has brought."""
_PARTS_AT_ONCE = 16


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
    """
    ranked = _by_precedence(areas, names)
    # Part by part, since the box around a dissolved area can hold every point.
    parts, rank_of_part = shapely.get_parts(areas[ranked], return_index=True)
    tree = in_background(lambda: shapely.STRtree(points), progress.held())

    def pairs(chunk: slice) -> tuple[Ints, Ints]:
        part, point = tree.query(parts[chunk], "dwithin", BORDER_METRES)
        return point, rank_of_part[chunk][part]

    best = np.full(len(points), len(areas))
    for point, rank in in_chunks(pairs, len(parts), _PARTS_AT_ONCE, progress):
        np.minimum.at(best, point, rank)
    return np.append(ranked, -1)[best]


def _by_precedence(areas: Geometries, names: Labels | None) -> Ints:
    east, north = np.nan_to_num(shapely.bounds(shapely.centroid(areas))[:, :2]).round().T
    by_name = np.zeros(len(areas)) if names is None else names.astype(str)
    return np.lexsort((shapely.area(areas), north, east, by_name))
