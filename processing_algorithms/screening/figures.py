"""Figures of a screening: the top sites, the function, and CURE plots."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from ...roadrisk_qgis.models.arrays import Ints, evenly
from ...roadrisk_qgis.models.screening.checks import Cure, TrafficBands
from ...roadrisk_qgis.models.screening.screening import Screening
from ...roadrisk_qgis.palette import BLUE, INK, RED
from ...roadrisk_qgis.reports.document import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_AXES = {"traffic": "Vehicles per day", "predicted": "Predicted crashes", "length": "Length (m)"}
_MOST_POINTS = 1500


def top_sites_figure(result: Screening, top: Ints) -> Figure:
    def draw(canvas: "Canvas") -> None:
        axes, place, extent = canvas.subplots(), np.arange(len(top)), result.extent[top]
        axes.vlines(
            place, result.low[top] / extent, result.high[top] / extent, RED, alpha=0.4, lw=3
        )
        axes.plot(place, result.counts[top] / extent, "x", color=INK, ms=5, label="Counted")
        axes.plot(
            place,
            result.expected[top] / extent,
            "o",
            color=RED,
            ms=5,
            label="Expected, with 95% interval",
        )
        axes.plot(
            place,
            result.predicted[top] / extent,
            "_",
            color=BLUE,
            ms=11,
            mew=2,
            label="Predicted for similar sites",
        )
        axes.set_xticks(place, result.rank[top])
        axes.set(xlabel="Rank", ylabel=f"Crashes per {result.per}", ylim=(0, None))
        axes.legend(loc="lower left", bbox_to_anchor=(0, 0.98), ncols=3)

    caption = (
        "The excess is the step from blue to red. Where intervals overlap, the order among "
        "those sites is partly chance."
    )
    return Figure(caption, draw, 2.9)


def function_figure(bands: TrafficBands, per: str) -> Figure:
    def draw(canvas: "Canvas") -> None:
        axes = canvas.subplots()
        axes.plot(bands.traffic, bands.predicted, "-", color=BLUE, label="Function")
        axes.plot(bands.traffic, bands.counted, "o", color=INK, ms=4, label="Counted")
        axes.set(xlabel=_AXES["traffic"], ylabel=f"Crashes per {per}", ylim=(0, None))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.legend(loc="upper left")

    return Figure("Sites in bands of similar traffic. The line should follow the dots.", draw, 2.6)


def cure_figure(curves: Mapping[str, Cure]) -> Figure:
    def draw(canvas: "Canvas") -> None:
        panels = canvas.subplots(1, len(curves), squeeze=False)[0]
        for axes, (name, cure) in zip(panels, curves.items(), strict=True):
            shown = evenly(len(cure.values), _MOST_POINTS)
            # Ranks on the axis spread the sites evenly, however skewed their values are.
            axes.fill_between(shown, -cure.limit[shown], cure.limit[shown], color="#dde5ec", lw=0)
            axes.plot(shown, cure.cumulative[shown], color=RED, lw=1)
            ticks = shown[(np.array([0.05, 0.5, 0.95]) * len(shown)).astype(int)]
            axes.set_xticks(ticks, [f"{float(f'{v:.2g}'):,g}" for v in cure.values[ticks]])
            axes.set(xlabel=_AXES[name], title=f"{cure.share_outside:.0%} of sites outside")
            axes.locator_params("y", nbins=4)
        panels[0].set_ylabel("Running sum of residuals")
        canvas.subplots_adjust(left=0.1)

    caption = (
        "CURE plots: counted less predicted crashes, summed over the sites in order. A good "
        "function stays in the 95% band. Where the line climbs, it predicts too few crashes. "
        "Sites that share a cause make the line swing wider than the band allows."
    )
    return Figure(caption, draw, 2.6)
