"""The built-in engine against exact answers and simulations with a known truth."""

import numpy as np
import pytest
import shapely
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from rates.cases import observations, smooth_field, squares
from scipy import integrate, special, stats

from roadrisk.roadrisk_qgis.models.design import Covariate, Transform
from roadrisk.roadrisk_qgis.models.latent.counts import CountLikelihood
from roadrisk.roadrisk_qgis.models.parsing import Column
from roadrisk.roadrisk_qgis.models.periods import parse_periods
from roadrisk.roadrisk_qgis.models.rates.adjacency import AreaGraph, touching_pairs
from roadrisk.roadrisk_qgis.models.rates.fitting import Family, RateSettings, Spatial, fit_rates

POISSON = RateSettings(Family.POISSON, Spatial.NONE)


def covered(fit, truth):
    truth = truth[fit.rows.source]
    return (fit.expected.low < truth) & (truth < fit.expected.high)


@given(
    st.sampled_from([0, 1, 7, 400]),
    st.floats(-3, 6),
    st.sampled_from([0.01, 0.3, 2.0]),
    st.sampled_from([None, 0.7, 30.0]),
)
def test_quadrature_matches_scipy(count, mean, variance, shape):
    grid = np.linspace(-14, 16, 60_001)
    if shape is None:
        logs = stats.poisson.logpmf(count, np.exp(grid))
    else:
        logs = stats.nbinom.logpmf(count, shape, shape / (shape + np.exp(grid)))
    logs += stats.norm.logpdf(grid, mean, variance**0.5) + np.log(grid[1] - grid[0])
    tilted = CountLikelihood(np.array([count * 1.0]), shape).tilt(
        np.array([mean]), np.array([variance])
    )
    assert tilted.log_integral[0] == pytest.approx(special.logsumexp(logs), abs=2e-3)
    assert tilted.moments()[0][0] == pytest.approx(special.softmax(logs) @ grid, abs=3e-3)


def test_four_crashes_give_the_exact_posterior_and_loo():
    counts, exposure = np.array([0, 1, 0, 3, 0.0]), np.array([1, 2, 1, 3, 0.5])
    fit = fit_rates(observations(counts, exposure), POISSON)
    grid = np.linspace(-12, 4, 16_001)
    rows = stats.poisson.pmf(counts, np.exp(grid)[:, None] * exposure)
    joint = stats.norm.pdf(grid, np.log(4 / 7.5), 2.5) * rows.prod(axis=1)
    below = integrate.cumulative_trapezoid(joint, initial=0) / joint.sum()
    rates = fit.expected.mean / fit.rows.exposure
    assert rates == pytest.approx(np.exp(grid) @ joint / joint.sum(), rel=0.03)
    high = fit.expected.high / fit.rows.exposure
    assert high == pytest.approx(np.exp(np.interp(0.975, below, grid)), rel=0.15)
    loo = np.log(joint.sum() / (joint[:, None] / rows).sum(axis=0)).sum()
    assert fit.chosen.score.elpd_loo == pytest.approx(loo, abs=0.5)


@pytest.mark.parametrize("family", [Family.POISSON, Family.NEGATIVE_BINOMIAL])
def test_regression_matches_statsmodels(family):
    rng = np.random.default_rng(1)
    x, exposure = rng.normal(50, 10, 800), rng.uniform(1, 5, 800)
    counts = rng.poisson(exposure * np.exp(0.02 * x) * rng.gamma(5, 0.2, 800))
    fit = fit_rates(observations(counts, exposure, x=x), RateSettings(family))
    kind = sm.Poisson if family is Family.POISSON else sm.NegativeBinomial
    reference = kind(counts, sm.add_constant(x), exposure=exposure).fit(disp=0, maxiter=200)
    (effect,) = fit.chosen.effects
    assert effect.coefficient.mean == pytest.approx(reference.params[1], abs=reference.bse[1] / 10)
    assert effect.coefficient.sd == pytest.approx(reference.bse[1], rel=0.05)
    assert effect.change == "10 higher"
    assert effect.rate_ratio.mean == pytest.approx(np.exp(10 * reference.params[1]), rel=0.003)
    if family is Family.POISSON:
        assert fit.checks.coverage < 0.9 and fit.checks.dispersion > 2
    else:
        extra = fit.chosen.posterior.hyperparameters["extra_sd"].mean() ** 2
        assert extra == pytest.approx(reference.params[2], rel=0.05)


