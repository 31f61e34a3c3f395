"""Crash and road layers as the severity model's input, with the words of their value maps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from qgis.core import QgsCoordinateReferenceSystem, QgsCoordinateTransform

from ...roadrisk_qgis.layers.features import unused_name
from ...roadrisk_qgis.layers.fields import field_name
from ...roadrisk_qgis.layers.reading import InputLayer, InputTable
from ...roadrisk_qgis.models.arrays import Floats, Ints
from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.models.progress import Progress, in_chunks
from ...roadrisk_qgis.models.roads.crash_counts import match_crashes
from ...roadrisk_qgis.models.severity.analysis import CrashesToExplain
from ...roadrisk_qgis.models.severity.factors import Coded, Factor, Kind

_METRES_PER_DEGREE = 100_000
_CHUNK = 50_000


@dataclass(frozen=True)
class CrashLayer:
    layer: InputLayer
    crashes: CrashesToExplain
    places: Floats
    """In metres."""
    road: Ints | None
    """Each crash's road, or -1."""


def read_crashes(
    layer: InputLayer,
    severity: str,
    factors: Sequence[Factor],
    roads: InputLayer | None,
    reach: float,
    progress: Progress,
) -> CrashLayer:
    def centres(chunk: slice) -> Floats:
        return np.asarray(shapely.bounds(shapely.centroid(layer.geometry[chunk]))[:, :2])

    places = np.vstack(in_chunks(centres, len(layer), _CHUNK, progress.part(0, 0.1)))
    fields, road = {f.name: coded(layer, f.field) for f in factors if not f.of_road}, None
    if roads:
        road = match_crashes(roads.geometry, layer.geometry, reach, progress=progress).road
        if (road < 0).all():
            raise InputError(f"No crash of {layer.title} is within {reach:g} m of a road.")
        fields |= {f.name: _of_road(coded(roads, f.field), road) for f in factors if f.of_road}
    degrees = _degrees(layer, places, progress.held(1))
    return CrashLayer(
        layer, CrashesToExplain(coded(layer, severity), fields, degrees), places, road
    )


def coded(table: InputTable, name: str) -> Coded:
    fields = table.source.fields()
    field = fields.at(fields.lookupField(name))
    setup = field.editorWidgetSetup()
    entries = setup.config().get("map") or [] if setup.type() == "ValueMap" else []
    # A value map is one dictionary in older projects, and a list of them in newer.
    entries = [entries] if isinstance(entries, dict) else entries
    words = {str(code): str(word) for entry in entries for word, code in entry.items()}
    return Coded(table.columns[name], field.alias(), words)


def road_factor(field: str, kind: Kind, others: Sequence[Factor]) -> Factor:
    wanted = field if field.lower().startswith("road") else f"road_{field}"
    return Factor(unused_name(field_name(wanted), [f.name for f in others]), field, kind, True)


def _of_road(field: Coded, road: Ints) -> Coded:
    column = field.column
    values = np.array([*column.values, None], dtype=object)[road].tolist()
    borrowed = replace(column, values=values, name_row=lambda row: column.name_row(road[row]))
    return replace(field, column=borrowed)


def _degrees(layer: InputLayer, places: Floats, progress: Progress) -> Floats:
    """The one frame that is the same from run to run. A local grid has only its own."""
    globe = QgsCoordinateReferenceSystem("EPSG:4326")
    if not QgsCoordinateTransform(layer.frame.home, globe, layer.frame.operations).isValid():
        return places / _METRES_PER_DEGREE
    parts = []
    for start in range(0, len(places), _CHUNK):
        progress(start / len(places))
        parts.append(layer.frame.from_metres(places[start : start + _CHUNK], globe))
    return np.vstack(parts)
