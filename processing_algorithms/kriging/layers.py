"""Kriging results as a styled raster and a styled copy of the input."""

from collections.abc import Sequence

import numpy as np

from ...roadrisk_qgis.layers.features import Features, NewField, extended
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.layers.styles import Graduated, RasterStyle, Symbology
from ...roadrisk_qgis.layers.writing import Raster
from ...roadrisk_qgis.models.kriging.predictor import Prediction
from ...roadrisk_qgis.models.kriging.surface import Surface
from ...roadrisk_qgis.models.kriging.validation import LeaveOneOut
from ...roadrisk_qgis.palette import Scale, number
from . import fields as f


def hotspot_raster(
    layer: InputLayer, surface: Surface, name: str, threshold: float
) -> tuple[Raster, RasterStyle]:
    names = [f"Predicted {name}", "Standard error", f"Probability above {number(threshold)}"]
    scale = Scale.around(threshold, surface.bands[0], surface.bands[1])
    style = RasterStyle(scale, "or less", f"or more (threshold {number(threshold)})")
    return Raster(surface.grid, layer.frame, surface.bands, names), style


def prediction_layer(
    layer: InputLayer,
    prediction: Prediction,
    left_out: LeaveOneOut,
    threshold: float,
    more: Sequence[NewField] = (),
) -> tuple[Features, Symbology]:
    limit = number(threshold)
    fields = [
        f.TREND.of(prediction.trend),
        f.PREDICTION.of(prediction.value),
        f.STANDARD_ERROR.of(prediction.standard_error),
        f.P_EXCEED.of(prediction.p_exceed, threshold=limit),
        f.LEFT_OUT.of(left_out.predicted),
        f.LEFT_OUT_ERROR.of(left_out.standard_error),
        *more,
    ]
    missing = "Not predicted" if np.isnan(prediction.value).any() else None
    return extended(layer, fields), Graduated.of_probability(f.P_EXCEED.name, limit, missing)
