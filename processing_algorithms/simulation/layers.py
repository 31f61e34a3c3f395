"""The simulated region as styled layers."""

from collections.abc import Sequence

from qgis.core import Qgis, QgsCoordinateReferenceSystem

from ...roadrisk_qgis.layers.features import Features, created
from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.layers.styles import Categorised, Category, Plain, Symbology
from ...roadrisk_qgis.models.simulation.region import EPSG, Region, SimulatedLayer
from ...roadrisk_qgis.palette import BLUE, GREY, INK, ORANGE
from . import fields as f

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
    point, line, polygon = Qgis.WkbType.Point, Qgis.WkbType.LineString, Qgis.WkbType.Polygon
    return {
        "areas": (_features(region.areas, polygon, f.AREAS), Plain("#eeeae0")),
        "roads": (_features(region.roads, line, f.ROADS), Categorised("road_class", _ROADS)),
        "crashes": (_features(region.crashes, point, f.CRASHES), Categorised("surface", _SURFACES)),
        "readings": (_features(region.readings, point, f.READINGS), Plain("#009e73")),
        "stations": (_features(region.stations, point, f.STATIONS), Plain("#009e73", emphasis=1.0)),
    }


def _features(layer: SimulatedLayer, kind: Qgis.WkbType, fields: Sequence[Field]) -> Features:
    filled = [field.of(layer.columns[field.name]) for field in fields]
    return created(layer.geometry, kind, QgsCoordinateReferenceSystem(f"EPSG:{EPSG}"), filled)
