from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats
from shares.cases import brazil, disagreement, forecast_quality, simulate

from roadrisk.roadrisk_qgis.models.bayes.stan import Sampling
from roadrisk.roadrisk_qgis.models.design import Covariate
from roadrisk.roadrisk_qgis.models.progress import SILENT
from roadrisk.roadrisk_qgis.models.shares.built_in import approximate, left_out
from roadrisk.roadrisk_qgis.models.shares.fit import ShareSettings, fit_shares
from roadrisk.roadrisk_qgis.models.shares.gaussian import Solution
from roadrisk.roadrisk_qgis.models.shares.multinomial import tilt
from roadrisk.roadrisk_qgis.models.shares.structure import ShareModel
from roadrisk.roadrisk_qgis.models.shares.victims import Victims, prepare


def fit(victims, model=ShareModel.COUNTS, **more):
    return fit_shares(victims, ShareSettings(model, compare=False, **more))


@pytest.mark.parametrize("dispersion", [1, 2.5])
@pytest.mark.parametrize("counts", [(0, 1), (3, 0), (40, 7), (9000, 1200)])
def test_a_rows_integral_matches_scipy(counts, dispersion):
    total = sum(counts)

    def density(ratio):
        share, size = special.expit(ratio), total / max(dispersion - 1, 1e-9)
        one, two = (
            stats.binom(total, share),
            stats.betabinom(total, size * share, size * (1 - share)),
        )
        return (two if dispersion > 1 else one).pmf(counts[1]) * stats.norm.pdf(ratio, -1.5, 0.7)

    grid = np.linspace(-6, 3, 5001)
    exact = integrate.trapezoid(density(grid), grid)
    arguments = np.array(counts, float)[:, None], np.array([[-1.5]]), np.array([[[0.49]]])
    tilted = tilt(*arguments, dispersion)
    assert tilted.log_probability[0] == pytest.approx(np.log(exact), abs=1e-3)
    mean = integrate.trapezoid(grid * density(grid), grid) / exact
    assert tilted.mean[0, 0] == pytest.approx(mean, abs=1e-3)


def test_the_block_solver_matches_one_dense_covariance():
    layout = prepare(simulate(0, areas=5, periods=4)[0], ShareModel.COUNTS).layout(
        ShareModel.COUNTS
    )
    observed, structure, rows = approximate(layout, SILENT).observed, layout.structure, layout.rows

    def covariance(hyper):
        by_column, by_ratio = map(np.linalg.inv, structure.coefficient_precisions())
        in_time = structure.time_correlation(hyper)[0][np.ix_(rows.step, rows.step)]
        alike = {"row": np.eye(20), "area": rows.area[:, None] == rows.area, "time": in_time}
        total = sum(np.kron(structure.covariance(hyper, k), among) for k, among in alike.items())
        total += np.einsum("jki,il->jikl", observed.noise, np.eye(20)).reshape(40, 40)
        return total + np.kron(by_ratio, rows.matrix @ by_column @ rows.matrix.T)

    def dense(hyper):
        normal = stats.multivariate_normal(cov=covariance(hyper))
        return normal.logpdf(observed.values.ravel()) + structure.log_prior(hyper)[0]

    hyper = structure.start() + np.linspace(-0.5, 0.8, 10)
    solution, other = Solution(layout, observed, hyper), Solution(layout, observed, hyper + 0.3)
    rise = other.log_posterior - solution.log_posterior
    assert rise == pytest.approx(dense(hyper + 0.3) - dense(hyper))
    slopes = [(dense(hyper + step) - dense(hyper - step)) / 2e-4 for step in 1e-4 * np.eye(10)]
    np.testing.assert_allclose(solution.gradient(), slopes, atol=1e-5)
    own, whole = np.arange(40) % 20 == 7, covariance(hyper)
    expected = whole[own][:, ~own] @ np.linalg.solve(
        whole[~own][:, ~own], observed.values.flat[~own]
    )
    np.testing.assert_allclose(left_out(solution, observed)[0][:, 7], expected)


@pytest.mark.parametrize("model", ShareModel)
def test_known_coefficients_and_shares_are_recovered(model):
    errors, inside = [], []
    for seed in range(8):
        victims, beta, shares = simulate(seed, model, areas=80, periods=20)
        found = fit(victims, model)
        errors.append((found.coefficients.mean - beta) / found.coefficients.sd)
        rows = found.shares.rows
        inside.append((rows.low[:-1] <= shares) & (shares <= rows.high[:-1]))
        assert found.coefficients.sd[:, 1].max() < 0.02
        np.testing.assert_allclose(rows.mean[:-1].sum(axis=0), 1, atol=1e-12)
    assert 0.7 < np.sqrt(np.mean(np.square(errors))) < 1.3
    assert (0.88 if model is ShareModel.INDEPENDENT else 0.93) < np.mean(inside) < 0.985


