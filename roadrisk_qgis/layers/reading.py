"""Any feature source as a GeoDataFrame: geometries in metres, and only the fields that are needed.

The frames have no CRS. QGIS does the transforming, and pyproj crashes a thread that Qt reuses.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import geopandas
import numpy as np
import pandas
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsWkbTypes,
)

from ..models.arrays import Floats, Geometries, Ints
from ..models.errors import InputError
from ..models.lineage import FieldNote, Lineage
from ..models.parsing import Column, SeriesValues
from ..models.progress import Progress, in_chunks
from .batches import Array, Batch, FileTable, boxed, boxed_batches, concatenated, each_feature
from .expressions import Expression, field_index
from .metric import MetricFrame, describe_crs
from .values import plain, series_of_boxed, series_of_typed

KEY = "fid"
"""The field that a GeoPackage takes as its primary key."""
_GEOMETRY = "\0geometry"
"""A name that no field has."""
_PLAIN_WKB = {bytes([kind, 0, 0, 0]) for kind in range(1, 7)}


@dataclass(frozen=True)
class Input:
    """A tool's input, before it is read."""

    source: QgsProcessingFeatureSource
    title: str
    lineage: Lineage = field(default_factory=Lineage)
    file: FileTable | None = None
    """If it can be read in columns."""


@dataclass(frozen=True, kw_only=True)
class InputTable(Input):
    """The rows of a feature source, in its order."""

    data: pandas.DataFrame
    """By feature id: each field that was asked for, under the name that it was asked for."""
    results: pandas.DataFrame
    """Each expression's."""
    has_key: bool
    """Whether the first field is a `fid` that rises, and so can be a GeoPackage's key."""

    def __len__(self) -> int:
        return len(self.data)

    @cached_property
    def ids(self) -> Ints:
        return np.asarray(self.data.index, dtype=np.int64)

    @cached_property
    def columns(self) -> Mapping[str, Column]:
        """The fields, ready to be parsed, and to name a bad value."""
        names = [name for name in self.data.columns if name != _GEOMETRY]
        return self._as_columns(self.data, {name: f"Field '{name}'" for name in names})

    @cached_property
    def computed(self) -> Mapping[str, Column]:
        """Likewise the expressions' results."""
        return self._as_columns(self.results, {n: f"The expression {n}" for n in self.results})

    def note(self, name: str) -> FieldNote:
        """What earlier tools recorded of a field."""
        notes = {known.lower(): note for known, note in self.lineage.fields.items()}
        return notes.get(name.lower(), FieldNote())

    def batches(
        self, typed: bool, progress: Progress, with_shapes: bool = True
    ) -> Iterator[tuple[Ints, Batch]]:
        """Read the whole features again, with their rows: they never all sit in memory."""
        if typed and self.file:
            every = range(len(self.file.names))
            batches = self.file.batches(every, with_shapes, len(self), progress)
        else:
            batches = boxed_batches(self.source, with_shapes, progress)
        seen = 0
        for batch in batches:
            rows = np.arange(seen, seen + len(batch.ids))
            seen += len(rows)
            # A database may give them in another order.
            if self.data.index.is_unique:
                rows = self.data.index.get_indexer(batch.ids)
            if seen > len(self) or (rows < 0).any():
                break
            yield rows, batch
        else:
            if seen == len(self):
                return
        raise InputError(f"{self.title} changed while the tool was running. Run it again.")

    def _as_columns(self, table: pandas.DataFrame, labels: Mapping[str, str]) -> dict[str, Column]:
        ids, names = self.ids, [name for name in self.data.columns if name != _GEOMETRY]
        siblings = [SeriesValues(self.data[name]) for name in names]

        def name_row(row: int) -> str:
            return f"feature {ids[row]}"

        return {
            name: Column(f"{label} of {self.title}", SeriesValues(table[name]), name_row, siblings)
            for name, label in labels.items()
        }


@dataclass(frozen=True, kw_only=True)
class InputLayer(InputTable):
    data: geopandas.GeoDataFrame
    frame: MetricFrame
    stored_points: Floats
    """A sample of the coordinates as they are stored."""

    @cached_property
    def geometry(self) -> Geometries:
        """Flat, straight, valid and in metres. None where there is none."""
        return np.asarray(self.data.geometry.array)

    @property
    def crs(self) -> QgsCoordinateReferenceSystem:
        return self.source.sourceCrs()


def read_table(
    given: Input,
    context: QgsProcessingContext,
    progress: Progress,
    fields: Sequence[str] = (),
    expressions: Mapping[str, str] | None = None,
) -> InputTable:
    """Read `fields` and evaluate `expressions`."""
    return _read(given, context, progress, fields, expressions or {}, with_shapes=False)[0]


