import numpy as np
import pytest
import shapely
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from severity.cases import FACTORS, as_crashes
from severity.simulated import simulate_crashes
from statsmodels.stats.multitest import multipletests

from roadrisk.roadrisk_qgis.models.severity.analysis import SeveritySettings, analyse
from roadrisk.roadrisk_qgis.models.severity.departures import DistrictVerdict, Tally, discoveries
from roadrisk.roadrisk_qgis.models.severity.districts import Districts, summarise_districts


def by_district(simulated, **changed):
    analysis = analyse(as_crashes(simulated, **changed), FACTORS, None, SeveritySettings())
    names, shapes = simulated.district_names, simulated.district_shapes
    return summarise_districts(analysis, Districts.locate(names, shapes, simulated.places))


def test_a_departure_agrees_with_logistic_regression_on_an_offset():
    rng = np.random.default_rng(0)
    odds = rng.normal(-1.8, 0.8, 3000)
    severe = 1.0 * (rng.random(3000) < expit(odds + 0.5))
    fit = sm.GLM(severe, np.ones(3000), sm.families.Binomial(), offset=odds).fit()
    ours = Tally.of(np.zeros(3000, int), (1,), severe, expit(odds)).departure()
    assert ours.log_odds == pytest.approx(fit.params, abs=0.02)
    assert np.sqrt(ours.variance) == pytest.approx(fit.bse, rel=0.08)


@pytest.mark.parametrize(("size", "true"), [(30, 0), (300, 0), (300, 0.7), (300, -0.7)])
def test_intervals_cover_as_often_as_they_claim(size, true):
    rng, groups = np.random.default_rng(1), 2000
    odds = rng.normal(-1.8, 0.8, size * groups)
    severe = 1.0 * (rng.random(len(odds)) < expit(odds + true))
    tally = Tally.of(np.arange(len(odds)) % groups, (groups,), severe, expit(odds))
    _, low, high = tally.departure().odds_ratios()
    covered = ((low < np.exp(true)) & (np.exp(true) < high))[np.isfinite(low)]
    assert 0.93 < covered.mean() < 0.995


@given(st.lists(st.integers(1, 500), min_size=1, unique=True))
def test_discoveries_are_benjamini_and_hochbergs(hundredths):
    from scipy.stats import norm

    z = np.array(hundredths) / 100
    expected = multipletests(2 * norm.sf(z), method="fdr_bh")[0].tolist()
    assert discoveries(np.array([*z, np.nan])).tolist() == [*expected, False]


def test_a_strong_planted_effect_does_not_make_the_other_districts_look_mild():
    results = by_district(simulate_crashes(60_000, planted=2.0))
    column = [value.words for value in results.factor_values].index("bicycle = 1")
    assert np.flatnonzero(
        results.local_verdict[:, column] != DistrictVerdict.AS_EXPECTED
    ).tolist() == [4]
    assert results.local.log_odds[4, column] == pytest.approx(2.0, abs=0.3)
    assert np.flatnonzero(results.verdict != DistrictVerdict.AS_EXPECTED).tolist() == [4]


def test_a_district_that_is_worse_throughout_blames_no_factor():
    simulated = simulate_crashes(20_000, planted=0)
    severity, rng = simulated.columns["severity"].copy(), np.random.default_rng(0)
    inside = (simulated.places > 6000).all(axis=1)
    p = simulated.p_severe[inside]
    worse = rng.random(len(p)) < 2.5 * p / (1 + 1.5 * p)
    severity[inside] = np.where(worse, "serious", "slight")
    results = by_district(simulated, severity=severity)
    assert results.verdict[8] == DistrictVerdict.WORSE and not results.findings(8)


def test_a_crash_on_a_border_counts_once_whatever_the_order():
    shapes = shapely.box([0, 1, 5], 0, [1, 2, 6], 1)
    places = np.array([[1, 0.5], [5.5, 0.5], [3, 3], [np.nan, np.nan]])
    for order in ([0, 1, 2], [2, 1, 0]):
        found = Districts.locate(np.array(["b", "a", "b"], object)[order], shapes[order], places)
        assert found.names == ["a", "b"] and found.of_crash.tolist() == [0, 1, -1, -1]
