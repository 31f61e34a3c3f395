"""Running tools on real QGIS, making their inputs and reading their outputs."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import geopandas
import numpy as np
import pandas
import pytest
import shapely
from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsField,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsVariantUtils,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate, QMetaType

UTM = "EPSG:32633"
ORIGIN = np.array([500_000.0, 5_500_000.0])
"""A place where `UTM` is true to scale."""


def _plain(parameters):
    return {k: str(v) if isinstance(v, Path) else v for k, v in parameters.items()}


def run(tool, feedback=None, context=None, **parameters):
    """Through processing.run. OUTPUT is temporary unless given; the result has the "log" too."""
    import processing

    feedback = feedback or QgsProcessingFeedback()
    parameters = {"OUTPUT": "TEMPORARY_OUTPUT"} | _plain(parameters)
    results = processing.run(f"roadrisk:{tool}", parameters, feedback=feedback, context=context)
    return results | {"log": feedback.textLog()}


def refusal(tool, **parameters):
    """The message with which the tool refuses these parameters."""
    with pytest.raises(QgsProcessingException) as caught:
        run(tool, **parameters)
    assert "Traceback" not in str(caught.value), str(caught.value)
    return str(caught.value)


def command_line(tool, parameters):
    arguments = []
    for name, value in parameters.items():
        arguments += [f"{name}={item}" for item in (value if isinstance(value, list) else [value])]
    return ["qgis_process", "--json", "run", f"roadrisk:{tool}", "--", *arguments]


def try_process(tool, **parameters):
    return subprocess.run(command_line(tool, parameters), capture_output=True, text=True)


def run_process(tool, **parameters):
    """Through the real qgis_process. Anything else on stdout would break its JSON."""
    done = try_process(tool, **parameters)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["results"]


def in_desktop(scenario, folder, seconds=1800, **inputs):
    """What a file, or one named as in tests/, returns in the desktop. Pictures go to `folder`."""
    if not shutil.which("xvfb-run"):
        pytest.skip("The desktop tests need xvfb-run")
    scenarios, folder = Path(__file__).resolve().with_name("desktop"), Path(folder)
    if isinstance(scenario, str):
        scenario = scenarios.parent / f"{scenario}.py"
    profile = folder / "profiles" / "default" / "QGIS"
    profile.mkdir(parents=True, exist_ok=True)
    shutil.copy(scenarios.parents[1] / "scripts" / "profile.ini", profile / "QGIS3.ini")
    (folder / "start.py").write_text("import driver\ndriver.start()\n")
    environment = os.environ | {
        "QT_QPA_PLATFORM": "xcb",
        "QGIS_CUSTOM_CONFIG_PATH": str(folder),
        "PYTHONPATH": f"{scenarios}:{os.environ['PYTHONPATH']}",
        "SCENARIO": str(scenario),
        "SCENARIO_FOLDER": str(folder),
        "SCENARIO_INPUTS": json.dumps(_plain(inputs)),
    }
    number = f"--server-num={100 + os.getpid() % 5000}"  # Or parallel tests race for one screen.
    screen = ["xvfb-run", number, "--auto-servernum", "--server-args=-screen 0 1600x1000x24"]
    qgis = ["qgis", "--nologo", "--noversioncheck", "--code", folder / "start.py"]
    done = subprocess.run(
        [*screen, "timeout", str(seconds), *qgis], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    outcome = json.loads((folder / "outcome.json").read_text())
    assert "error" not in outcome, outcome["error"]
    return outcome["seen"]


def memory_layer(kind, geometries, /, crs=UTM, **columns):
    """`geometries` are WKT, Shapely objects or None; field types follow the values."""
    layer = QgsVectorLayer(kind, "test layer", "memory")
    layer.setCrs(QgsCoordinateReferenceSystem(crs))
    columns = {k: v.tolist() if hasattr(v, "tolist") else list(v) for k, v in columns.items()}
    types = {str: QMetaType.Type.QString, int: QMetaType.Type.LongLong, QDate: QMetaType.Type.QDate}
    for name, values in columns.items():
        kind = next((type(value) for value in values if value is not None), float)
        layer.dataProvider().addAttributes([QgsField(name, types.get(kind, QMetaType.Type.Double))])
    layer.updateFields()
    features = []
    for row, geometry in enumerate(geometries):
        feature = QgsFeature(layer.fields())
        feature.setAttributes([values[row] for values in columns.values()])
        if geometry is not None:
            text = geometry if isinstance(geometry, str) else shapely.to_wkt(geometry, -1)
            feature.setGeometry(QgsGeometry.fromWkt(text))
        features.append(feature)
    assert layer.dataProvider().addFeatures(features)[0]
    return layer


def lines(*vertices, **columns):
    """Lines given in metres from `ORIGIN`."""
    shapes = [line and shapely.LineString(ORIGIN + line) for line in vertices]
    return memory_layer("LineString", shapes, **columns)


def points(places, **columns):
    """Points given in metres from `ORIGIN`."""
    shapes = [None if place is None else shapely.Point(ORIGIN + place) for place in places]
    return memory_layer("Point", shapes, **columns)


def open_layer(output):
    layer = output if isinstance(output, QgsVectorLayer) else QgsVectorLayer(str(output), "result")
    assert layer.isValid(), output
    return layer


def renderer_of(output):
    layer = open_layer(output)  # Named, because the renderer dies with its layer.
    return layer.renderer().clone()


def read(output):
    """A vector output, file or memory, as a GeoDataFrame."""
    layer = open_layer(output)
    features = list(layer.getFeatures())
    rows = [[None if QgsVariantUtils.isNull(v) else v for v in f.attributes()] for f in features]
    shapes = shapely.from_wkb([bytes(f.geometry().asWkb()) or None for f in features])
    table = pandas.DataFrame(rows, columns=layer.fields().names())
    return geopandas.GeoDataFrame(table, geometry=shapes, crs=layer.crs().toWkt() or None)


def read_raster(path):
    """The bands with NaN for nodata, and the geotransform."""
    with gdal.ExceptionMgr(), gdal.Open(str(path)) as file:
        shape = file.RasterCount, file.RasterYSize, file.RasterXSize
        bands = np.frombuffer(file.ReadRaster(buf_type=gdal.GDT_Float64)).reshape(shape)
        nodata = file.GetRasterBand(1).GetNoDataValue()
        return np.where(bands == nodata, np.nan, bands), file.GetGeoTransform()


def sample_raster(path, xy):
    bands, (west, size, _, north, _, _) = read_raster(path)
    return bands[
        :, ((north - xy[:, 1]) // size).astype(int), ((xy[:, 0] - west) // size).astype(int)
    ]


def write_raster(path, values, west, north, size, crs=UTM):
    rows, columns = values.shape
    driver = gdal.GetDriverByName("GTiff")
    with gdal.ExceptionMgr(), driver.Create(str(path), columns, rows, 1, gdal.GDT_Float64) as file:
        file.SetGeoTransform([west, size, 0, north, 0, -size])
        file.SetProjection(QgsCoordinateReferenceSystem(crs).toWkt())
        file.GetRasterBand(1).SetNoDataValue(-1e30)
        file.WriteRaster(0, 0, columns, rows, np.nan_to_num(values * 1.0, nan=-1e30).tobytes())
    return str(path)


def files_in(folder):
    """Every file's bytes and every folder, to show that nothing changed."""
    return {p.name: p.read_bytes() if p.is_file() else None for p in Path(folder).rglob("*")}
