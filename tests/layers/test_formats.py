"""Any fields, in any order and to any format, come back with their values."""

import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate

from roadrisk.roadrisk_qgis.layers.formats import FORMATS

from harness import files_in, lines, open_layer, points, read, refusal, run

ROADS = [(0, 0), (100, 0)], [(0, 500), (100, 500)], [(0, 900), (100, 900)]
SPECIAL = (
    "fid FID ogc_fid OBJECTID objectid id geom geometry SHAPE WKT Name description gml_id xmin"
)
LONG = ["average_daily_traffic", "average_daily_trucks", "x" * 70]
NAMES = st.sampled_from([*SPECIAL.split(), *LONG, "crashes", "select", "Straße", "a b", "2019_n"])
NAMES |= st.text("abcXY_", min_size=1, max_size=12)


def three(values):
    return st.lists(values, min_size=3, max_size=3)


VALUES = st.one_of(
    st.just([1, 2, 3]),
    three(st.integers(-5, 10**9)),
    three(st.integers(0, 10**6).map(lambda n: n / 8)),
    three(st.text("abé,'", min_size=1, max_size=8).map("t{}".format)),
    three(st.integers(0, 9000).map(QDate(2000, 1, 1).addDays)),
)
COLUMNS = st.dictionaries(NAMES, VALUES, min_size=1, max_size=6)
TRAFFIC = {"aadt": [5200, 10, 700], "speed": [50, 30, 80]}
WRITABLE = [suffix for suffix in FORMATS if QgsVectorFileWriter.driverForExtension(suffix)]


def comparable(value):
    """Some formats have only text, or no dates, or no whole numbers."""
    if hasattr(value, "toPyDate") or hasattr(value, "toPyDateTime"):
        return value.toString("yyyy-MM-dd")
    if date := re.match(r"(\d{4})[/-](\d\d)[/-](\d\d)", str(value)):
        return "-".join(date.groups())
    try:
        return float(value)
    except ValueError:
        return value


def check_round_trip(columns, destination, opened=lambda output: output):
    crashes = points([(1, 1), (2, 1), (1, 501)])
    result = run(
        "countcrashes", ROADS=lines(*ROADS, **columns), CRASHES=crashes, OUTPUT=destination
    )
    layer = open_layer(opened(result["OUTPUT"]))
    features = list(layer.getFeatures())
    expected = [*columns.items(), ("crashes", [2, 1, 0])]
    renames = re.findall(r"the field '(.*?)'( of .*?)? is kept as '(.*?)'\.\n", result["log"])
    for position, (name, values) in enumerate(expected):
        is_ours = position == len(columns)
        for old, of_input, new in renames:
            name = new if name == old and not (is_ours and of_input) else name
        index = layer.fields().lookupField(name)
        assert index >= 0, (name, layer.fields().names())
        assert [comparable(f[index]) for f in features] == list(map(comparable, values)), name


@pytest.mark.parametrize("suffix", [*WRITABLE, "into.gpkg", "into.sqlite"])
@settings(max_examples=12)
@given(columns=COLUMNS)
@example(columns=TRAFFIC | {"FID": [1, 2, 3]})
@example(columns={"fid": [4, 7, 9], **TRAFFIC})
@example(columns={"id": [9, 9, 7], "fid": [1, 2, 3], "ogc_fid": [3, 1, 1], "OBJECTID": [5, 5, 1]})
@example(columns={name: [row + 2, 1, 1] for row, name in enumerate(SPECIAL.split())})
def test_fields_come_back_from_a_file(suffix, columns):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"out{suffix}")
        if suffix.startswith("into"):
            run("segmentroads", INPUT=lines(*ROADS), OUTPUT=f"{path}|layername=other")
        check_round_trip(columns, path)


@settings(max_examples=12)
@given(columns=COLUMNS)
@example(columns={name: [row + 2, 1, 1] for row, name in enumerate(SPECIAL.split())})
def test_fields_come_back_from_postgis(_server, columns):
    def opened(output):
        return QgsVectorLayer(output.removeprefix("postgres://"), "result", "postgres")

    check_round_trip(columns, _server.table("fields"), opened)


