from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pykrige import OrdinaryKriging, variogram_models
from scipy.spatial.distance import cdist

from roadrisk.roadrisk_qgis.models.design import Covariate
from roadrisk.roadrisk_qgis.models.kriging import local
from roadrisk.roadrisk_qgis.models.kriging.observations import Observations
from roadrisk.roadrisk_qgis.models.kriging.regression_kriging import (
    KrigingSettings,
    fit_regression_kriging,
)
from roadrisk.roadrisk_qgis.models.kriging.validation import Signal
from roadrisk.roadrisk_qgis.models.kriging.variogram import (
    FixedParameters,
    Variogram,
    VariogramModel,
)
from roadrisk.roadrisk_qgis.models.places import midpoints
from roadrisk.roadrisk_qgis.models.simulation.region import simulate_region

FIXED = KrigingSettings(
    select=False, model=VariogramModel.EXPONENTIAL, fixed=FixedParameters(0.2, 1.0, 400.0)
)


def gaussian_case(seed, size, reach=400.0, nugget=0.2):
    """Observations with one covariate, and their truth."""
    random = np.random.default_rng(seed)
    points, slope = random.uniform(0, 2000, (size, 2)), random.normal(size=size)
    factor = np.linalg.cholesky(np.exp(-3 * cdist(points, points) / reach))
    truth = 0.7 * slope + factor @ random.normal(size=size)
    values = truth + random.normal(0, nugget**0.5, size)
    return Observations("z", points, values, covariates=(Covariate("slope", slope),)), truth


def test_models_are_the_papers_formulas():
    h = np.linspace(0, 30, 3001)
    spherical = 1 - variogram_models.spherical_variogram_model([1, 1, 0], h)
    np.testing.assert_allclose(VariogramModel.SPHERICAL.correlation(h), spherical, atol=1e-14)
    np.testing.assert_allclose(
        VariogramModel.EXPONENTIAL.correlation(h), np.exp(-3 * h), atol=1e-13
    )
    np.testing.assert_allclose(
        VariogramModel.GAUSSIAN.correlation(h), np.exp(-3 * h**2), atol=1e-13
    )


@given(
    st.integers(0, 10**6), st.sampled_from(VariogramModel), st.integers(1, 35), st.integers(1, 140)
)
def test_kernel_equals_a_plain_solve(seed, model, count, targets):
    random = np.random.default_rng(seed)
    points, at = random.random((40, 2)), random.random((targets, 2))
    noise, columns = random.uniform(0.01, 1, 40), random.normal(size=(40, 2))
    neighbours = np.array([random.permutation(40)[:count] for _ in at])
    neighbours[random.random(neighbours.shape) < 0.1] = -1
    covariance = Variogram(model, 0, 2.0, 0.6).covariance
    found = local.condition(points, noise, columns, at, neighbours, model.value, 2.0, 0.6)
    for target, rows, kriged, variance in zip(at, neighbours, *found, strict=True):
        rows = rows[rows >= 0]
        near = covariance(cdist(points[rows], [target]))[:, 0]
        among = covariance(cdist(points[rows], points[rows])) + np.diag(noise[rows])
        weights = np.linalg.solve(among, near)
        np.testing.assert_allclose(kriged, weights @ columns[rows], atol=1e-9)
        assert variance == pytest.approx(2 - weights @ near, abs=1e-9)


@pytest.mark.parametrize("model", VariogramModel)
@pytest.mark.parametrize("ordinary", [False, True])
def test_agrees_with_pykrige(model, ordinary):
    observations, _ = gaussian_case(0, 60)
    slope, targets = observations.covariates[0].values, observations.points[:25] + 33
    # The paper's way is ordinary kriging of the residuals of an ordinary regression.
    trend = np.polyval(np.polyfit(slope, observations.values, 1), slope) * ordinary
    fitted = observations if ordinary else replace(observations, covariates=())
    fit = fit_regression_kriging(
        fitted, replace(FIXED, model=model, neighbours=0, ordinary_trend=ordinary)
    )
    ours = fit.predict(targets, fit.sample.design.matrix()[:25])

    reach = (
        400 * 7 / 4 / 3**0.5 if model is VariogramModel.GAUSSIAN else 400
    )  # PyKrige's own convention.
    parameters = {"psill": 1.0, "range": reach, "nugget": 0.2}
    theirs = OrdinaryKriging(
        *observations.points.T, observations.values - trend, model.name.lower(), parameters
    )
    value, variance = theirs.execute("points", *targets.T)
    np.testing.assert_allclose(ours.value, value + trend[:25], atol=1e-8)
    np.testing.assert_allclose(ours.standard_error**2 + 0.2, variance, atol=1e-8)


