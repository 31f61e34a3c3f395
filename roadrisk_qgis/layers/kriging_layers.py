"""Kriging results as a styled raster and a styled copy of the input."""

from collections.abc import Sequence

import numpy as np

from ..models.kriging.predictor import Prediction
from ..models.kriging.surface import Surface
from ..models.kriging.validation import LeaveOneOut
from ..palette import Scale, number
from .features import Features, NewField, extended
from .reading import Layer
from .styles import Graduated, RasterStyle, Symbology
from .writing import Raster


def hotspot_raster(
    layer: Layer, surface: Surface, name: str, threshold: float
) -> tuple[Raster, RasterStyle]:
    names = [f"Predicted {name}", "Standard error", f"Probability above {number(threshold)}"]
    scale = Scale.around(threshold, surface.bands[0], surface.bands[1])
    style = RasterStyle(scale, "or less", f"or more (threshold {number(threshold)})")
    return Raster(surface.grid, layer.frame, surface.bands, names), style


def prediction_layer(
    layer: Layer,
    prediction: Prediction,
    left_out: LeaveOneOut,
    threshold: float,
    more: Sequence[NewField] = (),
) -> tuple[Features, Symbology]:
    limit = number(threshold)
    fields = [
        NewField("trend", "Regression alone", prediction.trend, in_tip=False),
        NewField("pred", "Prediction", prediction.value),
        NewField("pred_se", "Standard error of the prediction", prediction.standard_error),
        NewField("p_exceed", f"Probability above {limit}", prediction.p_exceed),
        NewField("loo_pred", "Leave-one-out prediction", left_out.predicted, in_tip=False),
        NewField("loo_se", "Leave-one-out standard error", left_out.standard_error, in_tip=False),
        *more,
    ]
    missing = "Not predicted" if np.isnan(prediction.value).any() else None
    return extended(layer, fields), Graduated.of_probability("p_exceed", limit, missing)