@pytest.mark.parametrize(
    ("model", "shape"),
    [
        (ShareModel.COUNTS, {}),
        (ShareModel.COUNTS, {"victims": 5, "areas": 40, "periods": 1, "classes": 2, "sd": 0.6}),
        (ShareModel.COUNTS, {"victims": 2, "areas": 30, "periods": 5, "sd": 0.5}),
        (ShareModel.INDEPENDENT, {}),
        (ShareModel.SHARED, {"classes": 4}),
    ],
)
def test_the_engines_agree(model, shape):
    victims = simulate(8, model, **shape)[0]
    ours, stan = fit(victims, model), fit(victims, model, sampling=Sampling())
    for name, (distances, widths) in disagreement(ours, stan).items():
        assert distances.max() < (
            0.3 if name == "hyper" and model is ShareModel.COUNTS else 0.15
        ), name
        assert 0.9 < np.median(widths) < 1.1 or name == "hyper", name
    assert ours.dic == pytest.approx(stan.dic, abs=4)


def test_dic_and_leave_one_out_of_model_1_match_least_squares():
    victims = simulate(1, ShareModel.INDEPENDENT, areas=50, periods=10)[0]
    found = fit(victims, ShareModel.INDEPENDENT)
    rows, own = found.posterior.layout.rows, found.compared[0]
    squares = np.linalg.lstsq(rows.matrix, rows.log_ratios().T, rcond=None)[1]
    aic = 500 * (np.log(2 * np.pi * squares / 500) + 1) + 2 * 4
    np.testing.assert_allclose(own.dic_by_ratio, aic, atol=0.6)
    assert own.elpd_loo == pytest.approx(-aic.sum() / 2, abs=1.5)


def test_dic_of_model_2_matches_drawn_shared_effects():
    found = fit(simulate(2, ShareModel.SHARED)[0], ShareModel.SHARED)
    posterior = found.posterior
    rows, sds = posterior.layout.rows, np.exp(posterior.hyper[:2, None])
    mu = posterior.mu(rows)
    mu += posterior.own_effects(np.arange(len(rows)), mu)
    y, typical = rows.log_ratios()[:, :, None], (sds**-2).mean(axis=2, keepdims=True) ** -0.5
    mean = -2 * stats.norm.logpdf(y, mu, sds).sum(axis=1).mean(axis=1)
    at_mean = -2 * stats.norm.logpdf(y, mu.mean(axis=2, keepdims=True), typical).sum(axis=(1, 2))
    np.testing.assert_allclose(found.compared[0].dic_by_ratio, 2 * mean - at_mean, atol=2)


def test_victims_who_share_crashes_do_not_make_areas_stand_out():
    rng, area = np.random.default_rng(0), np.repeat(np.arange(100), 16)
    crashes = 1 + rng.poisson(rng.lognormal(2.5, 1.2, 100)[area])
    counts = 3.0 * rng.multinomial(crashes, [0.6, 0.3, 0.1]).T
    found = fit(Victims("abc", counts, area=area))
    assert found.posterior.layout.structure.dispersion == pytest.approx(3, rel=0.25)
    assert (np.abs(found.shares.by_area.p_exceed - 0.5) > 0.45).sum() <= 2


def test_the_reference_class_does_not_change_the_count_model():
    victims = simulate(3, areas=80, periods=20)[0]
    one, other = fit(victims).shares.rows, fit(replace(victims, reference=2)).shares.rows
    assert (np.abs(one.mean - other.mean) / one.sd).max() < 0.2


@settings(max_examples=6)
@given(st.integers(0, 1000), st.sampled_from([2, 3, 6]), st.sampled_from([1, 30, 10**6]))
def test_any_table_gives_shares_that_add_up_whatever_its_order(seed, classes, victims):
    counts = simulate(seed, areas=12, periods=1, victims=victims, classes=classes)[0].counts
    counts[:, 0] += 1
    order, names = np.random.default_rng(seed).permutation(12), list("abcdef"[:classes])
    model = ShareModel.COUNTS if classes < 6 else ShareModel.SHARED
    one, other = (
        fit(Victims(names, table), model).shares.rows for table in (counts, counts[:, order])
    )
    np.testing.assert_allclose(one.mean[:-1].sum(axis=0), 1)
    assert ((one.low <= one.high) & (one.low >= 0) & (one.high <= 1)).all()
    np.testing.assert_allclose(one.low[:, order], other.low, rtol=1e-4)


def test_an_effect_in_percentage_points_is_the_difference_of_the_shares():
    rng, wet = np.random.default_rng(0), np.arange(1600) % 2
    counts = rng.multinomial(500, np.array([[0.7, 0.25, 0.05], [0.6, 0.3, 0.1]])[wet]).T * 1.0
    for values in (wet * 1.0, np.array(["dry", "wet"], dtype=object)[wet]):
        (effect,) = fit(Victims("abc", counts, covariates=[Covariate("x", values)])).effects
        np.testing.assert_allclose(effect.points.mean, [-10, 5, 5, 5], atol=0.4)


def test_brazils_2025_is_forecast_better_than_by_model_2(data):
    victims, counts = brazil(data, hidden_year=2025)
    ours, paper = (
        forecast_quality(fit(victims, m), counts) for m in (ShareModel.COUNTS, ShareModel.SHARED)
    )
    assert ours["log_score"] > max(paper["log_score"], paper["density_score"]) + 0.5
    assert 0.86 < ours["coverage_90"] < 0.94
