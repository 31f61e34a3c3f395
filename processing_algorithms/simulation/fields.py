"""The fields of the example layers.

The crashes' roles are those that the import gives, so that they work like imported ones.
"""

from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.lineage import Role

_ROAD_ID = Field("road_id", "Road id", "A road's number; for a crash, its true road", Role.OTHER)
_STATION_ID = Field("station_id", "Station id", "A station's code", Role.OTHER)
_DATE = Field("date", "Date", "The day of a crash or a reading", Role.OTHER)
_ELEVATION = Field("elevation", "Elevation (m)", "A station's height", Role.OTHER, "m")
_SNOWFALL = Field(
    "snowfall",
    "Snowfall per winter (cm)",
    "True on a road, and with an error of measurement at a station",
    Role.OTHER,
    "cm",
)
_TRUE_MEAN = Field(
    "true_mean",
    "True expected crashes",
    "The crashes that a road or an area can expect in the five years",
    Role.OTHER,
)
_TRUE_TEMP = Field(
    "true_temp",
    "True temperature (°C)",
    "air_temp without its error of measurement",
    Role.OTHER,
    "°C",
)

ROADS = (
    _ROAD_ID,
    Field("road_class", "Road class", "motorway, primary, secondary or local", Role.OTHER),
    Field("aadt", "Vehicles per day", "A road's average traffic", Role.OTHER),
    Field("lanes", "Lanes", "2 or 4", Role.OTHER),
    Field("speed_kmh", "Speed limit (km/h)", "50 to 120", Role.OTHER, "km/h"),
    _SNOWFALL,
    Field(
        "true_ratio",
        "True share of wintry crashes",
        "The chance that a crash on a road is on a wintry surface",
        Role.OTHER,
    ),
    _TRUE_MEAN,
)
CRASHES = (
    _ROAD_ID,
    _DATE,
    Field("year", "Year", "2019 to 2023", Role.OTHER),
    Field("month", "Month", "1 to 12", Role.MONTH_FACTOR),
    Field("hour", "Hour", "0 to 23", Role.HOUR_FACTOR),
    Field("surface", "Surface", "dry, wet or wintry", Role.CATEGORY_FACTOR),
    Field("light", "Light", "day, twilight or dark", Role.CATEGORY_FACTOR),
    Field("severity", "Severity", "slight, serious or fatal", Role.CRASH_OUTCOME),
)
STATIONS = (
    _STATION_ID,
    _ELEVATION,
    _SNOWFALL,
    Field("air_temp", "Mean winter temperature (°C)", "A station's winter mean", Role.OTHER, "°C"),
    Field(
        "true_snow",
        "True snowfall (cm)",
        "A station's snowfall without its error of measurement",
        Role.OTHER,
        "cm",
    ),
    _TRUE_TEMP,
)
READINGS = (
    _STATION_ID,
    _DATE,
    _ELEVATION,
    Field(
        "air_temp", "Temperature (°C)", "A reading's daily mean; at times NULL", Role.OTHER, "°C"
    ),
    Field("precip", "Precipitation (mm)", "A reading's daily total", Role.OTHER, "mm"),
    _TRUE_TEMP,
)
AREAS = (
    Field("area_id", "Area id", "An area's code", Role.OTHER),
    Field("population", "Population", "The people who live in an area", Role.OTHER),
    Field("daily_vkm", "Vehicle-km per day", "The travel on an area's roads", Role.OTHER),
    _TRUE_MEAN,
)
ALL = tuple(dict.fromkeys((*ROADS, *CRASHES, *STATIONS, *READINGS, *AREAS)))
