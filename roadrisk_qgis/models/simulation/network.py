"""A road network: a warped lattice, dense in towns, with a river that few roads cross."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from ..arrays import Floats, Ints
from .fields import random_field

CLASSES = np.array(["motorway", "primary", "secondary", "local"], dtype=object)
MOTORWAY, PRIMARY, SECONDARY, LOCAL = range(4)
SPACING = 900.0
"""Metres between junctions, before towns draw them together."""
_TOWN_RADIUS = 7 * SPACING


@dataclass(frozen=True)
class Network:
    """Roads in a square of `side` metres."""

    side: float
    vertices: Floats
    """Four for each road."""
    road_class: Ints
    urban: Floats
    """From 0 in open country to 1 in a town centre."""

    @property
    def lengths(self) -> Floats:
        """Each road's length in metres."""
        return np.asarray(np.linalg.norm(np.diff(self.vertices, axis=1), axis=2).sum(axis=1))

    @property
    def midpoints(self) -> Floats:
        """The point halfway between each road's two inner vertices."""
        return np.asarray(self.vertices[:, 1:3].mean(axis=1))


def simulate_network(rng: np.random.Generator, count: int) -> Network:
    """Exactly `count` roads, all connected, that meet only at their ends."""
    size = int(np.sqrt(count / 1.45))
    while 2 * size * (size - 1) - size < count:
        size += 1
    side = size * SPACING
    node = np.arange(size * size).reshape(size, size)
    row, column = np.divmod(node.ravel(), size)
    one = np.concatenate([node[:, :-1].ravel(), node[:-1].ravel()])
    other = np.concatenate([node[:, 1:].ravel(), node[1:].ravel()])
    northward = column[one] == column[other]
    line = np.where(northward, column[one], row[one]) - size // 2
    road_class = np.select([line % 48 == 2, line % 12 == 8, line % 4 == 0], [0, 1, 2], LOCAL)

    places, urban = _place_junctions(rng, np.column_stack([column, row]), side)
    urban = (urban[one] + urban[other]) / 2
    river_row = np.round(size * (0.4 + 0.1 * np.sin(column[one] / size * 7))).astype(int)
    next_river_row = np.round(size * (0.4 + 0.1 * np.sin(column[other] / size * 7))).astype(int)
    crosses_river = (row[one] <= river_row) != (row[other] <= next_river_row)

    cost = np.where(road_class == LOCAL, 3 + rng.random(len(one)) - 1.2 * urban, 1.0)
    cost += np.where(crosses_river & (road_class > PRIMARY), 10, 0) + 1e-6 * rng.random(len(one))
    lattice = sparse.csr_matrix((cost, (one, other)), shape=(node.size, node.size))
    in_tree = np.isin(cost, csgraph.minimum_spanning_tree(lattice).data)
    kept = np.sort(np.lexsort((cost, ~in_tree))[:count])

    start, chord = places[one[kept]], places[other[kept]] - places[one[kept]]
    sideways = chord[:, ::-1] * [1, -1]
    bend = rng.normal(0, 1, (count, 4)) * [0, 1, 1, 0]
    bend *= (0.01 + 0.014 * road_class[kept] * (1 - urban[kept]))[:, None]
    along = np.linspace(0, 1, 4)[None, :, None]
    vertices = start[:, None] + along * chord[:, None] + bend[..., None] * sideways[:, None]
    return Network(side, vertices, road_class[kept], urban[kept])


def _place_junctions(rng: np.random.Generator, lattice: Ints, side: float) -> tuple[Floats, Floats]:
    places = (lattice + 0.5 + rng.uniform(-0.16, 0.16, lattice.shape)) * SPACING
    towns = rng.uniform(0.15, 0.85, (max(1, len(places) // 900), 2)) * side
    distances, nearest = KDTree(towns).query(places, [1, 2, 3])
    # Absent towns come back at an infinite distance, and so pull with no strength.
    closeness = np.exp(-((distances / min(_TOWN_RADIUS, side / 3)) ** 2))
    pull = (towns[np.minimum(nearest, len(towns) - 1)] - places[:, None]) * closeness[..., None]
    places += 0.65 * pull.sum(axis=1) / np.maximum(closeness.sum(axis=1), 1)[:, None]
    sway = [random_field(rng, side, 30 * SPACING, smooth=True)(places) for _ in range(2)]
    return places + 1.1 * SPACING * np.column_stack(sway), closeness.max(axis=1)
