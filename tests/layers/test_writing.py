import shutil

import pyogrio
import pytest
from qgis.core import (
    QgsExpression,
    QgsExpressionContext,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRasterLayer,
    QgsRemappingSinkDefinition,
    QgsRenderContext,
)

from roadrisk.roadrisk_qgis.layers.destinations import ServerTable

from harness import (
    files_in,
    lines,
    memory_layer,
    open_layer,
    points,
    read,
    refusal,
    renderer_of,
    run,
    run_process,
)

ROADS = [(0, 0), (100, 0)], [(0, 500), (100, 500)]
SMALL_MAP = {"VALUE": "ratio", "SAMPLE_SIZE": "crashes", "CELL_SIZE": 1000}


@pytest.fixture
def package(town, tmp_path):
    return shutil.copy(town["roads"].partition("|")[0], tmp_path / "my région.gpkg")


def layers_of(path):
    return set(pyogrio.list_layers(path)[:, 0]) - {"layer_styles"}


@pytest.mark.parametrize(
    ("destination", "name"),
    [
        ("{}", "my région"),
        ("{}|layername=cut", "cut"),
        ("ogr:dbname='{}' table=\"cut\" (geom)", "cut"),
    ],
)
def test_an_existing_geopackage_keeps_its_other_layers(package, destination, name):
    roads = f"{package}|layername=roads"
    before, style = read(roads), renderer_of(roads).dump()
    for limit in (300, 500):  # The second run replaces the first one's layer.
        result = run_process(
            "segmentroads", INPUT=roads, MAX_LENGTH=limit, OUTPUT=destination.format(package)
        )
    assert layers_of(package) == {"roads", "crashes", "stations", "readings", "areas", name}
    assert read(roads).equals(before) and renderer_of(roads).dump() == style
    written = open_layer(result["OUTPUT"])
    assert written.featureCount() == result["SEGMENT_COUNT"] > len(before)
    assert written.renderer().classAttribute() == "component"


def test_an_output_never_replaces_an_input_or_another_output(package, tmp_path):
    roads = f"{package}|layername=roads"
    assert "overwrite the input" in refusal(
        "segmentroads", INPUT=roads, OUTPUT=f"{package}|layername=ROADS"
    )
    same = tmp_path / "both.gpkg"
    assert "each other" in refusal("segmentroads", INPUT=roads, OUTPUT=same, GAPS=same)
    alone = run("segmentroads", INPUT=roads, OUTPUT=tmp_path / "alone.gpkg")["OUTPUT"]
    assert "overwrite the input" in refusal("segmentroads", INPUT=alone, OUTPUT=alone)


def test_two_outputs_share_a_new_geopackage(tmp_path):
    path = tmp_path / "new.gpkg"
    run(
        "segmentroads",
        INPUT=lines(*ROADS),
        OUTPUT=f"{path}|layername=a",
        GAPS=f"{path}|layername=b",
    )
    assert layers_of(path) == {"a", "b"} and set(files_in(tmp_path)) == {"new.gpkg"}


def test_a_spatialite_database_keeps_its_other_tables(tmp_path):
    path = tmp_path / "roads.sqlite"
    for table in ("a", "b"):
        uri = f"spatialite://dbname='{path}' table=\"{table}\" (geom)"
        result = run("segmentroads", INPUT=lines(*ROADS), MAX_LENGTH=50, OUTPUT=uri)
    assert layers_of(path) == {"a", "b"} and len(read(result["OUTPUT"])) == 4


def test_a_raster_never_replaces_a_geopackage(town, package):
    assert "GeoTIFF" in refusal(
        "regressionkriging", INPUT=town["counts"], OUTPUT=package, **SMALL_MAP
    )
    assert len(layers_of(package)) == 5


def test_a_failure_while_writing_leaves_the_old_files(tmp_path):
    inputs = {"ROADS": lines(*ROADS), "OUTPUT": tmp_path / "counts.gpkg"}
    run("countcrashes", CRASHES=points([(1, 1)]), **inputs)
    before = files_in(tmp_path)
    # The counts are written first; then a shapefile refuses a shape of another kind.
    crashes = memory_layer("GeometryCollection", ["GEOMETRYCOLLECTION(POINT(500001 5500099))"])
    message = refusal("countcrashes", CRASHES=crashes, UNMATCHED=tmp_path / "u.shp", **inputs)
    assert "could not be written" in message and files_in(tmp_path) == before


def test_a_missing_folder_is_named(tmp_path):
    assert "no folder" in refusal(
        "segmentroads", INPUT=lines(*ROADS), OUTPUT=tmp_path / "no" / "a.gpkg"
    )


