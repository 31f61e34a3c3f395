import json

import numpy as np
import pandas
import pytest
import shapely
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from qgis.core import QgsFeatureRequest
from smeed.fleet import simulate_fleet

from roadrisk.roadrisk_qgis.models.smeed.checks import ForecastVerdict
from roadrisk.roadrisk_qgis.models.smeed.forecast import Records, fit_smeed

from harness import memory_layer, open_layer, read, refusal, renderer_of, run, run_process

FIELDS = {"DEATHS": "deaths", "VEHICLES": "vehicles", "POPULATION": "population"}


def fleet(seed=0):
    return pandas.DataFrame(simulate_fleet(seed).columns).astype(float)


def records(table, **more):
    return Records(*(table[name].to_numpy() for name in [*FIELDS.values(), "year"]), **more)


def saved(table, folder):
    table.to_csv(folder / "table.csv", index=False)
    return FIELDS | {"INPUT": folder / "table.csv"}


def ols(table):
    x = sm.add_constant(np.log(table.vehicles / table.population))
    return sm.OLS(np.log(table.deaths / table.vehicles), x, missing="drop").fit(), x


@pytest.mark.parametrize("spreadsheet", [False, True])
def test_albania_gives_the_published_figures(data, tmp_path, spreadsheet):
    source, summary = data / "paper-tables" / "albania.csv", tmp_path / "summary.json"
    if spreadsheet:
        pandas.read_csv(source).to_excel(source := tmp_path / "albania.xlsx", index=False)
    results = run_process(
        "smeed", INPUT=source, YEAR="year", OUTPUT=tmp_path / "o.gpkg", SUMMARY=summary, **FIELDS
    )
    assert np.log(results["ALPHA"]) == pytest.approx(-10.6725, abs=5e-5)
    assert results["BETA"] == pytest.approx(-1.6993, abs=5e-5)
    assert (round(results["R2"], 3), round(results["F_STATISTIC"], 2)) == (0.906, 76.85)
    form = json.loads(summary.read_text())["fits"][0]["per_person"]
    found = [round(form[name], 4) for name in ("ln_alpha_se", "beta", "beta_se")]
    assert found == [0.3314, -0.6993, 0.1938]
    assert (round(form["r2"], 3), round(form["f_statistic"], 2)) == (0.619, 13.01)
    assert read(results["OUTPUT"]).smeed.tolist()[::9] == pytest.approx([454, 524], abs=1)


def test_forecasts_and_back_test_match_statsmodels():
    table = fleet()
    fit, (reference, x) = fit_smeed(records(table)), ols(table)
    frame = np.exp(reference.get_prediction(x).summary_frame()).mul(table.vehicles, axis=0)
    expected = frame[["mean", "obs_ci_lower", "obs_ci_upper"]].T
    np.testing.assert_allclose([fit.fitted, fit.low, fit.high], expected, rtol=1e-8)
    assert fit.groups[0].per_vehicle.p_value == pytest.approx(reference.f_pvalue, rel=1e-6)

    trials = fit.groups[0].trials
    assert trials.rows.tolist() == list(range(4, 25))
    by_hand = [np.exp(ols(table[:row])[0].params @ x.loc[row]) for row in trials.rows]
    np.testing.assert_allclose(trials.law, by_hand * table.vehicles[4:25], rtol=1e-8)
    np.testing.assert_array_equal(trials.rule, table.deaths[3:24])


def test_intervals_cover_and_a_random_walk_is_not_called_forecastable():
    rng, inside, praised = np.random.default_rng(1), [], []
    for seed in range(200):
        table = fleet(seed)
        truth, table.loc[24, "deaths"] = table.deaths[24], np.nan
        fit = fit_smeed(records(table))
        inside.append(fit.low[24] <= truth <= fit.high[24])
        table["deaths"] = 500 * np.exp(rng.normal(0, 0.06, len(table)).cumsum())
        praised.append(fit_smeed(records(table)).check.verdict is ForecastVerdict.BETTER)
    assert 0.9 <= np.mean(inside) <= 0.98 and np.mean(praised) < 0.05


