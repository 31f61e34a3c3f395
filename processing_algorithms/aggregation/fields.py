"""The fields that aggregatecrashes adds."""

from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.lineage import Role

AREA_CODE = Field(
    "{area}", "{area}", "Without AREAS: the code in CRASH_AREA_ID, under its own name", Role.OTHER
)
PERIOD = Field("period", "Period", "Such as 2019, 2019-03, 2019-W11 or 2019-03-15", Role.OTHER)
START = Field("start", "First day of the period", "The period's first day", Role.OTHER)
DAYS = Field(
    "days",
    "Days that the data cover",
    "How many of its days the data cover. Give it to a rate model as the duration",
    Role.OTHER,
    "days",
    whole=True,
)
PARTIAL = Field(
    "partial", "Only partly covered", "True if that is some of its days but not all", Role.OTHER
)
CRASHES = Field(
    "crashes",
    "Crashes",
    "The crashes of the area and period; NULL where the data do not cover the period",
    Role.CRASH_COUNT,
    whole=True,
)
CLASS_COUNT = Field(
    "n_{kind}",
    "Crashes: {kind}",
    "The crashes with each value of CLASS, in lower case; n_unknown for those with none",
    Role.CRASH_COUNT,
    whole=True,
)
SUM = Field(
    "{sum}",
    "Sum of {sum}",
    "Each of SUM_FIELDS: the sum of its known values; NULL if there are crashes and none has one",
    Role.VICTIM_COUNT,
    whole=True,
)
COVARIATE = Field(
    "{covariate}",
    "{statistic} of {covariate}",
    "Each covariate: its mean over the period's days, or its sum if it is in COVARIATE_SUMS",
    Role.OTHER,
)
TOTALS = (AREA_CODE, PERIOD, START, DAYS, PARTIAL, CRASHES, CLASS_COUNT, SUM, COVARIATE)

REASON = Field("reason", "Why it was not counted", "Why it was not counted", Role.OTHER)
