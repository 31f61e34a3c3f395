"""A source's features a batch at a time: in columns from a plain file, else through QGIS."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from osgeo import gdal, ogr
from qgis.core import (
    Qgis,
    QgsFeature,
    QgsFeatureRequest,
    QgsProcessingFeatureSource,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from ..models.arrays import Ints
from ..models.errors import InputError
from ..models.progress import Progress
from .containers import strictly

_FEATURES_AT_ONCE, _ROWS_AT_ONCE = 1024, 65_536
_DRIVERS = {"GPKG", "ESRI Shapefile", "FlatGeobuf", "OpenFileGDB"}
_TYPES = {ogr.OFTInteger, ogr.OFTInteger64, ogr.OFTReal, ogr.OFTString, ogr.OFTDate}
if int(gdal.VersionInfo()) >= 3_11_00_00:  # Earlier ones cannot keep each value's own time zone.
    _TYPES.add(ogr.OFTDateTime)

Array = NDArray[Any]


@dataclass(frozen=True)
class Batch:
    """Some features. Their values are either typed, or boxed as QGIS's own objects.

    A typed column is a NumPy array, masked where NULL, and with text as str or UTF-8 bytes.
    """

    ids: Ints
    columns: list[Array]
    shapes: Array
    """WKB, or None."""


@dataclass(frozen=True)
class FileTable:
    """A layer that is just what its file holds, so that GDAL can read it in columns."""

    path: str
    layer: str | int
    condition: str
    names: Sequence[str]
    """The fields as QGIS has them, which puts the key first."""
    options: Sequence[str] = ()

    @classmethod
    def of(cls, layer: QgsVectorLayer) -> "FileTable | None":
        """None if it has edits, joins, virtual fields or anything else that only QGIS knows."""
        fields = layer.fields()
        own = all(fields.fieldOrigin(i) == Qgis.FieldOrigin.Provider for i in range(fields.count()))
        if layer.providerType() != "ogr" or layer.storageType() not in _DRIVERS:
            return None
        parts = QgsProviderRegistry.instance().decodeUri("ogr", layer.source())
        extras = {key for key, value in parts.items() if value}
        extras -= {"path", "layerName", "layerId", "subset"}
        if layer.isEditable() or not own or extras or "select" in layer.subsetString().lower():
            return None
        name = parts.get("layerName") or parts.get("layerId") or 0
        options = []
        if layer.storageType() == "ESRI Shapefile":  # The user may have chosen its encoding.
            encoding = layer.dataProvider().encoding().upper().replace("WINDOWS-", "CP")
            if not re.fullmatch(r"UTF-8|ISO-8859-\d+|CP125\d", encoding):
                return None
            options = [f"ENCODING={encoding}"]
        table = cls(parts["path"], name, layer.subsetString(), fields.names(), options)
        try:
            return table if table._reads_as(layer) else None
        except RuntimeError:
            return None

    def batches(
        self, indexes: Sequence[int], with_shapes: bool, total: int, progress: Progress
    ) -> Iterator[Batch]:
        """Typed, with the fields at `indexes`."""
        names, done = [self.names[index] for index in indexes], 0
        try:
            with strictly(patient=True):
                _dataset, table = self._open()
                key, geometry = table.GetFIDColumn() or "OGC_FID", table.GetGeometryColumn()
                unread = [name for name in self.names if name not in (*names, key)]
                # A filter may need the others.
                table.SetIgnoredFields(
                    [] if self.condition else unread + ["OGR_GEOMETRY"] * (not with_shapes)
                )
                options = [f"MAX_FEATURES_IN_BATCH={_ROWS_AT_ONCE}", "DATETIME_AS_STRING=YES"]
                stream = table.GetArrowStreamAsNumPy(options)
            while True:
                progress(min(done / max(total, 1), 1.0))
                with strictly():
                    arrays = stream.GetNextRecordBatch()
                if not arrays:
                    return
                shapes = arrays.get(geometry or "wkb_geometry", np.full(len(arrays[key]), None))
                shapes = np.where(np.ma.getmaskarray(shapes), np.array(None), np.ma.getdata(shapes))
                yield Batch(arrays[key], [arrays[name] for name in names], shapes)
                done += len(shapes)
        except RuntimeError as error:
            raise InputError(f"{self.path} could not be read: {error}") from None

    def _open(self) -> tuple[gdal.Dataset, ogr.Layer]:
        dataset = gdal.OpenEx(self.path, gdal.OF_VECTOR, open_options=list(self.options))
        table = dataset.GetLayer(self.layer)
        if table is None:
            raise RuntimeError(f"it has no layer {self.layer}")
        table.SetAttributeFilter(self.condition or None)
        return dataset, table

    def _reads_as(self, layer: QgsVectorLayer) -> bool:
        with strictly():
            _dataset, table = self._open()
            stored = {field.GetName(): field for field in table.schema}
            if layer.storageType() == "GPKG" and not table.GetFIDColumn():
                return False  # A view, whose rows have no lasting numbers.
            return (
                set(self.names) - {table.GetFIDColumn()} == set(stored)
                and not {"OGC_FID", "wkb_geometry"} & set(stored)
                and table.GetLayerDefn().GetGeomFieldCount() <= 1
                and all(field.GetType() in _TYPES for field in stored.values())
                and all(field.GetSubType() != ogr.OFSTJSON for field in stored.values())
                and not any(field.GetDomainName() for field in stored.values())
            )


def boxed_batches(
    source: QgsProcessingFeatureSource, with_shapes: bool, progress: Progress
) -> Iterator[Batch]:
    """With every field."""
    request = QgsFeatureRequest()
    if not with_shapes:
        request.setFlags(Qgis.FeatureRequestFlag.NoGeometry)
    features = each_feature(source, request, progress)
    while some := list(islice(features, _FEATURES_AT_ONCE)):
        columns = zip(*(feature.attributes() for feature in some), strict=True)
        shapes = [feature.geometry().asWkb().data() or None for feature in some]
        ids = np.array([feature.id() for feature in some])
        yield Batch(ids, list(map(boxed, columns)), boxed(shapes))


def each_feature(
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
            yield from islice(features, _FEATURES_AT_ONCE - 1)
            done += _FEATURES_AT_ONCE
        if "database is locked" in gdal.GetLastErrorMsg():  # QGIS takes that for the last feature.
            raise InputError(
                f"'{source.sourceName()}' could not be read, because another program is writing "
                "to its file. Run the tool again when that is done."
            )
    finally:
        features.close()


def boxed(values: Sequence[object]) -> Array:
    """An array of these very objects, even if they are lists."""
    return np.fromiter(values, dtype=object, count=len(values))


def concatenated(parts: Sequence[Array]) -> Array:
    """One column from its batches. GDAL gives text of uneven length as objects, batch by batch."""
    if {part.dtype.kind for part in parts} == {"S", "O"}:
        parts = [part.astype(object) for part in parts]
    masked = any(map(np.ma.isMaskedArray, parts))
    return np.ma.concatenate(parts) if masked else np.concatenate(parts)
