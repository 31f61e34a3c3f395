import json

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from importing.files import write

from roadrisk.roadrisk_qgis.models.roads.graph import build_graph
from roadrisk.roadrisk_qgis.models.roads.routes import chain_routes

from harness import ORIGIN, UTM, lines, memory_layer, points, read, refusal, run

MAIN = [(0, 0), (3000, 0)], [(6000, 0), (3000, 0)], [(6000, 0), (10_000, 0)]
CROSS = [(3000, -5000), (3000, 0), (3000, 5000)]


def corridors(roads, crashes, **parameters):
    result = run("highinjurynetwork", ROADS=roads, CRASHES=crashes, **parameters)
    return read(result["OUTPUT"]), result


@pytest.mark.parametrize("route", [None, "name"])
def test_a_corridor_runs_through_junctions_and_has_no_empty_tails(route):
    crashes = points([(x, 2) for x in range(2050, 4000, 100)] + [(3000, 4000), (9000, 0)])
    roads = lines(*MAIN, CROSS, name=["Main"] * 3 + ["Cross"])
    found, result = corridors(roads, crashes, ROUTE=route)
    assert found.name.tolist() == ["Main" if route else "Corridor 1"]
    np.testing.assert_allclose(found.total_bounds - np.tile(ORIGIN, 2), [2000, 0, 4000, 0])
    np.testing.assert_allclose(found[["length_m", "crashes", "per_km"]], [[2000, 20, 10]])
    np.testing.assert_allclose([result["CRASH_SHARE"], result["ROAD_SHARE"]], [20 / 22, 0.1])


def test_a_named_route_turns_a_corner():
    roads = lines(*MAIN, [(3000, 0), (3000, 5000)], name=["A", "B", "B", "A"])
    crashes = points([(2550, 0), (2900, 0), (3000, 200), (3000, 450)])
    found, _ = corridors(roads, crashes, ROUTE="name")
    assert found.crashes.tolist() == [4] and found.length.sum() == pytest.approx(1000)


def test_weights_and_the_filter_decide():
    crashes = points([(500, 0)] * 3 + [(8000, 0)], cost=[1, 1, 1, 10])
    roads, west = lines(*MAIN), ORIGIN[0]
    assert corridors(roads, crashes)[0].total_bounds[2] < west + 2000
    found, result = corridors(roads, crashes, WEIGHT="cost")
    assert found.total_bounds[0] > west + 6000 and found.weighted.tolist() == [10]
    assert result["CRASH_SHARE"] == pytest.approx(10 / 13)
    assert corridors(roads, crashes, WEIGHT="cost", FILTER="cost < 5")[1]["CRASH_SHARE"] == 1


def test_a_stub_with_one_crash_does_not_lead():
    crashes = points([(10, 500), (5100, 0), (5200, 0)])
    found, _ = corridors(lines(*MAIN, [(0, 500), (20, 500)]), crashes, LENGTH_SHARE=0.5)
    assert found.crashes.tolist() == [2, 1]


def test_crashes_spread_by_chance_are_called_that(tmp_path):
    places = [(x, 0) for x in np.random.default_rng(0).uniform(0, 300_000, 600)]
    roads = lines([(0, 0), (300_000, 0)])
    _, result = corridors(roads, points(places), SUMMARY=tmp_path / "s.json")
    unseen = json.loads((tmp_path / "s.json").read_text())["unseen_share"]
    assert result["CRASH_SHARE"] > 0.2 and unseen == pytest.approx(0.1, abs=0.03)
    assert "little lasting concentration" in result["log"]


def test_row_order_direction_and_crs_do_not_matter(town):
    roads, crashes = read(town["roads"])[::-1], read(town["crashes"])[::-1]
    first, _ = corridors(town["roads"], town["crashes"])
    second, _ = corridors(
        memory_layer("LineString", roads.to_crs(4326).geometry.reverse(), "EPSG:4326"),
        memory_layer("Point", crashes.geometry, "EPSG:32615"),
    )
    assert second.crs.to_epsg() == 4326
    np.testing.assert_allclose(first[["length_m", "crashes"]], second[["length_m", "crashes"]])


