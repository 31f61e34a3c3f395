"""Routes laid end to end on one measure, and cut into the short cells that a window slides over."""

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Floats, Geometries, Ints, Labels, expand
from ..errors import InputError
from ..limits import MAX_WINDOWS
from ..roads.graph import RoadGraph
from ..roads.routes import Routes, chain_routes

_SLIVER = 1e-4


@dataclass(frozen=True)
class RouteCells:
    """The cells of all routes, in order along one measure in metres."""

    graph: RoadGraph
    routes: Routes
    edge_measure: Floats
    """Where each edge of `routes` begins."""
    names: Labels
    """Each route's."""
    route: Ints
    measure: Floats
    length: Floats
    """Each cell's route, beginning and metres."""

    @classmethod
    def of(cls, graph: RoadGraph, names: Labels | None, step: float) -> "RouteCells":
        """Each route in equal cells of about `step` metres. `names` has a value per feature."""
        edge_names = np.full(len(graph.start), None) if names is None else names[graph.feature]
        codes = {name: code for code, name in enumerate(dict.fromkeys([None, *edge_names]), -1)}
        routes = chain_routes(graph, np.array([codes[name] for name in edge_names]))
        edge_length = graph.length[routes.edge]
        edge_measure = np.cumsum(edge_length) - edge_length
        first = np.flatnonzero(np.diff(routes.route, prepend=-1))
        route_length = np.bincount(routes.route, edge_length)
        counts = np.maximum((route_length / step).round(6).round(), 1)
        if counts.sum() > MAX_WINDOWS:
            raise InputError(
                f"Steps of {step:g} m would make {counts.sum():,.0f} windows, and the limit is "
                f"{MAX_WINDOWS:,}. STEP is in metres whatever the CRS."
            )
        route, place = expand(counts.astype(np.int64))
        length = (route_length / counts)[route]
        measure = edge_measure[first][route] + place * length
        return cls(
            graph, routes, edge_measure, edge_names[routes.edge[first]], route, measure, length
        )

    def at(self, crashes: Geometries, part: Ints) -> Ints:
        """The cell of each crash, given the part of the graph's lines that it lies on."""
        graph, lines = self.graph, self.graph.lines
        along = shapely.line_locate_point(lines.parts[part], shapely.centroid(crashes))
        position = np.minimum(lines.starts[part] + along, lines.stops[part])
        edge = np.searchsorted(graph.start, position, side="right") - 1
        place = np.argsort(self.routes.edge)[edge]
        ahead = np.where(
            self.routes.backward[place], graph.stop[edge] - position, position - graph.start[edge]
        )
        # A crash at the very end of a route stays on it, and one between two cells takes the later.
        ahead = np.minimum(ahead + _SLIVER, graph.length[edge] - _SLIVER).clip(0)
        return np.searchsorted(self.measure, self.edge_measure[place] + ahead, side="right") - 1

    def stretches(self, first: Ints, last: Ints) -> Geometries:
        """The road from each `first` cell to its `last`, as a line of several parts."""
        graph, lines = self.graph, self.graph.lines
        begin, end = self.measure[first], self.measure[last] + self.length[last]
        low = np.searchsorted(self.edge_measure, begin + _SLIVER, side="right") - 1
        high = np.searchsorted(self.edge_measure, end - _SLIVER, side="right") - 1
        stretch, ahead = expand(np.maximum(high - low, 0) + 1)
        place = low[stretch] + ahead
        edge = self.routes.edge[place]
        ends = (np.array([begin, end])[:, stretch] - self.edge_measure[place]).clip(
            0, graph.length[edge]
        )
        start, stop = np.where(
            self.routes.backward[place], graph.stop[edge] - ends[::-1], graph.start[edge] + ends
        )

        inner = np.searchsorted(lines.position, start + _SLIVER)
        inner_count = (np.searchsorted(lines.position, stop - _SLIVER) - inner).clip(0)
        piece, vertex = expand(inner_count + 2)
        position = lines.position[(inner[piece] + vertex - 1).clip(0, len(lines.position) - 1)]
        position[vertex == 0], position[vertex == inner_count[piece] + 1] = start, stop
        pieces = shapely.linestrings(lines.points_at(position).round(4), indices=piece)
        return np.asarray(shapely.multilinestrings(pieces, indices=stretch))
