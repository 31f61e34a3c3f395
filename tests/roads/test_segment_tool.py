import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from harness import ORIGIN, lines, memory_layer, open_layer, read, refusal, run

EAST = [(0, 0), (100, 0), (200, 0)]


def segments(layer, **parameters):
    return read(run("segmentroads", INPUT=layer, **parameters)["OUTPUT"])


@pytest.mark.parametrize(
    ("other", "lengths", "components"),
    [
        pytest.param([(100, -50), (100, 0), (100, 70)], [100, 100, 50, 70], 1, id="shared vertex"),
        pytest.param([(60, -50), (60, 70)], [200, 120], 2, id="bridge"),
        pytest.param([(60, 0), (60, 70)], [60, 140, 70], 1, id="T without a vertex"),
        pytest.param([(60, 0.5), (60, 70.5)], [60, 140, 70], 1, id="T within the tolerance"),
        pytest.param([(60, 2), (60, 72)], [200, 70], 2, id="T beyond the tolerance"),
        pytest.param([(199.6, 0), (199.6, 70)], [200, 70], 1, id="no sliver at the end"),
        pytest.param(EAST, [200, 200], 1, id="drawn twice"),
        pytest.param(
            [(200, 0), (300, 0), (300, 30), (260, 30), (260, 0.5)], [200, 60, 139.5], 1, id="loop"
        ),
    ],
)
def test_where_lines_join(other, lengths, components):
    result = segments(lines(EAST, other))
    np.testing.assert_allclose(result.length_m, lengths)
    np.testing.assert_allclose(result.length, lengths)
    assert result.component.max() == components


def test_levels_join_only_at_their_ends():
    over, ramp = [(100, -50), (100, 0), (100, 70)], [(100, 70), (150, 0)]
    assert segments(lines(EAST, over, up=[None, 1]), LEVEL="up").component.tolist() == [1, 2]
    halves = lines(EAST, over[:2], over[1:], up=[0, 1, 1])
    assert segments(halves, LEVEL="up").component.tolist() == [1, 2, 2]
    joined = segments(lines(EAST, over, ramp, up=[0, 1, 1]), LEVEL="up")
    assert joined.component.max() == 1 and joined.length_m[:3].tolist() == [150, 50, 120]


def test_equal_pieces_keep_their_fields():
    result = segments(lines([(0, 0), (12_000, 0)], [(0, 9), (10_000, 9)], name=["a", "b"]))
    assert result.length_m.tolist() == [4000] * 3 + [5000] * 2
    assert result.name.tolist() == list("aaabb")
    assert result.parent_id.tolist() == [1, 1, 1, 2, 2] and result.seg_id.tolist() == [
        1,
        2,
        3,
        4,
        5,
    ]


def test_gaps_are_listed_once_with_their_segments():
    roads = lines(EAST, [(60, 4), (60, 170)], [(210, 0), (400, 0)], [(150, 40), (150, 300)])
    gaps = read(run("segmentroads", INPUT=roads, GAPS="TEMPORARY_OUTPUT")["GAPS"])
    assert gaps.gap_m.tolist() == gaps.length.tolist() == [4, 10]
    assert gaps[["from_seg", "to_seg"]].iloc[0].tolist() == [2, 1] and gaps.separates.all()


def test_heights_measures_and_parts_survive():
    x, y = ORIGIN
    wkt = (
        f"MultiLineStringZM(({x} {y} 0 10, {x} {y} 0 10, {x + 100} {y} 40 30),"
        f"({x} {y + 50} 1 0, {x + 30} {y + 50} 1 5))"
    )
    layer = run("segmentroads", INPUT=memory_layer("MultiLineStringZM", [wkt]), MAX_LENGTH=50)[
        "OUTPUT"
    ]
    ends = [f.geometry().constGet().endPoint() for f in layer.getFeatures()]
    assert [(p.x() - x, p.z(), p.m()) for p in ends] == [(50, 20, 20), (100, 40, 30), (30, 1, 5)]


def test_curves_are_measured_along_the_arc():
    x, y = ORIGIN
    arc = memory_layer(
        "CompoundCurve",
        [f"CompoundCurve(CircularString({x} {y}, {x + 100} {y + 100}, {x + 200} {y}))"],
    )
    np.testing.assert_allclose(segments(arc, MAX_LENGTH=200).length, 50 * np.pi, rtol=1e-4)


