"""A Smeed fit as a copy of its input, styled by observed against expected deaths."""

import numpy as np

from ...roadrisk_qgis.layers.features import Features, extended
from ...roadrisk_qgis.layers.latest_on_top import LatestOnTop
from ...roadrisk_qgis.layers.reading import InputTable
from ...roadrisk_qgis.layers.styles import Graduated, Symbology
from ...roadrisk_qgis.models.smeed.forecast import SmeedFit
from ...roadrisk_qgis.palette import DIVERGING
from . import fields as f

_EDGES = (0.0, 0.8, 0.95, 1.05, 1.25)
_LABELS = (
    "Deaths over 20% below expected",
    "5 – 20% below",
    "Within 5% of expected",
    "5 – 25% above",
    "Deaths over 25% above expected",
)


def smeed_layer(table: InputTable, fit: SmeedFit) -> tuple[Features, Symbology]:
    ratio, year = fit.observed_ratio, fit.records.year
    fields = [
        f.CLASSIC.of(fit.classic),
        f.FITTED.of(fit.fitted),
        f.LOW.of(fit.low),
        f.HIGH.of(fit.high),
        f.ERROR.of(fit.records.deaths - fit.fitted),
        f.RATIO.of(ratio),
    ]
    edges = [*_EDGES, max(2.0, float(np.nanmax(ratio)))]
    missing = "Forecast, or not fitted" if np.isnan(ratio).any() else None
    classes = Graduated(f.RATIO.name, edges, _LABELS, DIVERGING, missing)
    if year is None:
        return extended(table, fields), classes
    fields.append(f.YEAR.of(year))
    return extended(table, fields), LatestOnTop(classes, f.YEAR.name)
