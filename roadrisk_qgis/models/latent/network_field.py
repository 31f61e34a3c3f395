"""The Whittle-Matern field with alpha = 1 on a road graph (Bolin, Simas and Wallin, 2024).

Along a single road its covariance is sill * exp(-3 d / range). Unlike that formula with
shortest paths for d, it is valid on any network, and its precision matrix is sparse.

    mesh = Mesh.of(build_graph(geometries, tolerance), len(geometries))
    field = NetworkField(mesh)
    model = LatentModel(mesh.design, field.structure, fixed=X)
    posterior = model.fit(field.prior(sill, range_), likelihood)

Junctions lower the variance: where g long roads meet it is 2 sill / g, and in a grid with blocks
much shorter than the range it is far below the sill.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints, best_of_each
from ..progress import SILENT, Progress
from ..roads.graph import RoadGraph
from .model import Prior
from .sparse_ldl import Pattern

_SHORTEST_EDGE = 0.01


@dataclass(frozen=True)
class Mesh:
    """A road graph with a vertex at each feature's midpoint. Edges may be loops, or parallel."""

    size: int
    one: Ints
    other: Ints
    length: Floats
    """Each edge's two vertices and its metres."""
    vertex: Ints
    """Each feature's vertex: the middle of its longest part. Without length, one with no edge."""
    component: Ints
    """Each feature's, as the graph numbers them, or 0 without length."""

    @classmethod
    def of(cls, graph: RoadGraph, feature_count: int) -> "Mesh":
        """Split the edge under each feature's midpoint, unless a node is there already."""
        lines = graph.lines
        part = best_of_each(lines.feature, -lines.lengths.round(3))
        middle = (lines.starts[part] + lines.stops[part]) / 2
        edge = np.searchsorted(graph.start, middle, side="right") - 1
        before, after = middle - graph.start[edge], graph.stop[edge] - middle
        splits = np.minimum(before, after) > _SHORTEST_EDGE
        nodes = int(max(graph.from_node.max(), graph.to_node.max())) + 1
        added = nodes + np.arange(splits.sum())
        placed = np.where(before <= after, graph.from_node[edge], graph.to_node[edge])
        placed[splits] = added

        other, length = graph.to_node.copy(), graph.length
        other[edge[splits]], length[edge[splits]] = added, before[splits]
        vertex, component = np.full(feature_count, -1), np.zeros(feature_count, dtype=np.int64)
        vertex[lines.feature[part]], component[lines.feature[part]] = placed, graph.component[edge]
        alone = np.flatnonzero(vertex < 0)
        vertex[alone] = nodes + len(added) + np.arange(len(alone))
        return cls(
            nodes + len(added) + len(alone),
            np.append(graph.from_node, added),
            np.append(other, graph.to_node[edge[splits]]),
            np.append(length, after[splits]).clip(_SHORTEST_EDGE),
            vertex,
            component,
        )

    @property
    def design(self) -> sparse.csr_matrix:
        """A row per feature, which picks its vertex."""
        count = len(self.vertex)
        entries = (np.ones(count), self.vertex, np.arange(count + 1))
        return sparse.csr_matrix(entries, shape=(count, self.size))


class NetworkField:
    """The field's prior at the vertices of a mesh, for any sill and range."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self._pattern = Pattern(mesh.size, mesh.one, mesh.other)
        self._edge_slots = self._pattern.slots(mesh.one, mesh.other)
        self._ends = np.append(mesh.one, mesh.other)
        # A dead end behaves as if its road went on for ever, and a lone vertex has the sill.
        self._open_ends = (2 - np.bincount(self._ends, minlength=mesh.size)).clip(0)
        slots = np.arange(len(self._pattern)) + 1
        upper = sparse.csc_matrix((slots, (self._pattern.rows, self._pattern.columns)))
        self.structure = sparse.csc_matrix(upper + sparse.triu(upper, 1).T)
        """Non-zero wherever the precision is."""
        self._log_determinants: dict[float, float] = {}

    def prior(self, sill: float, range_: float, progress: Progress = SILENT) -> Prior:
        """`range_` is the practical range in metres. Each new one costs a factorisation."""
        values = self._values(range_)
        if range_ not in self._log_determinants:
            factor = self._pattern.factorise(values, progress)
            self._log_determinants[range_] = factor.log_determinant
        log_determinant = self._log_determinants[range_] - self.mesh.size * float(np.log(sill))
        return Prior(self._matrix(values / sill), log_determinant)

    def precision(self, sill: float, range_: float) -> sparse.csc_matrix:
        """Without the factorisation, for when no marginal likelihood is wanted."""
        return self._matrix(self._values(range_) / sill)

    def _matrix(self, values: Floats) -> sparse.csc_matrix:
        layout = self.structure
        entries = (values[layout.data - 1], layout.indices, layout.indptr)
        return sparse.csc_matrix(entries, shape=layout.shape)

    def _values(self, range_: float) -> Floats:
        """With x = 3 length / range: coth(x) / 2 at an edge's ends, -1 / (2 sinh x) between."""
        mesh = self.mesh
        x = np.minimum(3 / range_ * mesh.length, 100.0)
        loop = mesh.one == mesh.other
        between = np.where(loop, 0.0, -0.5 / np.sinh(x))
        at_ends = 0.5 * np.tanh(x / 2) - between
        values = np.bincount(self._edge_slots, between, len(self._pattern)).astype(np.float64)
        own = np.bincount(self._ends, np.tile(at_ends, 2), mesh.size)
        values[self._pattern.diagonal] = own + self._open_ends / 2
        return values
