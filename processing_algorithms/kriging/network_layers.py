"""The result of kriging along roads, as a styled copy of them."""

import numpy as np

from ...roadrisk_qgis.layers.features import Features
from ...roadrisk_qgis.layers.reading import InputLayer
from ...roadrisk_qgis.layers.styles import Symbology
from ...roadrisk_qgis.models.kriging.network_kriging import NetworkFit
from .fields import COMPONENT
from .layers import prediction_layer


def network_layer(layer: InputLayer, fit: NetworkFit) -> tuple[Features, Symbology]:
    component = COMPONENT.of(np.where(fit.component > 0, fit.component, np.nan))
    left_out, threshold = fit.leave_one_out_by_row, fit.straight.threshold
    return prediction_layer(layer, fit.prediction, left_out, threshold, [component])
