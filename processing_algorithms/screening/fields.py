"""The fields that screennetwork adds."""

from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.lineage import Role

PREDICTED = Field(
    "predicted",
    "Crashes at similar sites",
    "Crashes at similar sites over the same years: the function alone",
    Role.MODEL_OUTCOME,
)
EXPECTED = Field(
    "expected",
    "Expected crashes",
    "This site's long-run crashes over those years",
    Role.MODEL_OUTCOME,
)
LOW = Field(
    "exp_lo",
    "Expected crashes, lower 95% limit",
    "The lower end of its 95% interval, which is not an interval for a future count",
    Role.MODEL_OUTCOME,
)
HIGH = Field("exp_hi", "Expected crashes, upper 95% limit", "The upper end", Role.MODEL_OUTCOME)
EXCESS = Field("excess", "Excess crashes", "Expected less predicted crashes", Role.MODEL_OUTCOME)
P_EXCESS = Field(
    "p_excess",
    "Probability of an excess",
    "The probability that the true excess is above zero",
    Role.MODEL_OUTCOME,
)
SCORE = Field(
    "score",
    "Excess crashes per {per}",
    "Excess per km and year, or per year for spots. For the whole period if the years are unknown",
    Role.MODEL_OUTCOME,
    "crashes per {per}",
)
RANK = Field(
    "rank",
    "Rank (1 is worst)",
    "By score: 1 is the worst, and equal scores share a rank",
    Role.MODEL_OUTCOME,
    whole=True,
)
RISK_CLASS = Field(
    "risk_class",
    "Risk class (5 is worst)",
    "From 1, very likely fewer crashes than similar sites, to 5, very likely far more",
    Role.MODEL_OUTCOME,
    whole=True,
    in_tip=False,
)
RATE = Field(
    "rate",
    "Crashes per million {exposure}",
    "Crashes per million vehicle-km or entering vehicles. NULL without traffic or years",
    Role.FROM_CRASHES,
    "crashes per million {exposure}",
    in_tip=False,
)
CRITICAL_RATE = Field(
    "crit_rate",
    "Critical rate (95%)",
    "The rate that chance would exceed one time in twenty",
    Role.FROM_CRASHES,
    "crashes per million {exposure}",
    in_tip=False,
)
RANKED = (
    PREDICTED,
    EXPECTED,
    LOW,
    HIGH,
    EXCESS,
    P_EXCESS,
    SCORE,
    RANK,
    RISK_CLASS,
    RATE,
    CRITICAL_RATE,
)
