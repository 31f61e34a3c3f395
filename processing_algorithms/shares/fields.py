"""The fields that severityshares adds."""

from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.lineage import Role

SEVERE_SHARE = Field(
    "sev_share", "Share of {severe}", "The joint share of SEVERE_CLASSES", Role.MODEL_OUTCOME
)
SEVERE_LOW = Field(
    "sev_lo",
    "Share of {severe}, lower 95% limit",
    "The lower end of its 95% interval",
    Role.MODEL_OUTCOME,
)
SEVERE_HIGH = Field(
    "sev_hi", "Share of {severe}, upper 95% limit", "The upper end", Role.MODEL_OUTCOME
)
P_EXCEED = Field(
    "p_exceed",
    "Probability above the overall {overall}",
    "The probability that it is above the whole table's share",
    Role.MODEL_OUTCOME,
)
SHARE = Field(
    "p_{class}",
    "Share of {class}",
    "Each class's share. The shares add up to 1",
    Role.MODEL_OUTCOME,
    in_tip=False,
)
LOW = Field(
    "lo_{class}",
    "Share of {class}, lower 95% limit",
    "The lower end of its 95% interval",
    Role.MODEL_OUTCOME,
    in_tip=False,
)
HIGH = Field(
    "hi_{class}",
    "Share of {class}, upper 95% limit",
    "The upper end",
    Role.MODEL_OUTCOME,
    in_tip=False,
)
PERIOD_NUMBER = Field(
    "period_no",
    "Period number",
    "The period's rank in time. Only with PERIOD",
    Role.OTHER,
    whole=True,
    in_tip=False,
)
SHARES = (SEVERE_SHARE, SEVERE_LOW, SEVERE_HIGH, P_EXCEED, SHARE, LOW, HIGH, PERIOD_NUMBER)