@given(st.permutations(range(28)), st.floats(0.5, 2))
def test_row_order_and_the_unit_of_vehicles_do_not_change_the_forecast(order, unit):
    table = fleet()
    fit = fit_smeed(records(table))
    other = fit_smeed(records(table.assign(vehicles=table.vehicles * unit).loc[order]))
    np.testing.assert_allclose(other.high, fit.high[order], rtol=1e-8)
    assert other.check.law_error == pytest.approx(fit.check.law_error)


def test_each_group_has_its_own_fit_and_a_short_one_is_reported(tmp_path):
    parts = [fleet(1).assign(g="North"), fleet(2).assign(g="<b>"), fleet(3)[:2].assign(g="Tiny")]
    parts[0].loc[3, "g"] = "NORTH "
    report = tmp_path / "report.html"
    parameters = saved(pandas.concat(parts), tmp_path)
    results = run("smeed", GROUP="g", YEAR="year", REPORT=report, **parameters)
    fitted = read(results["OUTPUT"]).fitted
    alone = [fit_smeed(records(part)).fitted for part in parts[:2]]
    np.testing.assert_allclose(fitted[:56], np.concatenate(alone))
    assert fitted[56:].isna().all() and results["BETA"] is None
    assert "2 with a group that has too few rows" in results["log"]
    assert "more vehicles save lives" in report.read_text() and "&lt;b&gt;" in report.read_text()


def test_places_are_checked_by_leaving_one_out_and_mapped():
    table = fleet()[:25]
    squares = [shapely.box(i, 0, i + 1, 1) for i in range(25)]
    results = run("smeed", INPUT=memory_layer("Polygon", squares, **table), **FIELDS)
    out = read(results["OUTPUT"])
    np.testing.assert_allclose(out.obs_ratio, table.deaths / out.fitted)
    assert renderer_of(results["OUTPUT"]).classAttribute() == "obs_ratio"
    missed = ols(table)[0].get_influence().resid_press
    error = (table.deaths * np.abs(np.exp(-missed) - 1)).sum() / table.deaths.sum()
    assert f"missed by {error:.1%}" in results["log"] and "needs YEAR" in results["log"]


def test_a_panel_draws_its_latest_observed_year_on_top(tmp_path):
    layer = memory_layer("Polygon", [shapely.box(0, 0, 1, 1)] * 28, **fleet()[::-1])
    output = run("smeed", INPUT=layer, YEAR="year", OUTPUT=tmp_path / "o.gpkg", **FIELDS)["OUTPUT"]
    renderer, layer = renderer_of(output), open_layer(output)
    drawn = list(layer.getFeatures(QgsFeatureRequest().setOrderBy(renderer.orderBy())))
    assert renderer.orderByEnabled() and drawn[-1]["year"] == 2023


def test_zero_deaths_and_vehicles_in_thousands_are_stated(tmp_path):
    table = fleet().assign(vehicles=fleet().vehicles / 1000)
    table.loc[2, "deaths"] = 0
    results = run("smeed", **saved(table, tmp_path))
    assert "half a death" in results["log"] and "in thousands" in results["log"]
    assert read(results["OUTPUT"]).smeed.isna().all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t[:3], "too few rows"),
        (lambda t: t.assign(vehicles=t.vehicles.mask(t.year == 2003, 0)), "must be above zero"),
        (lambda t: t.assign(vehicles=-t.vehicles), "Field 'vehicles'"),
        (lambda t: t.assign(deaths=-t.deaths), "cannot be negative"),
        (lambda t: t.assign(deaths=0), "0 deaths in over"),
        (lambda t: t.assign(vehicles=t.population / 2), "gives no slope"),
        (lambda t: pandas.concat([t[:9], t[:9].sum().to_frame().T]), "Row 10 is the total"),
    ],
)
def test_bad_tables_are_refused(change, message, tmp_path):
    assert message in refusal("smeed", **saved(change(fleet()), tmp_path))
