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
from ...roadrisk_qgis.models.importing.formats import Format
from ...roadrisk_qgis.models.importing.positions import Geodesy
from ...roadrisk_qgis.models.importing.roles import listed_roles
from ...roadrisk_qgis.models.lineage import Account, FieldNote, Role
from ...roadrisk_qgis.palette import GREY, SEQUENTIAL
from . import fields as f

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


def crash_layer(crashes: ImportedCrashes, account: Account) -> tuple[Features, Symbology]:
    format, derived = crashes.format, crashes.derived
    names, renamed = _source_names(crashes)
    roles = listed_roles(format, [*names, *derived])
    ours = [_derived_field(format, name, values, roles) for name, values in derived.items()]
    points = np.asarray(shapely.points(crashes.points))
    notes = [FieldNote(roles.get(name, Role.OTHER)) for name in names]
    theirs = [
        NewField(names[number], "", values, _is_whole(values), in_tip=False, note=notes[number])
        for number, values in enumerate(crashes.source.values())
    ]
    features = created(points, Qgis.WkbType.Point, _crs(format.positions[0].crs), theirs + ours)

    present = set(derived["severity"])
    categories = [category for category in _SEVERITIES if category.value in present]
    style = _WorstOnTop("severity", categories) if any(present) else Plain(SEQUENTIAL[2])
    return replace(features, renamed=renamed, account=account), style


def _source_names(crashes: ImportedCrashes) -> tuple[list[str], dict[str, str]]:
    """The names of the source's columns in the layer, and those that had to give way to ours."""
    names, renamed = list[str](), {}
    for name in crashes.source:
        taken = [*names, *crashes.derived]
        if name.lower() in map(str.lower, taken):
            renamed[f"'{name}'"] = unused_name(f"{name}_src", [*taken, *crashes.source])
        names.append(renamed.get(f"'{name}'", name))
    return names, renamed


def _derived_field(
    format: Format, name: str, values: NDArray[Any], roles: dict[str, Role]
) -> NewField:
    field = f.EVERY_IMPORT.get(name, f.CONDITION)
    title = format.rules[name].title if name in format.rules else field.alias
    filled = values.dtype.kind != "O" or bool(np.count_nonzero(values))
    field = replace(
        field,
        alias=f.CONDITION.alias,
        role=roles.get(name, field.role),
        whole=_is_whole(values),
        in_tip=filled and bool(title),
    )
    return field.of(values, condition=name, title=title)


def rejected_layer(crashes: ImportedCrashes) -> tuple[Features, Symbology]:
    file, line, reason, content = np.array(crashes.rejected, dtype=object).reshape(-1, 4).T
    columns = file, line.astype(np.int64), reason, content
    fields = [field.of(values) for field, values in zip(f.REJECTED_ROW, columns, strict=True)]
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


def _is_whole(values: NDArray[Any]) -> bool:
    if values.dtype.kind != "f":
        return False
    return not ((values > np.floor(values)) | (np.abs(values) >= 1e15)).any()
