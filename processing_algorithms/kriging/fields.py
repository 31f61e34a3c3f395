"""The fields that regressionkriging and networkkriging add."""

from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.lineage import Role

TREND = Field("trend", "Regression alone", "The regression alone", Role.MODEL_OUTCOME, in_tip=False)
PREDICTION = Field(
    "pred",
    "Prediction",
    "The underlying value, without the chance variation of small counts",
    Role.MODEL_OUTCOME,
)
STANDARD_ERROR = Field(
    "pred_se", "Standard error of the prediction", "The standard error of pred", Role.MODEL_OUTCOME
)
P_EXCEED = Field(
    "p_exceed",
    "Probability above {threshold}",
    "The probability that the underlying value is above THRESHOLD",
    Role.MODEL_OUTCOME,
)
LEFT_OUT = Field(
    "loo_pred",
    "Leave-one-out prediction",
    "The feature's own value as predicted from the others; NULL if it is not in the fit",
    Role.MODEL_OUTCOME,
    in_tip=False,
)
LEFT_OUT_ERROR = Field(
    "loo_se",
    "Leave-one-out standard error",
    "The standard error of loo_pred, with the feature's own noise included",
    Role.MODEL_OUTCOME,
    in_tip=False,
)
PREDICTIONS = (TREND, PREDICTION, STANDARD_ERROR, P_EXCEED, LEFT_OUT, LEFT_OUT_ERROR)

COMPONENT = Field(
    "component",
    "Part of the network",
    "The part of the network; 1 is the longest. NULL for a feature without length",
    Role.OTHER,
    whole=True,
    in_tip=False,
)
