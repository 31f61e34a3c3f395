"""Vector and raster files, with their styles. A failure raises OSError."""

import glob
import struct
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath, PurePosixPath

import numpy as np
from numpy.typing import NDArray
from osgeo import gdal
from qgis.core import (
    Qgis,
    QgsCoordinateTransformContext,
    QgsFeatureSink,
    QgsMapLayer,
    QgsRasterLayer,
    QgsVectorFileWriter,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt import sip

from ..models.grid import Grid
from ..models.progress import Progress
from .arrow import write_batches
from .batches import Batch, boxed
from .containers import end_write_ahead_log
from .datasets import closed_afterwards
from .destinations import style_mark
from .features import Features, unused_name
from .formats import FORMATS, VectorFormat
from .formulas import without_formulas
from .metric import MetricFrame
from .reading import KEY
from .styles import Names, RasterStyle, VectorStyle

NODATA = -9999.0
_ROWS_AT_A_TIME = 256


@dataclass(frozen=True)
class Raster:
    grid: Grid
    frame: MetricFrame
    bands: NDArray[np.float32]
    """NaN is nodata."""
    band_names: Sequence[str]


def fill(sink: QgsFeatureSink, features: Features, progress: Progress) -> None:
    fast = QgsFeatureSink.Flag.FastInsert
    for feature in features.produce(progress):
        if not sink.addFeature(feature, fast):
            raise OSError(sink.lastError() or f"feature {feature.id()} was refused")
    if not sink.flushBuffer():
        raise OSError(sink.lastError())


def write_features(
    path: Path, layer_name: str, features: Features, encoding: str, progress: Progress
) -> None:
    """`features` must have been through `avoiding` for the format's reserved names."""
    if path.suffix.lower() != ".gpkg" or not features.can_be_typed:
        _write_one_by_one(path, layer_name, features, encoding, progress)
        return
    # QGIS lays out the table, so that it is the same whichever way it is filled.
    template = PurePosixPath(f"/vsimem/{uuid.uuid4().hex}.gpkg")
    empty = replace(features, batches=lambda typed, progress: iter(()))
    try:
        _write_one_by_one(template, layer_name, empty, encoding, progress)
        batches = _of_kind(features.batches(True, progress), features.geometry_type)
        write_batches(path, str(template), features.has_key, batches)
    finally:
        gdal.Unlink(str(template))


def _of_kind(batches: Iterator[Batch], kind: Qgis.WkbType) -> Iterator[Batch]:
    """A shapefile's single lines as multi-lines, which is what QGIS calls them all."""
    if not QgsWkbTypes.isMultiType(kind):
        yield from batches
        return
    for batch in batches:
        yield replace(batch, shapes=boxed([shape and _as_multi(shape) for shape in batch.shapes]))


def _as_multi(shape: bytes) -> bytes:
    order = "<" if shape[0] else ">"
    (kind,) = struct.unpack_from(f"{order}I", shape, 1)
    is_single = kind % 1000 in (1, 2, 3)
    return struct.pack(f"{order}BII", shape[0], kind + 3, 1) + shape if is_single else shape


def _write_one_by_one(
    path: PurePath, layer_name: str, features: Features, encoding: str, progress: Progress
) -> None:
    form = FORMATS[path.suffix.lower()]
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.layerName, options.fileEncoding = form.driver, layer_name, encoding
    options.datasourceOptions = QgsVectorFileWriter.defaultDatasetOptions(form.driver)
    if form.driver == "MapInfo MIF":
        options.datasourceOptions = []  # Those that QGIS suggests are for .tab files.
    options.layerOptions = _layer_options(form, features)
    kind = features.geometry_type
    if path.suffix.lower() == ".dbf":
        kind = Qgis.WkbType.NoGeometry
    elif path.suffix.lower() == ".shp" and kind == Qgis.WkbType.NoGeometry:
        kind = Qgis.WkbType.Point  # Or there would be a .dbf file alone.
    features = without_formulas(features, form.driver)
    no_transform = QgsCoordinateTransformContext()
    writer = QgsVectorFileWriter.create(
        str(path), features.fields, kind, features.crs, no_transform, options
    )
    try:
        if writer.hasError() != QgsVectorFileWriter.WriterError.NoError:
            raise OSError(writer.errorMessage())
        fill(writer, features, progress)
    finally:
        gdal.ErrorReset()
        sip.delete(writer)  # Closes the file, even while a traceback still refers to the writer.
    if gdal.GetLastErrorNo() == gdal.CPLE_FileIO or "I/O" in gdal.GetLastErrorMsg():
        raise OSError(f"{path.name}: {gdal.GetLastErrorMsg()}")
    if isinstance(path, Path) and not path.exists():  # QGIS has made a.json into a.json.geojson.
        for written in path.parent.glob(f"{glob.escape(path.name)}.*"):
            written.rename(path)


def _layer_options(form: VectorFormat, features: Features) -> list[str]:
    """The driver's own columns get names that no field has, so that no value is taken or moved."""
    defaults = QgsVectorFileWriter.defaultLayerOptions(form.driver)
    options = dict(option.split("=", 1) for option in defaults) | dict(form.options)
    names = features.fields.names()
    if form.key:
        is_key = features.has_key and form.key == KEY
        options["FID"] = names[0] if is_key else unused_name(form.key, names)
    if form.geometry:
        options["GEOMETRY_NAME"] = unused_name(form.geometry, names)
    return [f"{name}={value}" for name, value in options.items()]


def save_vector_style(path: Path, layer_name: str, style: VectorStyle, count: int) -> Names:
    """Reopen what was written, check that all of it arrived, and store the style with it."""
    in_database = FORMATS[path.suffix.lower()].takes_more_layers
    uri = f"{path}|layername={layer_name}" if in_database else str(path)
    layer = QgsVectorLayer(uri, layer_name, "ogr", QgsVectorLayer.LayerOptions(False))
    try:
        # Closing a file reports no error, so a full disk shows only here.
        if count and (not layer.isValid() or 0 <= layer.featureCount() < count):
            raise OSError(f"{path.name} is incomplete; the disk may be full")
        if layer.fields().count() < style.fields.count():
            return {}  # An empty file of a format that keeps its fields with each feature.
        style.apply(layer)
        if in_database and (problem := _save_in_database(layer)):
            raise OSError(f"the style could not be saved in {path.name}: {problem}")
        if not in_database and layer.isSpatial():
            _save_beside(layer, path)
        return style.names_in(layer)
    finally:
        sip.delete(layer)
        if in_database:
            end_write_ahead_log(path)


def write_raster(path: Path, raster: Raster, style: RasterStyle, progress: Progress) -> None:
    try:
        with gdal.ExceptionMgr(useExceptions=True):
            _write_geotiff(path, raster, progress)
    except RuntimeError as error:
        raise OSError(str(error)) from error
    options = QgsRasterLayer.LayerOptions(False)
    layer = QgsRasterLayer(str(path), path.stem, "gdal", options)
    try:
        if not layer.isValid():
            raise OSError(f"{path.name} is incomplete; the disk may be full")
        style.apply(layer)
        _save_beside(layer, path)
    finally:
        sip.delete(layer)
    path.with_name(f"{path.name}.aux.xml").unlink(missing_ok=True)  # Statistics from the opening.


def _write_geotiff(path: Path, raster: Raster, progress: Progress) -> None:
    grid, unit = raster.grid, raster.frame.metres_per_unit
    options = [
        "TILED=YES",
        "COMPRESS=DEFLATE",
        "ZLEVEL=1",
        "INTERLEAVE=BAND",
        "NUM_THREADS=ALL_CPUS",
    ]
    shape = grid.columns, grid.rows, len(raster.bands)
    created = gdal.GetDriverByName("GTiff").Create(str(path), *shape, gdal.GDT_Float32, options)
    with closed_afterwards(created) as file:
        placement = np.array([grid.west, grid.cell_size, 0, grid.north, 0, -grid.cell_size]) / unit
        file.SetGeoTransform(placement.tolist())
        file.SetProjection(raster.frame.crs.toWkt(Qgis.CrsWktVariant.PreferredGdal))
        for index, (values, name) in enumerate(zip(raster.bands, raster.band_names, strict=True)):
            band = file.GetRasterBand(index + 1)
            band.SetDescription(name)
            band.SetNoDataValue(NODATA)
            for top in range(0, grid.rows, _ROWS_AT_A_TIME):
                progress((index + top / grid.rows) / len(raster.bands))
                strip = np.nan_to_num(values[top : top + _ROWS_AT_A_TIME], nan=NODATA)
                band.WriteRaster(0, top, grid.columns, len(strip), strip.tobytes())
                band.FlushCache()


def _save_beside(layer: QgsMapLayer, path: Path) -> None:
    layer.setCustomProperty("roadrisk/mark", style_mark(path))
    problem, saved = layer.saveNamedStyle(str(path.with_suffix(".qml")))
    if not saved:
        raise OSError(problem)


def _save_in_database(layer: QgsVectorLayer) -> str:
    """The error message, if any. QGIS 3.44 deprecates the call that 3.40 has."""
    arguments = layer.name(), "RoadRisk", True, ""
    if hasattr(layer, "saveStyleToDatabaseV2"):
        return str(layer.saveStyleToDatabaseV2(*arguments)[1])
    return str(layer.saveStyleToDatabase(*arguments) or "")
