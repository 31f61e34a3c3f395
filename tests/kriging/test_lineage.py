"""What the three tools that krige a crash field learn from its lineage, and pass on."""

import json

import pytest

from roadrisk.roadrisk_qgis.layers.records import stored_record
from roadrisk.roadrisk_qgis.models.lineage import Lineage, Role

from harness import open_layer, read, refusal, run

every_tool = pytest.mark.parametrize(
    "tool", ["regressionkriging", "networkkriging", "stationarity"]
)


def job(tool, town, layer, **changes):
    own = {"REGIONS": town["areas"]} if tool == "stationarity" else {"CELL_SIZE": 2000}
    return {"INPUT": layer, "VALUE": "ratio", "SAMPLE_SIZE": "crashes"} | own | changes


@pytest.fixture(scope="module")
def counted(town, tmp_path_factory):
    return run(
        "countcrashes",
        ROADS=town["roads"],
        CRASHES=town["crashes"],
        FILTER="severity <> 'fatal'",
        SUBSET="surface = 'wintry'",
        WEIGHT="2",
        MAX_DISTANCE=5,
        OUTPUT=tmp_path_factory.mktemp("counted") / "counts.gpkg",
    )


@pytest.fixture(scope="module")
def pieces(town, tmp_path_factory):
    path = tmp_path_factory.mktemp("pieces") / "pieces.gpkg"
    return run("segmentroads", INPUT=town["counts"], MAX_LENGTH=300, OUTPUT=path)["OUTPUT"]


@every_tool
def test_the_report_and_the_output_tell_what_was_counted(tool, town, counted, tmp_path):
    output = "FEATURES" if tool == "regressionkriging" else "OUTPUT"
    files = {output: tmp_path / "out.gpkg", "SUMMARY": tmp_path / "s.json"}
    result = run(tool, REPORT=tmp_path / "r.html", **job(tool, town, counted["OUTPUT"]), **files)
    told = json.loads((tmp_path / "s.json").read_text("utf-8"))["finding"][-1]
    years = read(town["crashes"]).year
    assert told.count("Counted") == 1 and "crashes from town: crashes" in told
    assert "fatal" in told and "wintry" in told and f"{years.min()} to {years.max()}" in told
    assert "Left out" in told and "Within 5 m" in (tmp_path / "r.html").read_text("utf-8")

    notes = Lineage.from_json(stored_record(open_layer(result[output]))).fields
    estimate = notes["verdict" if tool == "stationarity" else "pred"]
    assert estimate.role is Role.MODEL_OUTCOME and "wintry" in estimate.account.subset


@every_tool
@pytest.mark.parametrize(
    ("field", "message"), [("weighted", "is a weighted total"), ("ratio", "or a ratio")]
)
def test_the_sample_size_must_be_a_count(tool, town, counted, field, message):
    told = refusal(tool, **job(tool, town, counted["OUTPUT"], SAMPLE_SIZE=field))
    assert "SAMPLE_SIZE needs each feature's own count" in told and message in told


@every_tool
@pytest.mark.parametrize(
    ("value", "size", "parameter"),
    [("ratio", None, "VALUE"), ("crashes", None, "VALUE"), ("snowfall", "crashes", "SAMPLE_SIZE")],
)
def test_a_parents_crashes_are_refused_on_its_pieces(tool, town, pieces, value, size, parameter):
    told = refusal(tool, **job(tool, town, pieces, VALUE=value, SAMPLE_SIZE=size))
    assert f"{parameter} needs each feature's own" in told and "copied whole" in told


def test_a_copied_value_that_is_not_of_crashes_is_kriged(town, pieces):
    tool = "regressionkriging"
    assert run(tool, **job(tool, town, pieces, VALUE="snowfall", SAMPLE_SIZE=None))["RMSE"] > 0
