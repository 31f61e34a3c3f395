"""A layer as plain values that are easy to spoil, and the ways to store it again."""

from dataclasses import dataclass, replace
from xml.sax.saxutils import escape

import numpy as np
import shapely
from pyproj import Transformer
from qgis.core import (
    QgsCoordinateTransformContext,
    QgsVariantUtils,
    QgsVectorFileWriter,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QUrl

from harness import memory_layer, open_layer

ROW = "row_key"
"""A field added to every input, by which to find a feature again in an output."""


@dataclass(frozen=True)
class Data:
    kind: str
    crs: str
    shapes: np.ndarray
    columns: dict
    name: str = "layer"

    @classmethod
    def of(cls, source):
        layer = open_layer(source)
        features = list(layer.getFeatures())
        rows = [feature.attributes() for feature in features]
        columns = {
            name: [None if QgsVariantUtils.isNull(row[index]) else row[index] for row in rows]
            for index, name in enumerate(layer.fields().names())
            if name != "fid"
        }
        blobs = [bytes(feature.geometry().asWkb()) or None for feature in features]
        with np.errstate(invalid="ignore"):
            shapes = shapely.from_wkb(np.array(blobs, dtype=object), on_invalid="ignore")
        kind = QgsWkbTypes.displayString(layer.wkbType()) if layer.isSpatial() else "None"
        return cls(kind, layer.crs().authid() or layer.crs().toWkt(), shapes, columns)

    def __len__(self):
        return len(self.shapes)

    @property
    def is_spatial(self):
        return self.kind != "None"

    def take(self, rows):
        columns = {name: [values[row] for row in rows] for name, values in self.columns.items()}
        return replace(self, shapes=self.shapes[list(rows)], columns=columns)

    def with_column(self, name, values):
        return replace(self, columns=self.columns | {name: list(values)})

    def with_value(self, name, rows, value):
        values = self.columns[name]
        if isinstance(value, float):
            values = [None if old is None else float(old) for old in values]
        elif isinstance(value, str):
            values = [old if old is None else _as_text(old) for old in values]
        return self.with_column(name, [value if i in rows else v for i, v in enumerate(values)])

    def with_shape(self, rows, shape):
        """`shape` is WKT, so that it can be one that Shapely would not build."""
        shapes = self.shapes.copy()
        shapes[list(rows)] = shape
        return replace(self, shapes=shapes)

    def shifted(self, offset, crs):
        if not self.is_spatial:
            return self
        return replace(self, shapes=shapely.transform(self.shapes, lambda xy: xy + offset), crs=crs)

    def projected(self, crs):
        if not self.is_spatial:
            return self
        move = Transformer.from_crs(self.crs, crs, always_xy=True).transform
        shapes = shapely.transform(self.shapes, lambda xy: np.column_stack(move(*xy.T)))
        return replace(self, shapes=shapes, crs=crs)

    def in_memory(self):
        layer = memory_layer(self.kind, self.shapes, crs=self.crs, **self.columns)
        layer.setName(self.name)
        return layer

    def in_file(self, path):
        """A GeoPackage or shapefile; a CSV file of text; or a sheet, with shapes through a VRT."""
        if path.suffix in (".gpkg", ".shp"):
            _write(self.in_memory(), path)
            return str(path)
        table = replace(self, kind="None", shapes=np.full(len(self), None))
        if self.is_spatial:
            table = table.with_column("shape", shapely.to_wkt(self.shapes, -1))
        _write(table.in_memory(), path)
        if not self.is_spatial:
            return str(path)
        if path.suffix == ".csv":
            options = f"type=csv&detectTypes=no&wktField=shape&crs={self.crs}"
            return QgsVectorLayer(
                f"{QUrl.fromLocalFile(str(path)).toString()}?{options}", self.name, "delimitedtext"
            )
        path.with_suffix(".vrt").write_text(
            f'<OGRVRTDataSource><OGRVRTLayer name="{path.stem}">'
            f"<SrcDataSource>{escape(str(path))}</SrcDataSource><LayerSRS>{self.crs}</LayerSRS>"
            f"<GeometryType>wkb{self.kind}</GeometryType>"
            '<GeometryField encoding="WKT" field="shape" reportSrcColumn="false"/>'
            "</OGRVRTLayer></OGRVRTDataSource>"
        )
        return str(path.with_suffix(".vrt"))


def _as_text(value):
    return value.toString("yyyy-MM-dd") if hasattr(value, "toPyDate") else str(value)


def _write(layer, path):
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = QgsVectorFileWriter.driverForExtension(path.suffix)
    options.layerName, options.fileEncoding = path.stem, "UTF-8"
    context = QgsCoordinateTransformContext()
    error, message, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(
        layer, str(path), context, options
    )
    assert not error, message
