"""The regions' variograms beside the overall one, on common axes."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...roadrisk_qgis.models.kriging.empirical import EmpiricalVariogram
from ...roadrisk_qgis.models.kriging.regression_kriging import KrigingFit
from ...roadrisk_qgis.models.kriging.variogram import Variogram
from ...roadrisk_qgis.models.wording import shortened
from ...roadrisk_qgis.palette import BLUE, INK, RED
from ...roadrisk_qgis.reports.document import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_FEWEST_PAIRS = 30

Panel = tuple[str, KrigingFit, EmpiricalVariogram, bool]
"""A title, a model, its data, and whether it differs from the rest."""


def regional_variograms(panels: Sequence[Panel], overall: Variogram, cutoff: float) -> Figure:
    columns = 3 if len(panels) <= 9 else 4
    rows = math.ceil(len(panels) / columns)
    height = 0.8 + 1.65 * rows

    def draw(canvas: "Canvas") -> None:
        grid = canvas.subplots(rows, columns, squeeze=False)
        canvas.subplots_adjust(left=0.11, bottom=0.6 / height, wspace=0.1, hspace=0.32)
        lags = np.linspace(0, cutoff, 100)
        heights = [0.0, *overall.semivariance(lags[-1:])]
        for axes, (title, fit, data, differs) in zip(grid.flat, panels, strict=False):
            curve, shown = fit.variogram.semivariance(lags), data.pairs >= _FEWEST_PAIRS
            axes.plot(lags / 1000, overall.semivariance(lags), color="#888888", lw=1, ls="--")
            axes.plot(lags / 1000, curve, color=RED if differs else BLUE, lw=2)
            dots = data.semivariances[shown]
            axes.plot(data.distances[shown] / 1000, dots, "o", color=INK, ms=2.5)
            axes.set_title(shortened(title), size=9)
            heights += [curve[-1], *(np.quantile(dots, [0.1, 0.9]) if len(dots) else ())]
        for index, axes in enumerate(grid.flat):
            axes.set(xlim=(0, cutoff / 1000), ylim=(1.2 * min(heights), 1.2 * max(heights)))
            axes.locator_params(nbins=4)
            last = index + columns >= len(panels)
            axes.tick_params(labelleft=not index % columns, labelbottom=last)
            axes.set_visible(index < len(panels))
        canvas.supxlabel("Distance (km)", size=9)
        canvas.supylabel("Semivariance", size=9, x=0.005)

    caption = (
        "How unlike two features are, by the distance between them, on the same axes throughout. "
        "Dots are the data, the solid curve is the region's own model, and the dashed one is the "
        "overall model. Red marks a variogram that differs by more than chance; curves from few "
        "features can look very different and still be alike."
    )
    if panels[0][1].sample.weighted:
        caption += " The noise of small samples has been taken out, and is compared in the table."
    return Figure(caption, draw, height)
