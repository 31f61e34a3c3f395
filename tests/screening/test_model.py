from dataclasses import replace

import numpy as np
import pytest
import shapely
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from screening.simulated import simulate_danger

from roadrisk.roadrisk_qgis.models.design import Covariate
from roadrisk.roadrisk_qgis.models.errors import InputError
from roadrisk.roadrisk_qgis.models.screening import network_model
from roadrisk.roadrisk_qgis.models.screening.checks import Cure, check_holdout
from roadrisk.roadrisk_qgis.models.screening.functions import FunctionSettings
from roadrisk.roadrisk_qgis.models.screening.screening import ScreeningSettings, screen
from roadrisk.roadrisk_qgis.models.screening.sites import Rows

NETWORK = ScreeningSettings(FunctionSettings())
PLAIN = replace(NETWORK, network=False)


def coverage(result, truth):
    return np.mean((result.low < truth) & (truth < result.high))


def test_each_group_has_the_function_of_statsmodels():
    rows = simulate_danger(1, own=0.5).rows
    groups = np.where(np.arange(len(rows)) % 2, "odd", "even").astype(object)
    groups[:12] = "few"
    result = screen(replace(rows, groups=groups, stated_years=3), PLAIN).functions
    assert [f.group for f in result.functions] == ["even", "odd", "All sites"]
    assert result.small_groups == ["few"]
    for function in result.functions:
        own = (groups == function.group) | (function.group == "All sites")
        matrix = sm.add_constant(np.log([rows.traffic, rows.length / 1000]).T)[own]
        model = sm.NegativeBinomial(rows.counts[own], matrix, exposure=np.full(own.sum(), 3))
        fit = model.fit(method="newton", start_params=[-5, 0.6, 0.8, 0.5], disp=False)
        ours = [row.estimate for row in function.coefficients]
        np.testing.assert_allclose([*ours, function.dispersion], fit.params, atol=1e-3)
        errors = [row.standard_error for row in function.coefficients]
        np.testing.assert_allclose(errors, fit.bse[:3], rtol=0.01)
        assert function.log_likelihood == pytest.approx(fit.llf, abs=1e-3)


