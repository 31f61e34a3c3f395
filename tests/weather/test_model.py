import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pykrige import OrdinaryKriging, UniversalKriging
from scipy.spatial.distance import cdist

from roadrisk.roadrisk_qgis.models.dates import Period
from roadrisk.roadrisk_qgis.models.kriging.variogram import Variogram, VariogramModel
from roadrisk.roadrisk_qgis.models.parsing import Column
from roadrisk.roadrisk_qgis.models.weather.blocks import Blocks
from roadrisk.roadrisk_qgis.models.weather.interpolation import Weather
from roadrisk.roadrisk_qgis.models.weather.stations import ReadingCalendar, Series, Stations
from roadrisk.roadrisk_qgis.models.weather.system import PeriodReadings, System

SHAPE = Variogram(VariogramModel.EXPONENTIAL, 0.1, 0.9, 600.0)


def system_of(points, table, trend=None, shape=SHAPE):
    trend = np.ones((len(points), 1)) if trend is None else trend
    return System(points, trend, shape, PeriodReadings.of(table, trend))


def series_of(points, table, elevations=None):
    names = np.arange(len(points)).astype(str).astype(object)
    return Series("value", names, points, elevations, table, -np.inf, {})


def field_at(rng, points, reach):
    covariance = np.exp(-3 * cdist(points, points) / reach) + 1e-10 * np.eye(len(points))
    return np.linalg.cholesky(covariance) @ rng.normal(size=len(points))


@given(st.integers(0, 10**6), st.sampled_from(VariogramModel), st.booleans(), st.integers(0, 8))
def test_a_day_with_gaps_equals_pykrige_on_the_stations_left(seed, model, drift, gaps):
    rng = np.random.default_rng(seed)
    points, targets = rng.uniform(0, 1000, (2, 20, 2))
    heights, target_heights, values = rng.normal(size=(3, 20))
    values[:gaps] = np.nan
    trend, rows = (
        np.column_stack([np.ones(20), h][: 1 + drift]) for h in (heights, target_heights)
    )
    system = system_of(points, values[None], trend, Variogram(model, 0.1, 0.9, 600.0))
    value, variance = system.predict(*system.weights(Blocks.of_points(targets), rows), 0)

    reach = 600 * 7 / 4 / np.sqrt(3) if model is VariogramModel.GAUSSIAN else 600
    given = *points[gaps:].T, values[gaps:], model.name.lower()
    parameters = {"psill": 0.9, "range": reach, "nugget": 0.1}
    if drift:
        terms = {"drift_terms": ["specified"], "specified_drift": [heights[gaps:]]}
        reference = UniversalKriging(*given, parameters, **terms).execute(
            "points", *targets.T, specified_drift_arrays=[target_heights]
        )
    else:
        reference = OrdinaryKriging(*given, parameters).execute("points", *targets.T)
    np.testing.assert_allclose(value, reference[0], atol=1e-8)
    # PyKrige's variance is that of a new reading, so it includes the nugget.
    np.testing.assert_allclose(variance / system.sills[0] + 0.1, reference[1], atol=1e-8)


def test_gaps_give_the_likelihood_and_leave_one_out_of_the_stations_left():
    rng = np.random.default_rng(0)
    points, values = rng.uniform(0, 1000, (15, 2)), rng.normal(size=(1, 15))
    without = system_of(points[3:], values[:, 3:])
    values[0, :3] = np.nan
    system = system_of(points, values)
    assert system.log_likelihood == pytest.approx(without.log_likelihood)
    errors, variances = system.leave_one_out()
    rest = system_of(points[4:], values[:, 4:])
    weights, variance = rest.weights(Blocks.of_points(points[3:4]), np.ones((1, 1)))
    assert errors[0, 3] == pytest.approx(values[0, 3] - rest.predict(weights, variance, 0)[0][0])
    assert variances[0, 3] == pytest.approx(variance[0] + 0.1) and np.isnan(errors[0, :3]).all()


BOWTIE = shapely.make_valid(shapely.Polygon([(0, 0), (900, 900), (900, 0), (0, 900), (0, -50)]))