def read_layer(
    given: Input,
    context: QgsProcessingContext,
    progress: Progress,
    fields: Sequence[str] = (),
    expressions: Mapping[str, str] | None = None,
    frame: MetricFrame | None = None,
) -> InputLayer:
    """`read_table` with geometries, in `frame` or else in a frame chosen for this layer."""
    source, title = given.source, given.title
    crs = source.sourceCrs()
    table, blobs = _read(given, context, progress.part(0, 0.7), fields, expressions or {}, True)
    if source.wkbType() == Qgis.WkbType.NoGeometry:
        raise InputError(f"{title} is a table without geometry. Load it with its coordinates.")
    if not crs.isValid():
        raise InputError(
            f"{title} has no CRS (coordinate reference system), so its distances are unknown. "
            "Set the CRS that its coordinates are in, for example with Assign Projection."
        )
    parts = in_chunks(
        lambda part: _decode(blobs[part]), len(blobs), 20_000, progress.part(0.7, 0.9)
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
    shapes = geopandas.array.GeometryArray(geometry)
    data = geopandas.GeoDataFrame(table.data.assign(**{_GEOMETRY: shapes}), geometry=_GEOMETRY)
    return InputLayer(**vars(table) | {"data": data}, frame=frame, stored_points=points)


def require_at_most(
    source: QgsProcessingFeatureSource, title: str, most: int, progress: Progress
) -> None:
    """Refuse a layer that is too large before any of it is in memory."""
    count = source.featureCount()
    if count < 0:  # A filter hides the count.
        request = QgsFeatureRequest().setNoAttributes().setLimit(most + 1)
        request.setFlags(request.flags() | Qgis.FeatureRequestFlag.NoGeometry)
        count = sum(1 for _ in each_feature(source, request, progress))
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


def _read(
    given: Input,
    context: QgsProcessingContext,
    progress: Progress,
    fields: Sequence[str],
    expressions: Mapping[str, str],
    with_shapes: bool,
) -> tuple[InputTable, Array]:
    source, title = given.source, given.title
    indexes = {name: field_index(source, title, name) for name in fields}
    compiled = {n: Expression(n, text, source, title, context) for n, text in expressions.items()}
    by_feature = {name: one for name, one in compiled.items() if not one.on_fields_alone}
    starts_with_key = [name.lower() for name in source.fields().names()[:1]] == [KEY]
    compared = (index for one in compiled.values() if one.on_fields_alone for index in one.indexes)
    wanted = sorted({*indexes.values(), *compared, *([0] if starts_with_key else [])})

    results: dict[str, pandas.Series] = {}
    if given.file and not by_feature:
        ids, stored, shapes = _in_columns(given.file, source, wanted, with_shapes, progress)
    else:
        ids, stored, shapes, results = _by_feature(
            source, wanted, by_feature, with_shapes, progress
        )
    if not len(ids):
        raise InputError(
            f"{title} is empty: it has no features, or none is selected or in its filter."
        )
    for name in compiled.keys() - by_feature.keys():
        results[name] = compiled[name].on_columns(ids, [stored[i] for i in compiled[name].indexes])

    def as_frame(columns: Mapping[str, pandas.Series]) -> pandas.DataFrame:
        return pandas.DataFrame({name: one.array for name, one in columns.items()}, ids, copy=False)

    table = InputTable(
        **vars(given),
        data=as_frame({name: stored[index] for name, index in indexes.items()}),
        results=as_frame(results),
        has_key=starts_with_key and _rises(stored[0]),
    )
    return table, shapes


def _in_columns(
    file: FileTable,
    source: QgsProcessingFeatureSource,
    wanted: Sequence[int],
    with_shapes: bool,
    progress: Progress,
) -> tuple[Ints, dict[int, pandas.Series], Array]:
    batches = list(file.batches(wanted, with_shapes, source.featureCount(), progress))
    if not batches:
        return np.empty(0, np.int64), {}, boxed([])
    columns = zip(wanted, zip(*(batch.columns for batch in batches), strict=True), strict=True)
    stored = {
        i: series_of_typed(concatenated(parts), source.fields().at(i)) for i, parts in columns
    }
    ids = np.concatenate([batch.ids for batch in batches])
    return ids, stored, np.concatenate([batch.shapes for batch in batches])


def _by_feature(
    source: QgsProcessingFeatureSource,
    wanted: Sequence[int],
    expressions: Mapping[str, Expression],
    with_shapes: bool,
    progress: Progress,
) -> tuple[Ints, dict[int, pandas.Series], Array, dict[str, pandas.Series]]:
    request = QgsFeatureRequest()
    request.setSubsetOfAttributes(
        sorted(set(wanted).union(*(e.indexes for e in expressions.values())))
    )
    if not with_shapes and not any(one.needs_geometry for one in expressions.values()):
        request.setFlags(request.flags() | Qgis.FeatureRequestFlag.NoGeometry)
    ids, shapes = [], []
    stored: dict[int, list[Any]] = {index: [] for index in wanted}
    results: dict[str, list[Any]] = {name: [] for name in expressions}
    # Dates are converted as they come: a million of Qt's, all alive, take twice as long.
    dated = {index for index in wanted if source.fields().at(index).isDateOrTime()}
    for feature in each_feature(source, request, progress):
        ids.append(feature.id())
        if with_shapes:
            shapes.append(feature.geometry().asWkb().data() or None)
        for index, values in stored.items():
            values.append(plain(feature[index]) if index in dated else feature[index])
        for name, values in results.items():
            values.append(expressions[name].on_feature(feature))
    return (
        np.array(ids, dtype=np.int64),
        {index: series_of_boxed(values) for index, values in stored.items()},
        boxed(shapes),
        {name: series_of_boxed(values) for name, values in results.items()},
    )


def _rises(keys: pandas.Series) -> bool:
    whole = keys.dtype.kind == "i" and not keys.hasnans
    return whole and bool((np.diff(keys.to_numpy(np.int64), prepend=-1) > 0).all())


def _decode(blobs: Array) -> Geometries:
    flat = [b if b is None or b[1:5] in _PLAIN_WKB else _flattened(b) for b in blobs.tolist()]
    with np.errstate(invalid="ignore"):
        geometry: Geometries = shapely.from_wkb(boxed(flat), on_invalid="ignore")
    geometry[shapely.is_empty(geometry)] = None
    return geometry


def _flattened(blob: bytes) -> bytes | None:
    geometry = QgsGeometry()
    geometry.fromWkb(blob)
    if geometry.isNull():
        return None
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