@pytest.mark.parametrize("crashes", [0.5, 4, 100])
def test_the_network_model_is_nearer_the_truth_and_its_intervals_cover(crashes):
    danger = simulate_danger(2, crashes=crashes, field=0.6)
    network, truth = screen(danger.rows, NETWORK), danger.true_mean
    assert network.uses_network and 0.93 < coverage(network, truth) < 0.98
    ours, plain = ((m - truth) ** 2 / truth for m in (network.expected, network.empirical_bayes))
    assert ours.mean() < plain.mean()
    assert (truth > network.predicted)[network.p_excess > 0.95].mean() > 0.9
    assert network.expected.sum() == pytest.approx(danger.rows.counts.sum(), rel=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_without_a_pattern_the_answer_is_that_of_empirical_bayes(seed):
    danger = simulate_danger(seed, 800)
    network, plain = screen(danger.rows, NETWORK), screen(danger.rows, PLAIN)
    assert network.network and not network.uses_network
    for name in ("expected", "low", "high", "p_excess", "rank"):
        np.testing.assert_array_equal(getattr(network, name), getattr(plain, name))
    assert 0.92 < coverage(plain, danger.true_mean) < 0.98


def test_intervals_do_not_collapse_when_crashes_are_few():
    dangers = [simulate_danger(seed, 400, crashes=0.2, own=0.3) for seed in range(20)]
    assert np.mean([coverage(screen(d.rows, PLAIN), d.true_mean) for d in dangers]) > 0.9


def test_a_corridor_that_is_dangerous_throughout_ranks_at_the_top():
    ranks = {NETWORK.network: [], PLAIN.network: []}
    for seed in range(4):
        danger = simulate_danger(seed, corridor=4)
        for method in (NETWORK, PLAIN):
            ranks[method.network] += screen(danger.rows, method).rank[danger.corridor].tolist()
    ours, plain = np.array(ranks[True]), np.array(ranks[False])
    assert np.mean(ours <= 75) >= 0.9 and np.median(ours) < 30 and ours.mean() < plain.mean() / 1.5


def test_searching_on_a_sample_of_a_large_network_changes_little(monkeypatch):
    danger = simulate_danger(3, 12_000, field=0.5)
    whole = screen(danger.rows, NETWORK)
    monkeypatch.setattr(network_model, "SEARCH_SITES", 4000)
    sampled = screen(danger.rows, NETWORK)
    assert sampled.network != whole.network
    errors = [np.log(r.expected / danger.true_mean).std() for r in (sampled, whole)]
    assert errors[0] < 1.03 * errors[1]


def test_the_order_and_direction_of_lines_do_not_matter():
    rows = simulate_danger(4, 600, field=0.7).rows
    order = np.random.default_rng(0).permutation(len(rows))
    lines = rows.lines[order]
    lines[::2] = shapely.reverse(lines[::2])
    mixed = Rows(rows.counts[order], 1, rows.traffic[order], rows.length[order], lines=lines)
    one, other = screen(rows, NETWORK), screen(mixed, NETWORK)
    assert one.uses_network
    np.testing.assert_allclose(other.expected, one.expected[order], rtol=1e-4)


def test_years_as_rows_give_the_answer_of_their_totals():
    rows = simulate_danger(5, 600, crashes=8, field=0.7).rows
    first = np.random.default_rng(0).binomial(rows.counts.astype(int), 0.5)
    twice = [np.tile(v, 2) for v in (rows.traffic, rows.length, rows.lines)]
    ids = np.tile(np.arange(len(rows)).astype(str).astype(object), 2)
    counts = np.concatenate([first, rows.counts - first])
    yearly = screen(Rows(counts, 1, twice[0], twice[1], site_ids=ids, lines=twice[2]), NETWORK)
    whole = screen(replace(rows, stated_years=2), NETWORK)
    assert yearly.uses_network and stats.spearmanr(yearly.score, whole.score)[0] > 0.99
    np.testing.assert_allclose(yearly.rate, whole.rate)
    np.testing.assert_allclose(yearly.expected, whole.expected, rtol=0.05)


@pytest.mark.parametrize("unknown", [3, 600])
def test_sites_without_traffic_are_ranked_and_spoil_nothing(unknown):
    danger = simulate_danger(6)
    traffic = danger.rows.traffic.copy()
    rows = np.random.default_rng(0).permutation(len(traffic))[:unknown]
    traffic[rows] = np.where(np.arange(unknown) % 2, 0, np.nan)
    result = screen(replace(danger.rows, traffic=traffic), PLAIN)
    function = result.functions.functions[0]
    assert function.coefficients[1].estimate == pytest.approx(0.6, abs=0.05)
    assert function.dispersion == pytest.approx(0.15, abs=0.05)
    assert np.isfinite(result.expected).all() and np.isnan(result.rate).sum() == unknown
    assert 0.92 < coverage(result, danger.true_mean) < 0.98


def test_a_site_in_a_class_of_its_own_keeps_its_excess():
    rows = simulate_danger(7).rows
    kind, counts = np.full(len(rows), "usual", dtype=object), rows.counts.copy()
    kind[0], counts[0] = "odd", 150
    result = screen(replace(rows, counts=counts, covariates=(Covariate("kind", kind),)), PLAIN)
    assert result.rank[0] == 1


def test_slivers_and_long_segments_are_not_favoured():
    rng = np.random.default_rng(8)
    length = np.exp(rng.uniform(np.log(2), np.log(5000), 4000))
    counts = rng.poisson((length / 30) ** 0.6 * rng.gamma(3, 1 / 3, len(length)))
    result = screen(Rows(counts.astype(float), length=length), PLAIN)
    top = length[result.rank <= 200]
    by_total, by_km = (length[np.argsort(-result.excess / v)[:200]] for v in (1, length))
    assert np.mean(top < 20) < np.mean(length < 20) < np.mean(by_km < 20)
    assert np.mean(top > 1000) < np.mean(length > 1000) < np.mean(by_total > 1000)


def test_cure_curve_of_a_worked_example():
    cure = Cure.of(np.array([30.0, 10, 20, 20]), np.array([-2.0, 1, 2, -1]))
    np.testing.assert_allclose(cure.cumulative, [1, 2, 0])
    np.testing.assert_allclose(cure.limit, 1.96 * np.sqrt([1 * 0.9, 6 * 0.4, 0]))


def test_holdout_deviance_is_that_of_statsmodels():
    danger = simulate_danger(9, 300)
    later = np.random.default_rng(0).poisson(danger.true_mean / 2).astype(float)
    result = screen(danger.rows, PLAIN)
    scaled = result.expected * later.sum() / result.expected.sum()
    score = check_holdout(result, later).scores["Empirical Bayes"]
    assert score.deviance == pytest.approx(sm.families.Poisson().deviance(later, scaled) / 300)


@settings(max_examples=25)
@given(
    st.integers(0, 10_000),
    st.sampled_from([12, 40, 150]),
    st.sampled_from([0.3, 3, 3000]),
    st.sampled_from([0, 1.5]),
    st.sampled_from([0, 2]),
    st.sampled_from([0, 0.3, 1]),
)
def test_any_counts_get_ordered_finite_estimates(seed, size, crashes, field, own, uncounted):
    rows = simulate_danger(seed, 150, crashes, field, own).rows
    traffic = np.where(np.random.default_rng(seed).random(150) < uncounted, np.nan, rows.traffic)
    rows = Rows(rows.counts[:size], 1, traffic[:size], rows.length[:size], lines=rows.lines[:size])
    if rows.counts.sum() < 10:
        with pytest.raises(InputError, match="needs at least"):
            screen(rows, NETWORK)
        return
    result = screen(rows, NETWORK)
    assert ((result.low <= result.expected) & (result.expected <= result.high)).all()
    assert ((result.p_excess >= 0) & (result.p_excess <= 1)).all()
    assert (np.diff(result.score[np.argsort(result.rank)]) <= 1e-6 * abs(result.score).max()).all()
