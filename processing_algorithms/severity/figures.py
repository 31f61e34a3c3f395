"""The figures of the severity report."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...roadrisk_qgis.models.severity.analysis import Analysis
from ...roadrisk_qgis.models.severity.departures import DistrictVerdict
from ...roadrisk_qgis.models.severity.districts import DistrictResults
from ...roadrisk_qgis.models.severity.findings import SeverityFindings
from ...roadrisk_qgis.models.severity.summaries import (
    CAVEAT,
    Importance,
    shap_spread,
    some_scored,
)
from ...roadrisk_qgis.models.wording import shortened
from ...roadrisk_qgis.palette import BLUE, GREY, INK, ORANGE, RED, rgb
from ...roadrisk_qgis.reports.document import Figure
from .swarm import dot_colours, swarm_offsets

_FACTORS_SHOWN, _DOTS = 10, 800
_BOX_PANELS, _BOXES = 6, 12


def calibration_figure(labels: Sequence[str], findings: SeverityFindings) -> Figure:
    across = min(len(labels), 3)
    down = math.ceil(len(labels) / across)

    def draw(canvas: Any) -> None:
        for k, label in enumerate(labels):
            said, seen, low, high = (100 * values for values in findings.calibration[k])
            axes = canvas.add_subplot(down, across, k + 1, title=shortened(label))
            ends = [min(said.min(), low.min()), max(said.max(), high.max())]
            axes.plot(ends, ends, color=GREY)
            axes.vlines(said, low, high, color=BLUE, linewidth=1)
            axes.plot(said, seen, "o", color=BLUE, markersize=4)
            axes.locator_params(nbins=4)
            axes.set(xlabel="Predicted (%)", ylabel="" if k % across else "Observed (%)")

    caption = (
        "Calibration: crashes grouped by their probability, with 95% intervals. On the grey line, "
        "a class happens as often as the model says."
    )
    return Figure(caption, draw, 2.7 * down)


def factor_figure(analysis: Analysis, weights: Importance, k: int) -> Figure:
    factors, shap = analysis.model.factors, analysis.explanation.shap[:, k]
    order = np.argsort(-weights.by_class[k], kind="stable")[:_FACTORS_SHOWN]
    at, height = np.arange(len(order)), 0.9 + 0.48 * len(order)

    def draw(canvas: Any) -> None:
        bars, swarm, keys = canvas.subplots(1, 3, width_ratios=[1, 1.7, 1.75])
        canvas.subplots_adjust(left=0.21, wspace=0.08)
        bars.barh(at - 0.17, weights.by_class[k, order], 0.34, color=BLUE, label="All crashes")
        bars.barh(
            at + 0.17, weights.when_right[k, order], 0.34, color=ORANGE, label="Predicted right"
        )
        bars.set_yticks(at, [shortened(factors[j].title) for j in order])
        bars.set_xlabel("Mean |SHAP|")
        bars.legend(loc="lower left", bbox_to_anchor=(-0.05, 0.99), ncols=2, fontsize=8)
        rows = some_scored(analysis, _DOTS)
        reach = float(np.abs(shap[rows]).max())
        swarm.axvline(0, color=GREY, linewidth=0.8)
        for row, j in enumerate(order):
            legend, place = dot_colours(factors[j], analysis.values[rows, j])
            heights = row + 0.42 * swarm_offsets(shap[rows, j], reach)
            colours = np.array([colour for _, colour in legend])
            swarm.scatter(shap[rows, j], heights, 5, rgb(colours)[place] / 255, linewidths=0)
            _key(keys, row, legend)
        swarm.set(yticks=[], xlabel="SHAP value (log-odds)")
        keys.set_axis_off()
        keys.set_xlim(0, 1)
        for axes in (bars, swarm, keys):
            axes.set_ylim(len(order) - 0.5, -0.5)
            axes.locator_params(axis="x", nbins=2 if axes is bars else 4)

    caption = (
        "Left: each factor's weight, over all crashes and over those of this class that were "
        "predicted right. Right: a dot for each of a sample of crashes, coloured by the factor's "
        f"value; right of the line it raises the class. {CAVEAT}"
    )
    return Figure(caption, draw, height)


def box_figure(analysis: Analysis, weights: Importance, k: int) -> Figure:
    order = np.argsort(-weights.by_class[k], kind="stable")[:_BOX_PANELS]
    factors = [analysis.model.factors[j] for j in order]
    sizes = [min(len(factor.group_labels), _BOXES) + 1 for factor in factors]
    heights = [max(sizes[at : at + 2]) for at in range(0, len(sizes), 2)]

    def draw(canvas: Any) -> None:
        panels = canvas.subplots(len(heights), 2, squeeze=False, height_ratios=heights).ravel()
        canvas.subplots_adjust(left=0.19, wspace=0.62, hspace=2.9 / np.mean(heights))
        ends = [0.0]
        for axes, j, factor in zip(panels, order, factors, strict=False):
            shown, (low, first, median, third, high) = shap_spread(analysis, k, j, _BOXES)
            at = np.arange(len(shown))
            axes.axvline(0, color=GREY, linewidth=0.8)
            axes.hlines(at, low, high, color=INK, linewidth=0.7)
            axes.hlines(at, first, third, colors=np.where(median > 0, RED, BLUE), linewidth=7)
            axes.vlines(median, at - 0.38, at + 0.38, color=INK, linewidth=1.2)
            axes.set_yticks(at, [shortened(factor.group_labels[g]) for g in shown], fontsize=8)
            axes.set(title=shortened(factor.title, 36), ylim=(len(shown) - 0.4, -0.6))
            axes.locator_params(axis="x", nbins=4)
            ends += [low.min(), high.max()]
        margin = 0.05 * (max(ends) - min(ends)) + 1e-6
        for index, axes in enumerate(panels):
            axes.set(visible=index < len(order), xlim=(min(ends) - margin, max(ends) + margin))

    caption = (
        "SHAP values (log-odds) for each value of the leading factors: the median, the middle "
        f"half, and 5% to 95% of the crashes. {CAVEAT}"
    )
    return Figure(caption, draw, 0.5 + 0.45 * len(heights) + 0.16 * sum(heights))


def district_figure(results: DistrictResults, shown: Sequence[int]) -> Figure:
    order = sorted(shown, key=lambda district: results.departure.log_odds[district])
    colour_of = {DistrictVerdict.WORSE: RED, DistrictVerdict.MILDER: BLUE}

    def draw(canvas: Any) -> None:
        axes, at = canvas.add_subplot(xscale="log"), np.arange(len(order))
        canvas.subplots_adjust(left=0.27)
        odds, low, high = (values[order] for values in results.departure.odds_ratios())
        colours = [colour_of.get(results.verdict[district], "#777777") for district in order]
        axes.axvline(1, color=GREY)
        axes.hlines(at, low, high, colors=colours)
        axes.scatter(odds, at, 22, colours)
        axes.set_yticks(at, [shortened(results.districts.names[d], 30) for d in order])
        ticks = np.unique([1, *(float(f"{v:.2g}") for v in np.geomspace(low.min(), high.max(), 5))])
        ticks = ticks[(ticks == 1) | (np.abs(np.log(ticks)) > np.log(high.max() / low.min()) / 12)]
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.minorticks_off()
        axes.set_xlabel("Odds of a severe outcome, observed over expected")

    caption = "With 95% intervals. Red and blue remain clear after allowing for the many districts."
    return Figure(caption, draw, 1 + 0.2 * len(order))


def _key(axes: Any, row: int, legend: Sequence[tuple[str, str]]) -> None:
    """Dots and their words, flowing over up to three lines."""
    width, places, line, used = 39, [], 0, 0
    for label, colour in legend:
        text = f"  {shortened(label, 10 if len(legend) > 6 else 17)}"
        if used + len(text) > width:
            line, used = line + 1, 0
        places.append((used / width, line, text, colour))
        used += len(text) + 1
    xs, lines, texts, colours = zip(*places, strict=True)
    ys = row + 0.27 * (np.array(lines) - line / 2)
    axes.scatter(np.array(xs) + 0.02, ys, 16, colours, linewidths=0, clip_on=False)
    for x, y, text in zip(xs, ys, texts, strict=True):
        axes.text(x, y, text, fontsize=7, va="center", family="DejaVu Sans Mono")