def test_leave_one_out_equals_really_leaving_out():
    observations, _ = gaussian_case(1, 40)
    settings = replace(FIXED, neighbours=0)
    quick = fit_regression_kriging(observations, settings).leave_one_out_by_row
    for row in range(0, 40, 7):
        values = np.where(np.arange(40) == row, np.nan, observations.values)
        slow = fit_regression_kriging(
            replace(observations, values=values), settings
        ).predict_features()
        assert quick.predicted[row] == pytest.approx(slow.value[row], abs=1e-9)
        assert quick.standard_error[row] ** 2 == pytest.approx(slow.standard_error[row] ** 2 + 0.2)


def test_32_neighbours_are_close_to_all():
    observations, _ = gaussian_case(2, 700)
    near, everything = (
        fit_regression_kriging(observations, replace(FIXED, neighbours=n)) for n in (32, 0)
    )
    ours, exact = near.predict_features(), everything.predict_features()
    assert np.abs((ours.value - exact.value) / exact.standard_error).max() < 0.15
    np.testing.assert_allclose(ours.standard_error, exact.standard_error, rtol=0.01)
    errors = [fit.chosen.leave_one_out.standard_error for fit in (near, everything)]
    np.testing.assert_allclose(*errors, rtol=0.02)


@pytest.mark.parametrize("reach", [120.0, 800.0])
def test_intervals_cover_a_gaussian_truth(reach):
    covered = []
    for seed in range(10):
        observations, truth = gaussian_case(seed, 900, reach, nugget=0.6)
        found = fit_regression_kriging(observations, KrigingSettings()).predict_features()
        covered.append(np.abs(found.value - truth) < 1.96 * found.standard_error)
    assert 0.92 < np.mean(covered) < 0.98


@pytest.mark.parametrize(("segments", "seeds"), [(600, 24), (5000, 6)])
def test_intervals_cover_the_true_share_of_simulated_roads(segments, seeds):
    covered = []
    for seed in range(seeds):
        region = simulate_region(segments, seed=seed)
        roads, crashes = region.roads.columns, region.crashes.columns
        size = np.bincount(crashes["road_id"] - 1, minlength=segments) * 1.0
        wintry = np.bincount(crashes["road_id"] - 1, crashes["surface"] == "wintry", segments)
        covariates = (
            Covariate("aadt", roads["aadt"] * 1.0, True),
            Covariate("snow", roads["snowfall"]),
        )
        places, share = midpoints(region.roads.geometry), wintry / np.where(size, size, np.nan)
        observations = Observations("share", places, share, size, covariates)
        found = fit_regression_kriging(observations, KrigingSettings()).predict_features()
        covered.append(np.abs(found.value - roads["true_ratio"]) < 1.96 * found.standard_error)
    assert 0.92 < np.mean(covered) < 0.98


def test_pure_chance_gives_no_pattern_and_no_hotspots():
    signals, hotspots = [], []
    for seed in range(20):
        random = np.random.default_rng(seed)
        size = random.geometric(0.2, 800) * 1.0
        share = random.binomial(size.astype(int), 0.3) / size
        observations = Observations("share", random.uniform(0, 9000, (800, 2)), share, size)
        fit = fit_regression_kriging(observations, KrigingSettings())
        signals.append(fit.signal)
        hotspots.append(np.mean(fit.predict_features().p_exceed > 0.95))
        assert fit.variogram.sampling == pytest.approx(0.3 * 0.7, rel=0.25)
    assert signals.count(Signal.NONE) >= 18
    assert np.mean(hotspots) < 0.005


@pytest.mark.parametrize("neighbours", [0, 32])
@pytest.mark.parametrize("model", VariogramModel)
def test_coincident_points_with_no_nugget_stay_solvable(model, neighbours):
    observations, _ = gaussian_case(3, 60)
    doubled = Observations(
        "z", np.tile(observations.points, (2, 1)), np.tile(observations.values, 2)
    )
    settings = KrigingSettings(
        model=model, fixed=FixedParameters(0.0, 1.0, 150.0), neighbours=neighbours
    )
    found = fit_regression_kriging(doubled, settings).predict_features()
    np.testing.assert_allclose(found.value, doubled.values, atol=1e-4)


@given(st.integers(0, 10**6), st.integers(12, 80), st.booleans())
def test_any_small_share_data_gives_shares_whatever_the_row_order(seed, count, clumped):
    random = np.random.default_rng(seed)
    points, size = random.uniform(0, 50, (count, 2)), random.integers(1, 9, count)
    points = points.round(-1) if clumped else points
    share = random.binomial(size, 0.02 + 0.96 * (points[:, 0] > 25)) / size

    def predict(rows):
        observations = Observations("share", points[rows], share[rows], size[rows] * 1.0)
        return fit_regression_kriging(observations, KrigingSettings()).predict_features()

    order = random.permutation(count)
    found = predict(np.arange(count))
    assert ((found.value >= 0) & (found.value <= 1) & (found.standard_error > 0)).all()
    np.testing.assert_allclose(predict(order).value, found.value[order], atol=1e-6)
