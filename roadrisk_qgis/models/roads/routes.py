"""Routes: chains of road that carry on through junctions, as a driver would see one road."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..arrays import Bools, Floats, Ints, best_of_each, expand
from .graph import RoadGraph, connected_groups

_SHARPEST_TURN = np.cos(np.radians(50))
_HEADING_METRES = 30.0
_MOST_LEGS = 40
"""Ends beyond these at one node are not paired, which bounds the work for stacked copies."""


@dataclass(frozen=True)
class Routes:
    """Every edge of a graph once, route by route and in order along each route."""

    edge: Ints
    route: Ints
    backward: Bools
    """Whether the route runs against the edge's own direction."""


def chain_routes(graph: RoadGraph, names: Ints | None = None) -> Routes:
    """At each node the straightest pairs of edges carry on. Rings are opened at one node.

    `names` has a code per edge, -1 for none. Only like codes pair, and named ones may turn.
    Neither the order nor the direction of the lines changes the routes.
    """
    count = len(graph.start)
    names = np.full(count, -1) if names is None else names
    # End e is the start of edge e, and end count + e is its stop.
    reach = np.minimum(graph.length / 2, _HEADING_METRES)
    place = graph.lines.points_at(np.concatenate([graph.start, graph.stop]))
    inward = graph.lines.points_at(np.concatenate([graph.start + reach, graph.stop - reach]))
    rank = np.argsort(np.lexsort(((inward @ [1, 0.618]).round(3), (place @ [1, 0.618]).round(3))))
    partner = _pair_ends(graph, np.tile(names, 2), inward - place, rank)

    paired = np.flatnonzero(partner >= 0)
    route = np.tile(connected_groups(count, paired % count, partner[paired] % count), 2)
    first = best_of_each(route, partner >= 0, rank)
    opened = first[partner[first] >= 0]
    partner[partner[opened]], partner[opened] = -1, -1

    # A route enters an edge by one end, and goes on to the partner of the other. The last of one
    # route leads to the first of the next, so one search walks them all.
    first = first[np.argsort(rank[first])]
    following = np.roll(partner, count)
    next_first = np.empty(len(first), dtype=np.int64)
    next_first[route[first]] = np.roll(first, -1)
    following = np.where(following >= 0, following, next_first[route])
    steps = sparse.csr_matrix(
        (np.ones(2 * count), following, np.arange(2 * count + 1)), (2 * count,) * 2
    )
    entered = csgraph.breadth_first_order(steps, first[0], return_predecessors=False).astype(int)
    return Routes(entered % count, np.cumsum(partner[entered] < 0) - 1, entered >= count)


def _pair_ends(graph: RoadGraph, name: Ints, heading: Floats, rank: Ints) -> Ints:
    """The end that each end carries on into, or -1."""
    node, degree = np.concatenate([graph.from_node, graph.to_node]), graph.degree
    heading = heading / np.maximum(np.hypot(*heading.T), 1e-12)[:, None]
    by_node = np.lexsort((rank, node))
    before = expand(degree)[1]
    slot, back = expand(np.where(before < _MOST_LEGS, before, 0))
    one, other = by_node[slot], by_node[slot - back - 1]
    straightness = -(heading[one] * heading[other]).sum(axis=1).round(6)
    may_turn = ((degree[node[one]] == 2) | (name[one] >= 0)) & (straightness > -0.9)
    allowed = (name[one] == name[other]) & (may_turn | (straightness > _SHARPEST_TURN))
    one, other, straightness = one[allowed], other[allowed], straightness[allowed]

    partner = np.full(len(node), -1)
    while len(one):
        best = best_of_each(node[one], -straightness, rank[one], rank[other])
        partner[one[best]], partner[other[best]] = other[best], one[best]
        free = (partner[one] < 0) & (partner[other] < 0)
        one, other, straightness = one[free], other[free], straightness[free]
    return partner
