"""The one empirical variogram, against its definition."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

from roadrisk.roadrisk_qgis.models.kriging.empirical import (
    LAGS,
    EmpiricalVariogram,
    empirical_variogram,
    lag_totals,
    residual_table,
)
from roadrisk.roadrisk_qgis.models.progress import SILENT


@pytest.mark.parametrize("listed", [False, True])
def test_places_and_listed_pairs_give_the_weighted_mean_of_each_lag(listed):
    random = np.random.default_rng(0)
    places, (residuals, weights, noise) = random.random((200, 2)), random.random((3, 200))
    near = pdist(places) <= 0.5
    apart, (i, j) = pdist(places)[near], (ends[near] for ends in np.triu_indices(200, 1))
    table = residual_table(residuals, weights, noise)
    if listed:
        found = EmpiricalVariogram.of_totals(lag_totals(table, i, j, apart, 0.5, LAGS))
    else:
        found = empirical_variogram(places, table, 0.5, SILENT)

    both = weights[i] * weights[j]
    halves = ((residuals[i] - residuals[j]) ** 2 - noise[i] - noise[j]) / 2
    terms = [np.ones(len(i)), both, both * apart, both * halves]
    pairs, weight, distance, half = stats.binned_statistic(apart, terms, "sum", LAGS, (0, 0.5))[0]
    np.testing.assert_allclose(found.pairs, pairs)
    np.testing.assert_allclose(found.distances, distance / weight)
    np.testing.assert_allclose(found.semivariances, half / weight)
