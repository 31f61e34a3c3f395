"""The figure of one weather variable: its map, its variogram and its leave-one-out check."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.spatial.distance import pdist

from ...roadrisk_qgis.models.arrays import Floats
from ...roadrisk_qgis.models.grid import Grid
from ...roadrisk_qgis.models.weather.interpolation import Weather
from ...roadrisk_qgis.palette import BLUE, INK, SEQUENTIAL
from ...roadrisk_qgis.reports.document import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_CELLS_ACROSS, _LAGS = 90, 12
_MOST_DOTS, _MOST_PAIRS = 3000, 3_000_000


def weather_figure(weather: Weather, dropped: Floats) -> Figure:
    """`dropped` holds the places of the stations that were left out."""

    def draw(canvas: "Canvas") -> None:
        cells = canvas.add_gridspec(2, 2, width_ratios=[3, 2], left=0.02, hspace=0.4, wspace=0.25)
        _map(canvas, canvas.add_subplot(cells[:, 0]), weather, dropped)
        _variogram(canvas.add_subplot(cells[0, 1]), weather)
        _check(canvas.add_subplot(cells[1, 1]), weather)

    caption = "Left: the stations' mean readings (dots) on the kriged surface"
    caption += ", shown here without the effect of elevation." if weather.universal else "."
    caption += " Crosses are stations that were left out." if len(dropped) else ""
    caption += (
        " Top right: how unlike two stations are, by distance; a rising curve means that near "
        "stations are alike. Bottom right: the dots should follow the line."
    )
    return Figure(caption, draw, 4.6)


def _map(canvas: "Canvas", axes: Any, weather: Weather, dropped: Floats) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    system, points = weather.ordinary.system, weather.series.points
    places = np.vstack([points, dropped])
    side = float(np.ptp(places, axis=0).max())
    (west, south), (east, north) = places.min(axis=0) - side / 25, places.max(axis=0) + side / 25
    grid = Grid.covering((west, south, east, north), side / _CELLS_ACROSS)
    means = (system.filled + system.periods.levels[:, None]).mean(axis=0)
    surface = system.surface(means, grid.centres(slice(0, grid.size)))
    ramp = LinearSegmentedColormap.from_list("weather", SEQUENTIAL)
    colours = {"cmap": ramp, "vmin": means.min(), "vmax": means.max()}
    west, south, east, north = grid.bounds
    surface = surface.reshape(grid.rows, grid.columns)
    image = axes.imshow(surface, extent=(west, east, south, north), **colours)
    size = float(np.clip(2500 / len(points), 6, 45))
    axes.scatter(*points.T, size, means, edgecolors="white", linewidths=0.7, **colours)
    axes.scatter(*dropped.T, 45, "black", marker="x")
    axes.set_axis_off()
    canvas.colorbar(image, ax=axes, location="bottom", shrink=0.7, pad=0.03, fraction=0.05)


def _variogram(axes: Any, weather: Weather) -> None:
    """Pooled over the periods, each scaled to its own sill."""
    kriging, series = weather.main, weather.series
    system, apart = kriging.system, pdist(series.points)
    varied = np.flatnonzero(system.sills > 0)
    varied = varied[:: len(varied) * len(apart) // _MOST_PAIRS + 1]
    residuals = series.table[system.periods.rows[varied]]
    if kriging.drift and series.elevations is not None:
        slopes = system.coefficients[varied, 1:] / kriging.drift[1]
        residuals = residuals - slopes * series.elevations
    cutoff = 0.6 * apart.max()
    lag = np.minimum(apart / cutoff * _LAGS, _LAGS).astype(int)
    totals = np.zeros((3, _LAGS + 1))
    for row, sill in zip(residuals, system.sills[varied], strict=True):
        halves = pdist(row[:, None], "sqeuclidean") / (2 * sill)
        known = ~np.isnan(halves)
        totals += [
            np.bincount(lag[known], w, _LAGS + 1) for w in (None, apart[known], halves[known])
        ]
    pairs, distances, halves = totals[:, :_LAGS][:, totals[0, :_LAGS] > 0]
    sizes = 6 + 30 * np.sqrt(pairs / pairs.max(initial=1))
    axes.scatter(distances / pairs / 1000, halves / pairs, sizes, INK, zorder=3)
    lags = np.linspace(0, cutoff, 100)
    axes.plot(lags / 1000, system.shape.semivariance(lags), color=BLUE)
    axes.set(xlabel="Distance (km)", ylabel="Share of the sill", xlim=(0, None), ylim=(0, None))


def _check(axes: Any, weather: Weather) -> None:
    left_out = weather.leave_one_out(weather.main)
    step = len(left_out.observed) // _MOST_DOTS + 1
    size = 6 if len(left_out.observed) < 300 else 3
    axes.plot(
        left_out.predicted[::step], left_out.observed[::step], ".", ms=size, color=BLUE, mew=0
    )
    ends = [left_out.observed.min(), left_out.observed.max()]
    axes.plot(ends, ends, color=INK, lw=1)
    axes.set(xlabel="Predicted from the other stations", ylabel="Measured")
    axes.locator_params(nbins=5)