def test_fields_come_from_postgis(server, tmp_path):
    server.ask(
        "CREATE TABLE roads (id int PRIMARY KEY, fid int, aadt int, "
        "geom geometry(LineString, 32633));"
        "INSERT INTO roads VALUES (7, 1, 5200, 'SRID=32633;LINESTRING(5e5 55e5, 500100 55e5)')"
    )
    result = run("segmentroads", INPUT=server.table("roads"), OUTPUT=tmp_path / "out.gpkg")
    assert read(result["OUTPUT"])[["id", "fid", "aadt"]].values.tolist() == [[7, 1, 5200]]


@pytest.mark.parametrize("suffix", WRITABLE)
def test_a_table_goes_to_any_format_twice(suffix, tmp_path):
    table = tmp_path / "in.csv"
    table.write_text("x,y\n13.1,52.1\n13.2,52.2\n13.3,52.3,too many\n")
    for _ in range(2):
        result = run(
            "importcrashes",
            INPUT=table,
            X="x",
            Y="y",
            CRS="EPSG:4326",
            REJECTED=tmp_path / f"rejected{suffix}",
        )
    assert (tmp_path / f"rejected{suffix}").exists() and len(read(result["REJECTED"])) == 1


def test_a_format_without_fields_is_refused_before_the_work(tmp_path):
    message = refusal("segmentroads", INPUT=lines(*ROADS), OUTPUT=tmp_path / "out.dxf")
    assert "would not keep the result's fields" in message and not files_in(tmp_path)


def test_a_table_never_replaces_part_of_a_shapefile(tmp_path):
    run("segmentroads", INPUT=lines(*ROADS), OUTPUT=tmp_path / "a.shp")
    assert "table of" in refusal("segmentroads", INPUT=lines(*ROADS), OUTPUT=tmp_path / "a.dbf")


def test_mapinfos_zero_for_unknown_is_pointed_out(tmp_path):
    inputs = {"ROADS": lines(*ROADS), "CRASHES": points([(1, 1)]), "SUBSET": "true"}
    assert "no NULL" in run("countcrashes", **inputs, OUTPUT=tmp_path / "a.mif")["log"]


def test_a_destination_without_an_encoding(tmp_path):
    destination = QgsProcessingOutputLayerDefinition(str(tmp_path / "a.shp"))
    destination.createOptions = {"fileEncoding": None}
    result = run("segmentroads", INPUT=lines(ROADS[0], name=["Łódź"]), OUTPUT=destination)
    assert read(result["OUTPUT"])["name"].tolist() == ["Łódź"]


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".mif", ".tab", ".gdb", ".xlsx"])
def test_a_databases_types_keep_their_values_or_the_loss_is_named(suffix, server, tmp_path):
    server.ask(
        "CREATE TABLE roads AS SELECT 1 AS gid, (-123)::numeric(3,0) AS n, "
        "(-12.75)::numeric(4,2) AS grade, 0.75::numeric(2,2) AS part, time '13:14:15' AS hour, "
        "123456789012345::bigint AS big, repeat('é', 200) AS story, NULL::int AS unknown, "
        "'SRID=32633;LINESTRING(5e5 55e5, 500100 55e5)'::geometry(LineString, 32633) AS geom"
    )
    roads = server.table("roads", "key='gid'")
    result = run("segmentroads", INPUT=roads, OUTPUT=tmp_path / f"out{suffix}")
    row = read(result["OUTPUT"]).iloc[0]
    assert [row.n, row.grade, row.part, row.big] == [-123, -12.75, 0.75, 123456789012345]
    assert (row.hour if isinstance(row.hour, str) else row.hour.toString())[:8] == "13:14:15"
    assert row.story == "é" * 200 or ("254 bytes, as in story" in result["log"])
    assert (row.unknown == 0) == ("unknown, as in unknown" in result["log"])


def test_the_dialog_takes_a_layer_of_a_geopackage(tmp_path):
    tool = QgsApplication.processingRegistry().algorithmById("roadrisk:segmentroads")
    output, context = tool.parameterDefinition("OUTPUT"), QgsProcessingContext()
    for name, fine in (("a.gpkg|layername=b", True), ("a.dxf", False)):
        value = QgsProcessingOutputLayerDefinition(str(tmp_path / name))
        assert tool.provider().isSupportedOutputValue(value, output, context)[0] is fine