def test_berlins_unseen_share_is_near_that_of_the_next_year(data, tmp_path):
    source = f"{data / 'berlin' / 'berlin.gpkg'}|layername="
    roads, crashes = source + "roads", source + "crashes"
    _, result = corridors(
        roads, crashes, ROUTE="str_name", FILTER="UJAHR < 2021", SUMMARY=tmp_path / "s.json"
    )
    later = {"CRASHES": crashes, "FILTER": "UJAHR = 2021"}
    matched = read(run("countcrashes", ROADS=roads, MATCHED="TEMPORARY_OUTPUT", **later)["MATCHED"])
    chosen = shapely.union_all(read(result["OUTPUT"]).geometry)
    share = np.mean(matched.distance(chosen) < matched.match_m + 0.01)
    unseen = json.loads((tmp_path / "s.json").read_text())["unseen_share"]
    assert abs(unseen - share) < 0.015 and share < result["CRASH_SHARE"]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"LENGTH_SHARE": 10}, "write 0.1"),
        ({"STEP": 2000}, "times STEP"),
        ({"WEIGHT": "-1"}, "cannot be negative"),
        ({"WEIGHT": "NULL"}, "weight is unknown"),
        ({"WEIGHT": "0"}, "No crash with a weight"),
        ({"FILTER": "false"}, "No crash with a weight"),
    ],
)
def test_bad_input_is_refused(parameters, message):
    layers = {"ROADS": lines(*MAIN), "CRASHES": points([(5, 0)])}
    assert message in refusal("highinjurynetwork", **layers, **parameters)


vertex = st.tuples(st.integers(0, 5), st.integers(0, 5)).map(lambda p: (70 * p[0], 70 * p[1]))
road = st.lists(vertex, min_size=2, max_size=5).filter(lambda line: len(set(line)) > 1)


@given(st.lists(road, min_size=1, max_size=8))
def test_routes_hold_every_edge_once_and_are_unbroken(roads):
    graph = build_graph(np.array([shapely.LineString(r) for r in roads]), 1)
    routes = chain_routes(graph)
    assert sorted(routes.edge) == list(range(len(graph.start)))
    ends = np.array([graph.from_node, graph.to_node])[:, routes.edge]
    enter, leave = np.where(routes.backward, ends[::-1], ends)
    assert (enter[1:] == leave[:-1])[np.diff(routes.route) == 0].all()


@given(
    st.lists(road, min_size=1, max_size=6),
    st.lists(vertex, max_size=20),
    st.sampled_from([0.2, 1]),
    st.sampled_from([50, 300]),
)
def test_corridors_lie_on_the_roads_and_count_no_crash_twice(roads, places, share, window):
    places = [roads[0][0], *places]
    found, result = corridors(lines(*roads), points(places), LENGTH_SHARE=share, WINDOW=window)
    network = shapely.MultiLineString([ORIGIN + r for r in roads])
    on_roads = sum(network.distance(shapely.Point(ORIGIN + p)) <= 25 for p in places)
    assert found.within(network.buffer(0.01)).all() and (found.crashes > 0).all()
    np.testing.assert_allclose(found.length, found.length_m, atol=0.01)
    assert result["ROAD_SHARE"] == pytest.approx(found.length_m.sum() / network.length)
    assert result["ROAD_SHARE"] <= share + 1e-6 or len(found) == 1
    assert result["CRASH_SHARE"] == pytest.approx(found.crashes.sum() / on_roads)
    assert share < 1 or found.crashes.sum() == on_roads


def test_the_report_says_what_was_counted_from_the_import_on(tmp_path):
    rows = [
        [ORIGIN[0] + 20 * n, ORIGIN[1] + (500 if n < 10 else 2), 2019 + n % 2, 1 + n % 3]
        for n in range(120)
    ]
    table = write(
        tmp_path / "police.csv", [["x", "y", "when", "cost"], *rows, *[["", "", 1, 1]] * 5]
    )
    crashes = run("importcrashes", INPUT=table, X="x", Y="y", CRS=UTM, YEAR="when")["OUTPUT"]
    report = tmp_path / "report.html"
    corridors(lines(*MAIN), crashes, FILTER="cost > 1", WEIGHT="cost", REPORT=report)
    text = report.read_text("utf-8")
    for words in (
        "crashes from police.csv, 2019 and 2020, where cost",
        "each weighted by cost",
        "5 of 125 rows (4%), rejected on import: no coordinates",
        "6 of 80 crashes",
        "Within 25 m",
    ):
        assert words in text
    assert str(tmp_path / "police.csv") not in text
