"""The simulated region as styled layers."""

from qgis.core import Qgis, QgsCoordinateReferenceSystem

from ...roadrisk_qgis.layers.features import Features, NewField, created
from ...roadrisk_qgis.layers.styles import Categorised, Category, Plain, Symbology
from ...roadrisk_qgis.models.importing.roles import FACTOR
from ...roadrisk_qgis.models.simulation.region import EPSG, Region, SimulatedLayer
from ...roadrisk_qgis.palette import BLUE, GREY, INK, ORANGE

_ALIASES = {
    "aadt": "Vehicles per day",
    "speed_kmh": "Speed limit (km/h)",
    "snowfall": "Snowfall per winter (cm)",
    "air_temp": "Mean winter temperature (°C)",
    "elevation": "Elevation (m)",
    "daily_vkm": "Vehicle-km per day",
    "true_ratio": "True share of wintry crashes",
    "true_mean": "True expected crashes",
    "true_snow": "True snowfall (cm)",
    "true_temp": "True temperature (°C)",
}
_DAILY = _ALIASES | {"air_temp": "Temperature (°C)", "precip": "Precipitation (mm)"}
_FACTORS = {
    "surface": FACTOR["category"],
    "light": FACTOR["category"],
    "hour": FACTOR["hour"],
    "month": FACTOR["month"],
}
"""Marked as the import marks them, so that example crashes work like imported ones."""
_ROADS = (
    Category("motorway", "Motorway", INK, 1.0),
    Category("primary", "Primary road", "#555555", 0.5),
    Category("secondary", "Secondary road", "#777777", 0.15),
    Category("local", "Local road", "#a5a5a5", 0.0),
)
_SURFACES = (
    Category("wintry", "Wintry surface", BLUE, 0.0),
    Category("wet", "Wet surface", ORANGE, 0.0),
    Category("dry", "Dry surface", GREY, 0.0),
)


def example_layers(region: Region) -> dict[str, tuple[Features, Symbology]]:
    kind = Qgis.WkbType
    return {
        "areas": (_features(region.areas, kind.Polygon), Plain("#eeeae0")),
        "roads": (_features(region.roads, kind.LineString), Categorised("road_class", _ROADS)),
        "crashes": (_features(region.crashes, kind.Point), Categorised("surface", _SURFACES)),
        "readings": (_features(region.readings, kind.Point, _DAILY), Plain("#009e73")),
        "stations": (_features(region.stations, kind.Point), Plain("#009e73", emphasis=1.0)),
    }


def _features(
    table: SimulatedLayer, kind: Qgis.WkbType, aliases: dict[str, str] = _ALIASES
) -> Features:
    fields = [
        NewField(
            name,
            aliases.get(name, name.replace("_", " ").capitalize()),
            values,
            comment=_FACTORS.get(name, ""),
        )
        for name, values in table.columns.items()
    ]
    return created(table.geometry, kind, QgsCoordinateReferenceSystem(f"EPSG:{EPSG}"), fields)
