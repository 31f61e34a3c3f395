import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from roadrisk.roadrisk_qgis.models.roads.crash_counts import match_crashes

from harness import ORIGIN, lines, memory_layer, points, read, refusal, run

ROADS = [(0, 0), (100, 0)], [(100, 0), (200, 0)], [(0, 500), (100, 500)]
BOTH = {"MATCHED": "TEMPORARY_OUTPUT", "UNMATCHED": "TEMPORARY_OUTPUT"}


def test_counts_and_reasons():
    crashes = points(
        [(10, 3), (20, -25), (150, 1), (50, 26), None, (30, 0)],
        wet=[1, 0, 1, 1, 1, 1],
        year=[2020] * 5 + [1999],
        cost=["2", "0.5", "4", "1", "1", "1"],
        name=list("uvwxyz"),
    )
    result = run(
        "countcrashes",
        ROADS=lines(*ROADS, name=list("abc")),
        CRASHES=crashes,
        FILTER="year > 2000",
        SUBSET="wet = 1",
        WEIGHT="cost",
        **BOTH,
    )
    counts = read(result["OUTPUT"])[["crashes", "subset", "ratio", "weighted"]]
    np.testing.assert_array_equal(counts, [[2, 1, 0.5, 2.5], [1, 1, 1, 4], [0, 0, np.nan, 0]])
    assert (result["MATCHED_COUNT"], result["UNMATCHED_COUNT"]) == (3, 3)
    matched = read(result["MATCHED"])[["name", "road_name", "match_m"]]
    assert matched.to_numpy().tolist() == [["u", "a", 3], ["v", "a", 25], ["w", "b", 1]]
    reasons = ["too far from any road", "no location", "excluded by the filter"]
    assert read(result["UNMATCHED"]).reason.tolist() == reasons


def test_a_tie_counts_once_whatever_the_row_order():
    for roads in (ROADS, ROADS[::-1]):
        counts = read(
            run("countcrashes", ROADS=lines(*roads), CRASHES=points([(100, 5)]))["OUTPUT"]
        )
        assert counts.crashes.sum() == 1 and counts.crashes[roads.index(ROADS[0])] == 1


def test_what_is_unknown_is_null():
    crashes = points([(10, 0), (20, 0), (150, 0)], cost=[None, 1.0, 2.0])
    result = run(
        "countcrashes", ROADS=lines(*ROADS[:2], None), CRASHES=crashes, WEIGHT="cost", PREFIX="n_"
    )
    counts = read(result["OUTPUT"])
    np.testing.assert_array_equal(counts.n_crashes, [2, 1, np.nan])
    np.testing.assert_array_equal(counts.n_weighted, [np.nan, 2, np.nan])
    assert counts.n_ratio.isna().all() and "weight is NULL for 1" in result["log"]


@pytest.mark.parametrize(
    ("other", "ratios"), [("dry", [0.5, np.nan]), (None, [1 / 3, 0])], ids=["unknown", "unticked"]
)
def test_crashes_of_unknown_kind_do_not_make_a_road_look_safe(other, ratios):
    crashes = points([(10, 0), (20, 0), (30, 0), (150, 0)], kind=["ice", other, None, None])
    result = run("countcrashes", ROADS=lines(*ROADS[:2]), CRASHES=crashes, SUBSET="kind = 'ice'")
    counts = read(result["OUTPUT"])
    assert counts.crashes.tolist() == [3, 1] and "subset is NULL" in result["log"]
    np.testing.assert_allclose(counts.ratio, ratios)


def test_crashes_in_another_crs_give_the_same_counts(town):
    crashes = read(town["crashes"]).to_crs(4326)
    moved = memory_layer("Point", crashes.geometry, "EPSG:4326")
    counts = read(run("countcrashes", ROADS=town["roads"], CRASHES=moved)["OUTPUT"])
    assert counts.crashes.equals(read(town["counts"]).crashes)


@pytest.mark.parametrize(
    ("crs", "wkt", "cause"),
    [
        ("EPSG:4326", "Point(49.6526 15.0005)", "axes of one seem swapped"),
        ("EPSG:32633", "Point(5500010 500010)", "axes of one seem swapped"),
        ("EPSG:32632", "Point(500010 5500010)", "CRSs differ"),
        ("EPSG:32633", "Point(15.0005 49.6526)", "look like degrees"),
        ("EPSG:4326", "Point(500010 5500010)", "CRS is probably set wrongly"),
        ("EPSG:32633", "Point(600000 5400000)", "do not overlap"),
    ],
)
def test_layers_that_do_not_overlap_get_the_likely_cause(crs, wkt, cause):
    assert cause in refusal(
        "countcrashes", ROADS=lines(*ROADS), CRASHES=memory_layer("Point", [wkt], crs)
    )


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"SUBSET": "surfce = 'wet'"}, "no field 'surfce'"),
        ({"FILTER": "surface = "}, "not a valid expression"),
        ({"SUBSET": "surface"}, "not true or false"),
        ({"WEIGHT": "surface"}, "feature 1 has 'wet'"),
        ({"WEIGHT": "surface * 2"}, "failed on feature 1"),
        ({"PREFIX": "a%]"}, "PREFIX"),
    ],
)
def test_bad_expressions_are_refused(parameters, message):
    crashes = points([(5, 0)], surface=["wet"])
    assert message in refusal("countcrashes", ROADS=lines(*ROADS), CRASHES=crashes, **parameters)


