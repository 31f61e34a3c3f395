"""A Smeed fit as a copy of its input, styled by observed against expected deaths."""

import numpy as np

from ...roadrisk_qgis.layers.features import Features, NewField, extended
from ...roadrisk_qgis.layers.latest_on_top import LatestOnTop
from ...roadrisk_qgis.layers.reading import InputTable
from ...roadrisk_qgis.layers.styles import Graduated, Symbology
from ...roadrisk_qgis.models.smeed.forecast import SmeedFit
from ...roadrisk_qgis.palette import DIVERGING

_EDGES = (0.0, 0.8, 0.95, 1.05, 1.25)
_LABELS = (
    "Deaths over 20% below expected",
    "5 – 20% below",
    "Within 5% of expected",
    "5 – 25% above",
    "Deaths over 25% above expected",
)


def smeed_layer(table: InputTable, fit: SmeedFit) -> tuple[Features, Symbology]:
    deaths, year = fit.records.deaths, fit.records.year
    ratio = deaths / np.maximum(fit.fitted, 1e-9)
    fields = [
        NewField("smeed", "Deaths by the classic law", fit.classic),
        NewField("fitted", "Expected deaths (fitted law)", fit.fitted),
        NewField("fit_lo", "Deaths, lower 95% prediction limit", fit.low),
        NewField("fit_hi", "Deaths, upper 95% prediction limit", fit.high),
        NewField("error", "Observed minus expected deaths", deaths - fit.fitted),
        NewField("obs_ratio", "Observed / expected deaths", ratio),
    ]
    edges = [*_EDGES, max(2.0, float(np.nanmax(ratio)))]
    missing = "Forecast, or not fitted" if np.isnan(ratio).any() else None
    classes = Graduated("obs_ratio", edges, _LABELS, DIVERGING, missing)
    if year is None:
        return extended(table, fields), classes
    fields.append(NewField("fit_year", "Year", year))
    return extended(table, fields), LatestOnTop(classes, "fit_year")
