"""Each crash to one road or junction, and the totals of each."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import shapely

from ..arrays import Bools, Floats, Geometries, Ints, best_of_each
from ..places import midpoints
from ..progress import SILENT, Progress, in_background, in_chunks
from .lines import near_squares, single_parts

_TIE = 0.001
"""Roads whose distances from a crash differ by less, in metres, are equally near."""
_WIDE_SEARCH = 100.0
_ANY_DISTANCE = 1e8


class Outcome(IntEnum):
    """What became of a crash when it was matched to the roads."""

    MATCHED = 0
    FILTERED = 1
    NO_LOCATION = 2
    TOO_FAR = 3
    AT_JUNCTION = 4


REASONS = {
    Outcome.FILTERED: "excluded by the filter",
    Outcome.NO_LOCATION: "no location",
    Outcome.TOO_FAR: "too far from any road",
}


@dataclass(frozen=True)
class Matches:
    """A row per crash."""

    outcome: Ints
    road: Ints
    """-1 if unmatched. For a crash at a junction, the nearest road, which does not count it."""
    distance: Floats
    """Metres to the road; NaN if unmatched."""

    @property
    def matched(self) -> Bools:
        """On a road, and not at a junction."""
        return np.asarray(self.outcome == Outcome.MATCHED)

    @property
    def counted(self) -> Bools:
        """On a road or at a junction."""
        return np.asarray(self.matched | (self.outcome == Outcome.AT_JUNCTION))

    def unmatched_by_reason(self) -> dict[str, int]:
        """How many crashes each reason kept off the roads, for the reasons that apply."""
        counts = np.bincount(self.outcome, minlength=len(Outcome))
        return {reason: int(counts[kind]) for kind, reason in REASONS.items() if counts[kind]}

    def lost(self, among: Bools | None = None) -> tuple[dict[str, int], int]:
        """By reason, the wanted crashes that were not counted; and how many were wanted."""
        rows = slice(None) if among is None else among
        some = Matches(self.outcome[rows], self.road[rows], self.distance[rows])
        lost = some.unmatched_by_reason()
        return lost, len(some.outcome) - lost.pop(REASONS[Outcome.FILTERED], 0)


@dataclass(frozen=True)
class Counts:
    """A row per road. NaN is unknown: nothing was asked, or the road has no geometry."""

    crashes: Floats
    subset: Floats
    ratio: Floats
    weighted: Floats
    warnings: list[str]


def match_crashes(
    roads: Geometries,
    crashes: Geometries,
    max_distance: float,
    wanted: Bools | None = None,
    progress: Progress = SILENT,
) -> Matches:
    """Give each wanted crash to its nearest road within `max_distance` metres.

    A tie goes to the road whose midpoint is farthest south-west, whatever the order of the rows.
    """
    outcome = np.where(shapely.is_missing(crashes), Outcome.NO_LOCATION, Outcome.TOO_FAR)
    if wanted is not None:
        outcome[~wanted] = Outcome.FILTERED
    rows = np.flatnonzero(outcome == Outcome.TOO_FAR)
    # Part by part, or a crash would be measured against all of a road that was dissolved.
    parts, road_of_part = single_parts(roads)
    tree = in_background(lambda: shapely.STRtree(parts), progress.held())
    # A slanted direction, so that streets of a north-south grid do not tie again.
    rank = in_background(lambda: midpoints(roads) @ [1.0, 0.618], progress.held())

    def nearest(chunk: slice) -> tuple[Ints, Ints, Floats]:
        points = crashes[rows[chunk]].copy()
        several = shapely.get_type_id(points) != shapely.GeometryType.POINT
        points[several] = shapely.centroid(points[several])
        radius = np.full(len(points), max_distance + _TIE)
        if max_distance > _WIDE_SEARCH:  # Else a wide search would list every road in town.
            (crash, _), least = tree.query_nearest(
                points, max_distance + _TIE, True, all_matches=False
            )
            radius[:] = 0
            radius[crash] = least + _TIE
        xy = shapely.get_coordinates(points)
        crash, part = near_squares(tree, xy, radius)
        road, distance = road_of_part[part], shapely.distance(points[crash], parts[part])
        least = np.full(len(points), np.inf)
        np.minimum.at(least, crash, distance)
        tied = np.flatnonzero((distance <= least[crash] + _TIE) & (distance <= max_distance + 1e-6))
        best = tied[best_of_each(crash[tied], rank[road[tied]], road[tied], distance[tied])]
        return rows[chunk][crash[best]], road[best], distance[best]

    road, distance = np.full(len(crashes), -1), np.full(len(crashes), np.nan)
    for crash, its_road, its_distance in in_chunks(nearest, len(rows), 5000, progress):
        outcome[crash], road[crash], distance[crash] = Outcome.MATCHED, its_road, its_distance
    return Matches(outcome, road, distance)


def match_beside_junctions(
    roads: Geometries,
    crashes: Geometries,
    max_distance: float,
    at_junction: Bools,
    wanted: Bools | None = None,
    progress: Progress = SILENT,
) -> Matches:
    """`match_crashes` for the crashes that no junction has taken."""
    rest = ~at_junction if wanted is None else wanted & ~at_junction
    on_road = match_crashes(roads, crashes, max_distance, rest, progress.part(0, 0.5))
    beside = match_crashes(roads, crashes, _ANY_DISTANCE, at_junction, progress.part(0.5, 1))
    return Matches(
        np.where(at_junction, Outcome.AT_JUNCTION, on_road.outcome),
        np.where(at_junction, beside.road, on_road.road),
        np.where(at_junction, beside.distance, on_road.distance),
    )


def count_crashes(
    roads: Geometries, matches: Matches, subset: Floats | None = None, weights: Floats | None = None
) -> Counts:
    """Totals per road. `subset` is 1, 0 or NaN for each crash; the ratio leaves out the NaN."""
    matched = matches.matched

    def total(values: Floats | Bools | None) -> Floats:
        if values is None:
            return np.full(len(roads), np.nan)
        sums = np.bincount(matches.road[matched], values[matched].astype(float), len(roads))
        return np.where(shapely.is_missing(roads), np.nan, sums)

    warnings, known = [], np.ones(len(matched), dtype=bool)
    if subset is not None and (unknown := np.isnan(subset[matched]).sum()):
        # A field that is only ever ticked or empty has no other way to say no.
        if (subset == 0).any():
            known = ~np.isnan(subset)
            effect = "so ratio is the share among the others. If they are not in it, use coalesce()"
        else:
            effect = "and false for none, so they count as not in it"
        warnings.append(f"The subset is NULL for {unknown:,} matched crashes, {effect}.")
    if weights is not None and (unknown := np.isnan(weights[matched]).sum()):
        warnings.append(
            f"The weight is NULL for {unknown:,} matched crashes, so their sites' weighted total "
            "is NULL. Use coalesce() to give them a weight."
        )
    crashes, in_subset = total(matched), total(None if subset is None else subset == 1)
    judged = total(known)
    ratio = in_subset / np.where(judged > 0, judged, np.nan)
    return Counts(crashes, in_subset, ratio, total(weights), warnings)
