"""Any feature source as arrays: geometries in metres, and only the fields that a tool needs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import shapely
from osgeo import gdal
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsVariantUtils,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QDate, QDateTime, QTime

from ..models.arrays import Floats, Geometries, Ints
from ..models.errors import InputError
from ..models.lineage import FieldNote, Lineage
from ..models.parsing import Column
from ..models.progress import Progress, in_chunks
from .expressions import Expression, field_index
from .metric import MetricFrame, describe_crs

KEY = "fid"
"""The field that a GeoPackage takes as its primary key."""
_BATCH = 256
_PLAIN_TYPES = {int, float, str, bool, type(None)}
_TO_PYTHON = {QDate: QDate.toPyDate, QDateTime: QDateTime.toPyDateTime, QTime: QTime.toPyTime}
_PLAIN_WKB = {bytes([kind, 0, 0, 0]) for kind in range(1, 7)} | {b""}


@dataclass(frozen=True)
class InputTable:
    """The rows of a feature source, in its order."""

    source: QgsProcessingFeatureSource
    title: str
    ids: Ints
    columns: Mapping[str, Column]
    """Each field that was asked for, by the name that it was asked for."""
    computed: Mapping[str, Column]
    """Each expression's results."""
    has_key: bool
    """Whether a `fid` field rises from row to row, and so can be a GeoPackage's key."""
    lineage: Lineage

    def note(self, field: str) -> FieldNote:
        """What earlier tools recorded of a field."""
        notes = {name.lower(): note for name, note in self.lineage.fields.items()}
        return notes.get(field.lower(), FieldNote())

    def __len__(self) -> int:
        return len(self.ids)

    def features(self, progress: Progress) -> Iterator[tuple[int, QgsFeature]]:
        """Read the whole features again, each with its row: they never all sit in memory."""
        row_of = {feature_id: row for row, feature_id in enumerate(self.ids.tolist())}
        unique, seen = len(row_of) == len(self), 0
        for seen, feature in enumerate(_iterate(self.source, QgsFeatureRequest(), progress), 1):
            row = row_of.get(feature.id(), len(self)) if unique else seen - 1
            if row >= len(self):
                break
            yield row, feature
        else:
            if seen == len(self):
                return
        raise InputError(f"{self.title} changed while the tool was running. Run it again.")


@dataclass(frozen=True)
class InputLayer(InputTable):
    geometry: Geometries
    """Flat, straight, valid and in metres. None where there is none."""
    frame: MetricFrame
    stored_points: Floats
    """A sample of the coordinates as they are stored."""

    @property
    def crs(self) -> QgsCoordinateReferenceSystem:
        return self.source.sourceCrs()


def read_table(
    source: QgsProcessingFeatureSource,
    title: str,
    context: QgsProcessingContext,
    progress: Progress,
    fields: Sequence[str] = (),
    expressions: Mapping[str, str] | None = None,
    on_geometry: Callable[[Any], None] | None = None,
) -> InputTable:
    """Read `fields` and evaluate `expressions`. `on_geometry` gets each feature's WKB."""
    indexes = {name: field_index(source, title, name) for name in fields}
    compiled = {
        name: Expression(name, text, source, title, context)
        for name, text in (expressions or {}).items()
    }
    key = next((i for i, name in enumerate(source.fields().names()) if name.lower() == KEY), None)
    compared = [i for e in compiled.values() if e.is_comparison for i in e.indexes]
    wanted = (*indexes.values(), *compared, key)
    stored: dict[int, list[Any]] = {index: [] for index in wanted if index is not None}
    results: dict[str, list[Any]] = {n: [] for n, e in compiled.items() if not e.is_comparison}

    request = QgsFeatureRequest()
    request.setSubsetOfAttributes(
        sorted(set(stored).union(*(e.indexes for e in compiled.values())))
    )
    if not on_geometry and not any(e.needs_geometry for e in compiled.values()):
        request.setFlags(request.flags() | Qgis.FeatureRequestFlag.NoGeometry)
    ids = []
    attributes = [(i, _keeper(source.fields().at(i), values)) for i, values in stored.items()]
    evaluations = [(compiled[name].on_feature, values.append) for name, values in results.items()]
    for feature in _iterate(source, request, progress):
        ids.append(feature.id())
        if on_geometry:
            on_geometry(feature.geometry().asWkb().data())
        for index, keep in attributes:
            keep(feature[index])
        for evaluate, keep in evaluations:
            keep(evaluate(feature))
    if not ids:
        raise InputError(
            f"{title} is empty: it has no features, or none is selected or in its filter."
        )

    stored = {index: plain_values(values) for index, values in stored.items()}
    for name, expression in compiled.items():
        if expression.is_comparison:
            results[name] = expression.on_columns(ids, [stored[i] for i in expression.indexes])

    def name_row(row: int) -> str:
        return f"feature {ids[row]}"

    def column(label: str, values: list[Any]) -> Column:
        return Column(f"{label} of {title}", plain_values(values), name_row, list(stored.values()))

    keys = [] if key is None else stored[key]
    return InputTable(
        source,
        title,
        np.array(ids),
        {name: column(f"Field '{name}'", stored[index]) for name, index in indexes.items()},
        {name: column(f"The expression {name}", values) for name, values in results.items()},
        has_key=set(map(type, keys)) == {int} and bool((np.diff(keys, prepend=-1) > 0).all()),
        lineage=Lineage(),
    )


