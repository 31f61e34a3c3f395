"""The fields that smeed adds."""

from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.lineage import Role

CLASSIC = Field(
    "smeed",
    "Deaths by the classic law",
    "Deaths by the classic law. NULL if the median row has under 0.001 or over 3 vehicles per "
    "person, which points to wrong units or swapped fields",
    Role.MODEL_OUTCOME,
)
FITTED = Field(
    "fitted",
    "Expected deaths (fitted law)",
    "Deaths by the fitted law: the median of the prediction",
    Role.MODEL_OUTCOME,
)
LOW = Field(
    "fit_lo",
    "Deaths, lower 95% prediction limit",
    "The lower end of the 95% prediction interval for that row's deaths",
    Role.MODEL_OUTCOME,
)
HIGH = Field("fit_hi", "Deaths, upper 95% prediction limit", "The upper end", Role.MODEL_OUTCOME)
ERROR = Field(
    "error", "Observed minus expected deaths", "Observed minus fitted deaths", Role.MODEL_OUTCOME
)
RATIO = Field(
    "obs_ratio", "Observed / expected deaths", "Observed over fitted deaths", Role.MODEL_OUTCOME
)
YEAR = Field("fit_year", "Year", "YEAR as a number, if it is set", Role.OTHER)
FORECAST = (CLASSIC, FITTED, LOW, HIGH, ERROR, RATIO, YEAR)
