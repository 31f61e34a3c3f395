"""The figure of one weather variable: its map, its variogram and its leave-one-out check."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...roadrisk_qgis.models.arrays import Floats
from ...roadrisk_qgis.models.weather.interpolation import Weather
from ...roadrisk_qgis.models.weather.pooled import MeanSurface, pooled_variogram
from ...roadrisk_qgis.palette import BLUE, INK, SEQUENTIAL
from ...roadrisk_qgis.reports.document import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_MOST_DOTS = 3000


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

    points = weather.series.points
    surface = MeanSurface.of(weather, np.vstack([points, dropped]))
    means = surface.at_stations
    ramp = LinearSegmentedColormap.from_list("weather", SEQUENTIAL)
    colours = {"cmap": ramp, "vmin": means.min(), "vmax": means.max()}
    west, south, east, north = surface.grid.bounds
    image = axes.imshow(surface.at_cells, extent=(west, east, south, north), **colours)
    size = float(np.clip(2500 / len(points), 6, 45))
    axes.scatter(*points.T, size, means, edgecolors="white", linewidths=0.7, **colours)
    axes.scatter(*dropped.T, 45, "black", marker="x")
    axes.set_axis_off()
    canvas.colorbar(image, ax=axes, location="bottom", shrink=0.7, pad=0.03, fraction=0.05)


def _variogram(axes: Any, weather: Weather) -> None:
    data, cutoff = pooled_variogram(weather)
    sizes = 6 + 30 * np.sqrt(data.pairs / data.pairs.max(initial=1))
    axes.scatter(data.distances / 1000, data.semivariances, sizes, INK, zorder=3)
    lags = np.linspace(0, cutoff, 100)
    axes.plot(lags / 1000, weather.main.system.shape.semivariance(lags), color=BLUE)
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
