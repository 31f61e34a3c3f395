"""No output replaces what an input reads, however well the input hides it."""

import sqlite3
from contextlib import closing

import pytest
from qgis.core import (
    QgsProcessingException,
    QgsProcessingModelAlgorithm,
    QgsProject,
    QgsVectorLayer,
    QgsVectorLayerJoinInfo,
    QgsVirtualLayerDefinition,
)

from roadrisk.roadrisk_qgis.about import RESOURCES

from harness import files_in, lines, open_layer, points, read, refusal, run

ROADS = [(0, 0), (100, 0)], [(0, 500), (100, 500)]


def saved(destination):
    return run("segmentroads", INPUT=lines(*ROADS, road=[1, 2]), OUTPUT=destination)["OUTPUT"]


def in_project(source, name):
    return QgsProject.instance().addMapLayer(QgsVectorLayer(str(source), name))


def assert_protected(layer, destination, context=None):
    assert layer.isValid() and layer.featureCount() == 2
    message = refusal("segmentroads", INPUT=layer, OUTPUT=destination, context=context)
    assert "would overwrite the input INPUT" in message


def test_the_tables_of_a_geopackages_query_or_view(tmp_path):
    path = tmp_path / "data.gpkg"
    saved(f"{path}|layername=other")
    base = saved(f"{path}|layername=main roads")
    with closing(sqlite3.connect(path)) as database:
        database.execute('CREATE VIEW busy AS SELECT * FROM "main roads"')
    for query in ('SELECT * FROM "main roads"', "select * from busy"):
        layer = QgsVectorLayer(f"{path}|subset={query}", "query")
        assert_protected(layer, base)
    assert run("segmentroads", INPUT=layer, OUTPUT=f"{path}|layername=new")["SEGMENT_COUNT"] == 2


@pytest.mark.parametrize("way", ["by name", "by id", "embedded"])
def test_the_base_of_a_virtual_layer(way, tmp_path, context):
    base, definition = saved(tmp_path / "base.gpkg"), QgsVirtualLayerDefinition()
    if way == "embedded":
        definition.addSource("base", base, "ogr")
    elif way == "by id":
        definition.addSource("base", in_project(base, "Roads").id())
    else:
        in_project(base, "base")
    definition.setQuery("SELECT * FROM base")
    assert_protected(QgsVectorLayer(definition.toString(), "query", "virtual"), base, context)


def test_a_joined_table_and_one_in_an_expression(tmp_path, context):
    table = tmp_path / "traffic.csv"
    table.write_text("road,aadt\n1,500\n2,900\n")
    roads, join = in_project(saved(tmp_path / "roads.gpkg"), "roads"), QgsVectorLayerJoinInfo()
    join.setJoinLayer(in_project(table, "traffic"))
    join.setJoinFieldName("road")
    join.setTargetFieldName("road")
    roads.addJoin(join)
    assert_protected(roads, table, context)
    inputs = {"ROADS": lines(*ROADS), "CRASHES": points([(1, 1)]), "context": context}
    weight = "aggregate('traffic', 'count', 1)"
    assert "WEIGHT refers to" in refusal("countcrashes", **inputs, WEIGHT=weight, OUTPUT=table)


def test_the_source_of_a_vrt_a_geodatabase_and_a_shapefiles_part(tmp_path):
    base, vrt = saved(tmp_path / "base.shp"), tmp_path / "roads.vrt"
    vrt.write_text(
        '<OGRVRTDataSource><OGRVRTLayer name="base"><SrcDataSource relativeToVRT="1">base.shp'
        "</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>"
    )
    assert_protected(open_layer(vrt), base)
    assert_protected(open_layer(f"{tmp_path}|layername=base"), base)
    assert_protected(open_layer(base), tmp_path / "base.dbf")
    assert_protected(open_layer(saved(tmp_path / "a.gdb")), tmp_path / "a.gdb")


def test_a_layer_that_is_being_edited(tmp_path, context):
    path = saved(tmp_path / "result.gpkg")
    in_project(path, "Result").startEditing()
    message = refusal("segmentroads", INPUT=lines(*ROADS), OUTPUT=path, context=context)
    assert "'Result', which is being edited" in message


def test_the_inputs_of_a_copied_model(town, tmp_path):
    import processing
    from framework.model_cases import model_inputs

    roads = tmp_path / "roads.gpkg"
    read(town["roads"]).drop(columns="fid").to_file(roads)
    model, before = QgsProcessingModelAlgorithm(), files_in(tmp_path)
    model.fromFile(str(RESOURCES / "models" / "networkscreening.model3"))
    outputs = [definition.name() for definition in model.destinationParameterDefinitions()]
    parameters = model_inputs(town)["networkscreening"] | {"roads": str(roads)}
    parameters |= dict.fromkeys(outputs, "TEMPORARY_OUTPUT")
    sink = next(d.name() for d in model.destinationParameterDefinitions() if d.type() == "sink")
    with pytest.raises(QgsProcessingException, match="overwrite the input roads of the model"):
        processing.run(model, parameters | {sink: str(roads)})
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    ("source", "provider"),
    [
        ('{} key=\'id\' table="public"."t" (geom)', "postgres"),
        ("{} key='id' table=\"(SELECT * FROM public.t WHERE id > 0)\" (geom)", "postgres"),
        ("PG:{}|layername=t", "ogr"),
        ("PG:{}|layername=public.t", "ogr"),
        ("PG:{}", "ogr"),
    ],
)
def test_a_postgis_table(source, provider, server):
    saved(server.table("t"))
    assert_protected(
        QgsVectorLayer(source.format(server.connection), "t", provider), server.table("t")
    )
    assert server.ask("SELECT count(*) FROM t") == [(2,)]


def test_the_table_under_a_postgis_view(server):
    saved(server.table("t"))
    server.ask("CREATE VIEW busy AS SELECT * FROM t")
    view = server.table("busy", "key='id'")
    assert "overwrite the input" in refusal("segmentroads", INPUT=view, OUTPUT=server.table("t"))
    assert "used by busy" in refusal("segmentroads", INPUT=lines(*ROADS), OUTPUT=server.table("t"))


def test_the_table_behind_a_postgis_function(server):
    saved(server.table("t"))
    server.ask(
        "CREATE FUNCTION busy() RETURNS TABLE (id int, geom geometry) LANGUAGE plpgsql "
        "AS 'BEGIN RETURN QUERY SELECT t.id, t.geom FROM t; END'"
    )
    source = f"""{server.connection} key='id' table="(SELECT * FROM busy())" (geom)"""
    assert_protected(QgsVectorLayer(source, "busy", "postgres"), server.table("t"))
