"""Kriging along roads against dense algebra, SciPy's shortest paths and a known truth."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from kriging.valleys import draw_along_roads, simulate_valleys
from scipy import optimize, sparse
from scipy.sparse import csgraph

from roadrisk.roadrisk_qgis.models.design import Covariate
from roadrisk.roadrisk_qgis.models.errors import InputError
from roadrisk.roadrisk_qgis.models.kriging import field_kriging, network_kriging
from roadrisk.roadrisk_qgis.models.kriging.likelihood import log_prior
from roadrisk.roadrisk_qgis.models.kriging.network_kriging import Method, Roads, fit_network_kriging
from roadrisk.roadrisk_qgis.models.kriging.observations import Observations
from roadrisk.roadrisk_qgis.models.kriging.path_kriging import MAX_TOTAL_WEIGHT, checked_weights
from roadrisk.roadrisk_qgis.models.kriging.path_search import Paths
from roadrisk.roadrisk_qgis.models.kriging.regression_kriging import KrigingSettings
from roadrisk.roadrisk_qgis.models.kriging.validation import Lead, Signal
from roadrisk.roadrisk_qgis.models.kriging.variogram import Variogram, VariogramModel
from roadrisk.roadrisk_qgis.models.latent.network_field import NetworkField
from roadrisk.roadrisk_qgis.models.places import midpoints
from roadrisk.roadrisk_qgis.models.simulation.fields import random_field


def fit(streets, values, method=Method.NETWORK_FIELD, sizes=None, covariates=(), **options):
    observations = Observations("value", midpoints(streets), values, sizes, covariates)
    return fit_network_kriging(observations, Roads(streets), method, KrigingSettings(**options))


def observed(rng, truth, noise=0.3):
    return np.where(rng.random(len(truth)) < 0.3, np.nan, rng.normal(truth, noise))


def covered(prediction, truth):
    return np.mean(np.abs(prediction.value - truth) < 1.96 * prediction.standard_error)


def rmse(prediction, truth):
    return np.sqrt(np.mean((prediction.value - truth) ** 2))


def shortest_paths(mesh):
    dense = np.full((mesh.size, mesh.size), np.inf)
    np.minimum.at(dense, (mesh.one, mesh.other), mesh.length)
    graph = sparse.csr_matrix(np.where(np.isinf(dense), 0, dense))
    return csgraph.dijkstra(graph, False, mesh.vertex)[:, mesh.vertex]


def universal_kriging(signal, noise, matrix, values, seen):
    """Every row's value and variance from the textbook's bordered system."""
    border = np.zeros((matrix.shape[1],) * 2)
    total = signal[np.ix_(seen, seen)] + np.diag(noise[seen])
    system = np.block([[total, matrix[seen]], [matrix[seen].T, border]])
    right = np.vstack([signal[seen], matrix.T])
    weights = np.linalg.solve(system, right)
    return values[seen] @ weights[: len(seen)], np.diag(signal) - (weights * right).sum(axis=0)


@pytest.fixture(scope="module")
def small():
    """A grid with loops, a ring, a line drawn twice and an island; sample sizes; a covariate."""
    rng = np.random.default_rng(4)
    grid = simulate_valleys(rng, 110, bridge_blocks=2).geometries
    corner = shapely.get_coordinates(grid[0])[0]
    ring = shapely.LineString(corner - [[0, 0], [300, 0], [300, 300], [0, 300], [0, 0]])
    streets = np.append(grid, [ring, grid[5], shapely.LineString([(0, -900), (400, -900)])])
    sizes, slope = rng.integers(1, 20, len(streets)) * 1.0, rng.normal(size=len(streets))
    truth = draw_along_roads(rng, streets, 2000) + slope
    values = observed(rng, truth, np.sqrt(0.05 + 0.5 / sizes))
    values[-1] = np.nan
    found = fit(streets, values, sizes=sizes, covariates=(Covariate("slope", slope),))
    mesh = Roads(streets).mesh()

    def covariances(variogram):
        precision = NetworkField(mesh).precision(variogram.partial_sill, variogram.range)
        signal = np.linalg.inv(precision.toarray())[np.ix_(mesh.vertex, mesh.vertex)]
        own = 1 / precision.diagonal()[mesh.vertex]
        return signal, variogram.nugget + variogram.sampling / sizes, own

    return found, covariances, np.column_stack([np.ones(len(slope)), slope]), values


def test_the_field_equals_dense_universal_kriging_and_its_leave_one_out(small):
    found, covariances, matrix, values = small
    (signal, noise, own), seen = covariances(found.variogram), np.flatnonzero(~np.isnan(values))
    value, variance = universal_kriging(signal, noise, matrix, values, seen)
    assert found.prediction.value == pytest.approx(value, abs=1e-8)
    ours = found.prediction.standard_error**2 - found.details.allowance
    if_noise = ~np.isnan(values) * own / 2 * (2 * variance / noise - 1).clip(0)
    assert ours == pytest.approx(variance + if_noise, abs=1e-8)
    left_out = found.leave_one_out_by_row
    for row in seen:
        value, variance = universal_kriging(signal, noise, matrix, values, seen[seen != row])
        assert left_out.predicted[row] == pytest.approx(value[row], abs=1e-8)
        ours = left_out.standard_error[row] ** 2
        assert ours == pytest.approx(variance[row] + noise[row], abs=1e-8)


def test_the_field_maximises_the_dense_restricted_likelihood(small):
    found, covariances, matrix, values = small
    seen = ~np.isnan(values)
    x, y = matrix[seen], values[seen]

    def log_likelihood(variogram):
        signal, noise, _ = covariances(
            replace(variogram, partial_sill=variogram.partial_sill or 1e-12)
        )
        inverse = np.linalg.inv((signal + np.diag(noise))[np.ix_(seen, seen)])
        gram = x.T @ inverse @ x
        residuals = y - x @ np.linalg.solve(gram, x.T @ inverse @ y)
        volume = np.linalg.slogdet(inverse)[1] - np.linalg.slogdet(gram)[1]
        return (volume - residuals @ inverse @ residuals) / 2

    def loss(logs):
        variogram = Variogram(VariogramModel.EXPONENTIAL, *np.exp(logs))
        return -log_likelihood(variogram) - log_prior(variogram, found.straight.sample)

    def loss_without_field(logs):
        nugget, sampling = np.exp(logs)
        return -log_likelihood(Variogram(VariogramModel.EXPONENTIAL, nugget, 0, 1000, sampling))

    ours = found.variogram
    logs = np.log([ours.nugget, ours.partial_sill, ours.range, ours.sampling])
    assert loss(logs) < optimize.minimize(loss, logs).fun + 0.05
    gain = log_likelihood(ours) + optimize.minimize(loss_without_field, [0, 0]).fun
    assert found.details.likelihood_gain == pytest.approx(gain, abs=0.05)


@pytest.mark.parametrize("truth_from", ["the network field", "a separate surface for each bank"])
def test_where_rivers_divide_it_beats_straight_lines_and_its_intervals_hold(truth_from):
    ratios, coverages = [], []
    for rng in map(np.random.default_rng, range(3)):
        valleys = simulate_valleys(rng, 3000)
        streets, bank = valleys.geometries, valleys.bank
        truth = draw_along_roads(rng, streets, 6000)
        if truth_from != "the network field":
            elsewhere = np.column_stack([bank % 4 * 15_000, bank // 4 * 9000])
            truth = 0.6 * random_field(rng, 60_000, 6000)(midpoints(streets) + elsewhere)
        found = fit(streets, observed(rng, truth))
        lead = Lead.of(found.leave_one_out, found.straight.chosen.leave_one_out)
        assert lead.log_score > 0 and lead.beyond_noise and found.signal is Signal.CLEAR
        ratios.append(
            rmse(found.prediction, truth) / rmse(found.straight.predict_features(), truth)
        )
        coverages.append(covered(found.prediction, truth))
    assert max(ratios) < 0.9
    assert min(coverages) > 0.92 and max(coverages) < 0.98


@pytest.mark.parametrize(("bank_blocks", "noise"), [(4, 0.3), (50, 0.15)])
def test_intervals_hold_where_the_truth_is_smoother_than_the_field(bank_blocks, noise):
    coverages = []
    for rng in map(np.random.default_rng, range(3)):
        streets = simulate_valleys(rng, 1500, bank_blocks, 10).geometries
        truth = 0.6 * random_field(rng, 20_000, 3000)(midpoints(streets) + 100)
        found = fit(streets, observed(rng, truth, noise), model=VariogramModel.EXPONENTIAL)
        coverages.append(covered(found.prediction, truth))
    assert 0.92 < np.mean(coverages) < 0.99


def test_noise_is_not_taken_for_a_pattern():
    signals = []
    for rng in map(np.random.default_rng, range(10)):
        streets = simulate_valleys(rng, 500).geometries
        found = fit(streets, rng.normal(size=len(streets)))
        signals.append(found.signal)
        assert np.mean(found.prediction.p_exceed > 0.95) < 0.01
    assert signals.count(Signal.NONE) >= 9


def test_one_wild_value_is_not_taken_for_a_pattern():
    rng = np.random.default_rng(1)
    streets = simulate_valleys(rng, 1200, bridge_blocks=12).geometries
    values = rng.normal(size=len(streets))
    values[0], values[1] = np.nan, 1e6
    assert fit(streets, values).signal is Signal.NONE


def test_a_fit_to_sub_regions_gives_the_same_map(monkeypatch):
    rng = np.random.default_rng(6)
    streets = simulate_valleys(rng, 12_000, bridge_blocks=1).geometries
    truth = draw_along_roads(rng, streets, 2000)
    values = observed(rng, truth)
    whole = fit(streets, values, model=VariogramModel.EXPONENTIAL)
    monkeypatch.setattr(field_kriging, "MOST_TO_FIT_WHOLE", 6000)
    parts = fit(streets, values, model=VariogramModel.EXPONENTIAL)
    assert parts.details.values_used < 0.6 * whole.details.values_used
    assert rmse(parts.prediction, truth) < 1.01 * rmse(whole.prediction, truth)
    assert 0.92 < covered(parts.prediction, truth) < 0.98


@pytest.mark.parametrize("method", Method)
def test_row_order_direction_and_units_change_nothing(method):
    rng = np.random.default_rng(7)
    streets = simulate_valleys(rng, 400, bridge_blocks=4).geometries
    values, order = (
        observed(rng, draw_along_roads(rng, streets, 2000)),
        rng.permutation(len(streets)),
    )
    plain = fit(streets, values, method).prediction
    other = fit(shapely.reverse(streets[order]), 1e6 * values[order] - 5e6, method).prediction
    assert (other.value + 5e6) / 1e6 == pytest.approx(plain.value[order], abs=1e-4)
    assert other.p_exceed == pytest.approx(plain.p_exceed[order], abs=1e-4)


@settings(max_examples=15)
@given(st.integers(0, 10_000), st.sampled_from([300.0, 1e9]), st.booleans())
def test_bounded_searches_agree_with_all_pairs_dijkstra(seed, reach, with_own):
    rng = np.random.default_rng(seed)
    streets = simulate_valleys(rng, 80, bridge_blocks=2).geometries
    # The last two cross at their shared midpoint.
    cross = shapely.linestrings([[(-9, 0), (0, 0), (9, 0)], [(0, -9), (0, 0), (0, 9)]])
    cross = shapely.transform(cross, lambda xy: xy - 500)
    streets = np.append(streets[rng.random(len(streets)) < 0.8], cross)
    mesh = Roads(streets).mesh()
    seen = np.append(rng.permutation(len(streets) - 2)[:30], [len(streets) - 2, len(streets) - 1])
    exact, paths = shortest_paths(mesh)[np.ix_(seen, seen)], Paths(mesh, seen)
    rows, metres = paths.nearest(paths.vertex[seen], 6, reach, with_own)
    between = paths.between(rows, metres)
    for source, found in enumerate(rows):
        expected = np.sort(exact[source])[1 - with_own :][:6]
        found = found[found >= 0]
        assert metres[source, : len(found)] == pytest.approx(expected[expected <= reach], abs=0.02)
        assert metres[source, : len(found)] == pytest.approx(exact[source, found], abs=0.02)
        among = between[source, : len(found), : len(found)]
        assert among == pytest.approx(exact[np.ix_(found, found)], abs=0.02)


@pytest.mark.parametrize("model", VariogramModel)
def test_on_one_winding_road_shortest_paths_equal_dense_kriging_by_chainage(model):
    rng = np.random.default_rng(8)
    corners = np.cumsum(np.column_stack([np.full(33, 60.0), rng.choice([-80, 80], 33)]), axis=0)
    streets = shapely.linestrings(np.stack([corners[:-1], corners[1:]], axis=1))
    values = np.sin(np.arange(32) / 9) + rng.normal(0, 0.2, 32)
    found = fit(streets, values, Method.SHORTEST_PATH, model=model)
    variogram, mean = found.variogram, found.coefficients[0].estimate
    assert variogram.model is model and 2 * variogram.range > 3100
    signal = variogram.covariance(100.0 * np.abs(np.arange(32)[:, None] - np.arange(32)))
    kriged = signal @ np.linalg.solve(signal + variogram.nugget * np.eye(32), values - mean)
    assert found.prediction.value == pytest.approx(mean + kriged, abs=1e-8)


@given(
    st.integers(0, 10_000),
    st.sampled_from(list(VariogramModel)),
    st.sampled_from([1e-9, 1e-3, 0.3]),
)
def test_no_system_gives_a_negative_variance_or_a_wild_weight(seed, model, nugget):
    rng = np.random.default_rng(seed)
    metres = shortest_paths(Roads(simulate_valleys(rng, 40, bridge_blocks=1).geometries).mesh())
    variogram = Variogram(model, nugget, 1.0, rng.uniform(300, 5000))
    rows = np.argsort(metres, axis=1)[:, 1:21]
    between = variogram.covariance(metres[rows[:, :, None], rows[:, None]])
    to_target = variogram.covariance(np.take_along_axis(metres, rows, axis=1))
    weights, variances, repaired = checked_weights(
        between, to_target, np.full(rows.shape, nugget), np.full(len(rows), 20), 1.0
    )
    assert (variances > 0).all() and np.abs(weights).sum(axis=1).max() <= MAX_TOTAL_WEIGHT + 1e-9
    assert variances == pytest.approx(1 - (weights * to_target).sum(axis=1), abs=1e-6)
    plain = np.linalg.solve(between + nugget * np.eye(20), to_target[..., None])[..., 0]
    assert weights[~repaired] == pytest.approx(plain[~repaired], abs=1e-6)
    assert repaired[(plain * to_target).sum(axis=1) > 1].all()


def test_a_layer_past_the_limit_is_refused_before_any_work():
    vast = Roads(np.empty(network_kriging.MAX_NETWORK_FEATURES + 1, dtype=object))
    with pytest.raises(InputError, match="the limit is 2,000,000"):
        fit_network_kriging(None, vast, Method.NETWORK_FIELD, KrigingSettings())
