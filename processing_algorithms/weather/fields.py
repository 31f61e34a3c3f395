"""The fields that krigeweather adds. Weather does not depend on crashes, so it may explain them."""

from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.lineage import Role

STATION = Field(
    "station",
    "Station",
    "The station's name. Only without TARGETS, when the output is the stations",
    Role.OTHER,
)
PERIOD = Field("period", "Period", "The period's label. Only with a row per period", Role.OTHER)
START = Field(
    "start",
    "First day of the period",
    "The period's first day. Only with a row per period",
    Role.OTHER,
    in_tip=False,
)
DAYS_READ = Field(
    "days_read",
    "Days with readings",
    "The period's days with readings. Only with a row per period",
    Role.OTHER,
    in_tip=False,
)
VALUE = Field(
    "{value}",
    "{value}",
    "The prediction of each field in VALUES. For a line or an area, its mean",
    Role.OTHER,
)
STANDARD_ERROR = Field(
    "{value}_se",
    "Standard error of {value}",
    "The standard error of the underlying value, without a station's own noise",
    Role.OTHER,
)
ALL = (STATION, PERIOD, START, DAYS_READ, VALUE, STANDARD_ERROR)
