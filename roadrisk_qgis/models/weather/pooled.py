"""A weather variable over all of its periods: its mean surface and its empirical variogram."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist

from ..arrays import Floats
from ..grid import Grid
from ..kriging.empirical import EmpiricalVariogram, lag_totals, residual_table
from .interpolation import Weather

_CELLS_ACROSS, _LAGS = 90, 12
_MOST_PAIRS = 3_000_000


@dataclass(frozen=True)
class MeanSurface:
    """The stations' means over the periods, and their ordinary kriging on a coarse grid."""

    at_stations: Floats
    grid: Grid
    at_cells: Floats

    @classmethod
    def of(cls, weather: Weather, places: Floats) -> "MeanSurface":
        """The grid covers `places`. A gap in a station's readings is filled by kriging."""
        system, side = weather.ordinary.system, float(np.ptp(places, axis=0).max())
        west, south = places.min(axis=0) - side / 25
        east, north = places.max(axis=0) + side / 25
        grid = Grid.covering((west, south, east, north), side / _CELLS_ACROSS)
        means = (system.filled + system.periods.levels[:, None]).mean(axis=0)
        cells = system.surface(means, grid.centres(slice(0, grid.size)))
        return cls(means, grid, cells.reshape(grid.rows, grid.columns))


def pooled_variogram(weather: Weather) -> tuple[EmpiricalVariogram, float]:
    """Of the residuals of many periods, each scaled to a sill of 1; and its cutoff."""
    kriging, series = weather.main, weather.series
    system, apart = kriging.system, pdist(series.points)
    varied = np.flatnonzero(system.sills > 0)
    varied = varied[:: len(varied) * len(apart) // _MOST_PAIRS + 1]
    residuals = series.table[system.periods.rows[varied]]
    if kriging.drift and series.elevations is not None:
        slopes = system.coefficients[varied, 1:] / kriging.drift[1]
        residuals = residuals - slopes * series.elevations
    cutoff = 0.6 * float(apart.max())
    near = apart < cutoff
    one, other = (ends[near] for ends in np.triu_indices(len(series.points), 1))
    apart, totals = apart[near], []
    for row in residuals / np.sqrt(system.sills[varied, None]):
        known = ~np.isnan(row[one]) & ~np.isnan(row[other])
        pairs = one[known], other[known], apart[known]
        totals.append(lag_totals(residual_table(row), *pairs, cutoff, _LAGS))
    return EmpiricalVariogram.of_totals(np.sum(totals, axis=0)), cutoff