def read_layer(
    source: QgsProcessingFeatureSource,
    title: str,
    context: QgsProcessingContext,
    progress: Progress,
    fields: Sequence[str] = (),
    expressions: Mapping[str, str] | None = None,
    frame: MetricFrame | None = None,
) -> InputLayer:
    """`read_table` with geometries, in `frame` or else in a frame chosen for this layer."""
    crs = source.sourceCrs()
    blobs: list[bytes] = []
    table = read_table(
        source, title, context, progress.part(0, 0.8), fields, expressions, blobs.append
    )
    if source.wkbType() == Qgis.WkbType.NoGeometry:
        raise InputError(f"{title} is a table without geometry. Load it with its coordinates.")
    if not crs.isValid():
        raise InputError(
            f"{title} has no CRS (coordinate reference system), so its distances are unknown. "
            "Set the CRS that its coordinates are in, for example with Assign Projection."
        )
    parts = in_chunks(
        lambda part: _decode(blobs[part]), len(blobs), 20_000, progress.part(0.8, 0.9)
    )
    geometry = np.concatenate(parts)
    points = _sample_points(geometry, title, crs)
    frame = frame or MetricFrame.around(points, crs, context.transformContext())
    geometry = frame.project(geometry, crs, progress.part(0.9, 1))
    polygons = np.flatnonzero(shapely.get_dimensions(geometry) == 2)
    broken = polygons[~shapely.is_valid(geometry[polygons])]
    repaired = shapely.make_valid(geometry[broken])
    # Repair turns a spike into a line, which would still count as part of the area.
    geometry[broken] = np.where(shapely.area(repaired) > 0, shapely.buffer(repaired, 0), repaired)
    return InputLayer(**vars(table), geometry=geometry, frame=frame, stored_points=points)


def require_at_most(
    source: QgsProcessingFeatureSource, title: str, most: int, progress: Progress
) -> None:
    """Refuse a layer that is too large before any of it is in memory."""
    count = source.featureCount()
    if count < 0:  # A filter hides the count.
        request = QgsFeatureRequest().setNoAttributes().setLimit(most + 1)
        request.setFlags(request.flags() | Qgis.FeatureRequestFlag.NoGeometry)
        count = sum(1 for _ in _iterate(source, request, progress))
    if count > most:
        raise InputError(
            f"{title} has too many features: the limit is {most:,}. Select or filter a part of "
            "it, such as a region or some of the years."
        )


def straightened(geometry: QgsGeometry) -> QgsGeometry:
    """Curves as straight pieces. Reading and cutting must agree on the vertices."""
    if not QgsWkbTypes.isCurvedType(geometry.wkbType()):
        return geometry
    return QgsGeometry(geometry.constGet().segmentize())


def _iterate(
    source: QgsProcessingFeatureSource, request: QgsFeatureRequest, progress: Progress
) -> Iterator[QgsFeature]:
    total = max(source.featureCount(), 1)
    unchecked = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
    gdal.ErrorReset()
    features, done = source.getFeatures(request, unchecked), 0
    try:
        for feature in features:
            progress(min(done / total, 1.0))
            yield feature
            yield from islice(features, _BATCH - 1)
            done += _BATCH
        if "database is locked" in gdal.GetLastErrorMsg():  # QGIS takes that for the last feature.
            raise InputError(
                f"'{source.sourceName()}' could not be read, because another program is writing "
                "to its file. Run the tool again when that is done."
            )
    finally:
        features.close()


def _keeper(field: QgsField, values: list[Any]) -> Callable[[Any], None]:
    """Dates are converted as they come: a million of Qt's, all alive, take twice as long."""
    if field.isDateOrTime():
        return lambda value: values.append(_plain(value))
    return values.append


def plain_values(values: list[Any]) -> list[Any]:
    return values if set(map(type, values)) <= _PLAIN_TYPES else list(map(_plain, values))


def _plain(value: Any) -> Any:
    """NULL, which is a QVariant on Qt 5, as None; Qt's dates and times as Python's."""
    if type(value) in _PLAIN_TYPES:
        return value
    if convert := _TO_PYTHON.get(type(value)):
        return convert(value) if value.isValid() else None
    return None if QgsVariantUtils.isNull(value) else str(value)


def _decode(blobs: list[bytes]) -> Geometries:
    flat = [(blob if blob[1:5] in _PLAIN_WKB else _flattened(blob)) or None for blob in blobs]
    with np.errstate(invalid="ignore"):
        geometry: Geometries = shapely.from_wkb(np.array(flat, dtype=object), on_invalid="ignore")
    geometry[shapely.is_empty(geometry)] = None
    return geometry


def _flattened(blob: bytes) -> bytes:
    geometry = QgsGeometry()
    geometry.fromWkb(blob)
    geometry = straightened(geometry)
    geometry.get().dropZValue()
    geometry.get().dropMValue()
    return bytes(geometry.asWkb())


def _sample_points(geometry: Geometries, title: str, crs: QgsCoordinateReferenceSystem) -> Floats:
    boxes = shapely.bounds(geometry)
    boxes = boxes[np.isfinite(boxes).all(axis=1)]
    if not len(boxes):
        raise InputError(f"No feature of {title} has a geometry.")
    # Sorted first, so that the sample does not depend on the order of the rows.
    points: Floats = boxes[np.argsort(boxes[:, 0])[:: len(boxes) // 500 + 1]].reshape(-1, 2)
    x, y = np.median(points, axis=0)
    if crs.isGeographic() and (abs(x) > 360 or abs(y) > 90):
        swapped = abs(x) <= 90 and abs(y) <= 180
        cause = "Its x and y axes seem swapped" if swapped else "Its CRS is probably set wrongly"
        raise InputError(
            f"{title} has the CRS {describe_crs(crs)}, in degrees, but coordinates such as "
            f"({x:.6g}, {y:.6g}) are not a longitude and a latitude. {cause}."
        )
    return points
