"""The figures of the report on Bayesian rates."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...roadrisk_qgis.models.arrays import evenly
from ...roadrisk_qgis.models.rates.checks import Checks
from ...roadrisk_qgis.models.rates.effects import RateEffect
from ...roadrisk_qgis.models.rates.fitting import RateFit
from ...roadrisk_qgis.models.rates.summaries import RateSeries
from ...roadrisk_qgis.models.rates.units import RateUnit
from ...roadrisk_qgis.models.wording import shortened
from ...roadrisk_qgis.palette import BLUE, GREY, INK, ORANGE, RED, sureness_colours
from ...roadrisk_qgis.reports.document import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_MOST_POINTS = 3000
_MOST_EFFECTS = 30


def ranked_rates(fit: RateFit, unit: RateUnit) -> Figure:
    def draw(canvas: "Canvas") -> None:
        axes, expected, counted = canvas.subplots(), fit.expected, len(fit.rows.counted)
        scale = unit.per / fit.rows.exposure
        order = np.argsort((expected.mean * scale)[:counted])
        ranks = evenly(counted, 300)
        rows, above = order[ranks], expected.p_above[order[ranks]]
        colours = sureness_colours(above)
        low, mean, high = (
            v[rows] * scale[rows] for v in (expected.low, expected.mean, expected.high)
        )
        axes.vlines(ranks + 1, low, high, colours, linewidth=min(200 / len(rows), 3), alpha=0.6)
        axes.plot(ranks + 1, mean, ".", color=INK, markersize=2.5)
        axes.axhline(fit.rows.overall_rate * unit.per, color=INK, linestyle="--", linewidth=0.8)
        if mean.max() > 10 * np.median(mean):
            _logarithmic(axes, "y", max(low.min(), mean.min() / 10), high.max())
        axes.set(xlabel="Rank", title=shortened(unit.label, 80))

    return Figure(
        "Estimates with 95% intervals, from the lowest to the highest (at most 300, evenly "
        "picked). Red is very likely above the dashed overall level, and blue very likely below.",
        draw,
        height=2.8,
    )


def over_time(series: RateSeries, dated: bool, unit: RateUnit) -> Figure:
    def draw(canvas: "Canvas") -> None:
        axes, times = canvas.subplots(), series.times
        when = times.astype(np.int64).astype("M8[D]") if dated else times
        size, observed = 6 if len(times) < 60 else 2, unit.per * series.observed
        axes.plot(when, observed, ".", color=ORANGE, markersize=size, label="Observed")
        axes.plot(when, unit.per * series.expected, color=BLUE, linewidth=1, label="Expected")
        if series.interval:
            low, high = (unit.per * end for end in series.interval)
            axes.fill_between(
                when, low, high, color=BLUE, alpha=0.2, linewidth=0, label="95% interval"
            )
        axes.set(title=shortened(unit.label, 50))
        if dated and len(times) <= 12 and (when == when.astype("M8[Y]")).all():
            axes.set_xticks(when, when.astype("M8[Y]").astype(str))
        axes.legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 0.98), borderaxespad=0)

    return Figure("Over time, all areas together. Periods without counts are forecasts.", draw, 2.8)


def rate_ratios(effects: Sequence[RateEffect]) -> Figure:
    shown = effects[:_MOST_EFFECTS]

    def draw(canvas: "Canvas") -> None:
        axes = canvas.subplots()
        canvas.subplots_adjust(left=0.42)
        for row, effect in enumerate(shown):
            ratio, colour = effect.rate_ratio, BLUE if effect.clear else "#999999"
            axes.plot([ratio.low, ratio.high], [row, row], color=colour, linewidth=2)
            axes.plot(ratio.mean, row, "o", color=colour)
        labels = [f"{shortened(e.term, 30)}: {e.change}" for e in shown]
        axes.set_yticks(range(len(shown)), labels)
        axes.axvline(1, color=INK, linestyle="--", linewidth=0.8)
        low, high = min(e.rate_ratio.low for e in shown), max(e.rate_ratio.high for e in shown)
        if high > 5:
            _logarithmic(axes, "x", min(low, 1), high)
        axes.set(xlabel="Rate ratio", ylim=(len(shown) - 0.5, -0.5))

    caption = "Rate ratios with 95% intervals. Grey ones may be no effect."
    return Figure(caption, draw, height=1.0 + 0.26 * len(shown))


def predictive_checks(checks: Checks) -> Figure:
    def draw(canvas: "Canvas") -> None:
        before, after = canvas.subplots(1, 2)
        _compare_counts(before, checks, prior=True)
        _compare_counts(after, checks, prior=False)
        canvas.subplots_adjust(left=0.13)
        before.set(ylabel="Count")
        after.legend(loc="upper left")

    return Figure(
        "The counts in rising order, and 95% of the data sets that the model simulates: from the "
        "priors alone, and after fitting. The observed line should stay within both bands.",
        draw,
    )


def observed_against_predicted(fit: RateFit) -> Figure:
    def draw(canvas: "Canvas") -> None:
        axes, rows = canvas.subplots(), evenly(len(fit.rows.counted), _MOST_POINTS)
        canvas.subplots_adjust(left=0.25, right=0.75)
        predicted, observed = fit.checks.predicted[rows], fit.rows.counts[rows]
        axes.plot(predicted, observed, ".", color=BLUE, alpha=0.8 if len(rows) < 200 else 0.25)
        ends = min(predicted.min(), observed.min()), max(predicted.max(), observed.max())
        axes.plot(ends, ends, color=INK, linestyle="--", linewidth=0.8)
        if ends[1] > 8 * (np.median(observed) + 1):
            _logarithmic(axes, "xy", *ends, zero=True)
        title = f"R² = {fit.checks.held_out_r2:.3f}" if np.isfinite(fit.checks.held_out_r2) else ""
        axes.set(xlabel="Predicted from the other rows", ylabel="Observed count", title=title)

    return Figure("Each count against a prediction that has not seen it.", draw)


def _compare_counts(axes: Any, checks: Checks, prior: bool) -> None:
    observed, title = checks.observed, "Prior predictive" if prior else "Posterior predictive"
    picked = evenly(len(observed), 200)
    shares, seen = 100 * (picked + 0.5) / len(observed), np.sort(observed)[picked]
    low, middle, high = checks.envelope(picked, prior)
    axes.fill_between(shares, low, high, color=GREY, linewidth=0, label="Simulated, 95%")
    axes.plot(shares, middle, color=BLUE, linewidth=1, label="Simulated, median")
    axes.plot(shares, seen, color=RED, linewidth=1.2, label="Observed")
    top = max(high.max(), seen.max())
    if top > 8 * (np.median(seen) + 1):
        _logarithmic(axes, "y", min(low.min(), seen.min()), top, zero=True)
    axes.set(xlabel="Rows, from the lowest count (%)", title=title)


def _logarithmic(axes: Any, which: str, low: float, high: float, zero: bool = False) -> None:
    """With plain labels; the style shows matplotlib's own powers as their source text."""
    shift = 1.0 if zero else 0.0
    powers = np.arange(np.floor(np.log10(low + shift)), np.ceil(np.log10(high)) + 1)
    steps = [1, 2, 5] if len(powers) < 4 else [1]
    ticks = np.outer(10 ** powers[:: 1 + len(powers) // 8], steps).ravel()
    ticks = np.append(0, ticks) if zero else ticks
    limits = max((low + shift) / 1.15 - shift, -0.5), (high + shift) * 1.15
    ticks = ticks[(ticks >= limits[0]) & (ticks <= limits[1])]
    functions = (lambda v: np.log(np.maximum(v + shift, 1e-300)), lambda v: np.exp(v) - shift)
    for name in which:
        getattr(axes, f"set_{name}scale")("function", functions=functions)
        getattr(axes, f"set_{name}ticks")(ticks, [f"{tick:,.12g}" for tick in ticks])
        axes.set(**{f"{name}lim": limits})
