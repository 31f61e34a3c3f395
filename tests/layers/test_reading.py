import pytest
from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
)

from harness import lines, points, read, run

ROADS = [(0, 0), (100, 0)], [(0, 500), (100, 500)]


@pytest.fixture
def context(qgis_new_project):
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    return context


def test_selections_and_filters_are_honoured(context):
    roads, crashes = lines(*ROADS, name=["a", "b"]), points([(5, 500)] * 3, year=[1, 2, 2])
    context.project().addMapLayer(roads)
    roads.selectByIds([2])
    crashes.setSubsetString("year = 2")
    selected = QgsProcessingFeatureSourceDefinition(roads.id(), True)
    result = read(run("countcrashes", context=context, ROADS=selected, CRASHES=crashes)["OUTPUT"])
    assert result[["name", "crashes"]].to_numpy().tolist() == [["b", 2]]


def test_invalid_geometry_does_not_abort_as_the_desktop_would(context):
    context.setInvalidGeometryCheck(Qgis.InvalidGeometryCheck.AbortOnInvalid)
    roads = lines(ROADS[0], [(7, 7), (7, 7)])
    assert run("segmentroads", context=context, INPUT=roads)["SEGMENT_COUNT"] == 2


def test_a_csv_as_it_is(tmp_path):
    rows = ["X;Y;Cost", "500010;5500000;1,5", ";;", "500020;5500000;2"]
    (tmp_path / "crashes.csv").write_text("\n".join(rows))
    uri = f"{(tmp_path / 'crashes.csv').as_uri()}?delimiter=;&xField=X&yField=Y&crs=EPSG:32633"
    crashes = QgsVectorLayer(uri, "crashes", "delimitedtext")
    result = read(
        run("countcrashes", ROADS=lines(*ROADS), CRASHES=crashes, WEIGHT="cost")["OUTPUT"]
    )
    assert result.weighted.tolist() == [3.5, 0]
