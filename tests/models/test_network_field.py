"""The network field against its closed forms."""

from itertools import pairwise

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from roadrisk.roadrisk_qgis.models.latent.network_field import Mesh, NetworkField
from roadrisk.roadrisk_qgis.models.roads.graph import build_graph

SILL, RANGE = 1.7, 900.0
KAPPA = 3 / RANGE


def line(*points):
    return shapely.LineString(points)


def covariance(*geometries, levels=None):
    """Between the features' midpoints."""
    mesh = Mesh.of(build_graph(np.array(geometries, dtype=object), 1.0, levels), len(geometries))
    field = NetworkField(mesh)
    prior = field.prior(SILL, RANGE)
    dense = prior.precision.toarray()
    assert prior.log_determinant == pytest.approx(np.linalg.slogdet(dense)[1], abs=1e-8)
    return np.linalg.inv(dense)[np.ix_(mesh.vertex, mesh.vertex)]


def on_circle(distance, length):
    return SILL * np.cosh(KAPPA * (distance - length / 2)) / np.sinh(KAPPA * length / 2)


@given(st.lists(st.floats(5, 2000), min_size=1, max_size=12))
def test_on_a_line_the_covariance_is_exponential_however_it_is_split(lengths):
    ends = np.append(0, np.cumsum(lengths))
    middles = (ends[1:] + ends[:-1]) / 2
    found = covariance(*(line((a, 0), (b, 0)) for a, b in pairwise(ends)))
    expected = SILL * np.exp(-KAPPA * np.abs(middles[:, None] - middles))
    assert found == pytest.approx(expected, abs=1e-8)


def test_a_circle_of_one_two_or_four_lines():
    a, b, c, d = (0, 0), (200, 0), (200, 200), (0, 200)
    assert covariance(line(a, b, c, d, a))[0] == pytest.approx(on_circle(0, 800), abs=1e-8)
    parallel = covariance(line(a, b, c), line(a, d, c))
    assert parallel[0] == pytest.approx(on_circle(np.array([0, 400]), 800), abs=1e-8)
    sides = covariance(line(a, b), line(b, c), line(c, d), line(d, a))
    assert sides[0] == pytest.approx(on_circle(np.arange(4) * 200, 800), abs=1e-8)


def test_a_loop_with_no_vertex_on_it_is_a_circle():
    nothing = np.zeros(1, dtype=np.int64)
    mesh = Mesh(1, nothing, nothing, np.array([800.0]), nothing, nothing + 1)
    precision = NetworkField(mesh).precision(SILL, RANGE)[0, 0]
    assert 1 / precision == pytest.approx(on_circle(0, 800), abs=1e-8)


@pytest.mark.parametrize("arms", [2, 3, 4, 6])
def test_the_centre_of_a_star(arms):
    angles = np.arange(1, arms - 1) * np.pi / (arms - 1)
    # The through road has its midpoint at the centre, and no vertex there: un-noded T junctions.
    sides = [line((0, 0), (500 * np.cos(angle), 500 * np.sin(angle))) for angle in angles]
    found = covariance(line((-300, 0), (300, 0)), *sides)
    assert found[0, 0] == pytest.approx(2 * SILL / arms, abs=1e-8)


def test_a_bridge_joins_nothing():
    found = covariance(line((-300, 0), (300, 0)), line((0, -300), (0, 300)))
    assert found == pytest.approx(SILL * np.eye(2), abs=1e-8)


def test_features_without_length_stand_alone():
    found = covariance(line((5, 0), (5, 0)), line((0, 0), (100, 0)), None)
    assert found == pytest.approx(SILL * np.eye(3), abs=1e-8)


def test_a_multipart_line_is_placed_in_the_middle_of_its_longest_part():
    parts = shapely.MultiLineString([[(0, 500), (50, 500)], [(0, 0), (400, 0)]])
    found = covariance(parts, line((400, 0), (600, 0)))
    assert found[0, 1] == pytest.approx(SILL * np.exp(-KAPPA * 300), abs=1e-8)