def test_loo_matches_refitting_without_the_row():
    rng = np.random.default_rng(2)
    counts = rng.poisson(6 * np.exp(0.7 * smooth_field(rng, 6))) * 1.0
    bym2 = RateSettings(Family.POISSON, Spatial.BYM2)
    fit = fit_rates(observations(counts, polygons=squares(6)), bym2)
    for place in (0, 17, 35):
        row = fit.rows.source[place]
        without = np.where(np.arange(36) == row, np.nan, counts)
        forecast = fit_rates(observations(without, polygons=squares(6)), bym2).expected
        assert fit.checks.predicted[place] == pytest.approx(forecast.mean[-1], rel=0.04)
        variance = np.log1p((forecast.sd[-1] / forecast.mean[-1]) ** 2)
        means = forecast.mean[-1] * rng.lognormal(-variance / 2, variance**0.5, 100_000)
        density = np.log(stats.poisson.pmf(counts[row], means).mean())
        assert fit.chosen.score.loo[place] == pytest.approx(density, abs=0.15)


@pytest.mark.parametrize("level", [2, 40])
@pytest.mark.parametrize("kind", ["gamma", "lognormal", "spatial", "panel"])
def test_default_intervals_cover_on_overdispersed_counts(kind, level):
    inside, periods = [], 4 if kind == "panel" else 1
    for seed in range(2 if kind == "panel" else 6):
        rng = np.random.default_rng(seed)
        area, size = np.tile(np.arange(225), periods), 225 * periods
        exposure, x = rng.lognormal(0, 0.6, size), rng.normal(size=size)
        if kind == "gamma":
            extra = rng.gamma(4, 0.25, size)
        else:
            field = 0 if kind == "lognormal" else 0.5 * smooth_field(rng, 15)[area]
            extra = np.exp(field + rng.normal(0, 0.35, size))
        truth = level * exposure * np.exp(0.3 * x) * extra
        time = np.arange(size) // 225 if kind == "panel" else None
        data = observations(rng.poisson(truth), exposure, time, squares(15)[area], x=x)
        fit = fit_rates(data, RateSettings())
        if kind in ("spatial", "panel"):
            assert "BYM2" in fit.chosen.posterior.model.name
        inside.append(covered(fit, truth))
    assert 0.92 <= np.mean(inside) <= 0.98, np.mean(inside)


def test_poisson_is_chosen_only_when_extra_variation_is_ruled_out():
    def chosen(level, rows):
        counts = stats.poisson.ppf((np.arange(rows) + 0.5) / rows, level)
        return fit_rates(observations(counts), RateSettings()).chosen.posterior.model.name

    assert chosen(200, 300) == "Poisson"
    assert chosen(2, 30) == "Negative binomial"


def test_forecasts_of_a_series_widen_and_cover():
    inside = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        level = np.zeros(120)
        for step in range(1, 120):
            level[step] = 0.8 * level[step - 1] + rng.normal(0, 0.15)
        counts = rng.poisson(80 * np.exp(level))
        known = np.where(np.arange(120) < 100, counts, np.nan)
        fit = fit_rates(observations(known, time=np.arange(120)), RateSettings(Family.POISSON))
        low, high = (fit.by_input_row(end)[100:] for end in fit.count_interval())
        inside.append((low <= counts[100:]) & (counts[100:] <= high))
        assert high[-1] / low[-1] > high[0] / low[0]
    assert 0.88 < np.mean(inside) < 0.995


def test_leftover_correlation_is_seen_only_where_the_model_ignores_it():
    rng = np.random.default_rng(3)
    data = observations(
        rng.poisson(10 * np.exp(rng.normal(smooth_field(rng, 12) / 2, 0.2))), polygons=squares(12)
    )
    assert fit_rates(data, RateSettings(spatial=Spatial.NONE)).checks.in_space.matters
    assert not fit_rates(data, RateSettings()).checks.in_space.matters


