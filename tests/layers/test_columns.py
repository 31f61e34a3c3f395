"""Reading and writing in columns gives what going feature by feature gives."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from osgeo import gdal
from qgis.core import (
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsField,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate, QDateTime, QMetaType, Qt

from roadrisk.roadrisk_qgis.layers import batches, features
from roadrisk.roadrisk_qgis.layers.batches import FileTable
from roadrisk.roadrisk_qgis.layers.reading import Input, read_layer
from roadrisk.roadrisk_qgis.models.progress import SILENT

from harness import lines, open_layer, points, read, run

Type = QMetaType.Type
MOMENTS = ["2020-01-31T23:30:00", "2021-06-01T00:00:00Z", "2019-03-04T05:06:07.250+02:00"]
VALUES = {
    Type.Int: st.integers(-(2**31) + 2, 2**31 - 2),
    Type.LongLong: st.integers(-(2**50), 2**50),
    Type.Double: st.integers(-(10**9), 10**9).map(lambda n: n / 64),
    Type.Bool: st.booleans(),
    Type.QString: st.text("aŁ道 '", max_size=5) | st.just("long " * 40 + "text"),
    Type.QDate: st.integers(-20_000, 20_000).map(QDate(1970, 1, 1).addDays),
}
if int(gdal.VersionInfo()) >= 3_11_00_00:
    VALUES[Type.QDateTime] = st.sampled_from(MOMENTS).map(
        lambda text: QDateTime.fromString(text, Qt.DateFormat.ISODateWithMs)
    )
ROWS = st.lists(st.tuples(*(st.none() | one for one in VALUES.values())), min_size=3, max_size=9)


def saved(rows, path):
    layer = QgsVectorLayer("MultiLineStringZ?crs=EPSG:32633", "roads", "memory")
    layer.dataProvider().addAttributes([QgsField(f"f{n}", kind) for n, kind in enumerate(VALUES)])
    layer.updateFields()
    for number, row in enumerate(rows):
        feature, y = QgsFeature(layer.fields()), 5_500_000 + 100 * number
        feature.setAttributes(list(row))
        if number != 1 or path.suffix == ".fgb":
            parts = [f"(500000 {y} 1, 500100 {y} 2)", f"(500200 {y} 1, 500300 {y} 2)"]
            wkt = f"MultiLineStringZ({','.join(parts[: 1 + number % 2])})"
            feature.setGeometry(QgsGeometry.fromWkt(wkt))
        layer.dataProvider().addFeature(feature)
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = QgsVectorFileWriter.driverForExtension(path.suffix)
    options.fileEncoding = "UTF-8"
    context = QgsCoordinateTransformContext()
    assert not QgsVectorFileWriter.writeAsVectorFormatV3(layer, str(path), context, options)[0]
    return open_layer(path)


def results_of(roads, folder):
    """All that the outputs hold, as SQLite and as QGIS see it."""
    folder.mkdir()
    crashes = points([(1, 1), (5, 201), (9, 199), (0, 5000)], kind=["a", None, "b", "c"])
    crashes = run(
        "countcrashes", ROADS=roads, CRASHES=crashes, MATCHED=folder / "in.gpkg", PREFIX="p"
    )
    outputs = {"OUTPUT": folder / "counts.gpkg", "MATCHED": folder / "matched.gpkg"}
    run("countcrashes", ROADS=roads, CRASHES=crashes["MATCHED"], SUBSET="kind = 'a'", **outputs)
    run("segmentroads", INPUT=roads, MAX_LENGTH=40, OUTPUT=folder / "segments.gpkg")
    seen = {}
    for name in ("counts", "matched", "segments"):
        with closing(sqlite3.connect(folder / f"{name}.gpkg")) as database:
            seen[f"{name} schema"] = database.execute(f"PRAGMA table_info({name})").fetchall()
            seen[f"{name} index"] = database.execute(f"SELECT * FROM rtree_{name}_geom").fetchall()
        layer = open_layer(folder / f"{name}.gpkg")
        seen[name] = [
            (f.id(), f.attributes(), f.geometry().isEmpty() or f.geometry().asWkt())
            for f in layer.getFeatures()
        ]
        seen[f"{name} fields"] = [(f.name(), f.alias(), f.comment()) for f in layer.fields()]
    return seen


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".fgb", ".gdb"])
@settings(max_examples=4)
@given(rows=ROWS, filtered=st.booleans())
def test_both_ways_give_the_same(suffix, rows, filtered):
    if suffix in (".fgb", ".gdb") and int(gdal.VersionInfo()) < 3_11_00_00:
        pytest.skip("These store a date with a time, which this GDAL cannot give in columns")
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        for module, size in ((batches, "_ROWS_AT_ONCE"), (features, "_TYPED_AT_ONCE")):
            patch.setattr(module, size, 4)
        roads, context = saved(rows, Path(name, f"roads{suffix}")), QgsProcessingContext()
        if filtered:
            assert roads.setSubsetString("f0 IS NULL OR f0 <> -2147483647")
        file, source = FileTable.of(roads), QgsProcessingFeatureSource(roads, context)
        assert file is not None
        one, other = (
            read_layer(Input(source, "roads", file=way), context, SILENT, roads.fields().names())
            for way in (file, None)
        )
        assert one.ids.tolist() == other.ids.tolist() and one.has_key == other.has_key
        for field, column in one.columns.items():
            assert list(column.values) == list(other.columns[field].values), field
        assert one.data.geom_equals(other.data).sum() == one.data.geometry.notna().sum() > 1

        in_columns = results_of(roads, Path(name, "columns"))
        patch.setattr(FileTable, "of", lambda layer: None)
        for key, by_feature in results_of(roads, Path(name, "features")).items():
            assert in_columns[key] == by_feature, key


def test_unsaved_edits_and_virtual_fields_are_seen(tmp_path):
    roads = saved([(1, *[None] * (len(VALUES) - 1))] * 3, tmp_path / "roads.gpkg")
    roads.startEditing()
    roads.changeAttributeValue(1, 1, 77)
    assert read(run("segmentroads", INPUT=roads, OUTPUT=tmp_path / "a.gpkg")["OUTPUT"]).f0[0] == 77
    roads.rollBack()
    roads.addExpressionField("f0 + 1", QgsField("more", Type.Int))
    assert read(run("segmentroads", INPUT=roads, OUTPUT=tmp_path / "b.gpkg")["OUTPUT"]).more[0] == 2


@pytest.mark.parametrize(("encoding", "read_as"), [("windows-1250", "Łódź"), ("UTF-8", "\ufffd")])
def test_a_shapefile_is_read_in_the_encoding_that_qgis_shows(encoding, read_as, tmp_path):
    read(lines([(0, 0), (9, 0)], town=["Lodz"])).to_file(tmp_path / "roads.shp")
    table = tmp_path / "roads.dbf"
    table.write_bytes(table.read_bytes().replace(b"Lodz", "Łódź".encode("cp1250")))
    (tmp_path / "roads.cpg").unlink()
    roads = open_layer(tmp_path / "roads.shp")
    roads.setProviderEncoding(encoding)
    run("segmentroads", INPUT=roads, OUTPUT=tmp_path / "a.gpkg")
    with closing(sqlite3.connect(tmp_path / "a.gpkg")) as database:
        assert database.execute("SELECT town FROM a").fetchone()[0].startswith(read_as)