@pytest.mark.parametrize(
    "shape",
    [
        shapely.LineString([(0, 0), (900, 100), (200, 800)]),
        shapely.MultiLineString([[(0, 0), (100, 0)], [(900, 0), (900, 900)]]),
        shapely.box(0, 0, 1000, 1000).difference(shapely.box(200, 200, 700, 900)),
        shapely.MultiPolygon([shapely.box(0, 0, 100, 100), shapely.box(600, 600, 900, 900)]),
        shapely.LineString([(0, 0), (1000, 1000)]).buffer(15),
        BOWTIE,
    ],
)
def test_a_block_has_the_mean_and_error_of_a_fine_dense_solve(shape):
    rng = np.random.default_rng(1)
    points = rng.uniform(0, 1000, (25, 2))
    values = field_at(rng, points, 600)
    if shape.area:
        step = np.sqrt(shape.area / 2500)
        x, y = np.meshgrid(*[np.arange(-60, 1060, step)] * 2)
        fine = np.column_stack([x.ravel(), y.ravel()])[shapely.contains_xy(shape, x, y).ravel()]
    else:
        along = (np.arange(1500) + 0.5) / 1500
        fine = shapely.get_coordinates(
            shapely.line_interpolate_point(shape, along, normalized=True)
        )
    left = np.ones((26, 26))
    left[:25, :25], left[25, 25] = SHAPE.covariance(cdist(points, points)) + 0.1 * np.eye(25), 0
    right = np.append(SHAPE.covariance(cdist(points, fine)).mean(axis=1), 1)
    solved = np.linalg.solve(left, right)
    expected = SHAPE.covariance(cdist(fine, fine)).mean() - solved @ right

    blocks = Blocks.of(np.array([shapely.Point(1, 1), shape]), spacing=100 / 6)
    weights, variance = system_of(points, values[None]).weights(blocks, np.ones((2, 1)))
    assert weights[1] @ values == pytest.approx(solved[:25] @ values, abs=0.1 * expected**0.5)
    assert variance[1] ** 0.5 == pytest.approx(expected**0.5, rel=0.04)


def test_degenerate_and_crowded_features_are_blocks_too():
    shapes = [
        shapely.LineString([(5, 5), (5, 5)]),
        shapely.Polygon([(0, 0), (10, 10), (0, 0), (0, 0)]),
        shapely.multipoints(np.linspace((0, 0), (10, 10), 50_000)),
    ]
    blocks = Blocks.of(np.array(shapes), 1.0)
    np.testing.assert_allclose(blocks.means(blocks.points[:, 0]), 5, atol=0.01)
    assert len(blocks.points) < 3000


@pytest.mark.parametrize(("count", "noise", "least"), [(20, 0.3, 0.9), (60, 0.3, 0.92)])
def test_intervals_cover_the_truth_at_points_and_along_lines(count, noise, least):
    rng, covered = np.random.default_rng(count), []
    for _ in range(40):
        stations, targets = rng.uniform(0, 1000, (count, 2)), rng.uniform(0, 1000, (40, 2))
        ends = rng.uniform(0, 1000, (8, 2, 2))
        along = np.linspace(ends[:, 0], ends[:, 1], 81, axis=1)[:, 1::2].reshape(-1, 2)
        truth = field_at(rng, np.vstack([stations, targets, along]), 600)
        weather = Weather.fit(
            series_of(stations, truth[None, :count] + rng.normal(0, noise, count))
        )
        shapes = np.concatenate([shapely.points(targets), shapely.linestrings(ends)])
        value, error = weather.predict(Blocks.of(shapes, weather.spacing / 6), np.zeros(48))[..., 0]
        means = truth[count + 40 :].reshape(8, -1).mean(axis=1)
        covered.append(np.abs(value - np.append(truth[count : count + 40], means)) < 1.96 * error)
    at_points, along_lines = np.mean(np.array(covered)[:, :40]), np.mean(np.array(covered)[:, 40:])
    print(f"{count} stations: {at_points:.1%} at points, {along_lines:.1%} along lines")
    assert least < at_points < 0.98 and least < along_lines < 0.98


def test_noise_is_seldom_called_a_pattern():
    rng = np.random.default_rng(0)
    noise = (series_of(rng.uniform(0, 1000, (30, 2)), rng.normal(size=(1, 30))) for _ in range(30))
    assert sum(Weather.fit(series).has_pattern for series in noise) <= 2


def test_a_large_network_is_fitted_in_tiles():
    rng = np.random.default_rng(0)
    points = rng.uniform(0, 1000, (520, 2))
    weather = Weather.fit(series_of(points, field_at(rng, points, 300)[None]))
    assert 150 < weather.main.fit.chosen.shape.range < 600
    assert weather.leave_one_out(weather.main).measures().rmsse == pytest.approx(1, abs=0.1)


def test_a_station_that_was_off_in_the_cold_is_not_warm_and_30_percent_is_the_limit():
    station, day = (axis.ravel() for axis in np.mgrid[:7, :10])
    values = np.where(day < 3, -20.0, 10.0) + station
    values[(station == 0) & (day < 3)] = values[(station == 1) & (day < 4)] = np.nan
    stations = Stations.group(np.column_stack([station, station * 2.0]), None, station)
    calendar = ReadingCalendar.of(np.datetime64("2020-01-01") + day, Period.WHOLE)
    series = Series.collect("t", Column("t", values.tolist()), stations, calendar, drift=False)
    assert series.dropped == {"feature 1": "40.0% of its readings are missing"}
    np.testing.assert_allclose(series.table[0], [1, 3, 4, 5, 6, 7])
