"""Figures of a Smeed fit."""

from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np

from ...roadrisk_qgis.models.smeed.forecast import GroupFit, SmeedFit
from ...roadrisk_qgis.models.wording import shortened
from ...roadrisk_qgis.palette import BLUE, GREY, INK, ORANGE
from ...roadrisk_qgis.reports.document import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_MOST_PANELS, _MOST_DOTS = 6, 3000


def series_figure(fit: SmeedFit) -> Figure:
    """The groups with the most deaths, if there are many."""
    ranked = sorted(fit.groups, key=lambda group: -fit.records.deaths[group.rows].sum())
    shown = ranked[:_MOST_PANELS]
    columns = min(len(shown), 2)
    lines = ceil(len(shown) / columns)

    def draw(canvas: "Canvas") -> None:
        for place, group in enumerate(shown):
            axes = canvas.add_subplot(lines, columns, place + 1, title=shortened(group.name, 40))
            _draw_series(axes, fit, group)
            if not place:
                axes.legend(loc="lower left", ncols=4 // columns, fontsize=8)

    caption = "Deaths by year. The band is the fitted law's 95% prediction interval."
    if len(shown) < len(ranked):
        caption += f" These are the {len(shown)} of {len(ranked):,} groups with the most deaths."
    return Figure(caption, draw, 3.2 if lines == 1 else 2.4 * lines)


def _draw_series(axes: Any, fit: SmeedFit, group: GroupFit) -> None:
    year, deaths = np.asarray(fit.records.year), fit.records.deaths
    rows = np.concatenate([group.rows, group.forecast_rows])
    rows = rows[np.argsort(year[rows], kind="stable")]
    axes.fill_between(year[rows], fit.low[rows], fit.high[rows], color=BLUE, alpha=0.15, lw=0)
    axes.plot(year[group.rows], deaths[group.rows], "o", color=INK, ms=4, label="Observed")
    axes.plot(year[rows], fit.fitted[rows], color=BLUE, label="Fitted law")
    if len(ahead := group.forecast_rows):
        axes.plot(year[ahead], fit.fitted[ahead], "o", color=BLUE, mfc="white", label="Forecast")
    if np.isfinite(fit.classic[rows]).any():
        axes.plot(year[rows], fit.classic[rows], "--", color=ORANGE, label="Classic law")
    axes.set(ylabel="Deaths", ylim=(0, None))
    axes.locator_params(axis="x", integer=True, nbins=7)


def scatter_figure(fit: SmeedFit) -> Figure:
    rows, records = fit.used_rows, fit.records
    rows = rows[:: len(rows) // _MOST_DOTS + 1]
    per_person = records.vehicles[rows] / records.population[rows]
    scale, order = 100_000 / records.population[rows], np.argsort(per_person)

    def draw(canvas: "Canvas") -> None:
        rates, match = canvas.subplots(1, 2)
        dots: dict[str, Any] = {"color": INK, "ms": 4, "alpha": 0.7, "mew": 0}
        rates.plot(per_person, records.deaths[rows] * scale, "o", **dots)
        if len(fit.groups) == 1:
            rates.plot(per_person[order], (fit.fitted[rows] * scale)[order], color=BLUE)
        rates.set(xlabel="Vehicles per person", ylabel="Deaths per 100,000 people")
        rates.locator_params(axis="x", nbins=5)
        match.plot(fit.fitted[rows], records.deaths[rows], "o", **dots)
        match.axline((fit.fitted[rows[0]],) * 2, slope=1, color=GREY, zorder=0)
        match.set(xlabel="Expected deaths", ylabel="Observed deaths")

    return Figure("The death rate against motorisation, and observed against expected.", draw)