@pytest.mark.parametrize("values", [[7, 7], [9, 3], ["x", "y"]])
def test_a_fid_that_is_no_key_keeps_its_values(tmp_path, values):
    result = run(
        "segmentroads", INPUT=lines(*ROADS, fid=values), MAX_LENGTH=50, OUTPUT=tmp_path / "a.gpkg"
    )
    assert read(result["OUTPUT"]).fid.tolist() == [values[0]] * 2 + [values[1]] * 2


def test_our_name_wins_a_clash():
    roads = lines(*ROADS, CRASHES=[8, 9], CRASHES_src=[1, 2])
    result = run("countcrashes", ROADS=roads, CRASHES=points([(1, 1)]))
    table = read(result["OUTPUT"])
    assert list(table)[:3] == ["CRASHES_src1", "CRASHES_src", "crashes"]
    assert table.iloc[0, :3].tolist() == [8, 1, 1] and "kept as 'CRASHES_src1'" in result["log"]


@pytest.mark.parametrize("file", ["a.gpkg", "a.shp", "a.geojson", "a.fgb", "a.sqlite", None])
def test_the_style_comes_with_the_output_and_draws_every_feature(tmp_path, file):
    output = tmp_path / file if file else "TEMPORARY_OUTPUT"
    roads = lines(*ROADS, None) if file != "a.fgb" else lines(*ROADS)
    result = run(
        "countcrashes", ROADS=roads, CRASHES=points([(1, 1)]), PREFIX="wintry_", OUTPUT=output
    )
    layer = open_layer(result["OUTPUT"])
    assert "Crashes (wintry)" in layer.attributeAliases().values()
    context, renderer, colours = QgsRenderContext(), layer.renderer().clone(), set()
    context.setExpressionContext(QgsExpressionContext(layer.createExpressionContext()))
    renderer.startRender(context, layer.fields())
    tips = []
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        colours.add(renderer.symbolForFeature(feature, context).color().name())
        tips.append(
            QgsExpression.replaceExpressionText(layer.mapTipTemplate(), context.expressionContext())
        )
    renderer.stopRender(context)
    assert len(colours) == layer.featureCount() and "<b>Crashes (wintry):</b> 1" in tips


def test_a_raster_is_styled_but_leaves_another_layers_style_alone(town, tmp_path):
    result = run(
        "regressionkriging", INPUT=town["counts"], OUTPUT=tmp_path / "map.tif", **SMALL_MAP
    )
    layer = QgsRasterLayer(result["OUTPUT"])
    assert layer.renderer().type() == "singlebandpseudocolor"
    run("segmentroads", INPUT=lines(*ROADS), OUTPUT=tmp_path / "roads.shp")
    style = (tmp_path / "roads.qml").read_bytes()
    result = run(
        "regressionkriging", INPUT=town["counts"], OUTPUT=tmp_path / "roads.tif", **SMALL_MAP
    )
    assert (tmp_path / "roads.qml").read_bytes() == style and "without its style" in result["log"]


@pytest.mark.parametrize("destination", ["TEMPORARY_OUTPUT", "{}"])
def test_a_result_loaded_into_the_project_is_the_right_layer_and_styled(
    qgis_new_project, package, destination, monkeypatch
):
    import processing

    monkeypatch.setattr("processing.gui.Postprocessing.iface", None)  # pytest-qgis's is a mock.
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    parameters = {"INPUT": lines(*ROADS), "OUTPUT": destination.format(package)}
    processing.runAndLoadResults("roadrisk:segmentroads", parameters, context=context)
    (layer,) = QgsProject.instance().mapLayers().values()
    assert layer.featureCount() == 2 and layer.renderer().classAttribute() == "component"


@pytest.mark.parametrize(
    ("destination", "same"),
    [
        ('postgres://dbname=\'gis\' host=127.0.0.1 table="public"."roads" (geom)', True),
        ("postgis:service='work' table=\"roads\" (geom)", True),
        ('postgres://dbname=\'gis\' table="results"."roads" (geom)', False),
        ('postgres://dbname=\'gis\' table="public"."segments" (geom)', False),
    ],
)
def test_a_database_table_is_known_however_it_is_spelt(destination, same):
    roads = ServerTable.of("dbname='gis' host=localhost key='id' table=\"public\".\"roads\" (geom)")
    assert ServerTable.of(destination).collides_with(roads) is same


def test_results_are_never_appended_to_an_input(package):
    roads = f"{package}|layername=roads"
    target, mapping = QgsProcessingOutputLayerDefinition(roads), QgsRemappingSinkDefinition()
    mapping.setDestinationFields(open_layer(roads).fields())
    target.setRemappingDefinition(mapping)
    assert "overwrite the input" in refusal("segmentroads", INPUT=roads, OUTPUT=target)