place = st.tuples(st.integers(0, 8), st.integers(0, 8)).map(lambda p: (20 * p[0], 20 * p[1]))


@given(
    st.lists(st.lists(place, min_size=2, max_size=3), min_size=1, max_size=6),
    st.lists(place | st.none(), max_size=25),
    st.sampled_from([0, 20, 25, 130]),
)
def test_each_crash_is_counted_once_on_a_nearest_road(roads, places, reach):
    places = [roads[0][0], *places]
    result = run(
        "countcrashes", ROADS=lines(*roads), CRASHES=points(places), MAX_DISTANCE=reach, **BOTH
    )
    matched, shapes = read(result["MATCHED"]), [shapely.LineString(ORIGIN + r) for r in roads]
    nearest = [min(shapely.distance(shapely.Point(ORIGIN + p), shapes)) for p in places if p]
    np.testing.assert_allclose(
        matched.match_m, [d for d in nearest if d <= reach + 1e-6], atol=1e-3
    )
    assert read(result["OUTPUT"]).crashes.sum() == len(matched) == result["MATCHED_COUNT"]
    assert len(read(result["UNMATCHED"])) == len(places) - len(matched) == result["UNMATCHED_COUNT"]


@given(
    st.lists(st.lists(place, min_size=2, max_size=3), min_size=1, max_size=5),
    st.lists(place | st.none(), max_size=4),
    st.lists(st.tuples(place | st.none(), st.integers(0, 3)), max_size=25),
    st.sampled_from([0, 20, 30, 130]),
)
def test_no_crash_is_lost_or_counted_twice_with_junctions(roads, corners, crashes, radius):
    corners = [roads[0][0], *corners]
    places, kept = zip((roads[0][0], 1), *crashes, strict=True)
    result = run(
        "countcrashes",
        ROADS=lines(*roads),
        CRASHES=points(places, kept=kept, bit=[2**row for row in range(len(places))]),
        JUNCTIONS=points(corners),
        JUNCTION_RADIUS=radius,
        FILTER="kept > 0",
        WEIGHT="bit",
        JUNCTION_OUTPUT="TEMPORARY_OUTPUT",
        **BOTH,
    )
    on_roads, at_junctions = read(result["OUTPUT"]), read(result["JUNCTION_OUTPUT"])
    matched, unmatched = read(result["MATCHED"]), read(result["UNMATCHED"])
    # Each crash weighs its own power of two, so a total tells which crashes are in it.
    near = [
        2**row
        for row, place in enumerate(places)
        if place and kept[row] and min(math.dist(place, c) for c in corners if c) <= radius
    ]
    assert at_junctions.weighted.sum() == sum(near) == matched.bit[matched.junc_fid.notna()].sum()
    assert on_roads.weighted.sum() == matched.bit[matched.match_fid.notna()].sum()
    assert on_roads.weighted.sum() + sum(near) + unmatched.bit.sum() == 2 ** len(places) - 1
    assert at_junctions.crashes.sum() == len(near) == result["AT_JUNCTION_COUNT"]
    assert on_roads.crashes.sum() + len(near) == len(matched) == result["MATCHED_COUNT"]
    assert len(unmatched) == len(places) - len(matched) == result["UNMATCHED_COUNT"]


def test_dissolved_roads_are_searched_part_by_part(monkeypatch):
    """Or each crash would be measured against every line of its road."""
    streets = [shapely.LineString([(x, 0), (x, 50)]) for x in range(0, 20_000, 100)]
    roads = np.array([shapely.MultiLineString(streets[k::2]) for k in (0, 1)])
    crashes, measured = shapely.points([(x + 3, 9) for x in range(0, 15_100, 100)]), []
    distance = shapely.distance

    def counting(points, lines):
        measured.append(shapely.get_num_coordinates(lines).sum())
        return distance(points, lines)

    monkeypatch.setattr(shapely, "distance", counting)
    matches = match_crashes(roads, crashes, 25)
    assert np.bincount(matches.road).tolist() == [76, 75] and (matches.distance == 3).all()
    assert sum(measured) == 2 * len(crashes)
