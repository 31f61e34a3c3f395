"""Roads with a known risk: a spatial pattern or none, and perhaps one dangerous corridor."""

from dataclasses import dataclass

import numpy as np
import shapely

from roadrisk.roadrisk_qgis.models.screening.sites import Rows
from roadrisk.roadrisk_qgis.models.simulation.fields import random_field
from roadrisk.roadrisk_qgis.models.simulation.network import SECONDARY, SPACING, simulate_network


@dataclass(frozen=True)
class Danger:
    rows: Rows
    true_mean: np.ndarray
    corridor: np.ndarray


def simulate_danger(seed, segments=1500, crashes=4.0, field=0.0, own=0.15, corridor=1.0):
    """`field` is the pattern's standard deviation in log risk, `own` the variance of each site's
    own factor, and `corridor` the factor on 15 segments in a row of one straight road.
    """
    rng = np.random.default_rng(seed)
    network = simulate_network(rng, segments)
    traffic = np.array([24_000, 7000, 2400, 700])[network.road_class]
    traffic = traffic * rng.lognormal(0, 0.35, segments)
    mean = traffic**0.6 * network.lengths**0.8
    mean *= np.exp(field * random_field(rng, network.side, 8 * SPACING)(network.midpoints))
    mean *= rng.gamma(1 / own, own, segments) if own else 1
    # The first roads run from west to east, row by row.
    follows = np.isclose(network.vertices[1:, 0], network.vertices[:-1, -1]).all(axis=1)
    fits = follows & (network.road_class[1:] == SECONDARY)
    first = int(np.argmax(np.convolve(fits, np.ones(15), "valid")))
    stretch = np.arange(first + 1, first + 16)
    mean[stretch] *= corridor
    mean *= crashes / mean.mean()
    lines = shapely.linestrings(network.vertices.round(2))
    rows = Rows(rng.poisson(mean).astype(float), 1, traffic, shapely.length(lines), lines=lines)
    return Danger(rows, mean, stretch)
