"""The area that a point lies in."""

from itertools import permutations

import numpy as np
import pytest
import shapely

from roadrisk.roadrisk_qgis.models import areas as module
from roadrisk.roadrisk_qgis.models.areas import area_of_points


def shapes(*geometries):
    return np.array(geometries, dtype=object)


def test_points_outside_in_holes_and_without_a_place_have_no_area():
    ring = shapely.box(0, 0, 30, 30) - shapely.box(10, 10, 20, 20)
    islands = shapely.box(40, 0, 50, 10) | shapely.box(60, 0, 70, 10)
    places = [(5, 5), (15, 15), (45, 5), (55, 5), (65, 5), (70.005, 5), (70.02, 5)]
    points = shapes(*shapely.points(places), None, shapely.Point())
    found = area_of_points(shapes(None, ring, shapely.Polygon(), islands), points)
    assert found.tolist() == [1, -1, 3, -1, 3, 3, -1, -1, -1]
    assert area_of_points(shapes(), points).tolist() == [-1] * 9
    assert area_of_points(shapes(ring), shapes()).tolist() == []


def test_borders_and_overlaps_do_not_depend_on_row_order():
    west, east = shapely.box(0, 0, 10, 10), shapely.box(10, 0, 20, 10)
    inner = shapely.box(14, 4, 16, 6)
    points = shapely.points([(10, 5), (10.005, 5), (10.02, 5), (15, 5)])
    for order in permutations([west, east, inner]):
        areas = shapes(*order)
        assert areas[area_of_points(areas, points)].tolist() == [west, west, east, inner]
    named = area_of_points(shapes(west, east), points, names=shapes("b", "a"))
    assert named.tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize("seed", range(3))
def test_among_many_points_each_gets_the_area_that_it_gets_alone(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    discs = shapely.buffer(shapely.points(rng.uniform(0, 100, (12, 2))), rng.uniform(0.1, 25, 12))
    holed = shapely.box(0, 0, 60, 60) - shapely.Point(30, 30).buffer(9)
    sliver = shapely.Polygon([(0, 100), (100, 0), (100, 0.01)])
    areas = shapes(*discs[:9], shapely.union_all(discs[9:]), holed, sliver, None, shapely.Polygon())
    borders = shapely.get_coordinates(shapely.segmentize(areas, 1))
    places = np.vstack([rng.uniform(-50, 150, (20_000, 2)), borders])
    points = shapes(None, *shapely.points(places + rng.normal(0, 0.01, places.shape)), None)
    alone = area_of_points(areas, points)
    monkeypatch.setattr(module, "_MANY_POINTS", 0)
    np.testing.assert_array_equal(area_of_points(areas, points), alone)
    assert len(module._stand_ins(points, shapely.get_parts(areas))[0]) < len(points) / 2
    assert (area_of_points(shapes(None), points) == -1).all()


def test_a_town_within_its_county_keeps_its_points():
    county, town = shapely.box(0, 0, 100, 100), shapely.box(70, 40, 90, 60)
    points = shapely.points([(80, 50), (10, 10)])
    assert area_of_points(shapes(county, town), points, names=shapes("a", "b")).tolist() == [1, 0]