@settings(max_examples=8)
@given(st.integers(0, 10_000), st.sampled_from([0.3, 5, 1e5]), st.sampled_from([1e-4, 1e7]))
def test_row_order_and_units_do_not_matter(seed, level, unit):
    rng = np.random.default_rng(seed)
    exposure, x, order = rng.lognormal(0, 1, 36), rng.normal(size=36), rng.permutation(36)
    counts = rng.poisson(level * exposure * rng.gamma(3, 1 / 3, 36)) + (np.arange(36) == 0)
    one = fit_rates(observations(counts, exposure, None, squares(6), x=x), RateSettings())
    moved = observations(
        counts[order], exposure[order] * unit, None, squares(6)[order], x=x[order] * unit
    )
    other = fit_rates(moved, RateSettings())
    expected = one.by_input_row(one.expected.mean)[order]
    assert other.by_input_row(other.expected.mean) == pytest.approx(expected, rel=1e-3)
    assert (one.expected.low < one.expected.mean).all()
    assert (one.expected.mean < one.expected.high).all()


def test_queen_neighbours_and_the_scaling_of_each_component():
    far = squares(2, origin=(0, 0))
    far[0] = shapely.buffer(far[0], -0.3, join_style="mitre")  # A gap left by rounding.
    polygons = np.concatenate([[shapely.box(9e5, 0, 9.1e5, 1e3), None], far, squares(3)])
    graph = AreaGraph.of(np.arange(15), touching_pairs(polygons))
    assert graph.component_sizes.tolist() == [9, 4] and graph.pairs.shape[1] == 20 + 6
    assert sorted(graph.area[:2]) == [13, 14]
    laplacian = np.diag(graph.degrees * 1.0)
    laplacian[tuple(graph.pairs)] = laplacian[tuple(graph.pairs[::-1])] = -1
    variances = np.linalg.pinv(laplacian, 1e-10).diagonal()
    assert graph.scaling[[0, 9]] == pytest.approx(list(map(stats.gmean, np.split(variances, [9]))))


def test_automatic_transforms():
    rng = np.random.default_rng(4)
    skewed = rng.lognormal(3, 1, 200)
    assert Covariate.automatic("a", skewed).log
    assert Covariate.automatic("a", np.append(skewed, 0)).transform is Transform.LOG1P
    for values in (rng.normal(9, 3, 200), skewed - 50, (skewed > 90) * 1.0):
        assert Covariate.automatic("a", values).transform is Transform.Z_SCORE


@pytest.mark.parametrize(
    ("labels", "start", "end"),
    [
        ([2019, 2020.0], "2019-01-01", "2020-01-01"),
        (["2019-Q4", "q1 2020"], "2019-10-01", "2020-01-01"),
        (["2019-02", "2019-03", "2019-04"], "2019-02-01", "2019-03-01"),
        ([201912, 202001], "2019-12-01", "2020-01-01"),
        (["Feb 2019", "March 2019"], "2019-02-01", "2019-03-01"),
        (["2020-W01", "2020-W02"], "2019-12-30", "2020-01-06"),
        (["2010/11", "2011/12"], "2010-07-01", "2011-07-01"),
        (["31.01.2019", "01.02.2019", None], "2019-01-31", "2019-02-01"),
    ],
)
def test_periods(labels, start, end):
    periods = parse_periods(Column("period", labels))
    assert (str(periods.starts[0]), str(periods.ends()[0])) == (start, end)


def test_numbered_periods_have_no_dates():
    periods = parse_periods(Column("period", ["10", "9", "2000"]))
    assert periods.time.tolist() == [10, 9, 2000] and periods.ends() is None


def test_areas_of_many_parts_are_neighbours_once_and_not_their_own():
    cells, owner = squares(6), np.random.default_rng(0).integers(12, size=36)
    areas = np.array([shapely.MultiPolygon(list(cells[owner == k])) for k in range(12)] + [None])
    touch = np.triu([shapely.intersects(area, areas) for area in areas], 1)
    assert 0 < touch.sum() < 66
    np.testing.assert_array_equal(touching_pairs(areas), np.nonzero(touch))
