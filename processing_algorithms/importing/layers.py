"""Imported crashes and rejected rows as layers, and the coordinate systems of their formats."""

from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsFeatureRenderer,
    QgsFields,
    QgsRectangle,
)

from ...roadrisk_qgis.layers.features import Features, NewField, created, unused_name
from ...roadrisk_qgis.layers.metric import MetricFrame
from ...roadrisk_qgis.layers.styles import (
    Categorised,
    Category,
    Names,
    Plain,
    Symbology,
    first_on_top,
)
from ...roadrisk_qgis.models.arrays import Floats
from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.models.importing.crashes import ImportedCrashes
from ...roadrisk_qgis.models.importing.formats import STANDARD, Format
from ...roadrisk_qgis.models.importing.positions import Geodesy
from ...roadrisk_qgis.models.importing.roles import comments
from ...roadrisk_qgis.palette import GREY, SEQUENTIAL

_SEVERITIES = (
    Category("fatal", "Fatal", SEQUENTIAL[4], 0.9),
    Category("serious", "Serious injury", SEQUENTIAL[2], 0.3),
    Category("slight", "Slight injury", SEQUENTIAL[0], 0.0),
    Category("none", "No injury", "#92c5de", 0.0),
    Category(None, "Severity unknown", GREY, 0.0),
)
_MARGIN_DEGREES = 10
_ANYWHERE = (-1e9, -1e9, 1e9, 1e9)


class _WorstOnTop(Categorised):
    def renderer(self, kind: Qgis.GeometryType, names: Names) -> QgsFeatureRenderer:
        return first_on_top(super().renderer(kind, names))


def crash_layer(crashes: ImportedCrashes) -> tuple[Features, Symbology]:
    format, derived = crashes.format, crashes.derived
    titles = STANDARD | {name: rule.title for name, rule in format.rules.items()}
    ours = [_field(name, titles[name], values) for name, values in derived.items()]
    theirs = [_field(f"c{n}", "", values) for n, values in enumerate(crashes.source.values())]
    points = np.asarray(shapely.points(crashes.points))
    features = created(points, Qgis.WkbType.Point, _crs(format.positions[0].crs), theirs + ours)

    # The source's names may hold any character, so they are never those of a `NewField`.
    names, renamed, fields = list(derived), {}, QgsFields()
    for name in crashes.source:
        if name.lower() in map(str.lower, names):
            renamed[f"'{name}'"] = name = unused_name(f"{name}_src", [*names, *crashes.source])
        names.insert(-len(derived), name)
    roles = comments(format, names)
    for name, definition in zip(names, features.fields.toList(), strict=True):
        definition.setName(name)
        definition.setComment(roles.get(name, ""))
        fields.append(definition)
    present = set(derived["severity"].tolist())
    categories = [category for category in _SEVERITIES if category.value in present]
    style = _WorstOnTop("severity", categories) if any(present) else Plain(SEQUENTIAL[2])
    return replace(features, fields=fields, notes=(), new_fields=ours, renamed=renamed), style


def rejected_layer(crashes: ImportedCrashes) -> tuple[Features, Symbology]:
    rows = np.array(crashes.rejected, dtype=object).reshape(-1, 4)
    fields = [
        NewField("file", "File", rows[:, 0]),
        NewField("line", "Line", rows[:, 1].astype(np.int64)),
        NewField("reason", "Reason", rows[:, 2]),
        NewField("content", "The row's cells", rows[:, 3]),
    ]
    table = created(None, Qgis.WkbType.NoGeometry, QgsCoordinateReferenceSystem(), fields)
    return table, Plain(GREY)


def geodesy_of(format: Format, operations: QgsCoordinateTransformContext) -> Geodesy:
    systems = {position.crs: _crs(position.crs) for position in format.positions}
    frames = {name: MetricFrame(crs, crs, operations) for name, crs in systems.items()}
    output = frames[format.positions[0].crs]

    def to_output(xy: Floats, name: str) -> Floats:
        if systems[name] == output.crs:
            return xy
        return output.to_metres(xy, systems[name]) / output.metres_per_unit

    def bounds(name: str) -> tuple[float, float, float, float]:
        crs, area = systems[name], systems[name].bounds()
        if crs.isGeographic():
            return -180, -90, 180, 90
        if area.isEmpty() or area.width() > 180:
            return _ANYWHERE
        area = area.buffered(_MARGIN_DEGREES).intersect(QgsRectangle(-180, -89, 180, 89))
        try:
            transform = QgsCoordinateTransform(_crs("EPSG:4326"), crs, operations)
            box = transform.transformBoundingBox(area)
        except QgsCsException:
            return _ANYWHERE
        return box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()

    return Geodesy(to_output, lambda name: frames[name].metres_per_unit, bounds)


def _crs(name: str) -> QgsCoordinateReferenceSystem:
    crs = QgsCoordinateReferenceSystem(name)
    if not crs.isValid():
        raise InputError(f"'{name}' is not a CRS that QGIS knows. Write one such as EPSG:4326.")
    return crs


def _field(name: str, alias: str, values: NDArray[Any]) -> NewField:
    whole = False
    if values.dtype.kind == "f":
        known = values[np.isfinite(values)]
        whole = bool(((known % 1 == 0) & (np.abs(known) < 1e15)).all())
    filled = values.dtype.kind != "O" or any(values)
    return NewField(name, alias, values, whole, in_tip=filled and len(alias) > 0)
