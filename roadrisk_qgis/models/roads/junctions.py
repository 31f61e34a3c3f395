"""Junctions as sites: places where three or more legs meet, and the traffic that enters them."""

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Floats, Geometries, Ints, best_of_each, expand
from ..errors import InputError
from ..limits import MAX_TOLERANCE
from .graph import RoadGraph, connected_groups


@dataclass(frozen=True)
class Junctions:
    """From west to east. Traffic is in vehicles a day, and NaN if that of any leg is unknown."""

    geometry: Geometries
    legs: Ints
    entering: Floats
    """Half the sum over the legs, since each vehicle uses two of them."""
    major: Floats
    """The busiest leg."""
    minor: Floats
    """The third busiest leg: the busier side of the road that crosses or joins."""

    @property
    def without_traffic(self) -> int:
        """How many junctions have no known entering traffic."""
        return int(np.isnan(self.entering).sum())


def find_junctions(graph: RoadGraph, span: float, traffic: Floats | None = None) -> Junctions:
    """Forks that at most `span` metres of road link, as on a divided road, are one junction.

    `traffic` has a value per feature. Lines drawn on top of each other are one leg.
    """
    if span > MAX_TOLERANCE:
        raise InputError(f"The span of a junction is in metres, and at most {MAX_TOLERANCE:g}.")
    volume = np.full(len(graph.start), np.nan) if traffic is None else traffic[graph.feature]
    edges = _distinct_edges(graph, volume)
    one, other, nodes = graph.from_node[edges], graph.to_node[edges], len(graph.degree)
    fork = np.bincount(np.concatenate([one, other]), minlength=nodes) > 2
    short = graph.length[edges] <= span
    links = short & fork[one] & fork[other]
    site = connected_groups(nodes, one[links], other[links])

    outer = ~(short & (site[one] == site[other]))
    leg_site = site[np.concatenate([one[outer], other[outer]])]
    leg_volume = np.tile(volume[edges[outer]], 2)
    legs = np.bincount(leg_site, minlength=site.max() + 1)
    entering = np.bincount(leg_site, leg_volume, len(legs)) / 2
    by_volume = leg_volume[np.lexsort((-leg_volume, leg_site))]
    owner, place = expand(legs)

    def busiest(rank: int) -> Floats:
        values = np.full(len(legs), np.nan)
        values[owner[place == rank]] = by_volume[place == rank]
        return np.where(np.isnan(entering), np.nan, values)

    end_site = site[np.concatenate([graph.from_node, graph.to_node])]
    ends = graph.lines.points_at(np.concatenate([graph.start, graph.stop]))
    totals = np.column_stack([np.bincount(end_site, axis) for axis in ends.T])
    centre = totals / np.bincount(end_site)[:, None]
    kept = np.flatnonzero(legs > 2)
    kept = kept[np.lexsort(centre[kept].round(3).T[::-1])]
    points = shapely.points(centre[kept])
    return Junctions(points, legs[kept], entering[kept], busiest(0)[kept], busiest(2)[kept])


def _distinct_edges(graph: RoadGraph, volume: Floats) -> Ints:
    """The busiest of each set of edges that share their ends and their middle."""
    middle = graph.lines.points_at((graph.start + graph.stop) / 2).round(2)
    keys = np.column_stack([np.sort([graph.from_node, graph.to_node], axis=0).T, middle])
    order = np.lexsort(keys.T)
    copy_of = np.empty(len(order), dtype=np.int64)
    copy_of[order] = np.cumsum(np.diff(keys[order], axis=0, prepend=-1).any(axis=1))
    return best_of_each(copy_of, -volume)
