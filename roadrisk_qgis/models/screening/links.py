"""How sites lie on the network: their junctions, their routes, and terms that describe both.

Distance is counted in links, the stretches between nodes, and not in metres: a kilometre is far
in a town and near on a plain, and agencies cut their roads where something changes.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..arrays import Bools, Floats, Ints, best_of_each, map_blocks
from ..latent.network_field import Mesh
from ..roads.graph import RoadGraph
from ..roads.routes import chain_routes

_BLOCK_SITES = 2500
_GOLDEN_SECTION = 0.618034
"""The fractional parts of its multiples fill 0 to 1 evenly, and never in runs."""


@dataclass(frozen=True)
class Links:
    """The stretches of road between nodes: route by route, in order along each."""

    site_count: int
    site: Ints
    nodes: Ints
    """Two rows: each link's ends."""
    route: Ints
    main: Bools
    """Whether it is its site's longest, which stands for the site."""
    middle: Floats

    @classmethod
    def of(cls, graph: RoadGraph, site_count: int) -> "Links":
        """The graph's edges, chained into routes that go straight on at junctions."""
        routes = chain_routes(graph)
        edge, site = routes.edge, graph.feature[routes.edge]
        main = np.zeros(len(edge), dtype=bool)
        main[best_of_each(site, -graph.length[edge].round(2))] = True
        nodes = np.array([graph.from_node[edge], graph.to_node[edge]])
        middle = graph.lines.points_at((graph.start + graph.stop)[edge] / 2)
        return cls(site_count, site, nodes, routes.route, main, middle)

    @property
    def joined_share(self) -> float:
        """Of the sites, those that touch another."""
        touching = (np.bincount(self.nodes.ravel())[self.nodes] > 1).any(axis=0)
        return len(np.unique(self.site[touching])) / self.site_count

    def meshes(self) -> tuple[Mesh, Mesh]:
        """The network with a vertex at each node, and the routes with one on each link."""
        onward, unused = np.flatnonzero(np.diff(self.route) == 0), np.empty(0, dtype=np.int64)
        one, other = self.nodes
        return (
            Mesh(int(self.nodes.max()) + 1, one, other, np.ones(len(one)), unused, unused),
            Mesh(len(one), onward, onward + 1, np.ones(len(onward)), unused, unused),
        )

    def design(self) -> sparse.csr_matrix:
        """A site takes the mean of the network field at its two ends, plus its route's field."""
        link, node_count = np.flatnonzero(self.main), int(self.nodes.max()) + 1
        columns = np.concatenate([*self.nodes[:, link], node_count + link])
        entries = np.repeat([0.5, 0.5, 1.0], len(link)), (np.tile(self.site[link], 3), columns)
        return sparse.csr_matrix(entries, shape=(self.site_count, node_count + len(self.site)))

    def sample(self, most_sites: int) -> tuple[Ints, "Links"]:
        """About that many sites, in compact blocks from all over the network, and their links."""
        if self.main.sum() <= 1.25 * most_sites:
            return np.arange(self.site_count), self
        sites, (x, y) = self.site[self.main], self.middle[self.main].T
        side = int(np.ceil(np.sqrt(len(sites) / _BLOCK_SITES)))
        block = map_blocks(x, y, side)
        lot = (0.5 + block * _GOLDEN_SECTION) % 1
        chosen = np.sort(sites[lot < most_sites / len(sites)])
        kept = np.flatnonzero(np.isin(self.site, chosen))
        nodes = np.unique(self.nodes[:, kept].ravel(), return_inverse=True)[1].reshape(2, -1)
        route = self.route[kept] + np.cumsum(np.diff(kept, prepend=0) > 1)
        site = np.searchsorted(chosen, self.site[kept])
        return chosen, Links(len(chosen), site, nodes, route, self.main[kept], self.middle[kept])

    def terms(self, log_traffic: Floats, log_length: Floats) -> Floats:
        """Columns for a site's junctions, the traffic that crosses there, and its neighbours."""
        node, site = self.nodes.ravel(), np.tile(self.site, 2)
        legs = np.bincount(node)[node]

        def by_site(values: Floats | Bools | Ints) -> Floats:
            return np.bincount(site, values, self.site_count).astype(np.float64)

        def of_others(values: Floats) -> Floats:
            return np.asarray(np.bincount(node, values[site])[node] - values[site])

        traffic = np.exp(log_traffic)
        crossing = np.where(legs > 2, (of_others(traffic) - traffic[site]).clip(0), 0.0)
        kinds = (by_site(ends).clip(0, 2) for ends in (legs == 1, legs == 3, legs > 3))
        junctions = np.column_stack([*kinds, np.log1p(by_site(crossing) / traffic)])
        neighbours = by_site(legs - 1)
        contrasts = [
            (by_site(of_others(values)) - neighbours * values) / neighbours.clip(1)
            for values in (log_traffic, log_length)
        ]
        longer = log_length - log_length.mean()
        return np.column_stack([junctions, junctions * longer[:, None], *contrasts])
