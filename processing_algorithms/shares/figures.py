"""Figures of severity shares."""

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np

from ...roadrisk_qgis.models.arrays import Ints
from ...roadrisk_qgis.models.shares.summaries import Grouped, Shares
from ...roadrisk_qgis.models.wording import shortened
from ...roadrisk_qgis.palette import BLUE, GREY, INK, sureness_colours
from ...roadrisk_qgis.reports.document import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MOST_AREAS = 40
_MOST_DOTS = 2000


def extreme_areas(areas: Grouped) -> Ints:
    """By falling share: all, or those most surely above and below the overall share."""
    mean = areas.fitted.mean[-1]
    order = np.lexsort((-mean, -areas.p_exceed))
    if len(order) > MOST_AREAS:
        order = np.concatenate([order[: MOST_AREAS - 10], order[-10:]])
    return order[np.argsort(-mean[order], kind="stable")]


def areas_figure(areas: Grouped, overall: float, severe: str) -> Figure:
    shown = extreme_areas(areas)
    chance, lines = areas.p_exceed[shown], np.arange(len(shown))
    colours = sureness_colours(chance)
    labels, fitted = [shortened(label, 28) for label in areas.labels[shown]], areas.fitted

    def draw(canvas: "Canvas") -> None:
        canvas.subplots_adjust(left=0.05 + 0.0095 * max(map(len, labels)))
        axes = canvas.add_subplot(xlabel=f"Share of {severe} (%)", ylim=(len(shown), -1))
        axes.axvline(100 * overall, color=GREY, zorder=0)
        axes.hlines(lines, 100 * fitted.low[-1, shown], 100 * fitted.high[-1, shown], colours)
        axes.scatter(100 * fitted.mean[-1, shown], lines, 22, colours, zorder=3)
        axes.scatter(100 * areas.observed[-1, shown], lines, 26, INK, marker="|", lw=0.8, zorder=4)
        axes.set_yticks(lines, labels, size=8)

    caption = (
        "Fitted shares with 95% intervals; the black tick is the observed share. Red is very "
        "likely above the overall share (the grey line), and blue very likely below."
    )
    if len(shown) < len(areas.labels):
        caption += f" These are the {len(shown)} clearest of {len(areas.labels):,}."
    return Figure(caption, draw, 1.1 + 0.16 * len(shown))


def time_figure(periods: Grouped, classes: Sequence[str]) -> Figure:
    at, fitted = periods.position, periods.fitted
    # A gap in the series breaks the line.
    breaks = np.flatnonzero(np.diff(at) > 2.5 * np.median(np.diff(at))) + 1

    def draw(canvas: "Canvas") -> None:
        for k, axes in enumerate(_panels(canvas, classes, 2)):
            for run in np.split(np.arange(len(at)), breaks):
                band = 100 * fitted.low[k, run], 100 * fitted.high[k, run]
                axes.fill_between(at[run], *band, color=BLUE, alpha=0.2, lw=0.5)
                axes.plot(at[run], 100 * fitted.mean[k, run], color=BLUE, lw=1.2)
            axes.plot(at, 100 * periods.observed[k], ".", color=INK, ms=3)
            ticks = np.arange(0, len(at), ceil(len(at) / 5))
            axes.set_xticks(at[ticks], [label[:10] for label in periods.labels[ticks]], size=8)
            axes.set_ylabel("Share (%)")

    caption = "Observed shares (dots), and the fitted ones with their 95% interval."
    return Figure(caption, draw, 0.5 + 2.0 * ceil(len(classes) / 2))


def fit_figure(shares: Shares, classes: Sequence[str]) -> Figure:
    rows = np.flatnonzero(np.isfinite(shares.observed[0]))
    rows, columns = rows[:: len(rows) // _MOST_DOTS + 1], min(len(classes), 4)

    def draw(canvas: "Canvas") -> None:
        for k, axes in enumerate(_panels(canvas, classes, columns)):
            fitted, observed = 100 * shares.rows.mean[k, rows], 100 * shares.observed[k, rows]
            alpha = 0.8 if len(rows) < 200 else 0.3
            axes.plot(fitted, observed, ".", color=BLUE, ms=4, alpha=alpha, mew=0)
            axes.axline((fitted[0],) * 2, slope=1, color=INK, lw=0.7)
            axes.set(xlabel="Fitted (%)", ylabel="" if k % columns else "Observed (%)")

    caption = "Observed against fitted shares. Rows with few victims scatter widely by chance."
    return Figure(caption, draw, 0.4 + 2.1 * ceil(len(classes) / columns))


def _panels(canvas: "Canvas", classes: Sequence[str], columns: int) -> list[Any]:
    lines = ceil(len(classes) / columns)
    return [
        canvas.add_subplot(lines, columns, k + 1, title=shortened(name))
        for k, name in enumerate(classes)
    ]
