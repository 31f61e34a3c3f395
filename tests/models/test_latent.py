"""The sparse solver against dense linear algebra."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, optimize, sparse, stats
from threadpoolctl import threadpool_info, threadpool_limits

from roadrisk.roadrisk_qgis.models.blas import one_blas_thread
from roadrisk.roadrisk_qgis.models.errors import Cancelled, InputError
from roadrisk.roadrisk_qgis.models.latent import sparse_ldl
from roadrisk.roadrisk_qgis.models.latent.model import LatentModel, Prior
from roadrisk.roadrisk_qgis.models.latent.search import maximise
from roadrisk.roadrisk_qgis.models.latent.sparse_ldl import NotPositiveDefinite, Pattern
from roadrisk.roadrisk_qgis.models.progress import Progress


def positive_definite(rng, size, density=0.1):
    root = rng.normal(size=(size, size)) * (rng.uniform(size=(size, size)) < density)
    return sparse.csc_matrix(root @ root.T + np.eye(size))


def factorised(matrix):
    pattern = Pattern(matrix.shape[0], *matrix.nonzero())
    return pattern, pattern.factorise(pattern.values_of(matrix))


def random_walk(size):
    steps = np.diff(np.eye(size), axis=0)
    return steps.T @ steps


@given(st.integers(0, 10_000), st.integers(1, 60), st.sampled_from([0, 0.03, 0.1, 1]))
def test_a_factor_agrees_with_the_dense_inverse(seed, size, density):
    rng = np.random.default_rng(seed)
    matrix = positive_definite(rng, size, density)
    pattern, factor = factorised(matrix)
    pattern.factorise(3 * pattern.values_of(matrix))
    inverse, right = np.linalg.inv(matrix.toarray()), rng.normal(size=(size, 3))
    assert factor.log_determinant == pytest.approx(-np.linalg.slogdet(inverse)[1], abs=1e-9)
    assert factor.solve(right) == pytest.approx(inverse @ right, abs=1e-10)
    expected = inverse[pattern.rows, pattern.columns]
    assert factor.selected_inverse() == pytest.approx(expected, abs=1e-10)


def test_the_selected_inverse_goes_in_steps_that_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(sparse_ldl, "_WORK_PER_STEP", 300)
    matrix = positive_definite(np.random.default_rng(1), 50)
    pattern, factor = factorised(matrix)
    expected = np.linalg.inv(matrix.toarray())[pattern.rows, pattern.columns]
    assert factor.selected_inverse() == pytest.approx(expected, abs=1e-10)

    def cancel_halfway(fraction):
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        factor.selected_inverse(Progress(cancel_halfway))


def test_a_matrix_that_is_not_positive_definite_is_refused():
    singular = sparse.csc_matrix(np.ones((2, 2)))
    with pytest.raises(NotPositiveDefinite):
        factorised(singular)
    pattern, _ = factorised(singular + sparse.eye(2))
    for matrix in (singular, singular - 0.5 * sparse.eye(2)):
        with pytest.raises(NotPositiveDefinite):
            pattern.factorise(pattern.values_of(matrix))


def test_the_normal_marginal_likelihood_is_the_multivariate_normal_density():
    rng = np.random.default_rng(2)
    precision = positive_definite(rng, 20)
    design = rng.normal(size=(30, 20)) * (rng.uniform(size=(30, 20)) < 0.1)
    fixed, values, weights = rng.normal(size=(30, 2)), rng.normal(size=30), rng.uniform(1, 3, 30)
    values[25:], weights[25:] = np.nan, 0
    model = LatentModel(sparse.csr_matrix(design), precision, fixed, 0.25, np.array([1.0, -2.0]))
    prior = Prior(precision, np.linalg.slogdet(precision.toarray())[1])
    fit = model.fit_normal(prior, values, weights)

    mean = fixed @ [1.0, -2.0]
    signal = design @ np.linalg.inv(precision.toarray()) @ design.T + 4 * fixed @ fixed.T
    total = signal[:25, :25] + np.diag(1 / weights[:25])
    gain = signal[:, :25] @ np.linalg.inv(total)
    density = stats.multivariate_normal(mean[:25], total).logpdf(values[:25])
    assert fit.log_marginal == pytest.approx(density, abs=1e-9)
    assert fit.predictor == pytest.approx(mean + gain @ (values - mean)[:25], abs=1e-9)
    variances = np.diag(signal - gain @ signal[:25])
    assert fit.covariance.predictor_variances() == pytest.approx(variances, abs=1e-9)


def test_counts_with_two_intrinsic_effects_agree_with_a_dense_laplace_approximation():
    rng = np.random.default_rng(3)
    area, period = np.divmod(np.arange(40), 5)
    design = np.hstack([np.eye(8)[area], np.eye(5)[period]])
    fixed = np.column_stack([np.ones(40), rng.normal(size=40)])
    precision = linalg.block_diag(2 * random_walk(8), 5 * random_walk(5))
    constraints = linalg.block_diag(np.ones(8), np.ones(5))
    counts = rng.poisson(np.exp(5 + 0.5 * fixed[:, 1] + rng.normal(size=8)[area]))

    def poisson(eta):
        return float(counts @ eta - np.exp(eta).sum()), counts - np.exp(eta), np.exp(eta)

    structure = sparse.csc_matrix(precision)
    model = LatentModel(sparse.csr_matrix(design), structure, fixed, constraints=constraints)
    fit = model.fit(Prior(structure, 0.0), poisson)

    basis = linalg.block_diag(linalg.null_space(constraints), np.eye(2))
    rows = np.hstack([design, fixed]) @ basis
    penalty = basis.T @ linalg.block_diag(precision, np.zeros((2, 2))) @ basis

    def curvature(free):
        return rows.T @ (np.exp(rows @ free)[:, None] * rows) + penalty

    start = np.linalg.lstsq(rows, np.log(counts), rcond=None)[0]
    mode = optimize.root(lambda f: rows.T @ poisson(rows @ f)[1] - penalty @ f, start, tol=1e-13).x
    covariance = basis @ np.linalg.inv(curvature(mode)) @ basis.T
    volume = np.linalg.slogdet(curvature(mode))[1]
    marginal = poisson(rows @ mode)[0] - mode @ penalty @ mode / 2 - volume / 2
    assert fit.state == pytest.approx(basis @ mode, abs=1e-6)
    assert fit.log_marginal == pytest.approx(marginal, abs=1e-5)
    found = fit.covariance
    assert found.times(np.eye(15)) == pytest.approx(covariance, abs=1e-8)
    assert found.of_coefficients == pytest.approx(covariance[13:, 13:], abs=1e-8)
    variances = np.diag(rows @ np.linalg.inv(curvature(mode)) @ rows.T)
    assert found.predictor_variances() == pytest.approx(variances, abs=1e-8)
    draws = found.draw(rng, 100_000)
    assert constraints @ draws[:13, :10] == pytest.approx(0, abs=1e-10)
    assert np.cov(draws) == pytest.approx(covariance, abs=0.02 * covariance.max())


def test_an_intrinsic_prior_has_the_variances_of_its_pseudo_inverse():
    walk = random_walk(12)
    structure = sparse.csc_matrix(walk)
    model = LatentModel(sparse.eye(12), structure, constraints=np.ones((1, 12)))
    prior = model.covariance(structure, np.zeros(12))
    assert prior.predictor_variances() == pytest.approx(np.diag(np.linalg.pinv(walk)))
    assert prior.log_determinant == pytest.approx(np.log(np.linalg.eigvalsh(walk)[1:]).sum())
    assert prior.draw(np.random.default_rng(0), 100_000).var(axis=1) == pytest.approx(
        prior.predictor_variances(), rel=0.02
    )


def test_the_search_finds_a_mode_with_its_covariance_and_keeps_to_bounds():
    covariance, mode = np.array([[0.04, 0.05], [0.05, 0.09]]), np.array([2.0, -3.0])
    density, wide = stats.multivariate_normal(mode, covariance).logpdf, np.full(2, 10.0)
    best = maximise(density, np.zeros(2), -wide, wide, "It")
    assert best.point == pytest.approx(mode, abs=1e-6)
    assert best.covariance == pytest.approx(covariance, abs=1e-6)
    bounded = maximise(density, np.zeros(2), -wide, np.array([1.0, 10.0]), "It")
    assert bounded.point == pytest.approx([1, -4.25], abs=1e-6)


@pytest.mark.parametrize("objective", [lambda point: point[0], lambda point: np.nan])
def test_a_search_that_finds_no_mode_is_an_error(objective):
    with pytest.raises(InputError, match="The slope did not converge"):
        maximise(objective, np.zeros(1), np.array([-1e6]), np.array([1e6]), "The slope")


def test_the_blas_limit_lasts_until_the_last_of_two_fits_ends():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, "blas"):
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}
