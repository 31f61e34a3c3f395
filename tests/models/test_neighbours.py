import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from roadrisk.roadrisk_qgis.models.neighbours import PointTree


@given(st.integers(0, 10**6), st.integers(1, 400), st.integers(1, 40), st.booleans(), st.booleans())
def test_finds_what_brute_force_finds(seed, size, count, on_lattice, limited):
    random = np.random.default_rng(seed)
    points, targets = random.normal(0, 3, (size, 2)), random.normal(0, 4, (60, 2))
    if on_lattice:
        points, targets = points.round(), targets.round()
    before = random.integers(0, size + 1, 60) if limited else np.full(60, size)
    found = PointTree(points).nearest(targets, count, before if limited else None)
    for row, distances, limit in zip(found, cdist(targets, points), before, strict=True):
        row = row[row >= 0]
        assert len(set(row)) == len(row) and (row < limit).all()
        np.testing.assert_allclose(np.sort(distances[row]), np.sort(distances[:limit])[:count])
