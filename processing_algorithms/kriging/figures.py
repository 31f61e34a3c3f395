"""Figures of a kriging: the maps, the variogram and the leave-one-out checks."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ...roadrisk_qgis.models.arrays import round_number
from ...roadrisk_qgis.models.kriging.empirical import EmpiricalVariogram
from ...roadrisk_qgis.models.kriging.surface import Surface
from ...roadrisk_qgis.models.kriging.validation import LeaveOneOut
from ...roadrisk_qgis.models.kriging.variogram import Variogram
from ...roadrisk_qgis.palette import (
    BLUE,
    GREY,
    INK,
    PROBABILITY,
    PROBABILITY_EDGES,
    RED,
    UNCERTAINTY,
    Scale,
    distance,
    number,
    rgb,
)
from ...roadrisk_qgis.reports.document import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_MOST_DOTS = 3000
_GROUND = "#b4b8bc"


def surface_figure(surface: Surface, name: str, threshold: float, roads: bool = False) -> Figure:
    """Thin pale `roads` would vanish on white, so they get a grey ground."""
    blank = _GROUND if roads else "#ffffff"
    grid = surface.grid
    value, error, probability = surface.bands
    shape = float(np.clip(grid.rows / grid.columns, 0.25, 0.75))
    large, small, margin = 7.8 * shape, 3.8 * shape, 0.95
    height = large + small + 2 * margin

    def draw(canvas: "Canvas") -> None:
        def panel(box: tuple[float, ...], title: str, band: Any, colours: Any, scale: Scale) -> Any:
            left, bottom, width, tall = box
            axes = canvas.add_axes((left / 8, bottom / height, width / 8, tall / height))
            # Cells beyond one for each pixel would be coloured and never seen.
            step = max(1, int(max(grid.columns / width, grid.rows / tall) / canvas.dpi))
            image = colours(band[::step, ::step])
            axes.imshow(image, interpolation="nearest", extent=(0, grid.columns, grid.rows, 0))
            axes.set_axis_off()
            canvas.text(left / 8, (bottom + tall + 0.08) / height, title, size=10)
            middle, below = (left + width / 2) / 8, (bottom - 0.25) / height
            key = canvas.add_axes((middle - 0.19, below, 0.38, 0.12 / height), yticks=[])
            stops = np.arange(len(scale.values))
            shades = np.interp(np.linspace(0, stops[-1], 300), stops, scale.values)
            key.imshow(colours(shades[None]), aspect="auto", extent=(0, stops[-1], 0, 1))
            key.set_xticks(
                stops, [number(stop, 3 if scale is around else 2) for stop in scale.values]
            )
            key.set_frame_on(False)
            return axes

        around = Scale.around(threshold, surface.bands[0], surface.bands[1])
        low, high = np.nanmin(error), np.nanmax(error)
        errors = Scale(np.linspace(low, high + 1e-12, len(UNCERTAINTY)).tolist(), UNCERTAINTY)
        chances = Scale(PROBABILITY_EDGES, PROBABILITY)
        top = (0.1, small + margin + 0.6, 7.8, large)
        main = panel(top, f"Predicted {name}", value, _blended(around, blank), around)
        _scale_bar(main, value.shape, grid.cell_size)
        title = f"Probability above {number(threshold)}"
        panel((0.1, 0.55, 3.8, small), title, probability, _classed(chances, blank), chances)
        panel((4.1, 0.55, 3.8, small), "Standard error", error, _blended(errors, blank), errors)

    caption = (
        "Red is above the threshold and blue below it. Trust red on the large map only where the "
        f"probability map is red too. {'Grey' if roads else 'White'} cells have no value."
    )
    return Figure(caption, draw, height)


def variogram_figure(
    empirical: EmpiricalVariogram,
    models: Mapping[str, Variogram],
    chosen: str,
    weighted: bool,
    apart: str = "Distance",
) -> Figure:
    def draw(canvas: "Canvas") -> None:
        axes = canvas.subplots()
        farthest = empirical.distances.max(initial=0) or models[chosen].range
        lags = np.linspace(0, 1.04 * farthest, 200)
        for label, model in models.items():
            style: Any = {"lw": 2.2} if label == chosen else {"lw": 1, "ls": "--"}
            text = f"{label} (used)" if label == chosen else label
            axes.plot(lags / 1000, model.semivariance(lags), label=text, **style)
        sizes = 8 + 40 * np.sqrt(empirical.pairs / empirical.pairs.max(initial=1))
        axes.scatter(
            empirical.distances / 1000, empirical.semivariances, sizes, INK, label="data", zorder=3
        )
        axes.set(xlabel=f"{apart} (km)", ylabel="Semivariance", xlim=(0, lags[-1] / 1000))
        axes.set_ylim(bottom=empirical.semivariances.min(initial=0) * 1.1)
        axes.legend(loc="lower right", ncols=2)
        canvas.subplots_adjust(left=0.12)

    caption = (
        "How unlike two features' residuals are, by the distance between them. A curve that rises "
        "means that near features are alike; a flat one means no spatial pattern."
    )
    if weighted:
        caption += " The part that comes from small samples has been taken out."
    return Figure(caption, draw, 2.9)


def leave_one_out_figure(left_out: LeaveOneOut) -> Figure:
    def draw(canvas: "Canvas") -> None:
        known = left_out.known()
        observed, predicted = known.observed, known.predicted
        scatter, spread = canvas.subplots(1, 2)
        step = len(observed) // _MOST_DOTS + 1
        scatter.plot(predicted[::step], observed[::step], ".", ms=3, mec="none", color="#a9b4be")
        ends = [predicted.min(), predicted.max()]
        scatter.plot(ends, ends, color=INK, lw=1)
        scatter.plot(*left_out.group_means(), "o", color=RED, ms=5)
        scatter.set(xlabel="Predicted without the feature", ylabel="Observed")
        scatter.locator_params(nbins=5)

        errors = known.standardised_errors.clip(-4, 4)
        counts, edges = np.histogram(errors, np.linspace(-4, 4, 33), density=True)
        spread.stairs(counts, edges, fill=True, color=GREY)
        z = np.linspace(-4, 4, 100)
        spread.plot(z, np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi), color=BLUE)
        spread.set(xlabel="Error, in standard errors", ylabel="Density")
        spread.locator_params(nbins=5)

    caption = (
        "Left: each feature against its prediction from the others. The red group means should "
        "follow the line. Right: the errors should be about as wide as the blue curve."
    )
    return Figure(caption, draw, 2.9)


def _blended(scale: Scale, blank: str) -> Any:
    """Values to RGB, `blank` for NaN. Much faster than letting matplotlib resample floats."""
    stops = np.linspace(0, 254, len(scale.values))
    table = np.column_stack([np.interp(range(255), stops, c) for c in rgb(scale.colours).T])
    table = np.vstack([table, rgb([blank])]).astype(np.uint8)
    return lambda band: table[
        np.nan_to_num(np.interp(band, scale.values, stops), nan=255).astype(int)
    ]


def _classed(scale: Scale, blank: str) -> Any:
    table = rgb([*scale.colours, blank])
    return lambda band: table[np.where(np.isnan(band), -1, np.digitize(band, scale.values[1:-1]))]


def _scale_bar(axes: Any, shape: tuple[int, ...], pixel: float) -> None:
    metres = round_number(shape[1] * pixel / 6)
    left, level = 0.02 * shape[1], 0.98 * shape[0]
    axes.plot(
        [left, left + metres / pixel], [level, level], color=INK, lw=2, scalex=False, scaley=False
    )
    axes.annotate(distance(metres), (left, level), (0, 4), textcoords="offset points")
