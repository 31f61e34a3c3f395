"""The fields that bayesianrates adds."""

from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.lineage import Role

FITTED = Field("fitted", "Expected count", "The row's own expected count", Role.MODEL_OUTCOME)
FIT_LOW = Field(
    "fit_lo",
    "Expected count, lower 95% limit",
    "The lower end of its 95% interval",
    Role.MODEL_OUTCOME,
)
FIT_HIGH = Field("fit_hi", "Expected count, upper 95% limit", "The upper end", Role.MODEL_OUTCOME)
RATE = Field(
    "rate",
    "Rate ({unit})",
    "The expected count per RATE_PER of exposure. Only with EXPOSURE, like the next two",
    Role.MODEL_OUTCOME,
    "{unit}",
)
RATE_LOW = Field(
    "rate_lo",
    "Rate, lower 95% limit",
    "The lower end of its 95% interval",
    Role.MODEL_OUTCOME,
    "{unit}",
)
RATE_HIGH = Field("rate_hi", "Rate, upper 95% limit", "The upper end", Role.MODEL_OUTCOME, "{unit}")
RELATIVE_RISK = Field(
    "rel_risk",
    "Multiple of {overall}",
    "The rate as a multiple of the overall rate: all counts over all exposure",
    Role.MODEL_OUTCOME,
)
P_EXCEED = Field(
    "p_exceed",
    "Probability of being above {overall}",
    "The probability that the rate is above the overall rate",
    Role.MODEL_OUTCOME,
)
COUNT_LOW = Field(
    "count_lo",
    "Forecast count, lower 95% limit",
    "For a row without a count: the lower end of where the count will fall, 95% of the time",
    Role.MODEL_OUTCOME,
    whole=True,
)
COUNT_HIGH = Field(
    "count_hi", "Forecast count, upper 95% limit", "The upper end", Role.MODEL_OUTCOME, whole=True
)
PERIOD_NUMBER = Field(
    "period_no",
    "Period number",
    "The period's rank in time. Only with PERIOD",
    Role.OTHER,
    whole=True,
    in_tip=False,
)
START = Field(
    "time_from",
    "Period from",
    "The period's first day, if it has dates. The temporal controller uses it",
    Role.OTHER,
)
END = Field(
    "time_to", "Period until (excluded)", "The day after its last", Role.OTHER, in_tip=False
)
RATES = (
    FITTED,
    FIT_LOW,
    FIT_HIGH,
    RATE,
    RATE_LOW,
    RATE_HIGH,
    RELATIVE_RISK,
    P_EXCEED,
    COUNT_LOW,
    COUNT_HIGH,
    PERIOD_NUMBER,
    START,
    END,
)
