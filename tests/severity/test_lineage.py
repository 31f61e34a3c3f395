"""No outcome becomes a factor, and the report says which crashes it is about."""

import json
from pathlib import Path

import pytest
from severity.cases import FIELDS, frame, saved

from harness import open_layer, read, refusal, run

TEMPORARY = "TEMPORARY_OUTPUT"
KINDS = ["temporary", "gpkg", "shp"]


def place(kind, folder):
    return TEMPORARY if kind == "temporary" else folder / f"earlier.{kind}"


def given(town):
    return {"INPUT": town["crashes"], "SEVERITY": "severity", "CATEGORICAL": ["light"]}


@pytest.mark.parametrize("kind", KINDS)
def test_a_roads_outcome_is_passed_over_and_refused_by_name(town, tmp_path, kind):
    # With this prefix, no name tells that the fields were made from crashes.
    roads = run(
        "countcrashes",
        ROADS=town["roads"],
        CRASHES=town["crashes"],
        SUBSET="severity = 'fatal'",
        PREFIX="my",
        OUTPUT=place(kind, tmp_path),
    )["OUTPUT"]
    results = run("severityshap", ROADS=roads, **given(town))
    columns = read(results["OUTPUT"]).columns
    assert "road_speed_kmh" in columns and not [name for name in columns if "road_my" in name]
    assert "myratio (worked out from crashes)" in results["log"]
    message = refusal("severityshap", ROADS=roads, ROAD_NUMERIC=["mysubset"], **given(town))
    assert "'mysubset' of ROADS is a count of crashes" in message


def test_no_field_of_a_screening_becomes_a_factor(town):
    counted = run("countcrashes", ROADS=town["roads"], CRASHES=town["crashes"])["OUTPUT"]
    screened = run("screennetwork", INPUT=counted, COUNT="crashes", YEARS=5)["OUTPUT"]
    plain, found = (
        set(read(run("severityshap", ROADS=roads, **given(town))["OUTPUT"]).columns)
        for roads in (town["roads"], screened)
    )
    assert "score" in read(screened) and found == plain


@pytest.mark.parametrize("kind", KINDS)
def test_a_crashs_outcome_is_refused_in_either_layer(tmp_path, kind):
    crashes = saved(frame(1000), tmp_path / "crashes.gpkg")
    earlier = run("severityshap", INPUT=crashes, OUTPUT=place(kind, tmp_path), **FIELDS)["OUTPUT"]
    chosen = FIELDS | {"NUMERIC": ["lift"]}
    message = refusal("severityshap", INPUT=earlier, **chosen)
    assert "'lift' of INPUT is a RoadRisk model's estimate" in message
    other = saved(frame(1000, 1).assign(lift=1.0), tmp_path / "other.gpkg")
    assert "'lift' of TRAINING" in refusal("severityshap", INPUT=other, TRAINING=earlier, **chosen)


def test_a_stored_model_that_uses_an_outcome_still_applies(town, tmp_path):
    roads = run("countcrashes", ROADS=town["roads"], CRASHES=town["crashes"])["OUTPUT"]
    unmarked = saved(read(roads)[["crashes", "geometry"]], tmp_path / "roads.gpkg")
    chosen, path = given(town) | {"ROAD_NUMERIC": ["crashes"]}, tmp_path / "model.json"
    first = run("severityshap", ROADS=unmarked, MODEL_OUTPUT=path, **chosen)
    again = run("severityshap", ROADS=roads, MODEL=path, **chosen)
    assert again["LOG_LOSS"] == first["LOG_LOSS"]
    assert "'crashes' of ROADS is a count of crashes" in again["log"]
    copy = FIELDS | {"CATEGORICAL": [], "NUMERIC": ["road_crashes"]}
    assert "is a count of crashes" in refusal("severityshap", INPUT=again["OUTPUT"], **copy)


def test_the_report_states_source_filter_years_and_losses(town, tmp_path):
    matched = run(
        "countcrashes",
        ROADS=town["roads"],
        CRASHES=town["crashes"],
        FILTER="year >= 2021",
        MAX_DISTANCE=3,
        MATCHED=tmp_path / "matched.gpkg",
    )
    outputs = {"REPORT": tmp_path / "report.html", "SUMMARY": TEMPORARY}
    results = run("severityshap", **given(town) | {"INPUT": matched["MATCHED"]}, **outputs)
    (account,) = json.loads(Path(results["SUMMARY"]).read_text())["counted"].values()
    years = read(town["crashes"]).query("year >= 2021").year
    assert account["years"] == sorted(set(years))
    report, lost = Path(results["REPORT"]).read_text(), len(years) - matched["MATCHED_COUNT"]
    assert lost and f"{lost:,} of {len(years):,} crashes" in report
    assert f"crashes from {account['sources'][0]}" in report and "matched" not in account["sources"]
    assert account["filters"] and "2021" in account["filters"][0]


def test_the_report_tells_training_crashes_from_explained_ones(tmp_path):
    table = frame(2000).assign(year=[2019] * 1500 + [2020] * 500)
    table.loc[1500:1549, "severity"] = None
    path = saved(table, tmp_path / "city.gpkg")
    recent = open_layer(path)
    recent.setSubsetString("year = 2020")
    log = run("severityshap", INPUT=recent, TRAINING=path, SUMMARY=TEMPORARY, **FIELDS)["log"]
    assert "2020, where year" in log and "Counted in TRAINING: crashes from city, 2019" in log
    assert "50 of 500 crashes (10%), scored but not judged" in log
    assert "450 of 2,000 training crashes" in log
