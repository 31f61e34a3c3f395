"""Streets between rivers with few bridges, and a true value that spreads along the roads."""

from dataclasses import dataclass

import numpy as np
import shapely

from roadrisk.roadrisk_qgis.models.arrays import Floats, Geometries, Ints
from roadrisk.roadrisk_qgis.models.latent.model import LatentModel
from roadrisk.roadrisk_qgis.models.latent.network_field import Mesh, NetworkField
from roadrisk.roadrisk_qgis.models.roads.graph import build_graph

BLOCK = 200.0


@dataclass(frozen=True)
class Valleys:
    """Streets, of which neighbours across a river are far apart by road."""

    geometries: Geometries
    bank: Ints
    """Which strip of land, between two rivers, each street starts on."""


def simulate_valleys(
    rng: np.random.Generator, count: int, bank_blocks: int = 2, bridge_blocks: int = 30
) -> Valleys:
    """About `count` streets on a square grid, with a river after every `bank_blocks` rows."""
    size = round(np.sqrt(count / (2 - (1 - 1 / bridge_blocks) / bank_blocks)) + 0.5)
    row, column = np.divmod(np.arange(size * size), size)
    places = BLOCK * (np.column_stack([column, row]) + rng.uniform(-0.2, 0.2, (len(row), 2)))
    river = row % bank_blocks == bank_blocks - 1
    bridge = (column + 7 * row) % bridge_blocks == 0
    east = np.flatnonzero(column < size - 1)
    north = np.flatnonzero((row < size - 1) & (~river | bridge))
    one, other = np.append(east, north), np.append(east + 1, north + size)
    streets = shapely.linestrings(np.stack([places[one], places[other]], axis=1))
    return Valleys(streets, row[one] // bank_blocks)


def draw_along_roads(rng: np.random.Generator, geometries: Geometries, reach: float) -> Floats:
    """The network field of sill 1 and practical range `reach`, at each road's midpoint."""
    mesh = Mesh.of(build_graph(geometries, 1.0), len(geometries))
    field = NetworkField(mesh)
    model = LatentModel(mesh.design, field.structure)
    prior = model.covariance(field.precision(1.0, reach), np.zeros(len(geometries)))
    return np.asarray(prior.draw(rng, 1)[mesh.vertex, 0])