def test_roads_without_length_stay_and_are_counted():
    result = run("segmentroads", INPUT=lines(None, EAST, [(5, 5), (5, 5)]))
    table = read(result["OUTPUT"])
    np.testing.assert_array_equal(table.length_m, [np.nan, 200, 0])
    np.testing.assert_array_equal(table.component, [np.nan, 1, np.nan])
    assert "2 roads have no geometry or no length" in result["log"]


@pytest.mark.parametrize(
    ("crs", "wkt", "metres"),
    [
        ("EPSG:4326", "LineString(10 0, 10.1 0)", 11_131.9),
        ("EPSG:4326", "LineString(179.95 0, -179.95 0)", 11_131.9),
        ("EPSG:2263", "LineString(1000000 200000, 1040000 200000)", 12_192.0),
        ("EPSG:3857", "LineString(1000000 8399737.9, 1024000 8399737.9)", 12_030.2),
    ],
)
def test_lengths_are_true_metres_in_any_crs(crs, wkt, metres):
    result = run("segmentroads", INPUT=memory_layer("LineString", [wkt], crs))["OUTPUT"]
    np.testing.assert_allclose(read(result).length_m, [metres / 3] * 3, rtol=2e-3)
    assert open_layer(result).crs().authid() == crs
    assert np.abs(shapely.get_coordinates(read(result).geometry)[:, 0]).min() >= 10


def test_a_limit_in_the_wrong_unit_is_refused():
    roads = lines(*([(0, y), (90_000, y)] for y in range(0, 1200, 10)))
    assert "in metres" in refusal("segmentroads", INPUT=roads, MAX_LENGTH=1)


vertex = st.tuples(st.integers(0, 6), st.integers(0, 6)).map(lambda p: (30 * p[0], 30 * p[1]))
road = st.lists(vertex, min_size=2, max_size=6).filter(lambda line: len(set(line)) > 1)


@given(st.lists(road, min_size=1, max_size=7), st.integers(10, 300))
def test_no_length_is_lost_and_no_piece_is_too_long(roads, limit):
    result = segments(lines(*roads), MAX_LENGTH=limit)
    assert (result.length_m > 0).all() and (result.length_m <= limit).all()
    np.testing.assert_allclose(result.length, result.length_m, atol=1e-5)
    totals = result.groupby("parent_id")[["length_m", "len_share"]].sum()
    np.testing.assert_allclose(totals.length_m, [shapely.LineString(r).length for r in roads])
    np.testing.assert_allclose(totals.len_share, 1)


def junctions(layer, **parameters):
    result = run("segmentroads", INPUT=layer, JUNCTIONS="TEMPORARY_OUTPUT", **parameters)
    return read(result["JUNCTIONS"])


def test_junctions_have_their_legs_and_entering_traffic():
    crossing, side = [(100, -50), (100, 0), (100, 70)], [(160, 0), (160, 70)]
    bridge, onward = [(40, -50), (40, 50)], [(200, 0), (300, 0)]
    roads = lines(EAST, crossing, side, bridge, onward, aadt=[9000, 2000, None, 500, 9000])
    found = junctions(roads, AADT="aadt")
    expected = [[4, 11_000, 9000, 2000], [3, np.nan, np.nan, np.nan]]
    np.testing.assert_array_equal(found[["legs", "entering", "major", "minor"]], expected)
    places = shapely.get_coordinates(found.geometry) - ORIGIN
    np.testing.assert_allclose(places, [(100, 0), (160, 0)], atol=1e-6)


def test_a_crossing_of_a_divided_road_is_one_junction():
    ways = [[(0, y), (100, y), (200, y)] for y in (0, 20)]
    roads = lines(*ways, [(100, -90), (100, 0), (100, 20), (100, 90)], aadt=[4000, 4000, 1000])
    assert junctions(roads, AADT="aadt")[["legs", "entering"]].to_numpy().tolist() == [[6, 9000]]
    assert junctions(roads, JUNCTION_SPAN=10).legs.tolist() == [4, 4]


def test_lines_drawn_twice_make_no_junction():
    onward = [(200, 0), (300, 0)]
    assert junctions(lines(EAST, EAST, onward, onward[::-1])).empty
